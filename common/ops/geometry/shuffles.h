/* SPDX-License-Identifier: MIT */
/* An axis as a processor's byte shuffles want it, for kernels/geometry/resample_avx2.cl. Plain
 * values. */
#pragma once

#include "common/image/format.h"
#include "common/ops/geometry/axis.h"

/* As Shuffles in that file. From word `start` of a plan on, each 8 samples of an output row have:
 *
 *   8 words       where in the input's row each half of each window of 32 bytes starts
 *   32 bytes      for each window: takes two neighbouring taps for each sample from it, as shorts
 *   16 shorts     for each pair of taps: their weights, which add up to 2^14
 *
 * For a row that is filtered in shorts, each 16 samples have that, with the taps as bytes. Each
 * pair of taps then has 32 signed bytes in 64ths, and 32 more with the rest in 8192nds. */
typedef struct {
  cl_uint start, windows; /* no windows if the axis cannot be done so */
} ClpShuffles;

/* How many components, from `leader` on, lie side by side in such a row. */
guint clp_components_together(const ClpLayout *layout, guint leader);

/* Appends to `plan`, which holds `axis`, for `length` outputs: a multiple of 16. */
ClpShuffles clp_shuffles_plan(const ClpAxis *axis, const ClpLayout *in, guint leader, guint length,
                              gboolean in_shorts, GArray *plan);
