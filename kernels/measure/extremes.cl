/* SPDX-License-Identifier: MIT */
/* Finds the first pixel at which each lane of a raster, through its table, has each of two levels.
 * Most pixels are ruled out by their range, with no look at the table. */
#include "measure/totals.cl"

#define NOWHERE UINT_MAX

/* As in common/ops/measure/extremes.c: only inputs from `low` to `low + reach` can give `level`. */
typedef struct {
  uint low, reach, level;
} Wanted;

typedef struct {
  Wanted of[4][2];
} AllWanted;

typedef struct {
  Wanted wanted[2];
  __global const ushort *table; /* may be NULL */
  uint found[2];                /* the pixels' numbers, or NOWHERE */
} Search;

typedef struct {
  Search *lane;
  bool *has_candidate;
} State;

#include "lib/walk.cl"

INLINE bool is_candidate(const Search *search, uint end, uint level) {
  return search->found[end] == NOWHERE &&
         level - search->wanted[end].low <= search->wanted[end].reach;
}

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  UNROLLED_FOR (lane, IN_LANES)
    UNROLLED_FOR (end, 2)
      *state->has_candidate |= is_candidate(&state->lane[lane], end, level_of(in[lane]));
}

/* `first` is the number of the span's first pixel. Gives whether the search is over. */
INLINE bool look_closely(const State *state, Rasters span, uint first) {
  bool is_over = true;
  UNROLLED_FOR (lane, IN_LANES) {
    Search *search = &state->lane[lane];
    UNROLLED_FOR (end, 2) {
      ROLLED_FOR (uint x = 0; x < span.width && search->found[end] == NOWHERE; x++) {
        uint level = level_of(read_sample(span.in, (size_t)x * IN_LANES + lane, IN_BYTES));
        if (is_candidate(search, end, level) &&
            (!search->table || search->table[level] == search->wanted[end].level))
          search->found[end] = first + x;
      }
      is_over &= search->found[end] != NOWHERE;
    }
  }
  return is_over;
}

#if TUNE_CPU

#if IN_BYTES == 1
typedef uchar Sample;
typedef uchar16 Samples;
#else
typedef ushort Sample;
typedef ushort8 Samples;
#endif

#define VECTOR_SAMPLES (16 / IN_BYTES)
#define PERIOD 3 /* vectors, after which any number of lanes line up again */
#define STEP_PIXELS (PERIOD * VECTOR_SAMPLES / IN_LANES)
#define STEPS 8

typedef struct __attribute__((packed)) {
  Samples samples;
} Unaligned;

/* What is_candidate() compares with, for each sample of a step. */
typedef struct {
  union {
    Samples vector[PERIOD];
    Sample at[PERIOD * VECTOR_SAMPLES];
  } low, reach, sought;
} Pattern;

INLINE void set_pattern(Pattern *pattern, const State *state, uint end) {
  ROLLED_FOR (uint i = 0; i < PERIOD * VECTOR_SAMPLES; i += IN_LANES)
    UNROLLED_FOR (lane, IN_LANES) {
      pattern->low.at[i + lane] = state->lane[lane].wanted[end].low;
      pattern->reach.at[i + lane] = state->lane[lane].wanted[end].reach;
      pattern->sought.at[i + lane] = state->lane[lane].found[end] == NOWHERE;
    }
}

INLINE Samples levels_of(Samples stored) {
#if IN_SWAP
  stored = as_ushort8(as_uchar16(stored).s1032547698badcfe);
#endif
  stored >>= IN_SHIFT;
  return stored < (Sample)IN_MAX ? stored : (Samples)IN_MAX;
}

INLINE bool steps_have_candidate(const Pattern *patterns, __global const Unaligned *vectors) {
  Samples any_of = 0;
  UNROLLED_FOR (phase, PERIOD)
    UNROLLED_FOR (end, 2) {
      Samples nearest = (Sample)-1;
      UNROLLED_FOR (step, STEPS) {
        Samples above =
            levels_of(vectors[step * PERIOD + phase].samples) - patterns[end].low.vector[phase];
        nearest = above < nearest ? above : nearest;
      }
      any_of |= nearest <= patterns[end].reach.vector[phase] ? patterns[end].sought.vector[phase]
                                                             : (Samples)0;
    }
  return as_ulong2(any_of).x | as_ulong2(any_of).y;
}

/* A CPU runs the shares more or less in order, so most need not look for what is common. */
INLINE bool earlier_shares_found_all(const State *state, __global uint *tally, uint first) {
  bool found_all = true;
  UNROLLED_FOR (lane, IN_LANES) {
    uint2 so_far = extremes_in_tally(channel_in(tally, lane));
    uint *found = state->lane[lane].found;
    found[0] = so_far.x < first ? so_far.x : found[0];
    found[1] = ~so_far.y < first ? ~so_far.y : found[1];
    found_all &= found[0] != NOWHERE && found[1] != NOWHERE;
  }
  return found_all;
}

INLINE void search_my_share(const State *state, Rasters all, __global uint *tally) {
  const uint run = STEPS * STEP_PIXELS;
  Share share = my_share(all);
  if (earlier_shares_found_all(state, tally, share.next))
    return;
  Pattern patterns[2];
  UNROLLED_FOR (end, 2)
    set_pattern(&patterns[end], state, end);
  for (Rasters span; take_span(&share, &span);)
    for (uint x = 0; x < span.width; x += run) {
      /* A last, short run overlaps the one before it. */
      uint start = span.width < run ? 0 : min(x, span.width - run);
      Rasters part = span_at(span, start, 0, min(span.width, run));
      if (part.width == run && !steps_have_candidate(patterns, (__global const Unaligned *)part.in))
        continue;
      if (look_closely(state, part, share.next - span.width + start))
        return;
      UNROLLED_FOR (end, 2)
        set_pattern(&patterns[end], state, end);
    }
}

#else

INLINE void search_my_share(const State *state, Rasters all, __global uint *tally) {
  all = join_rows(all);
  for (uint index = get_global_id(0);; index += get_global_size(0)) {
    Block block = fetch_block(all, index);
    *state->has_candidate = false;
    visit_block(state, &block);
    if (block.span.width == 0 ||
        (*state->has_candidate && look_closely(state, block.span, first_pixel_of(all, index))))
      return;
  }
}

#endif

/* `results` says which pair of `out` each lane gives. */
KERNEL void find_extremes(__global const uchar *in, ulong in_offset, ulong in_stride, uint width,
                          uint height, uint4 results, AllWanted wanted,
                          __global const ushort *first_table, __global const ushort *second_table,
                          __global const ushort *third_table, __global const ushort *fourth_table,
                          __global uint *tally, __global uint *out) {
  __local Totals shared[GROUP];
  __local uint is_last;
  __global const ushort *tables[4] = {first_table, second_table, third_table, fourth_table};
  Search searches[IN_LANES];
  UNROLLED_FOR (lane, IN_LANES) {
    searches[lane].table = tables[lane];
    UNROLLED_FOR (end, 2) {
      searches[lane].wanted[end].low = wanted.of[lane][end].low;
      searches[lane].wanted[end].reach = wanted.of[lane][end].reach;
      searches[lane].wanted[end].level = wanted.of[lane][end].level;
      searches[lane].found[end] = lane_of(results, lane) == NO_RESULT ? 0 : NOWHERE;
    }
  }
  bool has_candidate;
  State state = {searches, &has_candidate};
  Rasters all = {in + in_offset, 0, 0, in_stride, 0, 0, width, height};
  if (has_share(tally))
    search_my_share(&state, all, tally);
  /* The totals' minimum keeps the first place for one level, and their maximum that for the other.
   */
  Totals totals[IN_LANES];
  UNROLLED_FOR (lane, IN_LANES) {
    clear_totals(&totals[lane]);
    totals[lane].min = searches[lane].found[0];
    totals[lane].max = ~searches[lane].found[1];
    merge_group(shared, &totals[lane]);
  }
  UNROLLED_FOR (lane, IN_LANES)
    if (get_local_id(0) == 0 && lane_of(results, lane) != NO_RESULT)
      add_to_tally(channel_in(tally, lane), &totals[lane]);
  if (!is_last_group(tally, &is_last))
    return;
  for (uint lane = get_local_id(0); lane < IN_LANES; lane += GROUP)
    if (lane_of(results, lane) != NO_RESULT) {
      Totals first = take_from_tally(channel_in(tally, lane));
      out[2 * lane_of(results, lane)] = first.min;
      out[2 * lane_of(results, lane) + 1] = ~first.max;
    }
}
