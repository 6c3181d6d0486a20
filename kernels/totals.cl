/* SPDX-License-Identifier: MIT */
/* What each group of a reduction hands to summarize(). It is all integers, so the order in which
 * they are added never shows in a result. */
#ifndef TOTALS_CL
#define TOTALS_CL

#include "base.cl"

/* As in common/statistics.c. */
typedef struct {
  ulong sum;
  ulong squares, squares_high; /* the second counts in units of 2^32 */
  ulong dropped;               /* for floats: the sum of the bits below the 32 that are squared */
  uint min, max;
} Totals;

INLINE Totals no_totals(void) {
  Totals totals = {0, 0, 0, 0, UINT_MAX, 0};
  return totals;
}

INLINE Totals merge(Totals a, Totals b) {
  a.sum += b.sum;
  a.squares += b.squares;
  a.squares_high += b.squares_high;
  a.dropped += b.dropped;
  a.min = min(a.min, b.min);
  a.max = max(a.max, b.max);
  return a;
}

/* Only work-item 0 gets the result. `shared` has GROUP entries. */
INLINE Totals merge_group(__local Totals *shared, Totals mine) {
#if GROUP > 1
  uint item = get_local_id(0);
  for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
    if (item >= reach && item < 2 * reach)
      shared[item] = mine;
    group_barrier();
    if (item < reach)
      mine = merge(mine, shared[item + reach]);
  }
  group_barrier();
#endif
  return mine;
}

/* Writes the group's totals to its place in `partials`. */
INLINE void hand_in(__global Totals *partials, __local Totals *shared, Totals mine) {
  mine = merge_group(shared, mine);
  if (get_local_id(0) == 0)
    partials[get_group_id(0)] = mine;
}

#endif
