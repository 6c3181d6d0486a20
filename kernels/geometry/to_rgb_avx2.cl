/* SPDX-License-Identifier: MIT */
/* Part of convert.cl: subsampled YUV to packed RGB, all of 8 bits, in 16-bit arithmetic. */
#include "lib/rgb_avx2.cl"

#define LONGEST_ROW 16384

typedef struct {
  short16 luma, u[3], v[3], bias; /* for results with 6 bits of fraction */
  ByteTables before;
  RgbWriter writer;
} Recipe;

/* Four times the levels of a row, with its first and last repeated on either side. */
typedef struct {
  short of[2][BLOCK + LONGEST_ROW / 2 + BLOCK];
} ChromaRow;

INLINE short16 fixed_point(float value, int bits) {
  return (short16)(short)as_int(value * (1 << bits) + ROUNDER);
}

INLINE void prepare(const Job *job, Recipe *recipe) {
  recipe->luma = fixed_point(job->numbers->matrix[0].x, 14);
  UNROLLED_FOR (c, 3) {
    float4 row = job->numbers->matrix[c];
    recipe->u[c] = fixed_point(row.y, 13);
    recipe->v[c] = fixed_point(row.z, 13);
  }
  /* Neutral chroma gives gray, so one bias serves all three. */
  recipe->bias = fixed_point(job->numbers->matrix[0].w + 128 * job->numbers->matrix[0].z + 0.5f, 6);
  if (TABLES_BEFORE)
    load_byte_tables(&recipe->before, job->tables->before);
  open_rgb_writer(&recipe->writer, job->out, job->tables);
}

/* U and V of the 16 sites from `site` on, of which `count` exist. */
INLINE void load_sites_of(const Job *job, const Recipe *recipe, int site, int row, int count,
                          short16 *chroma) {
  const uint size = STEP_OF(IN_FORM, 1);
  uchar spare[2][4 * BLOCK / 2];
  UNROLLED_FOR (i, 2) {
    const uint c = 1 + i, owner = size == 1 ? i : 0;
    const uchar *from = whole_or_copy(ANYWHERE(site_in(job->in, IN_FORM, 1 + owner, site, row)),
                                      count * size, BLOCK / 2 * size, spare[owner]);
    uint bit = bit_of(job->in, IN_FORM, c);
    FETCH_AHEAD(from);
    if (size == 1)
      chroma[i] = convert_short16(as_uchar16(*(const LooseHalf *)from));
    else if (size == 2)
      chroma[i] = AS_SHORTS(AS_UINTS(*(const Bytes *)from) >> bit & 0xff00ff);
    else
      chroma[i] = pack_ints(as_int8(AS_UINTS(load_halves(from, from + 32)) >> bit & 255),
                            as_int8(AS_UINTS(load_halves(from + 16, from + 48)) >> bit & 255));
    if (TABLES_BEFORE)
      chroma[i] = AS_SHORTS(through(&recipe->before, c, AS_BYTES(chroma[i]))) & (short)255;
  }
}

/* `quarters` of `far_row` are mixed into `row`. */
INLINE void read_chroma_row(const Job *job, const Recipe *recipe, int row, int far_row,
                            short quarters, ChromaRow *chroma) {
  int sites = (job->in->width + 1) / 2;
  ROLLED_FOR (int site = 0; site < sites; site += BLOCK / 2) {
    short16 near[2], far[2];
    load_sites_of(job, recipe, site, row, sites - site, near);
    bool mixes = ROWS == 2 && UP_SITING != SITING_NEAREST;
    if (mixes)
      load_sites_of(job, recipe, site, far_row, sites - site, far);
    UNROLLED_FOR (i, 2)
      *(LooseShorts *)&chroma->of[i][BLOCK + site] =
          (near[i] << 2) + (mixes ? (far[i] - near[i]) * quarters : (short16)0);
  }
  UNROLLED_FOR (i, 2) {
    chroma->of[i][BLOCK - 1] = chroma->of[i][BLOCK];
    chroma->of[i][BLOCK + sites] = chroma->of[i][BLOCK + sites - 1];
  }
}

/* 256 times the distance from neutral, for the even pixels of a block and for the odd ones. */
INLINE void spread_chroma(const short *sites, short16 *pixels) {
  short16 own = *(const LooseShorts *)sites;
  pixels[0] = pixels[1] = own << 6;
  if (UP_SITING == SITING_LEFT)
    pixels[1] = (own + *(const LooseShorts *)(sites + 1)) << 5;
  UNROLLED_FOR (i, UP_SITING == SITING_CENTRE ? 2 : 0)
    pixels[i] = (own + own + own + *(const LooseShorts *)(sites + (i ? 1 : -1))) << 4;
  UNROLLED_FOR (i, 2)
    pixels[i] ^= (short)SHRT_MIN;
}

INLINE Bytes load_luma(const Job *job, const uchar *from) {
  FETCH_AHEAD(from);
  if (LANES_OF(IN_FORM) == 1)
    return *(const Bytes *)from;
  uint bit = bit_of(job->in, IN_FORM, 0);
  return pack_shorts(AS_SHORTS(AS_UINTS(load_halves(from, from + 32)) >> bit & 0xff00ff),
                     AS_SHORTS(AS_UINTS(load_halves(from + 16, from + 48)) >> bit & 0xff00ff));
}

INLINE void make_rgb(const Recipe *recipe, Bytes luma, const ChromaRow *chroma, size_t site,
                     Bytes *rgb) {
  ushort16 pairs =
      __builtin_astype(TABLES_BEFORE ? through(&recipe->before, 0, luma) : luma, ushort16);
  short16 u[2], v[2], levels[3][2];
  spread_chroma(&chroma->of[0][BLOCK + site], u);
  spread_chroma(&chroma->of[1][BLOCK + site], v);
  UNROLLED_FOR (i, 2) {
    short16 gray =
        multiply_high(AS_SHORTS(i ? pairs >> 1 : pairs << 7) & (short)0x7f80, recipe->luma) +
        recipe->bias;
    UNROLLED_FOR (c, 3) {
      /* U adds nothing to red, nor V to blue. */
      short16 tint = (c == 0 ? (short16)0 : multiply_high(u[i], recipe->u[c])) +
                     (c == 2 ? (short16)0 : multiply_high(v[i], recipe->v[c]));
      levels[c][i] = add_saturating(gray, tint) >> 6;
    }
  }
  UNROLLED_FOR (c, 3)
    rgb[c] = finish_levels(&recipe->writer, c, levels[c]);
}

/* The blocks before `end`, which are whole. */
INLINE void convert_blocks(const Job *job, const Recipe *recipe, const ChromaRow *chroma,
                           const uchar *from, size_t end, bool streams, uchar *to) {
  ROLLED_FOR (size_t x = 0; x < end; x += BLOCK) {
    Bytes rgb[3];
    make_rgb(recipe, load_luma(job, from + x * LANES_OF(IN_FORM)), chroma, x / 2, rgb);
    store_rgb(&recipe->writer, rgb, streams, to + x * PIXEL_BYTES);
  }
}

INLINE void convert_row(const Job *job, const Recipe *recipe, const ChromaRow *chroma, int y) {
  const uint luma_bytes = LANES_OF(IN_FORM);
  const uchar *from = ANYWHERE(row_in(job->in, 0, y));
  uchar *to = ANYWHERE(row_in(job->out, 0, y));
  int width = job->in->width, whole = stored_in_place(width);
  if (recipe->writer.streams)
    convert_blocks(job, recipe, chroma, from, whole, true, to);
  else
    convert_blocks(job, recipe, chroma, from, whole, false, to);
  ROLLED_FOR (int x = whole; x < width; x += BLOCK) {
    Bytes rgb[3];
    uchar spare_in[2 * BLOCK], spare_out[4 * BLOCK];
    int count = min(width - x, BLOCK);
    copy_bytes(spare_in, from + x * luma_bytes, count * luma_bytes);
    make_rgb(recipe, load_luma(job, spare_in), chroma, x / 2u, rgb);
    store_rgb(&recipe->writer, rgb, false, spare_out);
    copy_bytes(to + x * PIXEL_BYTES, spare_out, count * PIXEL_BYTES);
  }
  finish_row(job->out, job->tables, y);
}

KERNEL void convert(JOB_PARAMS) {
  OPEN_JOB;
  Recipe recipe;
  ChromaRow chroma;
  prepare(&job, &recipe);
  FOR_EACH_IN_SHARE (row, in.chroma_rows) {
    ROLLED_FOR (int which = 0; which < ROWS; which++) {
      int y = ROWS == 2 ? row_under(&in, row, which) : row;
      if (which == 1 && y == row_under(&in, row, 0))
        break;
      if (which == 0 || UP_SITING != SITING_NEAREST)
        read_chroma_row(&job, &recipe, row, far_chroma_row(&in, row, which),
                        4 * far_chroma_share(&job, which), &chroma);
      convert_row(&job, &recipe, &chroma, y);
    }
  }
  END_STREAMING();
}
