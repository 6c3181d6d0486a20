/* SPDX-License-Identifier: MIT */
/* Part of count.cl: each group counts in local memory and then adds what it found.
 *
 * 65536 bins do not fit there, so the first level to come to a slot owns it, and other levels go
 * straight to the totals. Few levels, which would queue up for the same totals, all get a slot. */

#define COUNTED (EACH ? IN_LANES : 1)
#define SLOT_BITS 12
#define SHARES_SLOTS (LEVELS * COUNTED > 1 << SLOT_BITS)
#define LOCAL_BINS (SHARES_SLOTS ? 1 << SLOT_BITS : LEVELS * COUNTED)

/* A shared slot has its owner's tag above its count. The host keeps a group's share below that. */
#define COUNT_BITS 26

typedef struct {
  __local uint *bins;
  __global uint *totals;
  uint4 weights, rows;
} State;

#include "lib/walk.cl"

INLINE uint peek(__local uint *slot) {
#ifdef __NV_CL_C_VERSION
  return *(volatile __local uint *)slot;
#else
  return atomic_or(slot, 0);
#endif
}

/* Adding the tag spreads out levels whose low bits are all zero, as left-aligned data has. */
INLINE void count_in_shared_slot(const State *state, uint bin) {
  uint tag = bin >> SLOT_BITS;
  __local uint *slot = &state->bins[(bin + tag) % LOCAL_BINS];
  uint seen = peek(slot);
  if (seen == 0)
    seen = atomic_cmpxchg(slot, 0, tag << COUNT_BITS | 1);
  if (seen >> COUNT_BITS != tag && seen != 0)
    atomic_inc(&state->totals[bin]);
  else if (seen != 0)
    atomic_inc(slot);
}

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  UNROLLED_FOR (lane, COUNTED) {
    uint row = EACH ? lane_of(state->rows, lane) : 0;
    uint bin = row + (EACH ? level_of(in[lane]) : luma_of(in, state->weights));
    if (row == NO_ROW)
      continue;
    if (SHARES_SLOTS)
      count_in_shared_slot(state, bin);
    else
      atomic_inc(&state->bins[bin]);
  }
}

INLINE void count_levels(bool has_pixels, Rasters all, uint4 weights, uint4 rows,
                         __global uint *totals, __local uint *bins, __global uchar *scratch) {
  State state = {bins, totals, weights, rows};
  Walk started = start_walk(all);
  for (uint slot = get_local_id(0); slot < LOCAL_BINS; slot += GROUP)
    bins[slot] = 0;
  group_barrier();
  if (has_pixels)
    finish_walk(&state, started);
  group_barrier();
  for (uint slot = get_local_id(0); slot < LOCAL_BINS; slot += GROUP) {
    uint tag = SHARES_SLOTS ? bins[slot] >> COUNT_BITS : 0;
    if (bins[slot])
      atomic_add(&totals[tag << SLOT_BITS | (slot - tag) % LOCAL_BINS],
                 bins[slot] - (tag << COUNT_BITS));
  }
}
