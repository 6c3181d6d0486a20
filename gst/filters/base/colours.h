/* SPDX-License-Identifier: MIT */
/* What output caps say of the colours that an element writes. */
#pragma once

#include <gst/video/video.h>

#include "filter.h"

/* For an element whose gray and RGB run from 0 to the maximum whatever the input's caps say, and
 * whose YUV is limited unless they say it is full. Sets the methods that make its caps say so. */
void gst_cl_filter_class_state_range(GstCLFilterClass *klass);

/* That `other_caps`, and that range. */
GstCaps *gst_cl_caps_stating_range(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps);
GstVideoColorRange gst_cl_range_written(const GstVideoInfo *input);

/* `caps` with the colorimetry and the HDR fields left open. */
GstCaps *gst_cl_caps_in_any_colours(GstCaps *caps);

/* Fixed `input` with the colours `wanted`, as far as its format can have them. What `wanted` leaves
 * unknown stays the input's. */
GstCaps *gst_cl_caps_in_colours(GstCaps *input, GstVideoColorimetry wanted);

gboolean gst_cl_colours_parse(const char *text, GstVideoColorimetry *colours, GError **error);
gboolean gst_cl_colours_are_hdr(const GstVideoColorimetry *colours);

/* `choices` with no HDR but that of `input`, as nothing here converts to HDR. If that leaves none,
 * `element` posts an error. */
GstCaps *gst_cl_caps_without_false_hdr(GstElement *element, GstCaps *choices,
                                       const GstVideoColorimetry *input);

/* The same, and with no YUV under a colorimetry of RGB, such as sRGB. */
GstCaps *gst_cl_caps_without_false_colours(GstElement *element, GstCaps *choices,
                                           const GstVideoColorimetry *input);
