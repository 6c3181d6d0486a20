/* SPDX-License-Identifier: MIT */
/* The matrix from packed 8-bit RGB, in 16-bit arithmetic. The including file defines PIXEL_BYTES,
 * and SUMMED_BITS: U and V are made of a sum of 2^this pixels. */
#include "lib/rows_avx2.cl"

#define FRACTION_BITS 15

/* A pixel is two pairs of shorts: its lanes 0 and 2, and its lanes 1 and 3. */
typedef struct {
  uint8 even, odd;
} Pairs;

typedef struct {
  Pairs weights[3];
  int8 bias[3];
  ByteTables before, after;
} Recipe;

INLINE int fixed_point(float value) {
  return as_int(value * (1 << FRACTION_BITS) + ROUNDER) - as_int(ROUNDER);
}

INLINE void prepare(const Job *job, Recipe *recipe) {
  UNROLLED_FOR (c, 3) {
    float4 row = job->numbers->matrix[c];
    ushort by_lane[4] = {0};
    /* Green takes up the others' rounding, so that gray stays neutral. */
    int red = fixed_point(row.x), blue = fixed_point(row.z);
    by_lane[job->in->lane[0]] = red;
    by_lane[job->in->lane[1]] = fixed_point(row.x + row.y + row.z) - red - blue;
    by_lane[job->in->lane[2]] = blue;
    recipe->weights[c].even = upsample(by_lane[2], by_lane[0]);
    recipe->weights[c].odd = upsample(by_lane[3], by_lane[1]);
    recipe->bias[c] = (int)((row.w + 0.5f) * (1 << (FRACTION_BITS + (c ? SUMMED_BITS : 0))));
  }
  if (TABLES_BEFORE)
    load_byte_tables(&recipe->before, job->tables->before);
  if (TABLES_AFTER)
    load_byte_tables(&recipe->after, job->tables->after);
}

/* Eight pixels. Those of three bytes get a fourth. */
INLINE Pairs load_pairs(const Job *job, const Recipe *recipe, const uchar *from) {
  const uint8 widen =
      (uint8)(0x020100, 0x050403, 0x080706, 0x0b0a09, 0x060504, 0x090807, 0x0c0b0a, 0x0f0e0d);
  Bytes bytes = PIXEL_BYTES == 4 ? *(const Bytes *)from
                                 : shuffle_row(load_halves(from, from + 8), AS_BYTES(widen));
  __global const ushort *const *tables = job->tables->before;
  if (TABLES_BEFORE && tables[0] == tables[1] && tables[0] == tables[2])
    bytes = through(&recipe->before, 0, bytes);
  else
    UNROLLED_FOR (c, TABLES_BEFORE ? 3 : 0)
      bytes = blend(bytes, through(&recipe->before, c, bytes),
                    AS_BYTES((uint8)(0x80u << 8 * job->in->lane[c])));
  Pairs pairs = {AS_UINTS(bytes) & 0xff00ff, as_uint8(__builtin_astype(bytes, ushort16) >> 8)};
  return pairs;
}

INLINE int8 weigh(const Recipe *recipe, uint c, Pairs pairs) {
  return (multiply_pairs(pairs.even, recipe->weights[c].even) +
          multiply_pairs(pairs.odd, recipe->weights[c].odd) + recipe->bias[c]) >>
         (FRACTION_BITS + (c ? SUMMED_BITS : 0));
}

INLINE Bytes pack_in_order(const int8 *levels) {
  return AS_BYTES(
      AS_UINTS(pack_shorts(pack_ints(levels[0], levels[1]), pack_ints(levels[2], levels[3])))
          .s04152637);
}
