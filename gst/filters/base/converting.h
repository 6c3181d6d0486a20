/* SPDX-License-Identifier: MIT */
/* What the elements that convert and scale share. */
#pragma once

#include "common/ops/geometry/converter.h"
#include "filter.h"

/* Adds `method`, for the ClpScaleMethod at `offset` in the settings. */
void gst_cl_add_method_property(GstCLFilterClass *klass, gsize offset);

/* Adds `border-color`, for the guint at `offset`. */
void gst_cl_add_border_property(GstCLFilterClass *klass, gsize offset);

/* From 0xAARRGGBB to R, G, B and alpha of 0 to 1. */
void gst_cl_argb_to_shares(guint argb, double rgba[4]);

/* A converter, kept for as long as the frames and the settings stay alike. Start from {0}. */
typedef struct {
  ClpConverter *converter;
  GstCLMove move;
  guint width, height;
  gboolean interlaced;
} GstCLConverting;

/* Makes the job's output, and says where its pixels went. */
gboolean gst_cl_converting_run(GstCLConverting *converting, GstCLJob *job,
                               const ClpConversion *conversion, GError **error);

void gst_cl_converting_clear(GstCLConverting *converting);
