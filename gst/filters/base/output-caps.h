/* SPDX-License-Identifier: MIT */
/* Negotiation for elements that give any format at any size, as videoconvertscale does it. */
#pragma once

#include <gst/video/video.h>

/* What the output would be if downstream left everything open. */
typedef struct {
  int width, height;
  int par_n, par_d;
  GstVideoFieldOrder field_order;
  gboolean may_cut_width, may_cut_height; /* a smaller output is cropped to fit, and not scaled */
} GstCLNaturalOutput;

/* `caps` with the format, size, pixel aspect ratio, colour and field order left open. */
GstCaps *gst_cl_caps_open_up(GstCaps *caps);

/* `choices`, each with the pixel aspect ratio that is nearest to that of `input`. */
GstCaps *gst_cl_caps_prefer_pixels_of(GstCaps *input, GstCaps *choices);

/* Fixed caps from `choices`: the format that loses least of `input`, the size that keeps the shape
 * of `natural`, and the colours of `input` as far as the format can hold them. */
GstCaps *gst_cl_caps_choose(GstCaps *input, const GstCLNaturalOutput *natural, GstCaps *choices);
