/* SPDX-License-Identifier: MIT */
/* Sums over a work-group. Every work-item must make the same calls; `shared` has GROUP entries. */
#ifndef GROUP_CL
#define GROUP_CL

#include "lib/base.cl"

/* The sum over the work-items before this one. `*total` gets the sum over all. */
INLINE ulong group_scan(__local ulong *shared, ulong value, ulong *total) {
  uint item = get_local_id(0);
  ulong sum = value;
  group_barrier();
  shared[item] = sum;
  /* Three neighbours a round halve the barriers, which are what a scan costs. */
  for (uint reach = 1; reach < GROUP; reach *= 4) {
    group_barrier();
    UNROLLED_FOR (i, 3)
      sum += item >= (i + 1) * reach ? shared[item - (i + 1) * reach] : 0;
    group_barrier();
    shared[item] = sum;
  }
  group_barrier();
  *total = shared[GROUP - 1];
  return sum - value;
}

INLINE ulong group_sum(__local ulong *shared, ulong value) {
  ulong total;
  group_scan(shared, value, &total);
  return total;
}

INLINE ulong group_max(__local ulong *shared, ulong value) {
  uint item = get_local_id(0);
  group_barrier();
  shared[item] = value;
  for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
    group_barrier();
    if (item < reach)
      shared[item] = max(shared[item], shared[item + reach]);
  }
  group_barrier();
  return shared[0];
}

INLINE ulong group_min(__local ulong *shared, ulong value) {
  return ~group_max(shared, ~value);
}

#endif
