/* SPDX-License-Identifier: MIT */
/* The formats that the elements take, and the kinds of memory in caps. */
#pragma once

#include <gst/cl/memory.h>

#define GST_CL_RGB_FORMATS "RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, RGB, BGR"
#define GST_CL_FORMATS                                                                             \
  "GRAY8, GRAY16_LE, GRAY16_BE, NV12, NV21, I420, YV12, Y42B, Y444, YUY2, "                        \
  "UYVY, " GST_CL_RGB_FORMATS ", RGBA64_LE, P010_10LE, I420_10LE, "                                \
  "YVYU, NV16, NV24, A420, I422_10LE, Y444_10LE, A444_10LE, I420_12LE, I422_12LE, Y444_12LE, "     \
  "P016_LE, GBR, RGBP, BGRP"

#define GST_CL_HDR_FIELDS "mastering-display-info", "content-light-level"

#define GST_CL_SIDES "[ 1, " G_STRINGIFY(CLP_MAX_IMAGE_SIDE) " ]"
#define GST_CL_VIDEO_CAPS(formats)                                                                 \
  "video/x-raw, format = { " formats " }, width = " GST_CL_SIDES ", height = " GST_CL_SIDES        \
  ", framerate = (fraction) [ 0, max ]"

/* `caps` in plain memory, and then on the device. */
GstCaps *gst_cl_caps_in_either_memory(GstCaps *caps);

/* Those, and then in the device memory of other APIs. */
GstCaps *gst_cl_caps_in_any_memory(GstCaps *caps);

GstCaps *gst_cl_caps_without_features(GstCaps *caps);

gboolean gst_cl_caps_are_on_device(GstCaps *caps);

/* The default for `choose_output`. `ranked` is the source pad's template. */
GstCaps *gst_cl_caps_keep_format(GstCaps *input, GstCaps *choices, GstCaps *ranked);
