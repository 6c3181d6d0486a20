/* SPDX-License-Identifier: MIT */
/* Part of map.cl: 32 bytes at a time, for rules and at most one table. */
#include "lib/bytes_avx2.cl"

/* Past this many output bytes a frame will not be in the cache when it is read, so stores that
 * bypass it save fetching the old contents. */
#define STREAMING_BYTES (4 << 20)

typedef struct {
  /* The rules, lane by lane: each comparison is level >= start, and 256 is never reached. */
  Bytes middle_start, above_start, below, middle, above, keep_below, keep_middle, keep_above;
  Bytes tabled;
  ByteTable table;
} VectorForm;

INLINE Bytes apply_rules_to_bytes(const VectorForm *form, Bytes levels) {
  Bytes result = form->below | (levels & form->keep_below);
  result = blend(result, form->middle | (levels & form->keep_middle),
                 AS_BYTES(levels >= form->middle_start));
  return blend(result, form->above | (levels & form->keep_above),
               AS_BYTES(levels >= form->above_start));
}

/* Describes the vector that starts at lane 0. */
INLINE void set_rules(VectorForm *form, const State *state) {
  uint words[9] = {0};
  UNROLLED_FOR (byte, 4) {
    Rule rule = state->rules.lane[byte % IN_LANES];
    /* An empty part repeats the one before it, as no byte can say "from 256". */
    int middle = rule.lower < 255 ? rule.middle : rule.below;
    int above = max(rule.lower, rule.upper) < 255 ? rule.above : middle;
    int values[9] = {min(rule.lower + 1, 255),
                     min(max(rule.lower, rule.upper) + 1, 255),
                     max(rule.below, 0),
                     max(middle, 0),
                     max(above, 0),
                     rule.below == KEEP ? 255 : 0,
                     middle == KEEP ? 255 : 0,
                     above == KEEP ? 255 : 0,
                     state->table[byte % IN_LANES] ? 255 : 0};
    UNROLLED_FOR (i, 9)
      words[i] |= (uint)values[i] << 8 * byte;
  }
  Bytes *fields[9] = {&form->middle_start, &form->above_start, &form->below,
                      &form->middle,       &form->above,       &form->keep_below,
                      &form->keep_middle,  &form->keep_above,  &form->tabled};
  UNROLLED_FOR (i, 9)
    *fields[i] = AS_BYTES((uint8)words[i]);
}

INLINE Bytes map_bytes(const VectorForm *form, Bytes levels, bool with_table) {
  if (!with_table)
    return apply_rules_to_bytes(form, levels);
  Bytes result = look_up_bytes(&form->table, levels);
  return IN_LANES == 1 ? result : blend(apply_rules_to_bytes(form, levels), result, form->tabled);
}

INLINE void walk_with(const State *state, const VectorForm *form, Rasters all, bool with_table) {
  bool large = (ulong)all.width * all.height * IN_LANES > STREAMING_BYTES && all.in != all.out;
  Rasters span;
  for (Share share = my_share(all); take_span(&share, &span);) {
    uint bytes = span.width * IN_LANES, head = min((uint) - (size_t)span.out % 32, bytes);
    bool streams = large && head % IN_LANES == 0;
    uint at = streams ? head : 0;
    visit_one_by_one(state, span_at(span, 0, 0, at / IN_LANES));
    for (; at + 32 <= bytes; at += 32) {
      FETCH_AHEAD(span.in + at);
      Bytes result = map_bytes(form, *(__global const Bytes *)(span.in + at), with_table);
      if (streams)
        __builtin_nontemporal_store(result, (__global AlignedBytes *)(span.out + at));
      else
        *(__global Bytes *)(span.out + at) = result;
    }
    visit_one_by_one(state, span_at(span, at / IN_LANES, 0, (bytes - at) / IN_LANES));
  }
  __builtin_ia32_sfence();
}

/* A chain that ends in a threshold usually comes to one step, and comparing is twice as fast as
 * looking up. It is unrolled because with a loop here PoCL 7.1 runs the rest of the kernel twice.
 */
INLINE bool find_step(const uchar *entries, Rule *step) {
  uchar first = entries[0], last = entries[255];
  uchar16 below = 0;
  char16 strays = 0;
  UNROLLED_FOR (row, 16)
    below -= as_uchar16(vload16(row, entries) == first);
  ushort8 sums = convert_ushort8(below.lo) + convert_ushort8(below.hi);
  int count = sums.s0 + sums.s1 + sums.s2 + sums.s3 + sums.s4 + sums.s5 + sums.s6 + sums.s7;
  uchar16 levels = (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  UNROLLED_FOR (row, 16) {
    char16 is_above = levels + (uchar)(16 * row) > (uchar)(count - 1);
    strays |= vload16(row, entries) != (is_above ? (uchar16)last : (uchar16)first);
  }
  ulong2 halves = as_ulong2(strays);
  bool is_step = (halves.x | halves.y) == 0;
  if (is_step)
    *step = (Rule){count - 1, 255, first, last, last};
  return is_step;
}

/* False, with nothing done, if lanes have different tables. */
INLINE bool walk_vectors(State *state, Rasters all) {
  __global const ushort *only = 0;
  const uchar *entries = 0;
  UNROLLED_FOR (lane, IN_LANES) {
    if (state->table[lane] && find_step(state->byte_tables + 256 * lane, &state->rules.lane[lane]))
      state->table[lane] = 0;
    if (state->table[lane] && only && state->table[lane] != only)
      return false;
    if (state->table[lane]) {
      only = state->table[lane];
      entries = state->byte_tables + 256 * lane;
    }
  }
  VectorForm form;
  set_rules(&form, state);
  if (only) {
    load_byte_table(&form.table, entries);
    walk_with(state, &form, all, true);
  } else {
    walk_with(state, &form, all, false);
  }
  return true;
}
