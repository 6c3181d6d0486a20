/* SPDX-License-Identifier: MIT */
/* Statistics of frames. Thread safety: any thread. */
#pragma once

#include "common/ops/measure/extremes.h"

/* Waits for the statistics of each colour component. `roi` lies in the frame. */
gboolean clp_frame_statistics(const ClpPass *pass, const ClpFrame *frame, const ClpRect *roi,
                              ClpStatistics statistics[CLP_MAX_COLOURS],
                              ClpExtremes extremes[CLP_MAX_COLOURS], GError **error);

/* The very same numbers, from a histogram on the host. */
ClpStatistics clp_statistics_of_counts(const guint32 *counts, guint levels);
