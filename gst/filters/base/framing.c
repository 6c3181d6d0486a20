/* SPDX-License-Identifier: MIT */
#include "framing.h"

#include <math.h>

#include "colours.h"
#include "gst/cl/layout.h"

static gint64 taken(gint before, gint after) {
  return (gint64)MAX(before, 0) + MAX(after, 0);
}

static gboolean check_axis(const char *first, gint before, const char *second, gint after,
                           guint length, const char *unit, GError **error) {
  if (taken(before, after) < length)
    return TRUE;
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
              "%s=%d and %s=%d leave nothing of the picture's %u %s. Crop less.", first, before,
              second, after, length, unit);
  return FALSE;
}

gboolean gst_cl_crop_check(const GstCLCrop *crop, guint width, guint height, GError **error) {
  return check_axis("left", crop->left, "right", crop->right, width, "columns", error) &&
         check_axis("top", crop->top, "bottom", crop->bottom, height, "rows", error);
}

/* What is left of `length` pixels from `*start` on. An open side gives way down to `room`. */
static guint cut(gint before, gint after, guint length, guint room, guint *start) {
  guint left = (guint)MAX(length - taken(before, after), 1);
  guint spare = (before < 0 || after < 0) && left > room ? left - room : 0;
  *start += before >= 0 ? (guint)before : after >= 0 ? spare : spare / 2;
  return left - spare;
}

static ClpRect cropped(const GstCLCrop *crop, ClpRect part, guint room_x, guint room_y) {
  part.width = cut(crop->left, crop->right, part.width, room_x, &part.x);
  part.height = cut(crop->top, crop->bottom, part.height, room_y, &part.y);
  return part;
}

static GstCLNaturalOutput natural_output(const GstCLFraming *framing, const GstVideoInfo *in) {
  const GstCLCrop *crop = &framing->crop;
  ClpRect part = cropped(crop, (ClpRect){0, 0, in->width, in->height}, G_MAXUINT, G_MAXUINT);
  int width = (int)part.width, height = (int)part.height;
  gboolean open_x = crop->left < 0 || crop->right < 0, open_y = crop->top < 0 || crop->bottom < 0;
  if (gst_cl_turn_swaps_axes(framing->turn))
    return (GstCLNaturalOutput){height, width, in->par_d, in->par_n, GST_VIDEO_FIELD_ORDER_UNKNOWN,
                                open_y, open_x};
  GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(in);
  if (order != GST_VIDEO_FIELD_ORDER_UNKNOWN &&
      gst_cl_move_swaps_fields(&(GstCLMove){.from = part, .turn = framing->turn}))
    order = order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  return (GstCLNaturalOutput){width, height, in->par_n, in->par_d, order, open_x, open_y};
}

GstCaps *gst_cl_framing_choose_output(const GstCLFraming *framing, GstElement *element,
                                      GstCaps *input, GstCaps *choices) {
  GstVideoInfo in;
  if (!gst_cl_video_info_from_caps(&in, input))
    return gst_caps_new_empty();
  GstCLNaturalOutput natural = natural_output(framing, &in);
  g_autoptr(GstCaps) honest = gst_cl_caps_without_false_colours(element, choices, &in.colorimetry);
  return gst_cl_caps_choose(input, &natural, honest);
}

static void uncrop(GstStructure *caps, const char *side, gint before, gint after) {
  int length;
  if (before < 0 || after < 0)
    gst_structure_remove_field(caps, side);
  else if (gst_structure_get_int(caps, side, &length))
    gst_structure_set(caps, side, G_TYPE_INT, (int)MIN(length + taken(before, after), G_MAXINT),
                      NULL);
}

void gst_cl_framing_undo(const GstCLFraming *framing, GstStructure *caps) {
  int n, d;
  if (gst_cl_turn_swaps_axes(framing->turn)) {
    g_autoptr(GstStructure) old = gst_structure_copy(caps);
    gst_structure_set_value(caps, "width", gst_structure_get_value(old, "height"));
    gst_structure_set_value(caps, "height", gst_structure_get_value(old, "width"));
    if (gst_structure_get_fraction(old, "pixel-aspect-ratio", &n, &d) && n > 0)
      gst_structure_set(caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, d, n, NULL);
  }
  uncrop(caps, "width", framing->crop.left, framing->crop.right);
  uncrop(caps, "height", framing->crop.top, framing->crop.bottom);
}

/* Borders start on whole chroma samples, and keep each field in its rows. */
static void centre(double wanted, guint step, guint *start, guint *length) {
  guint fitted = (guint)MAX(round(wanted), 1);
  *start = (*length - fitted) / 2 / step * step;
  *length = fitted;
}

GstCLMove gst_cl_framing_place(const GstCLFraming *framing, const GstCLJob *job) {
  const ClpLayout *layout = &job->out.layout;
  gboolean swaps = gst_cl_turn_swaps_axes(framing->turn);
  guint width = job->out.width, height = job->out.height;
  GstCLMove move = {
      .from = cropped(&framing->crop, job->visible, swaps ? height : width, swaps ? width : height),
      .to = {0, 0, width, height},
      .turn = framing->turn,
  };
  double shown = move.from.width * job->in_pixel_aspect / move.from.height;
  double shape = (swaps ? 1 / shown : shown) / job->out_pixel_aspect;
  /* A size that was rounded to whole pixels gets no border. */
  if (!framing->add_borders || round(height * shape) == width || round(width / shape) == height)
    return move;
  if (height * shape < width)
    centre(height * shape, 1U << layout->component[1].x_shift, &move.to.x, &move.to.width);
  else
    centre(width / shape, 1U << (layout->component[1].y_shift + layout->interlaced), &move.to.y,
           &move.to.height);
  return move;
}
