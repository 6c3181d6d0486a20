/* SPDX-License-Identifier: MIT */
/* CLAHE over a run of frames. Thread safety: one thread at a time for each ClpClaheTracker. */
#pragma once

#include <clprim/clahe.h>

#include "common/image/frame.h"
#include "common/ops/tone/smoothing.h"

/* One channel's tables, from frame to frame. Start from {0}. */
typedef struct {
  ClpBuffer *mapping;
  ClpHistory history;
  guint tiles_x, tiles_y, bins;
  gboolean whole;   /* the tables hold every level, not just the last frame's */
  gboolean follows; /* the next frame is smoothed with these tables */
} ClpClaheTracker;

/* The fields mean what clclahe's properties do. `bits` may exceed the depth. */
typedef struct {
  ClpClahe clahe;
  double smoothing;
  gboolean freeze;
  guint black, white; /* of the output */
} ClpClaheSettings;

/* `in` and `out` are bare rasters (see per-channel.h). Clear the tracker if their size or depth
 * changes.
 */
gboolean clp_clahe_track(const ClpPass *pass, ClpClaheTracker *tracker, const ClpRaster *in,
                         const ClpRaster *out, const ClpClaheSettings *settings, GError **error);

/* Restarts the smoothing, but keeps the tables for `freeze`. */
void clp_clahe_tracker_flush(ClpClaheTracker *tracker);
void clp_clahe_tracker_clear(ClpClaheTracker *tracker);

/* Bytes of scratch that clp_clahe() needs for up to `tiles` tiles and `bits` bits. */
size_t clp_clahe_scratch_size(ClpContext *context, guint bits, guint tiles);
