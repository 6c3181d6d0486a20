/* SPDX-License-Identifier: MIT */
/* Counts levels: the luma that `weights` give, or with EACH the lanes that have a row in `rows`.
 *
 * Deep samples are added to totals that start as zeros. Bytes are added to the context's
 * tally, and the last group to finish takes the totals from there, which saves a launch. */
#include "base.cl"

#define LEVELS (1u << IN_DEPTH)
#define TALLIED (IN_DEPTH == 8)
#define TALLY_BINS 32 /* after the ticket counter */
#define NO_ROW 0xffffffffu

#if TUNE_CPU
#include "count_cpu.cl"
#else
#include "count_gpu.cl"
#endif

/* Nobody waits here: each group takes a ticket, and the last one sees what all have added. It must
 * take every bin with take_bin(), which leaves the tally zero again. */
INLINE bool is_last_group(__global uint *tally, __local uint *is_last) {
  device_fence();
  group_barrier();
  if (get_local_id(0) == 0) {
    *is_last = atomic_inc(tally) == get_num_groups(0) - 1;
    if (*is_last)
      atomic_xchg(tally, 0);
  }
  group_barrier();
  return *is_last;
}

INLINE uint take_bin(__global uint *tally, uint bin) {
  return atomic_xchg(&tally[TALLY_BINS + bin], 0);
}
