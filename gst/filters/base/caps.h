/* SPDX-License-Identifier: MIT */
/* Negotiation, for the base class. */
#pragma once

#include <gst/gst.h>

#define GST_CL_RGB_FORMATS "RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, RGB, BGR"
#define GST_CL_FORMATS                                                                             \
  "GRAY8, GRAY16_LE, GRAY16_BE, NV12, NV21, I420, YV12, Y42B, Y444, YUY2, "                        \
  "UYVY, " GST_CL_RGB_FORMATS ", RGBA64_LE, P010_10LE, I420_10LE"

typedef enum {
  GST_CL_OUTPUT_SAME_FORMAT, /* or GRAY8 from GRAY16 */
  GST_CL_OUTPUT_COLOUR,      /* 8-bit RGB, NV12 or I420, whatever came in */
  GST_CL_OUTPUT_INPUT,       /* the very same memory */
} GstCLOutput;

GstCaps *gst_cl_caps_template(GstCLOutput output, GstPadDirection direction);

/* What the other pad can have when the `direction` pad has `caps`. */
GstCaps *gst_cl_caps_transform(GstCLOutput output, GstPadDirection direction, GstCaps *caps);

/* Takes over `choices`. Prefers the format of `caps`, and plain memory. */
GstCaps *gst_cl_caps_fixate(GstCLOutput output, GstPadDirection direction, GstCaps *caps,
                            GstCaps *choices);

gboolean gst_cl_caps_are_on_device(GstCaps *caps);
