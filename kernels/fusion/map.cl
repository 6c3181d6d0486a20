/* SPDX-License-Identifier: MIT */
/* Sends each lane of a raster through its table, or else its rule. */
#include "lib/rule.cl"

#define BYTEWISE (IN_BYTES == 1)

#if TUNE_CPU
#define TABLE_SPACE __private
#else
#define TABLE_SPACE __local
#endif

typedef struct {
  Rule lane[4];
} Rules;

/* As in common/fusion/map.c. */
typedef struct {
  ulong in_offset, in_stride, out_offset, out_stride, table_offset;
  uint width, height, tabled, copied;
  Rules rules;
} Numbers;

typedef struct {
  TABLE_SPACE const uchar *byte_tables;
  __global const ushort *table[4];
  Rules rules;
  uint copied; /* a bit for each lane that keeps its stored bits, even invalid ones */
  bool all_tables, all_rules;
} State;

#include "lib/walk.cl"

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
#include "fusion/map_avx2.cl"
#endif

#if TUNE_CPU && !BYTEWISE && IN_LANES == 1
#include "fusion/map_deep_cpu.cl"
#else
#define walk_tables walk
#endif

KERNEL void map(__global const uchar *in, __global uchar *out, __global const ushort *then,
                Numbers numbers, __global const uchar *table0
#if IN_LANES > 1
                ,
                __global const uchar *table1, __global const uchar *table2,
                __global const uchar *table3
#endif
) {
  Rasters all = {in + numbers.in_offset,
                 0,
                 out + numbers.out_offset,
                 numbers.in_stride,
                 0,
                 numbers.out_stride,
                 numbers.width,
                 numbers.height};
  State state = {.rules = numbers.rules, .copied = numbers.copied};
#if IN_LANES > 1
  __global const uchar *tables[] = {table0, table1, table2, table3};
#else
  __global const uchar *tables[] = {table0};
#endif
  UNROLLED_FOR (lane, IN_LANES)
    state.table[lane] =
        numbers.tabled >> lane & 1 ? AT(const ushort, tables[lane], numbers.table_offset) : 0;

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
  if (!numbers.tabled) {
    state.all_rules = true;
    walk(&state, all);
  } else {
    state.all_tables = IN_LANES == 1;
    walk_tables(&state, all);
  }
#endif
}
