/* SPDX-License-Identifier: MIT */
/* Counts levels: the luma that `weights` give, or with EACH the lanes for which `rows` has a first
 * bin.
 *
 * Deep samples are added to totals that start as zeros. Bytes are added to the context's
 * tally, and the last group to finish takes the totals from there, which saves a launch. */
#include "lib/tally.cl"

#define LEVELS (1u << IN_DEPTH)
#define TALLIED (IN_DEPTH == 8)
#define NO_ROW 0xffffffffu

#if TUNE_CPU
#include "lib/count_cpu.cl"
#else
#include "lib/count_gpu.cl"
#endif

/* `shape` is the offset, stride, width and height: one argument is quicker to launch than four. */
INLINE Rasters counted_raster(__global const uchar *in, ulong4 shape) {
  Rasters all = {in + shape.x, 0, 0, shape.y, 0, 0, shape.z, shape.w};
  return all;
}

INLINE uint take_bin(__global uint *tally, uint bin) {
  return atomic_xchg(&tally[TALLY_BINS + bin], 0);
}
