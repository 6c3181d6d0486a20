/* SPDX-License-Identifier: MIT */
/* One frame, as an element's process() sees it. Only the streaming thread uses it.
 *
 * An element makes its output with exactly one call: tables that join the fusion, or kernels of its
 * own on the frames from gst_cl_job_get_frames(). */
#pragma once

#include "common/ops/tone/tone.h"
#include "gst/cl/input.h"

typedef struct {
  GstElement *element;
  ClpContext *context;
  const ClpPass *pass;
  gconstpointer settings; /* the element's struct, unchanging for this frame */
  gboolean changed; /* the settings or caps are not the last frame's: rebuild what is cached */
  ClpLayout in, out;
  guint width, height;
  GstBuffer *buffer; /* the input; NULL in a rehearsal, which only builds kernels */

  /* Private. */
  GstCLContext *owner;
  const GstVideoInfo *in_info, *out_info;
  GstMemory *output;
  ClpDeferred deferred;
  ClpFrame out_frame;
  gboolean writes_pixels;
} GstCLJob;

/* Whether the input is still a recipe, so that measuring it is cheaper than reading its pixels. */
gboolean gst_cl_job_input_is_deferred(GstCLJob *job);

/* `roi` lies in the frame. The caller clears `histogram`. */
gboolean gst_cl_job_measure(GstCLJob *job, ClpChannels channels, guint channel, const ClpRect *roi,
                            ClpHistogram *histogram, GError **error);

/* The output is each colour component through its table; NULL keeps it. */
gboolean gst_cl_job_map(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS], GError **error);

/* The output is the luma through `table`. If `neutral`, a constant table of neutral chroma, is not
 * NULL, it has no colour. */
gboolean gst_cl_job_map_luma(GstCLJob *job, ClpTable *table, ClpTable *neutral, GError **error);

/* One or the other, with a table for each of the `channels`. */
gboolean gst_cl_job_map_channels(GstCLJob *job, ClpChannels channels,
                                 ClpTable *const tables[CLP_MAX_COLOURS], ClpTable *neutral,
                                 GError **error);

/* As clp_deferred_colour(). */
gboolean gst_cl_job_colour(GstCLJob *job, ClpTable *index, ClpTable *const palette[CLP_MAX_COLOURS],
                           GError **error);

/* The input's pixels, and if `out` is not NULL a frame whose every pixel the element must write. */
gboolean gst_cl_job_get_frames(GstCLJob *job, const ClpFrame **in, const ClpFrame **out,
                               GError **error);

/* For the base class. Hands the result to `output`, if `ok`, and lets go of the input. */
gboolean gst_cl_job_finish(GstCLJob *job, gboolean ok, GError **error);
