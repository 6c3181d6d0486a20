/* SPDX-License-Identifier: MIT */
/* Sends each lane of a raster through its table, or else its rule. */
#include "rule.cl"

#define BYTEWISE (IN_BYTES == 1)

#if TUNE_CPU
#define TABLE_SPACE __private
#else
#define TABLE_SPACE __local
#endif

typedef struct {
  Rule lane[4];
} Rules;

typedef struct {
  TABLE_SPACE const uchar *byte_tables;
  __global const ushort *table[4];
  Rules rules;
  uint copied; /* a bit for each lane that keeps its stored bits, even invalid ones */
  bool all_tables, all_rules;
} State;

#include "walk.cl"

INLINE uint look_up(const State *state, uint lane, uint level) {
  if (state->all_tables || (!state->all_rules && state->table[lane]))
    return state->table[lane][level];
  int outcome = rule_outcome(state->rules.lane[lane], level);
  return outcome == KEEP ? level : outcome;
}

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  UNROLLED_FOR (lane, IN_LANES) {
    if (BYTEWISE)
      out[lane] = state->byte_tables[256 * lane + in[lane]];
    else if (IN_LANES > 1 && state->copied >> lane & 1)
      out[lane] = in[lane];
    else
      out[lane] = stored_as(look_up(state, lane, level_of(in[lane])));
  }
}

#if HAVE_AVX2 && BYTEWISE && IN_LANES != 3
#define HAVE_VECTOR_FORM 1
#include "map_avx2.cl"
#endif

KERNEL void map(__global const uchar *in, ulong in_offset, ulong in_stride, __global uchar *out,
                ulong out_offset, ulong out_stride, uint width, uint height,
                __global const uchar *table0, __global const uchar *table1,
                __global const uchar *table2, __global const uchar *table3, ulong table_offset,
                __global const ushort *then, Rules rules, uint tabled, uint copied) {
  Rasters all = {in + in_offset, 0, out + out_offset, in_stride, 0, out_stride, width, height};
  State state = {.rules = rules, .copied = copied};
  __global const uchar *tables[] = {table0, table1, table2, table3};
  UNROLLED_FOR (lane, IN_LANES)
    state.table[lane] = tabled >> lane & 1 ? AT(const ushort, tables[lane], table_offset) : 0;

#if BYTEWISE
  Walk started = start_walk(all);
  TABLE_SPACE uchar byte_tables[256 * IN_LANES];
  for (uint level = get_local_id(0); level < 256; level += GROUP) {
    UNROLLED_FOR (lane, IN_LANES) {
      uint value = look_up(&state, lane, level);
      byte_tables[256 * lane + level] = then && state.table[lane] ? then[value] : value;
    }
  }
  group_barrier();
  state.byte_tables = byte_tables;
#ifdef HAVE_VECTOR_FORM
  if (walk_vectors(&state, all))
    return;
#endif
  finish_walk(&state, started);
#else
  /* Each branch compiles to a loop with no choice left in it. */
  if (!tabled) {
    state.all_rules = true;
    walk(&state, all);
  } else {
    state.all_tables = IN_LANES == 1;
    walk(&state, all);
  }
#endif
}
