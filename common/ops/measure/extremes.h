/* SPDX-License-Identifier: MIT */
/* Where a component's least and greatest level first occur in reading order.
 * Thread safety: any thread. */
#pragma once

#include <clprim/statistics.h>

#include "common/fusion/deferred.h"

/* In the frame's pixels. A sample of chroma counts as the first pixel of the region that it covers.
 */
typedef struct {
  struct {
    guint x, y;
  } at[2]; /* the minimum and the maximum */
} ClpExtremes;

/* From the numbers of the two samples, in reading order, among the component's in `roi`. */
ClpExtremes clp_extremes_at(const ClpFrame *frame, guint component, const ClpRect *roi,
                            const cl_uint samples[2]);

/* Waits for the places of the extremes in `statistics`, for each colour component of a frame that
 * allows CLP_USE_MEASURE_EACH. It writes no pixel. */
gboolean clp_deferred_find_extremes(const ClpPass *pass, const ClpDeferred *deferred,
                                    const ClpRect *roi,
                                    const ClpStatistics statistics[CLP_MAX_COLOURS],
                                    ClpExtremes extremes[CLP_MAX_COLOURS], GError **error);
