/* SPDX-License-Identifier: MIT */
#include "layout.h"

static ClpTransfer transfer_of(GstVideoTransferFunction transfer) {
  switch (transfer) {
  case GST_VIDEO_TRANSFER_SMPTE2084:
    return CLP_TRANSFER_PQ;
  case GST_VIDEO_TRANSFER_ARIB_STD_B67:
    return CLP_TRANSFER_HLG;
  case GST_VIDEO_TRANSFER_SRGB:
    return CLP_TRANSFER_SRGB;
  default:
    return CLP_TRANSFER_BT709;
  }
}

static ClpPrimaries primaries_of(GstVideoColorPrimaries primaries) {
  return primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020       ? CLP_PRIMARIES_BT2020
         : primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432 ? CLP_PRIMARIES_P3
                                                             : CLP_PRIMARIES_BT709;
}

static void set_colours(ClpLayout *layout, const GstVideoInfo *info) {
  guint depth = layout->sample.depth;
  GstVideoColorRange range = info->colorimetry.range;
  gboolean limited = layout->model == CLP_MODEL_YUV && range != GST_VIDEO_COLOR_RANGE_0_255;
  layout->limited = limited || range == GST_VIDEO_COLOR_RANGE_16_235;
  layout->transfer = transfer_of(info->colorimetry.transfer);
  layout->primaries = primaries_of(info->colorimetry.primaries);
  layout->chroma_is_left = (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0;
  layout->chroma_is_top = (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0;
  layout->black = limited ? 16U << (depth - 8) : 0;
  layout->white = limited ? 235U << (depth - 8) : clp_layout_max(layout);
  /* Where the caps name no matrix, guess by size as GStreamer does. */
  if (!gst_video_color_matrix_get_Kr_Kb(info->colorimetry.matrix, &layout->kr, &layout->kb))
    gst_video_color_matrix_get_Kr_Kb(info->height > 576 ? GST_VIDEO_COLOR_MATRIX_BT709
                                                        : GST_VIDEO_COLOR_MATRIX_BT601,
                                     &layout->kr, &layout->kb);
}

static ClpLayout layout_from_info(const GstVideoInfo *info) {
  const GstVideoFormatInfo *format = info->finfo;
  guint bytes = format->depth[0] > 8 ? 2 : 1;
  gboolean gray = GST_VIDEO_FORMAT_INFO_IS_GRAY(format);
  ClpLayout layout = {
      .model = gray                                   ? CLP_MODEL_GRAY
               : GST_VIDEO_FORMAT_INFO_IS_RGB(format) ? CLP_MODEL_RGB
                                                      : CLP_MODEL_YUV,
      .sample = {bytes, format->depth[0], format->shift[0],
                 format->format == GST_VIDEO_FORMAT_GRAY16_BE, FALSE},
      .n_planes = format->n_planes,
      .n_colours = gray ? 1 : 3,
      .has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA(format),
      .is_v210 = format->format == GST_VIDEO_FORMAT_v210,
      .interlaced = GST_VIDEO_INFO_IS_INTERLACED(info),
  };
  for (guint c = 0; c < format->n_components; c++)
    layout.component[c] = (ClpComponent){
        .plane = format->plane[c],
        /* Rounded up, because GStreamer 1.22 puts P010's V at byte 1. */
        .lane = (format->poffset[c] + bytes - 1) / bytes,
        .step = format->pixel_stride[c] / bytes,
        .x_shift = format->w_sub[c],
        .y_shift = format->h_sub[c],
    };
  set_colours(&layout, info);
  return layout;
}

gboolean gst_cl_video_info_from_caps(GstVideoInfo *info, const GstCaps *caps) {
  if (!gst_video_info_from_caps(info, caps))
    return FALSE;
  const char *site = gst_structure_get_string(gst_caps_get_structure(caps, 0), "chroma-site");
  if (site)
    info->chroma_site = gst_video_chroma_site_from_string(site);
  return TRUE;
}

ClpFrame gst_cl_frame_from_info(const GstVideoInfo *info, cl_mem mem, size_t offset) {
  ClpFrame frame = {.layout = layout_from_info(info), .width = info->width, .height = info->height};
  for (guint p = 0; p < frame.layout.n_planes; p++)
    frame.plane[p] = (ClpPlane){mem, offset + info->offset[p], info->stride[p]};
  return frame;
}
