/* SPDX-License-Identifier: MIT */
/* Sums over a work-group. Every work-item must make the same calls; `shared` has GROUP entries. */
#ifndef GROUP_CL
#define GROUP_CL

#include "lib/base.cl"

/* Adds to the variable `sum` those of the work-items before this one, and leaves every item's
 * result in `shared`. It is a macro so that it serves any type. Three neighbours a round halve the
 * barriers, which are what a scan costs. */
#define ADD_EARLIER_ITEMS(shared, sum)                                                             \
  do {                                                                                             \
    uint item = get_local_id(0);                                                                   \
    shared[item] = sum;                                                                            \
    for (uint reach = 1; reach < GROUP; reach *= 4) {                                              \
      group_barrier();                                                                             \
      UNROLLED_FOR (i, 3)                                                                          \
        sum += item >= (i + 1) * reach ? shared[item - (i + 1) * reach] : 0;                       \
      group_barrier();                                                                             \
      shared[item] = sum;                                                                          \
    }                                                                                              \
    group_barrier();                                                                               \
  } while (0)

/* The sum over the work-items before this one. `*total` gets the sum over all. */
INLINE ulong group_scan(__local ulong *shared, ulong value, ulong *total) {
  ulong sum = value;
  group_barrier();
  ADD_EARLIER_ITEMS(shared, sum);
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

#endif
