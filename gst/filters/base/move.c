/* SPDX-License-Identifier: MIT */
#include "move.h"

#include <math.h>

#include "regions.h"

/* A turn is an exchange of the axes, and then a reversal of either. */
static const struct {
  gboolean swaps, reverses_x, reverses_y;
} turns[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = {FALSE, FALSE, FALSE},
    [GST_VIDEO_ORIENTATION_90R] = {TRUE, TRUE, FALSE},
    [GST_VIDEO_ORIENTATION_180] = {FALSE, TRUE, TRUE},
    [GST_VIDEO_ORIENTATION_90L] = {TRUE, FALSE, TRUE},
    [GST_VIDEO_ORIENTATION_HORIZ] = {FALSE, TRUE, FALSE},
    [GST_VIDEO_ORIENTATION_VERT] = {FALSE, FALSE, TRUE},
    [GST_VIDEO_ORIENTATION_UL_LR] = {TRUE, FALSE, FALSE},
    [GST_VIDEO_ORIENTATION_UR_LL] = {TRUE, TRUE, TRUE},
};

gboolean gst_cl_turn_swaps_axes(GstVideoOrientationMethod turn) {
  return turns[turn].swaps;
}

gboolean gst_cl_move_swaps_fields(const GstCLMove *move) {
  guint first_row = move->from.y + (turns[move->turn].reverses_y ? move->from.height - 1 : 0);
  return (first_row + move->to.y) % 2 == 1;
}

typedef struct {
  double x, y;
} Point;

static Point forward(const GstCLMove *move, double x, double y) {
  const ClpRect *from = &move->from, *to = &move->to;
  Point share = {(x - from->x) / from->width, (y - from->y) / from->height};
  if (turns[move->turn].swaps)
    share = (Point){share.y, share.x};
  return (Point){to->x + to->width * (turns[move->turn].reverses_x ? 1 - share.x : share.x),
                 to->y + to->height * (turns[move->turn].reverses_y ? 1 - share.y : share.y)};
}

static GstCLMove inverse(const GstCLMove *move) {
  return (GstCLMove){.from = move->to,
                     .to = move->from,
                     .turn = move->turn == GST_VIDEO_ORIENTATION_90R   ? GST_VIDEO_ORIENTATION_90L
                             : move->turn == GST_VIDEO_ORIENTATION_90L ? GST_VIDEO_ORIENTATION_90R
                                                                       : move->turn};
}

/* The pixels from `low` to `high` within those from `start` on. Rounds outward, so that a region
 * still covers its object, but not for the last bits of a quotient. */
static gboolean cover(double low, double high, guint start, guint length, gint *at, guint *size) {
  const double slack = 1e-6;
  double first = MAX(floor(low + slack), start), end = MIN(ceil(high - slack), start + length);
  if (end <= first)
    return FALSE;
  *at = (gint)first;
  *size = (guint)(end - first);
  return TRUE;
}

/* FALSE if nothing of it is in the output. */
static gboolean move_area(gconstpointer data, ClpArea *rect) {
  const GstCLMove *move = data;
  Point a = forward(move, rect->x, rect->y);
  Point b = forward(move, (double)rect->x + rect->width, (double)rect->y + rect->height);
  return cover(MIN(a.x, b.x), MAX(a.x, b.x), move->to.x, move->to.width, &rect->x, &rect->width) &&
         cover(MIN(a.y, b.y), MAX(a.y, b.y), move->to.y, move->to.height, &rect->y, &rect->height);
}

static void copy_meta(GstMeta *meta, GstBuffer *input, GstBuffer *output) {
  GstMetaTransformCopy whole = {.size = -1};
  meta->info->transform_func(output, meta, input, _gst_meta_transform_copy, &whole);
}

static void move_region(const GstCLMove *move, GstMeta *meta, GstBuffer *input, GstBuffer *output) {
  GstVideoRegionOfInterestMeta moved = *(GstVideoRegionOfInterestMeta *)meta;
  ClpArea rect = gst_cl_area_of_region(&moved);
  if (!move_area(move, &rect))
    return;
  moved.x = rect.x;
  moved.y = rect.y;
  moved.w = rect.width;
  moved.h = rect.height;
  copy_meta(&moved.meta, input, output);
}

static void move_crop(const GstCLMove *move, GstMeta *meta, GstBuffer *input, GstBuffer *output) {
  GstVideoCropMeta moved = *(GstVideoCropMeta *)meta;
  ClpArea rect = {(gint)moved.x, (gint)moved.y, moved.width, moved.height};
  if (!move_area(move, &rect) || (rect.width == move->to.width && rect.height == move->to.height))
    return;
  moved.x = rect.x;
  moved.y = rect.y;
  moved.width = rect.width;
  moved.height = rect.height;
  copy_meta(&moved.meta, input, output);
}

/* Asks a meta to scale itself, which is all that GStreamer's metas know how to do. */
static void scale_meta(const GstCLMove *move, GstMeta *meta, GstBuffer *input, GstBuffer *output) {
  GstVideoInfo from, to;
  gst_video_info_set_format(&from, GST_VIDEO_FORMAT_GRAY8, move->from.width, move->from.height);
  gst_video_info_set_format(&to, GST_VIDEO_FORMAT_GRAY8, move->to.width, move->to.height);
  meta->info->transform_func(output, meta, input, gst_video_meta_transform_scale_get_quark(),
                             &(GstVideoMetaTransform){&from, &to});
}

static gboolean has_tag(const GstMeta *meta, const char *tag) {
  return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

static void move_meta(const GstCLMove *move, GstMeta *meta, GstBuffer *input, GstBuffer *output) {
  const ClpRect *from = &move->from, *to = &move->to;
  gboolean scales = from->width != to->width || from->height != to->height;
  gboolean shifts = from->x != 0 || from->y != 0 || to->x != 0 || to->y != 0 || move->turn;
  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region(move, meta, input, output);
  else if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE)
    move_crop(move, meta, input, output);
  else if (gst_cl_is_detections(meta) && (shifts || (scales && !gst_cl_detections_have_more(meta))))
    gst_cl_move_detections(meta, output, move_area, move);
  else if (gst_cl_is_detections(meta) && scales)
    scale_meta(move, meta, input, output);
  else if ((move->converts && has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR)) ||
           (move->turn && has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR)) ||
           (shifts && has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR)))
    return;
  else if (scales && has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR))
    scale_meta(move, meta, input, output);
  else
    copy_meta(meta, input, output);
}

void gst_cl_move_metadata(const GstCLMove *move, GstBuffer *input, GstBuffer *output) {
  gst_buffer_copy_into(output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET(output, GST_BUFFER_FLAG_GAP);
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(input, &state));) {
    /* These are about the input's memory, or would keep it from its pool. */
    if (!meta->info->transform_func || meta->info->api == GST_PARENT_BUFFER_META_API_TYPE ||
        has_tag(meta, GST_META_TAG_MEMORY_STR))
      continue;
    if (move->to.width > 0)
      move_meta(move, meta, input, output);
    else
      copy_meta(meta, input, output);
  }
}

GstEvent *gst_cl_move_navigation_back(const GstCLMove *move, GstEvent *event) {
  double x, y;
  if (move->to.width == 0 || !gst_navigation_event_get_coordinates(event, &x, &y))
    return event;
  GstCLMove back = inverse(move);
  Point point = forward(&back, x, y);
  event = gst_event_make_writable(event);
  gst_navigation_event_set_coordinates(event, point.x, point.y);
  return event;
}
