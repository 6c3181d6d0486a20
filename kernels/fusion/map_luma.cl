/* SPDX-License-Identifier: MIT */
/* Sends the gray value of RGB pixels through a table. */

typedef struct {
  __global const ushort *table;
  uint4 weights;
  uint colourless;
} State;

#include "lib/walk.cl"

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  int luma = luma_of(in, state->weights), mapped = state->table[luma];
  UNROLLED_FOR (lane, IN_LANES) {
    int colour =
        state->colourless ? mapped : min(max((int)in[lane] + mapped - luma, 0), (int)IN_MAX);
    out[lane] = lane == SPARE_LANE ? in[lane] : colour;
  }
}

#if HAVE_AVX2 && IN_BYTES == 1
#include "lib/luma_avx2.cl"

/* Gives each colour byte of pixels[`part`] its pixel's byte of a luma_of_32(). */
INLINE Bytes spread(Bytes values, uint part) {
  uint4 indices = ((uint4)(0, 1, 2, 3) + 4 * part) * 0x01010101u;
  return shuffle_row(values, both_halves(indices | 0x80u << 8 * SPARE_LANE));
}

/* a - b, or 0. */
INLINE Bytes excess(Bytes a, Bytes b) {
  return (a - b) & AS_BYTES(a > b);
}

INLINE void map_32(const State *state, const ByteTable *table, Rasters span) {
  Bytes pixels[4];
  UNROLLED_FOR (i, 4)
    pixels[i] = load_eight(span.in + 8 * IN_LANES * i);
  Bytes luma = luma_of_32(pixels, state->weights), mapped = look_up_bytes(table, luma);
  Bytes rise = state->colourless ? mapped : excess(mapped, luma);
  Bytes fall = state->colourless ? (Bytes)255 : excess(luma, mapped);
  UNROLLED_FOR (i, 4) {
    Bytes lowered = excess(pixels[i], spread(fall, i));
    store_eight(~excess(~lowered, spread(rise, i)), span.out + 8 * IN_LANES * i);
  }
}

INLINE void walk_luma(const State *state, Rasters all) {
  uchar values[256];
  for (uint level = 0; level < 256; level++)
    values[level] = state->table[level];
  ByteTable table;
  load_byte_table(&table, values);
  Rasters span;
  for (Share share = my_share(all); take_span(&share, &span);) {
    uint x = 0;
    for (; x + VECTOR_REACH <= span.width; x += 32)
      map_32(state, &table, span_at(span, x, 0, 32));
    visit_one_by_one(state, span_at(span, x, 0, span.width - x));
  }
}
#else
#define walk_luma walk
#endif

KERNEL void map_luma(__global const uchar *in, ulong in_offset, ulong in_stride,
                     __global uchar *out, ulong out_offset, ulong out_stride, uint width,
                     uint height, __global const uchar *table, ulong table_offset, uint4 weights,
                     uint colourless) {
  Rasters all = {in + in_offset, 0, out + out_offset, in_stride, 0, out_stride, width, height};
  State state = {AT(const ushort, table, table_offset), weights, colourless};
  walk_luma(&state, all);
}
