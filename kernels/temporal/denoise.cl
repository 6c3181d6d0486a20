/* SPDX-License-Identifier: MIT */
/* Denoising, in three launches. `compare` sums each cell's differences from the running means.
 * `blend` moves the means towards the frame as a Kalman filter does: slowly where the cells around
 * differ by no more than noise, and at once elsewhere. `smooth` then evens out neighbours that
 * differ by no more than the noise that is left in them, which is most where things move. */
#include "temporal/history.cl"

#ifdef KERNEL_compare
#include "temporal/noise.cl"

INLINE void compare_cells(const Image *in, const Share *share, float scale, uint first, uint count,
                          int cell, int top) {
  Quads quads[4];
  load_rows(in, share, first, count, cell, top, quads);
  UNROLLED_FOR (i, count) {
    uint c = first + i;
    Reals change = 0, power = 0;
    FOR_EACH_LOAD (y, 4) {
      Means means;
      load_means(share, c, cell, top + y, &means);
      UNROLLED_FOR (phase, 4) {
        Reals difference =
            multiply_add(level_in_quads(in, c, &quads[y], phase), scale, -mean_in(&means, phase));
        change += difference;
        power = multiply_add(difference, difference, power);
      }
    }
    *(__global Reals *)cell_at(share, c, CHANGE, cell, top / 4) = change * (1.0f / 16);
    *(__global Reals *)cell_at(share, c, POWER, cell, top / 4) = power * (1.0f / 16);
  }
}

KERNEL void compare(History history, __global uchar *memory, IMAGE_PARAMS(in, IN_PLANES),
                    NoiseSettings noise) {
  __local uint bins[2 * HISTOGRAM_WORDS];
  OPEN_IMAGE(in, IN_PLANES);
  estimate_noise(&in, &history, &noise, memory, bins);
  Share share;
  take_share(&share, &history, memory, get_group_id(0));
  turn_to_part(&in, &share);
  ROLLED_FOR (int top = share.top; top < share.bottom; top += 4)
    FOR_EACH_CELL (cell, &share)
      WITH_PART(&share, compare_cells(&in, &share, history.scale, first, count, cell, top));
}
#endif

#ifdef KERNEL_blend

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
  Reals columns[3];
  UNROLLED_FOR (i, 3) {
    int x = TUNE_CPU ? cell + (int)i - 1 : clamp(cell + (int)i - 1, 0, share->last_cell);
    columns[i] = multiply_add(
        load_cells(cell_at(share, c, which, x, row)), 2,
        load_cells(cell_at(share, c, which, x, max(row - 1, 0))) +
            load_cells(cell_at(share, c, which, x, min(row + 1, share->cell_rows - 1))));
  }
#if TUNE_CPU
  columns[0] = cell + LANE_NUMBERS > 0 ? columns[0] : columns[1];
  columns[2] = cell + LANE_NUMBERS < share->last_cell ? columns[2] : columns[1];
#endif
  return multiply_add(columns[1], 2, columns[0] + columns[2]) * (1.0f / 16);
}

INLINE void blend_cells(const Image *in, const Share *share, const History *history, uint first,
                        uint count, int cell, int top) {
  Quads quads[4];
  load_rows(in, share, first, count, cell, top, quads);
  UNROLLED_FOR (i, count) {
    uint c = first + i;
    __global Reals *doubt = (__global Reals *)cell_at(share, c, DOUBT, cell, top / 4);
    Means means[4];
    Reals gain = 1, per_outlier = 0;
    FOR_EACH_LOAD (y, 4)
      means[y].first = means[y].second = 0;
    if (!history->restarts) {
      FOR_EACH_LOAD (y, 4)
        load_means(share, c, cell, top + y, &means[y]);
      Reals per_variance = reciprocal((Reals)share->variance[c]), expected = 1 + *doubt;
      Reals change = around(share, c, CHANGE, cell, top / 4);
      Reals power = around(share, c, POWER, cell, top / 4);
      Reals prior =
          *doubt + DRIFT +
          POWER_WEIGHT * greater(power * per_variance - POWER_BY_CHANCE * expected, 0) +
          CHANGE_WEIGHT * greater(change * change * per_variance - CHANGE_BY_CHANCE * expected, 0);
      gain = 1 - reciprocal(1 + prior);
      per_outlier = per_variance * reciprocal(SAMPLE_BY_CHANCE * expected);
    }
    *doubt = gain;
    FOR_EACH_LOAD (y, 4) {
      Reals phases[4];
      UNROLLED_FOR (phase, 4) {
        Reals mean = mean_in(&means[y], phase);
        Reals difference =
            multiply_add(level_in_quads(in, c, &quads[y], phase), history->scale, -mean);
        Reals own_gain = lesser(multiply_add(difference * difference, per_outlier, -1), 1);
        phases[phase] = multiply_add(greater(own_gain, gain), difference, mean);
      }
      store_means(share, c, cell, top + y, phases);
    }
  }
}

KERNEL void blend(History history, __global uchar *memory, IMAGE_PARAMS(in, IN_PLANES)) {
  OPEN_IMAGE(in, IN_PLANES);
  Share share;
  take_share(&share, &history, memory, get_group_id(0));
  read_noise(&share, &history, memory);
  turn_to_part(&in, &share);
  ROLLED_FOR (int top = share.top; top < share.bottom; top += 4)
    FOR_EACH_CELL (cell, &share)
      WITH_PART(&share, blend_cells(&in, &share, &history, first, count, cell, top));
}
#endif

#ifdef KERNEL_smooth
#include "temporal/diffuse.cl"

/* Samples that share a site with the part's, such as alpha, come from `in`. */
KERNEL void smooth(History history, __global uchar *memory, IMAGE_PARAMS(in, IN_PLANES),
                   IMAGE_PARAMS(out, OUT_PLANES)) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, OUT_PLANES);
  Share share;
  /* Chroma first: with two components its work-items take longest. */
  take_share(&share, &history, memory, get_num_groups(0) - 1 - get_group_id(0));
  read_noise(&share, &history, memory);
  turn_to_part(&out, &share);
  float to_levels = BYTES_OF(OUT_FORM) < BYTES_OF(IN_FORM) ? 1.0f / 257 : 1 / history.scale;
  FOR_EACH_CELL (cell, &share)
    WITH_PART(&share, smooth_column(&in, &out, &share, to_levels, first, count, cell));
}
#endif
