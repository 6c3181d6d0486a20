/* SPDX-License-Identifier: MIT */
/* Which part of the input goes where, for a crop, a turn and borders. Plain values. */
#pragma once

#include "job.h"
#include "output-caps.h"

/* Pixels to take off each side of the input. -1 takes what the output has no room for. */
typedef struct {
  gint left, right, top, bottom;
} GstCLCrop;

typedef struct {
  GstCLCrop crop;
  GstVideoOrientationMethod turn; /* neither auto nor custom */
  gboolean add_borders;
} GstCLFraming;

/* If the crop leaves nothing of such a frame, the error names the properties. */
gboolean gst_cl_crop_check(const GstCLCrop *crop, guint width, guint height, GError **error);

/* For `choose_output`: the caps of the input, framed, as far as `choices` allow them. */
GstCaps *gst_cl_framing_choose_output(const GstCLFraming *framing, GstElement *element,
                                      GstCaps *input, GstCaps *choices);

/* Changes an output's caps into those of the input that would need no scaling. */
void gst_cl_framing_undo(const GstCLFraming *framing, GstStructure *caps);

/* The crop must leave something of the job's visible part. */
GstCLMove gst_cl_framing_place(const GstCLFraming *framing, const GstCLJob *job);
