/* SPDX-License-Identifier: MIT */
#include "move.h"

#include <math.h>
#include <string.h>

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

gboolean gst_cl_move_has_same_frame(const GstCLMove *a, const GstCLMove *b) {
  return memcmp(&a->from, &b->from, sizeof a->from) == 0 &&
         memcmp(&a->to, &b->to, sizeof a->to) == 0 && a->turn == b->turn;
}

gboolean gst_cl_turn_swaps_axes(GstVideoOrientationMethod turn) {
  return turns[turn].swaps;
}

gboolean gst_cl_move_swaps_fields(const GstCLMove *move) {
  guint first_row = move->from.y + (turns[move->turn].reverses_y ? move->from.height - 1 : 0);
  return !move->keeps_fields && (first_row + move->to.y) % 2 == 1;
}

static ClpPoint forward(const GstCLMove *move, double x, double y) {
  const ClpRect *from = &move->from, *to = &move->to;
  ClpPoint share = {(x - from->x) / from->width, (y - from->y) / from->height};
  if (turns[move->turn].swaps)
    share = (ClpPoint){share.y, share.x};
  return (ClpPoint){to->x + to->width * (turns[move->turn].reverses_x ? 1 - share.x : share.x),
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

/* Makes two opposite corners of a rectangle those of the least one around it in the output. A
 * projection counts from the first pixel's centre, and metas from its corner. */
static gboolean warp_corners(const GstCLMove *move, ClpPoint *a, ClpPoint *b) {
  const ClpRect *from = &move->from;
  ClpPoint low = {MAX(a->x - from->x, 0) - 0.5, MAX(a->y - from->y, 0) - 0.5};
  ClpPoint high = {MIN(b->x - from->x, from->width) - 0.5, MIN(b->y - from->y, from->height) - 0.5};
  if (low.x >= high.x || low.y >= high.y ||
      !clp_projection_cover(&move->projection, move->to.width, move->to.height, &low, &high))
    return FALSE;
  *a = (ClpPoint){low.x + 0.5, low.y + 0.5};
  *b = (ClpPoint){high.x + 0.5, high.y + 0.5};
  return TRUE;
}

static ClpPoint backward(const GstCLMove *move, double x, double y) {
  if (!move->warps) {
    GstCLMove back = inverse(move);
    return forward(&back, x, y);
  }
  ClpPoint source = clp_projection_source(&move->projection, (ClpPoint){x - 0.5, y - 0.5});
  return (ClpPoint){move->from.x + source.x + 0.5, move->from.y + source.y + 0.5};
}

/* FALSE if nothing of it is in the output. */
static gboolean move_area(gconstpointer data, ClpArea *rect) {
  const GstCLMove *move = data;
  ClpPoint a = {rect->x, rect->y}, b = {a.x + rect->width, a.y + rect->height};
  if (!move->warps) {
    a = forward(move, a.x, a.y);
    b = forward(move, b.x, b.y);
  } else if (!warp_corners(move, &a, &b)) {
    return FALSE;
  }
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
  if (move->warps || !move_area(move, &rect) ||
      (rect.width == move->to.width && rect.height == move->to.height))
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
  gboolean turned = move->turn || move->warps;
  gboolean shifts = from->x != 0 || from->y != 0 || to->x != 0 || to->y != 0 || turned;
  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region(move, meta, input, output);
  else if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE)
    move_crop(move, meta, input, output);
  else if (gst_cl_is_detections(meta) && (shifts || (scales && !gst_cl_detections_have_more(meta))))
    gst_cl_move_detections(meta, output, move_area, move);
  else if ((move->converts && has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR)) ||
           (turned && has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR)) ||
           (shifts && has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR)))
    return;
  else if (scales && (gst_cl_is_detections(meta) || has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR)))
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
  ClpPoint point = backward(move, x, y);
  event = gst_event_make_writable(event);
  gst_navigation_event_set_coordinates(event, point.x, point.y);
  return event;
}
