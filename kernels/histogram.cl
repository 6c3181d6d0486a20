/* SPDX-License-Identifier: MIT */
/* Histograms of a raster, one after another. */
#include "count.cl"

KERNEL void histogram(__global const uchar *in, ulong in_offset, ulong in_stride, uint width,
                      uint height, uint4 weights, uint4 rows, uint n_rows, __global uchar *counts,
                      ulong counts_offset, __global uint *tally, __global uchar *scratch,
                      ulong scratch_offset) {
  __local uint bins[LOCAL_BINS];
  __local uint is_last;
  Rasters all = {in + in_offset, 0, 0, in_stride, 0, 0, width, height};
  __global uint *result = AT(uint, counts, counts_offset);
  count_levels(all, weights, rows, TALLIED ? tally + TALLY_BINS : result, bins,
               scratch + scratch_offset);
  if (TALLIED && is_last_group(tally, &is_last))
    for (uint bin = get_local_id(0); bin < n_rows * LEVELS; bin += GROUP)
      result[bin] = take_bin(tally, bin);
}
