/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl: how far the running means follow a frame, and how far smoothing goes. */
#ifndef DENOISE_GAINS_CL
#define DENOISE_GAINS_CL

#include "temporal/history.cl"

/* All in variances of the noise. Chance explains this much power, and this much squared change,
 * over nine cells. What is beyond that adds to the doubt, with a weight. */
#define POWER_BY_CHANCE 1.3f
#define POWER_WEIGHT 2.0f
#define CHANGE_BY_CHANCE 0.027f
#define CHANGE_WEIGHT 12.0f
#define DRIFT 0.002f /* of a still picture, each frame. It limits the memory to some 22 frames */
/* Something too small to change its cells still moves, from this squared difference on. */
#define SAMPLE_BY_CHANCE 18.0f

/* The mean of 3x3 cells, weighted 1, 2, 1 each way. */
INLINE Reals around(const Share *share, uint c, uint which, int cell, int row) {
  Reals above[3], columns[3], below[3];
  load_cells_around(share, c, which, cell, max(row - 1, 0), above);
  load_cells_around(share, c, which, cell, row, columns);
  load_cells_around(share, c, which, cell, min(row + 1, share->cell_rows - 1), below);
  UNROLLED_FOR (i, 3)
    columns[i] = multiply_add(columns[i], 2, above[i] + below[i]);
  return multiply_add(columns[1], 2, columns[0] + columns[2]) * (1.0f / 16);
}

/* Gives the share of its difference that each sample of the cells takes at the least, and what
 * makes a squared difference 1 where a sample begins to follow by itself. */
INLINE void weigh_cells(const Share *share, const History *history, uint c, int cell, int row,
                        Reals *gain, Reals *per_outlier) {
  __global Reals *doubt = (__global Reals *)cell_at(share, c, DOUBT, cell, row);
  *gain = 1;
  *per_outlier = 0;
  if (!history->restarts) {
    Reals per_variance = reciprocal((Reals)share->variance[c]), expected = 1 + *doubt;
    Reals change = around(share, c, CHANGE, cell, row), power = around(share, c, POWER, cell, row);
    Reals prior =
        *doubt + DRIFT +
        POWER_WEIGHT * greater(power * per_variance - POWER_BY_CHANCE * expected, 0) +
        CHANGE_WEIGHT * greater(change * change * per_variance - CHANGE_BY_CHANCE * expected, 0);
    *gain = 1 - reciprocal(1 + prior);
    *per_outlier = per_variance * reciprocal(SAMPLE_BY_CHANCE * expected);
  }
  *doubt = *gain;
}

/* For the rounds of diffuse.cl. */
#define REACH 3
#define RATE (1.0f / 3) /* of a small difference, what flows to the lower side */
/* In the first round nothing flows across this many deviations, and in each later one across 0.8
 * times as many. */
#define FIRST_EDGE 5.0f

#endif
