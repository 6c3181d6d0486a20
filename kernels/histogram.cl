/* SPDX-License-Identifier: MIT */
/* Counts levels: the luma that `weights` give, or with EACH the lanes that have a row in `rows`.
 *
 * Deep samples are added to `counts`, which starts as zeros. Bytes are added to the context's
 * tally, and the last group to finish moves that to `counts`, which saves a launch. */
#include "base.cl"

#define LEVELS (1u << IN_DEPTH)
#define TALLIED (IN_DEPTH == 8)
#define TALLY_BINS 32 /* after the ticket counter */
#define NO_ROW 0xffffffffu

#if TUNE_CPU
#include "histogram_cpu.cl"
#else
#include "histogram_gpu.cl"
#endif

/* Nobody waits here: each group takes a ticket, and whichever is last does the work. */
INLINE void publish_if_last(__global uint *tally, __global uint *counts, uint bins,
                            __local uint *is_last) {
  device_fence();
  group_barrier();
  if (get_local_id(0) == 0)
    *is_last = atomic_inc(tally) == get_num_groups(0) - 1;
  group_barrier();
  if (!*is_last)
    return;
  device_fence();
  for (uint bin = get_local_id(0); bin < bins; bin += GROUP)
    counts[bin] = atomic_xchg(&tally[TALLY_BINS + bin], 0);
  if (get_local_id(0) == 0)
    atomic_xchg(tally, 0);
}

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
  if (TALLIED)
    publish_if_last(tally, result, n_rows * LEVELS, &is_last);
}
