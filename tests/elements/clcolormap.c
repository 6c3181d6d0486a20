/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "palette=iron",
    "palette=black-hot",
    "palette=white-hot",
    NULL,
};

static const GstVideoFormat output_formats[] = {
    GST_VIDEO_FORMAT_RGBA,    GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGB,  GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_BGRA,    GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ABGR, GST_VIDEO_FORMAT_RGBx,
    GST_VIDEO_FORMAT_BGRx,    GST_VIDEO_FORMAT_xRGB, GST_VIDEO_FORMAT_xBGR, GST_VIDEO_FORMAT_BGR,
    GST_VIDEO_FORMAT_UNKNOWN,
};

const Subject clcolormap_subjects[] = {
    {
        .name = "clcolormap",
        .reference = ref_colormap,
        .launch = "clcolormap palette=iron",
        .settings = settings,
        .output_formats = output_formats,
    },
    {0},
};
