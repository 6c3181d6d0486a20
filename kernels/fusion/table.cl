/* SPDX-License-Identifier: MIT */
/* Work on tables and histograms themselves, which is what lets a chain skip the pixels. */
#include "lib/base.cl"

#ifdef KERNEL_compose
KERNEL void compose(__global const uchar *first, ulong first_offset, __global const uchar *then,
                    ulong then_offset, __global uchar *result, ulong result_offset, uint levels) {
  __global const ushort *inner = AT(const ushort, first, first_offset);
  __global const ushort *outer = AT(const ushort, then, then_offset);
  FOR_EACH_IN_GRID (level, levels)
    AT(ushort, result, result_offset)[level] = outer[inner[level]];
}
#endif

#ifdef KERNEL_move_bins
/* The histogram of table(frame), from the frame's. `moved` starts as zeros. */
KERNEL void move_bins(__global const uchar *counts, ulong counts_offset,
                      __global const uchar *table, ulong table_offset, __global uint *moved,
                      uint levels) {
  FOR_EACH_IN_GRID (level, levels) {
    uint count = AT(const uint, counts, counts_offset)[level];
    if (count)
      atomic_add(&moved[AT(const ushort, table, table_offset)[level]], count);
  }
}
#endif
