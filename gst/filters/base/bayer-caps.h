/* SPDX-License-Identifier: MIT */
/* Negotiation between a Bayer mosaic and colour video. */
#pragma once

#include <clprim/raw.h>

#include "filter.h"

#define GST_CL_PATTERNS(suffix) "bggr" suffix ", gbrg" suffix ", grbg" suffix ", rggb" suffix
#define GST_CL_DEEP_PATTERNS(bits) ", " GST_CL_PATTERNS(bits "le") ", " GST_CL_PATTERNS(bits "be")
// clang-format off
#define GST_CL_BAYER_CAPS \
  "video/x-bayer, format = { " GST_CL_PATTERNS("") GST_CL_DEEP_PATTERNS("10") \
  GST_CL_DEEP_PATTERNS("12") GST_CL_DEEP_PATTERNS("14") GST_CL_DEEP_PATTERNS("16") " }, " \
  "width = " GST_CL_SIDES ", height = " GST_CL_SIDES ", framerate = (fraction) [ 0, max ]; " \
  GST_CL_VIDEO_CAPS("GRAY8, GRAY16_LE, GRAY16_BE")
// clang-format on

/* For `other_caps`. */
GstCaps *gst_cl_bayer_other_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps);

/* For `choose_output`: the format that downstream names first, or else the one that loses least.
 * `input` is fixed, and its samples go through `curve`. */
GstCaps *gst_cl_bayer_choose_output(GstCLFilter *filter, GstCaps *input, ClpCameraCurve curve,
                                    GstCaps *choices);

/* The mosaic as a gray frame. `*pattern` is a ClpBayerPattern, or -1 if the caps are gray ones. */
gboolean gst_cl_bayer_read_caps(GstCaps *caps, GstCLContent *content, gint *pattern);
