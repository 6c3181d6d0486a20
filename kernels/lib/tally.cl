/* SPDX-License-Identifier: MIT */
/* The context's tally, which is all zeros between launches. Groups add their results to it, and the
 * last one to finish takes them out again, which saves a launch. */
#ifndef TALLY_CL
#define TALLY_CL

#include "lib/base.cl"

#define TALLY_BINS 32 /* after the ticket counter */

/* Nobody waits here: each group takes a ticket, and the last one sees what all have added. It must
 * take every word that they used with atomic_xchg(), to leave the tally zero again. */
INLINE bool is_last_group(__global uint *tally, __local uint *is_last) {
  if (GROUP > 1)
    barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    device_fence();
    *is_last = atomic_inc(tally) == get_num_groups(0) - 1;
    if (*is_last)
      atomic_xchg(tally, 0);
  }
  group_barrier();
  return *is_last;
}

#endif
