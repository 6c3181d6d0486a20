/* SPDX-License-Identifier: MIT */
/* Histograms of a raster, one after another. */
#include "lib/count.cl"

/* `offsets` are those of `counts` and `scratch`. */
KERNEL void histogram(__global const uchar *in, ulong4 shape, uint4 weights, uint4 rows,
                      uint n_rows, __global uchar *counts, __global uchar *scratch, ulong2 offsets,
                      __global uint *tally) {
  __local uint bins[LOCAL_BINS];
  __global uint *result = AT(uint, counts, offsets.x);
  count_levels(!TALLIED || has_share(tally), counted_raster(in, shape), weights, rows,
               TALLIED ? tally + TALLY_BINS : result, bins, scratch + offsets.y);
#if TALLIED
  __local uint is_last;
  if (is_last_group(tally, &is_last))
    for (uint bin = get_local_id(0); bin < n_rows * LEVELS; bin += GROUP)
      result[bin] = take_bin(tally, bin);
#endif
}
