/* SPDX-License-Identifier: MIT */
#include "bayer-caps.h"

#include <stdlib.h>

#include "colours.h"
#include "gst/cl/layout.h"
#include "output-caps.h"

#define PATTERN_LETTERS 4

GstCaps *gst_cl_bayer_other_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps) {
  g_autoptr(GstCaps) open = gst_cl_caps_any_format(filter, direction, caps);
  GstCaps *other = gst_caps_new_empty();
  for (guint is_raw = direction == GST_PAD_SINK; is_raw < 2; is_raw++) {
    for (guint i = 0; i < gst_caps_get_size(open); i++) {
      GstStructure *renamed = gst_structure_copy(gst_caps_get_structure(open, i));
      gst_structure_set_name(renamed, is_raw ? "video/x-raw" : "video/x-bayer");
      gst_structure_remove_field(renamed, "bpp"); /* which some cameras add */
      other = gst_caps_merge_structure(other, renamed);
    }
  }
  return other;
}

/* Video caps with the size, rate and shape of `caps`. */
static GstCaps *as_video(GstCaps *caps, const char *format, const char *colorimetry) {
  GstCaps *video = gst_cl_bayer_other_caps(NULL, GST_PAD_SINK, caps);
  gst_caps_set_simple(video, "format", G_TYPE_STRING, format, "colorimetry", G_TYPE_STRING,
                      colorimetry, NULL);
  return video;
}

gboolean gst_cl_bayer_read_caps(GstCaps *caps, GstCLContent *content, gint *pattern) {
  static const char *const patterns[] = {[CLP_BAYER_RGGB] = "rggb",
                                         [CLP_BAYER_GRBG] = "grbg",
                                         [CLP_BAYER_GBRG] = "gbrg",
                                         [CLP_BAYER_BGGR] = "bggr"};
  const char *format = gst_structure_get_string(gst_caps_get_structure(caps, 0), "format");
  *pattern = -1;
  for (guint i = 0; format && i < G_N_ELEMENTS(patterns); i++)
    if (g_str_has_prefix(format, patterns[i]))
      *pattern = (gint)i;
  if (*pattern < 0)
    return gst_cl_content_from_video_caps(content, caps);

  guint bits = strtoul(format + PATTERN_LETTERS, NULL, 10);
  const char *stored = !bits ? "GRAY8" : g_str_has_suffix(format, "be") ? "GRAY16_BE" : "GRAY16_LE";
  g_autoptr(GstCaps) gray = as_video(caps, stored, "1:4:0:0");
  if (!gst_cl_content_from_video_caps(content, gray))
    return FALSE;
  ClpFrame *frame = &content->frame;
  frame->layout.sample.depth = bits ? bits : 8;
  frame->plane[0].stride = (gsize)GST_ROUND_UP_4(frame->width) * frame->layout.sample.bytes;
  content->size = frame->plane[0].stride * frame->height;
  content->format = GST_VIDEO_FORMAT_UNKNOWN;
  return TRUE;
}

/* A converter lists first what it can pass on unchanged. Writing that saves it the work. */
static GstCaps *first_if_named(GstCaps *choices) {
  const char *format = gst_caps_is_empty(choices)
                           ? NULL
                           : gst_structure_get_string(gst_caps_get_structure(choices, 0), "format");
  return format && !g_str_has_prefix(format, "GRAY") ? gst_caps_copy_nth(choices, 0)
                                                     : gst_caps_ref(choices);
}

GstCaps *gst_cl_bayer_choose_output(GstCLFilter *filter, GstCaps *input, ClpCameraCurve curve,
                                    GstCaps *choices) {
  GstCLContent content;
  GstVideoInfo info;
  gint pattern;
  if (!gst_cl_bayer_read_caps(input, &content, &pattern))
    return gst_caps_new_empty();
  g_autoptr(GstCaps) rgb =
      as_video(input, content.frame.layout.sample.bytes == 1 ? "RGBx" : "RGBA64_LE",
               curve == CLP_CAMERA_BT709 ? "1:1:5:1" : GST_VIDEO_COLORIMETRY_SRGB);
  if (!gst_cl_video_info_from_caps(&info, rgb))
    return gst_caps_new_empty();
  g_autoptr(GstCaps) honest =
      gst_cl_caps_without_false_colours(GST_ELEMENT(filter), choices, &info.colorimetry);
  g_autoptr(GstCaps) preferred = first_if_named(honest);
  GstCLNaturalOutput natural = {.width = info.width,
                                .height = info.height,
                                .par_n = info.par_n,
                                .par_d = info.par_d,
                                .field_order = GST_VIDEO_INFO_FIELD_ORDER(&info)};
  return gst_cl_caps_choose(rgb, &natural, preferred);
}
