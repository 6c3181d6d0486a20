/* SPDX-License-Identifier: MIT */
/* Part of count.cl: each group counts in local memory and then adds what it found.
 *
 * 65536 bins do not fit there, so a group keeps a window around its first pixel, which holds all
 * of a camera's narrow range. Levels outside the window go straight to the totals. */

#define COUNTED (EACH ? IN_LANES : 1)
#define WINDOW (LEVELS * COUNTED <= 4000 ? LEVELS : 4000 / COUNTED)
#define WINDOWED (WINDOW < LEVELS)
#define LOCAL_BINS (WINDOW * COUNTED)

typedef struct {
  __local uint *bins;
  __global uint *totals;
  uint4 weights, rows;
  uint window_start[COUNTED];
} State;

#include "walk.cl"

INLINE uint counted_level(const State *state, const uint *in, uint index) {
  return EACH ? level_of(in[index]) : luma_of(in, state->weights);
}

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  UNROLLED_FOR (i, COUNTED) {
    uint row = EACH ? lane_of(state->rows, i) : 0;
    uint level = counted_level(state, in, i), bin = level - state->window_start[i];
    if (row == NO_ROW)
      continue;
    if (!WINDOWED || bin < WINDOW)
      atomic_inc(&state->bins[i * WINDOW + bin]);
    else
      atomic_inc(&state->totals[row * LEVELS + level]);
  }
}

INLINE void place_windows(State *state, Rasters all) {
  uint pixel = min((uint)get_group_id(0) * GROUP * BLOCK, all.width * all.height - 1), in[4];
  Rasters first = span_at(all, pixel % all.width, pixel / all.width, 1);
  UNROLLED_FOR (lane, IN_LANES)
    in[lane] = read_sample(first.in, lane, IN_BYTES);
  UNROLLED_FOR (i, COUNTED)
    state->window_start[i] = sub_sat(counted_level(state, in, i), (uint)WINDOW / 2);
}

INLINE void count_levels(Rasters all, uint4 weights, uint4 rows, __global uint *totals,
                         __local uint *bins, __global uchar *scratch) {
  State state = {bins, totals, weights, rows, {0}};
  Walk started = start_walk(all);
  if (WINDOWED)
    place_windows(&state, all);
  for (uint bin = get_local_id(0); bin < LOCAL_BINS; bin += GROUP)
    bins[bin] = 0;
  group_barrier();
  finish_walk(&state, started);
  group_barrier();
  UNROLLED_FOR (i, COUNTED) {
    uint row = EACH ? lane_of(rows, i) : 0;
    for (uint bin = get_local_id(0); bin < WINDOW; bin += GROUP)
      if (bins[i * WINDOW + bin])
        atomic_add(&totals[row * LEVELS + state.window_start[i] + bin], bins[i * WINDOW + bin]);
  }
}
