/* SPDX-License-Identifier: MIT */
/* Part of map.cl: 32 bytes at a time, for rules and at most one table. */

typedef uchar Bytes __attribute__((ext_vector_type(32), aligned(1)));
typedef uchar AlignedBytes __attribute__((ext_vector_type(32)));
typedef char X86Bytes __attribute__((vector_size(32)));

#define AS_BYTES(vector) __builtin_astype(vector, AlignedBytes)
#define AS_X86(vector) __builtin_astype(vector, X86Bytes)

/* Past this many output bytes a frame will not be in the cache when it is read, so stores that
 * bypass it save fetching the old contents. */
#ifndef STREAMING_BYTES
#define STREAMING_BYTES (4 << 20)
#endif

typedef struct {
  /* The rules, lane by lane: each comparison is level >= start, and 256 is never reached. */
  Bytes middle_start, above_start, below, middle, above, keep_below, keep_middle, keep_above;
  Bytes tabled;
  Bytes rows[16];
} VectorForm;

/* `set` where the mask's top bit is set. */
INLINE Bytes blend(Bytes unset, Bytes set, Bytes mask) {
  return AS_BYTES(__builtin_ia32_pblendvb256(AS_X86(unset), AS_X86(set), AS_X86(mask)));
}

INLINE Bytes shuffle_row(Bytes row, Bytes index) {
  return AS_BYTES(__builtin_ia32_pshufb256(AS_X86(row), AS_X86(index)));
}

/* A shuffle looks up 16 entries, and gives 0 for a negative index. Each row is stored XORed with
 * the one before, so XORing the shuffles of index, index - 16, ... leaves the wanted row. */
INLINE Bytes look_up_bytes(const VectorForm *form, Bytes levels) {
  Bytes index = levels & (uchar)127, low = (uchar)0, high = (uchar)0;
  UNROLLED_FOR (row, 8) {
    low ^= shuffle_row(form->rows[row], index);
    high ^= shuffle_row(form->rows[8 + row], index);
    index -= (uchar)16;
  }
  return blend(low, high, levels);
}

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

INLINE void set_rows(VectorForm *form, const uchar *table) {
  for (uint row = 0; row < 16; row++) {
    uint4 entries = as_uint4(vload16(row, table));
    if (row % 8)
      entries ^= as_uint4(vload16(row - 1, table));
    form->rows[row] = AS_BYTES((uint8)(entries, entries));
  }
}

INLINE Bytes map_bytes(const VectorForm *form, Bytes levels, bool with_table) {
  if (!with_table)
    return apply_rules_to_bytes(form, levels);
  Bytes result = look_up_bytes(form, levels);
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

/* False, with nothing done, if lanes have different tables. */
INLINE bool walk_vectors(const State *state, Rasters all) {
  __global const ushort *only = 0;
  const uchar *entries = 0;
  UNROLLED_FOR (lane, IN_LANES) {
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
    set_rows(&form, entries);
    walk_with(state, &form, all, true);
  } else {
    walk_with(state, &form, all, false);
  }
  return true;
}
