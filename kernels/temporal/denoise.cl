/* SPDX-License-Identifier: MIT */
/* Denoising, in three launches. `compare` sums each cell's differences from the running means.
 * `blend` moves the means towards the frame as a Kalman filter does: slowly where the cells around
 * differ by no more than noise, and at once elsewhere. `smooth` then evens out neighbours that
 * differ by no more than the noise that is left in them, which is most where things move. */
#include "temporal/gains.cl"

#if IN_SHORTS
#include "temporal/denoise_avx2.cl"
#elif defined(KERNEL_smooth)
#include "temporal/diffuse.cl"
#else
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

INLINE void blend_cells(const Image *in, const Share *share, const History *history, uint first,
                        uint count, int cell, int top) {
  Quads quads[4];
  load_rows(in, share, first, count, cell, top, quads);
  UNROLLED_FOR (i, count) {
    uint c = first + i;
    Means means[4];
    FOR_EACH_LOAD (y, 4)
      means[y].first = means[y].second = 0;
    if (!history->restarts)
      FOR_EACH_LOAD (y, 4)
        load_means(share, c, cell, top + y, &means[y]);
    Reals gain, per_outlier;
    weigh_cells(share, history, c, cell, top / 4, &gain, &per_outlier);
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
#endif

#ifdef KERNEL_compare
#include "temporal/noise.cl"

KERNEL void compare(History history, __global uchar *memory, IMAGE_PARAMS(in, IN_PLANES),
                    NoiseSettings noise) {
  __local uint bins[CHECKSUM_WORD + 1];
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
#if IN_SHORTS
  WITH_PART(&share, smooth_bands(&out, &share, history.scale, first, count));
#else
  FOR_EACH_CELL (cell, &share)
    WITH_PART(&share, smooth_column(&in, &out, &share, history.to_output, first, count, cell));
#endif
}
#endif
