/* SPDX-License-Identifier: MIT */
/* The table that stretches a window of levels, given or found in a histogram, over the output. */
#include "lib/bins.cl"

#define POSITION_BITS 48

/* The lowest and highest levels that are left when `dropped` samples go at each end. */
INLINE uint2 find_window(__global const uint *counts, uint levels, uint dropped,
                         __local ulong *shared, __local uint *shared_extent) {
  Extent extent = find_extent(counts, levels, UINT_MAX, 0, shared_extent);
  Run run = my_run(extent.lowest, extent.highest + 1);
  ulong sum = 0, unused;
  for (uint level = run.first; level < run.end; level++)
    sum += counts[level];
  sum = group_scan(shared, sum, &unused);
  for (uint level = run.first; level < run.end; level++) {
    ulong next = sum + counts[level];
    if (sum <= dropped && next > dropped)
      shared_extent[0] = level;
    if (sum < extent.total - dropped && next >= extent.total - dropped)
      shared_extent[1] = level;
    sum = next;
  }
  group_barrier();
  return (uint2)(shared_extent[0], shared_extent[1]);
}

/* `edges` holds, for each output level but the top one, the position where the next begins. Devices
 * disagree on pow(), so the host works them out. */
INLINE uint apply_gamma(__global const ulong *edges, uint span, ulong numerator,
                        ulong denominator) {
  ulong high = (numerator << 20) / denominator, rest = (numerator << 20) - high * denominator;
  ulong middle = (rest << 14) / denominator;
  rest = (rest << 14) - middle * denominator;
  ulong position = high << 28 | middle << 14 | (rest << 14) / denominator;
  uint low = 0, end = span;
  while (low < end) {
    uint probe = (low + end) / 2;
    if (edges[probe] < position)
      low = probe + 1;
    else
      end = probe;
  }
  return low;
}

/* `least_width` is in levels times 2^16. */
INLINE uint stretch_level(int level, uint2 window, ulong least_width, uint span,
                          __global const ulong *edges) {
  long width = max((ulong)abs_diff(window.x, window.y) << 16, least_width);
  long from_centre = (long)(2 * level - (int)(window.x + window.y)) * 65536;
  long numerator = width + (window.x > window.y ? -from_centre : from_centre);
  if (numerator <= 0)
    return 0;
  if (numerator >= 2 * width)
    return span;
  return edges ? apply_gamma(edges, span, numerator, 2 * width)
               : divide_rounded(numerator * span, 2 * width);
}

KERNEL void stretch(__global const uchar *counts, ulong counts_offset, __global uchar *table,
                    ulong table_offset, Range range, uint2 window, uint dropped, ulong least_width,
                    __global const ulong *edges, __global uint *found, __global uint *history,
                    ulong weight) {
#if AUTOMATIC
  __local ulong shared[GROUP];
  __local uint shared_extent[4];
  window = find_window(AT(const uint, counts, counts_offset), range.in_max + 1, dropped, shared,
                       shared_extent);
  if (found && get_global_id(0) == 0) {
    found[0] = smooth(history, range.in_max + 1, weight, window.x + FOUND_BIAS);
    found[1] = smooth(history, range.in_max + 2, weight, window.y + FOUND_BIAS);
  }
#endif
  bool flat = AUTOMATIC && window.x == window.y;
  uint span = range.white - range.black;
  FOR_EACH_IN_GRID (level, range.in_max + 1) {
    uint value = flat ? rescale(level, range.in_max, range.out_max)
                      : range.black + stretch_level(level, window, least_width, span, edges);
    AT(ushort, table, table_offset)[level] = smooth(history, level, weight, value);
  }
}
