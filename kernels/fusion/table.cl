/* SPDX-License-Identifier: MIT */
/* Work on tables and histograms themselves, which is what lets a chain skip the pixels. */
#include "lib/base.cl"

#ifdef KERNEL_compose
typedef struct __attribute__((packed)) {
  ushort16 entries;
} Sixteen;

KERNEL void compose(__global const uchar *first, ulong first_offset, __global const uchar *then,
                    ulong then_offset, __global uchar *result, ulong result_offset, uint levels) {
  __global const ushort *inner = AT(const ushort, first, first_offset);
  __global const ushort *outer = AT(const ushort, then, then_offset);
  __global ushort *composed = AT(ushort, result, result_offset);
  /* A measured table of deep levels is flat nearly all along, which a CPU takes 16 at a time. */
  uint parts = TUNE_CPU ? levels / 16 : 0;
  FOR_EACH_IN_GRID (part, parts) {
    ushort16 entries = ((__global const Sixteen *)inner)[part].entries;
    ulong4 changes = as_ulong4(entries ^ entries.s0);
    if (changes.x | changes.y | changes.z | changes.w)
      ROLLED_FOR (uint level = 16 * part; level < 16 * part + 16; level++)
        composed[level] = outer[inner[level]];
    else
      ((__global Sixteen *)composed)[part].entries = outer[entries.s0];
  }
  FOR_EACH_IN_GRID (i, levels - 16 * parts)
    composed[16 * parts + i] = outer[inner[16 * parts + i]];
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
