/* SPDX-License-Identifier: MIT */
/* Part of convert.cl: packed RGB to 4:2:0, all of 8 bits, in 16-bit arithmetic. */

#define BLOCK 32 /* pixels */
#define PIXEL_BYTES LANES_OF(IN_FORM)

/* A chroma sample is made of a sum of 2^this pixels. */
#define SUMMED_BITS (DOWN_SITING == SITING_NEAREST ? 0 : DOWN_SITING == SITING_CENTRE ? 2 : 3)

#include "geometry/rgb_matrix_avx2.cl"

/* The sums for 8 sites from those of their 16 columns. `before` ends with the column before. */
INLINE uint8 sum_sites(uint8 low, uint8 high, uint8 *before) {
  uint8 even = evens_of(uint8, low, high), odd = odds_of(uint8, low, high);
  if (DOWN_SITING != SITING_LEFT)
    return DOWN_SITING == SITING_CENTRE ? even + odd : even;
  uint8 left = __builtin_shufflevector(*before, odd, 7, 8, 9, 10, 11, 12, 13, 14);
  *before = odd;
  return left + even + even + odd;
}

/* `to` has the two rows of luma, and then U and V or their one plane. */
INLINE void convert_block(const Job *job, const Recipe *recipe, const uchar *const *from,
                          uchar *const *to, bool is_first, Pairs *before) {
  int8 luma[2][4], chroma[4];
  UNROLLED_FOR (part, 2) {
    Pairs columns[2];
    UNROLLED_FOR (i, 2) {
      uint eight = 2 * part + i;
      Pairs upper = load_pairs(job, recipe, from[0] + 8 * PIXEL_BYTES * eight);
      Pairs lower = load_pairs(job, recipe, from[1] + 8 * PIXEL_BYTES * eight);
      luma[0][eight] = weigh(recipe, 0, upper);
      luma[1][eight] = weigh(recipe, 0, lower);
      columns[i].even = DOWN_SITING == SITING_NEAREST ? upper.even : upper.even + lower.even;
      columns[i].odd = DOWN_SITING == SITING_NEAREST ? upper.odd : upper.odd + lower.odd;
    }
    if (part == 0 && is_first) {
      before->even = columns[0].even.s0;
      before->odd = columns[0].odd.s0;
    }
    Pairs sites = {sum_sites(columns[0].even, columns[1].even, &before->even),
                   sum_sites(columns[0].odd, columns[1].odd, &before->odd)};
    chroma[part] = weigh(recipe, 1, sites);
    chroma[2 + part] = weigh(recipe, 2, sites);
  }
  UNROLLED_FOR (row, 2) {
    Bytes levels = pack_in_order(luma[row]);
    *(Bytes *)to[row] = TABLES_AFTER ? through(&recipe->after, 0, levels) : levels;
  }
  Bytes both = pack_in_order(chroma);
  uchar16 u = as_uchar16(AS_UINTS(TABLES_AFTER ? through(&recipe->after, 1, both) : both).lo);
  uchar16 v = as_uchar16(AS_UINTS(TABLES_AFTER ? through(&recipe->after, 2, both) : both).hi);
  if (PLANES_OF(OUT_FORM) == 2) {
    *(Bytes *)to[2] = job->out->lane[1] ? __builtin_shufflevector(v, u, ZIP_8(0, 16), ZIP_8(8, 16))
                                        : __builtin_shufflevector(u, v, ZIP_8(0, 16), ZIP_8(8, 16));
  } else {
    *(LooseHalf *)to[2] = as_uint4(u);
    *(LooseHalf *)to[3] = as_uint4(v);
  }
}

INLINE void convert_rows(const Job *job, const Recipe *recipe, int row) {
  const Image *in = job->in, *out = job->out;
  const uint n_outputs = PLANES_OF(OUT_FORM) + 1, chroma_bytes = STEP_OF(OUT_FORM, 1);
  uchar spare_in[2][4 * BLOCK], spare_out[4][BLOCK];
  const uchar *from[2];
  uchar *to[4], *places[4];
  UNROLLED_FOR (i, 2) {
    from[i] = ANYWHERE(row_in(in, 0, row_under(out, row, i)));
    to[i] = ANYWHERE(row_in(out, 0, row_under(out, row, i)));
    to[2 + i] = ANYWHERE(row_in(out, PLANE_OF(OUT_FORM, 1 + i), row));
  }
  Pairs before = {0, 0};
  int count = in->width;
  ROLLED_FOR (; count > 0; count -= BLOCK) {
    if (RARELY(count < BLOCK)) {
      /* An odd row's last pixel is also its partner. */
      UNROLLED_FOR (i, 2) {
        copy_bytes(spare_in[i], from[i], count * PIXEL_BYTES);
        copy_bytes(spare_in[i] + count * PIXEL_BYTES, from[i] + (count - 1) * PIXEL_BYTES,
                   PIXEL_BYTES);
        from[i] = spare_in[i];
      }
      UNROLLED_FOR (i, n_outputs) {
        places[i] = to[i];
        to[i] = spare_out[i];
      }
    }
    convert_block(job, recipe, from, to, count == in->width, &before);
    UNROLLED_FOR (i, 2) {
      FETCH_AHEAD(from[i]);
      FETCH_AHEAD(from[i] + 64);
      from[i] += BLOCK * PIXEL_BYTES;
    }
    UNROLLED_FOR (i, n_outputs)
      to[i] += i < 2 ? BLOCK : BLOCK / 2 * chroma_bytes;
  }
  UNROLLED_FOR (i, n_outputs)
    if (count < 0)
      copy_bytes(places[i], spare_out[i],
                 i < 2 ? count + BLOCK : (count + BLOCK + 1) / 2 * chroma_bytes);
}

KERNEL void convert(JOB_PARAMS) {
  OPEN_JOB;
  Recipe recipe;
  prepare(&job, &recipe);
  FOR_EACH_IN_SHARE (row, out.chroma_rows)
    convert_rows(&job, &recipe, row);
}
