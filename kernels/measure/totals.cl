/* SPDX-License-Identifier: MIT */
/* What a reduction adds up, and how its groups put that together. It is all integers, so the order
 * in which they are added never shows in a result. */
#ifndef TOTALS_CL
#define TOTALS_CL

#include "lib/tally.cl"

#define NO_RESULT 0xffffffffu /* as CLP_NO_COMPONENT */

typedef struct {
  ulong sum;
  ulong squares, squares_high; /* the second counts in units of 2^32 */
  ulong dropped;               /* for floats: the sum of the bits below the 32 that are squared */
  uint min, max;
} Totals;

/* These take pointers, as they run in unrolled loops: see UNROLLED_FOR. */
INLINE void clear_totals(Totals *totals) {
  totals->sum = totals->squares = totals->squares_high = totals->dropped = 0;
  totals->min = UINT_MAX;
  totals->max = 0;
}

INLINE void merge(Totals *into, const Totals *part) {
  into->sum += part->sum;
  into->squares += part->squares;
  into->squares_high += part->squares_high;
  into->dropped += part->dropped;
  into->min = min(into->min, part->min);
  into->max = max(into->max, part->max);
}

/* Only work-item 0 gets the result. `shared` has GROUP entries. */
INLINE void merge_group(__local Totals *shared, Totals *mine) {
#if GROUP > 1
  uint item = get_local_id(0);
  for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
    if (item >= reach && item < 2 * reach)
      shared[item] = *mine;
    group_barrier();
    if (item < reach) {
      Totals other = shared[item + reach];
      merge(mine, &other);
    }
  }
  group_barrier();
#endif
}

/* In the tally, a channel has its four sums as pairs of words, then ~min and max. */
#define CHANNEL_WORDS 32

INLINE __global uint *channel_in(__global uint *tally, uint channel) {
  return tally + TALLY_BINS + channel * CHANNEL_WORDS;
}

/* Atomics have 32 bits, so the carries follow. */
INLINE void add_to_tally(__global uint *words, const Totals *totals) {
  ulong sums[4] = {totals->sum, totals->squares, totals->squares_high, totals->dropped};
  uint before[4];
  UNROLLED_FOR (i, 4)
    before[i] = sums[i] ? atomic_add(&words[2 * i], (uint)sums[i]) : 0;
  atomic_max(&words[8], ~totals->min);
  atomic_max(&words[9], totals->max);
  UNROLLED_FOR (i, 4) {
    uint high = (uint)((sums[i] + before[i]) >> 32);
    if (high)
      atomic_add(&words[2 * i + 1], high);
  }
}

/* The minimum and maximum of the groups that have added theirs so far. */
INLINE uint2 extremes_in_tally(__global uint *words) {
  return (uint2)(~atomic_or(&words[8], 0), atomic_or(&words[9], 0));
}

INLINE Totals take_from_tally(__global uint *words) {
  uint w[10];
  UNROLLED_FOR (i, 10)
    w[i] = atomic_xchg(&words[i], 0);
  Totals totals = {upsample(w[1], w[0]),
                   upsample(w[3], w[2]),
                   upsample(w[5], w[4]),
                   upsample(w[7], w[6]),
                   ~w[8],
                   w[9]};
  return totals;
}

#endif
