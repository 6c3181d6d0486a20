/* SPDX-License-Identifier: MIT */
/* One frame, as an element's process() sees it. Only the streaming thread uses it.
 *
 * An element makes its output with exactly one call: tables that join the fusion, or kernels of its
 * own on the frames from gst_cl_job_get_frames(). */
#pragma once

#include "common/ops/geometry/converter.h"
#include "common/ops/measure/extremes.h"
#include "common/ops/tone/tone.h"
#include "gst/cl/input.h"
#include "move.h"

typedef struct {
  GstElement *element;
  ClpContext *context;
  const ClpPass *pass;
  gconstpointer settings; /* the element's struct, unchanging for this frame */
  gboolean changed; /* the settings or caps are not the last frame's: rebuild what is cached */
  /* FALSE for the first frame after a flush, new caps or a failure, and for a DISCONT buffer. What
   * the element kept of earlier frames is then out of date: see common/ops/temporal/earlier.h. */
  gboolean follows_on;
  /* Their layouts and sizes, interlaced only if this very buffer is. For their pixels, see
   * gst_cl_job_get_frames(). */
  ClpFrame in, out;
  double in_pixel_aspect, out_pixel_aspect;
  ClpRect visible;             /* the part of `in` that a GstVideoCropMeta leaves */
  guint left, top;             /* where `in` starts in a buffer that is larger than its caps */
  GstBuffer *buffer;           /* the input; NULL in a rehearsal, which only builds kernels */
  gboolean input_suits_output; /* downstream would read the input buffer as the same picture */
  gboolean keeps_input;        /* the input buffer is passed on, so no output is to be made */
  GstCLMove move;              /* an element that moves pixels says here where they went */

  /* Private. */
  GstCLContext *owner;
  const GstCLInput *input;
  GHashTable *warned;
  ClpTable
      *clamp; /* from the input's stored levels to those of `in`, or NULL if they are the same */
  ClpFrame pixels;
  GstMemory *output;
  ClpDeferred deferred;
  gboolean input_is_deferred, writes_pixels;
} GstCLJob;

/* Whether the input is still a recipe, so that measuring it is cheaper than reading its pixels. */
gboolean gst_cl_job_input_is_deferred(GstCLJob *job);

/* `roi` lies in the frame. The caller clears `histogram`. */
gboolean gst_cl_job_measure(GstCLJob *job, ClpChannels channels, guint channel, const ClpRect *roi,
                            ClpHistogram *histogram, GError **error);

/* Waits for the places of the extremes that such histograms of each component gave. */
gboolean gst_cl_job_find_extremes(GstCLJob *job, const ClpRect *roi,
                                  const ClpStatistics statistics[CLP_MAX_COLOURS],
                                  ClpExtremes extremes[CLP_MAX_COLOURS], GError **error);

/* The output is each colour component through its table; NULL keeps it. */
gboolean gst_cl_job_map(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS], GError **error);

/* The output is the luma through `table`. If `neutral`, a constant table of neutral chroma, is not
 * NULL, it has no colour. */
gboolean gst_cl_job_map_luma(GstCLJob *job, ClpTable *table, ClpTable *neutral, GError **error);

/* The output is each of the `channels` through its table. Only CLP_CHANNELS_LUMA takes `neutral`.
 */
gboolean gst_cl_job_map_channels(GstCLJob *job, ClpChannels channels,
                                 ClpTable *const tables[CLP_MAX_COLOURS], ClpTable *neutral,
                                 GError **error);

/* The levels that such tables map from and to. */
ClpRange gst_cl_job_range(const GstCLJob *job, ClpChannels channels);

/* Posts a warning, unless this is a rehearsal or the element has posted it since it started. */
void gst_cl_job_warn_once(const GstCLJob *job, const char *text);

/* The output is the input through a step, which takes its neighbours' tables into its pass. */
gboolean gst_cl_job_add_step(GstCLJob *job, ClpStep *step, GError **error);
gboolean gst_cl_job_convert(GstCLJob *job, ClpConverter *converter, GError **error);

/* After one of those two: the step's result goes through tables to become the output. */
gboolean gst_cl_job_map_result(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS],
                               GError **error);

/* The input's pixels, and if `out` is not NULL a frame whose every pixel the element must write. */
gboolean gst_cl_job_get_frames(GstCLJob *job, const ClpFrame **in, const ClpFrame **out,
                               GError **error);

/* For the base class. Hands the result to `output`, if `ok`, and lets go of the input. */
void gst_cl_job_finish(GstCLJob *job, gboolean ok);

/* For the base class: a frame with no pixels, to rehearse with. */
ClpDeferred gst_cl_stand_in(ClpContext *context, const ClpFrame *frame, gboolean borrowed);
