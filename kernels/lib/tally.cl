/* SPDX-License-Identifier: MIT */
/* The context's tally, which is all zeros between uses. Groups add their results to it, and the
 * last one to finish takes them out again, which saves a launch.
 *
 * Without a device fence no group can know that the others' results have arrived. Then none is the
 * last, and clp_kernel_launch_tallying() launches one more group, for which has_share() is false
 * and which must add nothing. Keep barriers out of that branch: PoCL 3.1 miscompiles them. */
#ifndef TALLY_CL
#define TALLY_CL

#include "lib/fence.cl"

#define TALLY_BINS 32 /* after the count of groups that have finished */

INLINE bool has_share(__global uint *tally) {
  return HAVE_DEVICE_FENCE || get_num_groups(0) > 1 || tally[0] == 0;
}

/* NVIDIA's fence also covers what the whole group did before a barrier. Other GPUs wait only for
 * the atomics of the work-items that fence. */
INLINE void fence_each_item(void) {
#ifndef __NV_CL_C_VERSION
  device_fence();
#endif
}

/* Nobody waits here: each group takes a ticket, and the last one sees what all have added. It must
 * take every word that they used with atomic_xchg(), to leave the tally zero again. */
INLINE bool is_last_group(__global uint *tally, __local uint *is_last) {
  if (GROUP > 1) {
    fence_each_item();
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
  if (get_local_id(0) == 0) {
    device_fence();
    uint ticket = atomic_inc(tally);
    *is_last = HAVE_DEVICE_FENCE ? ticket == get_num_groups(0) - 1 : get_num_groups(0) == 1;
    if (*is_last)
      atomic_xchg(tally, 0);
  }
  group_barrier();
  if (*is_last)
    fence_each_item();
  return *is_last;
}

#endif
