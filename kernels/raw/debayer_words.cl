/* SPDX-License-Identifier: MIT */
/* Part of debayer_gpu.cl: its form for IN_SHORTS, with two 16-bit sums in each word.
 *
 * A block's row is 24 or 32 bytes. If each work-item stored its own, every store would touch
 * memory sectors only in part, so the rows go through local memory and leave it side by side. */

#define PIXEL_BYTES LANES_OF(OUT_FORM)
#define IN_BOTH_HALVES(value) ((value)*0x10001u)
#define LOW_BYTES IN_BOTH_HALVES(0xff)

typedef uint2 Shorts;

/* Each row is four words: the block's two, and one on either side. */
typedef struct {
  const uint4 *rows;
} Near;

INLINE Shorts shorts_at(const Near *near, int dx, int dy) {
  uint4 w = near->rows[dy] >> (dx & 1) * 8 & LOW_BYTES;
  return dx < 0   ? (Shorts)(word_at(w.s0, w.s1, 16), word_at(w.s1, w.s2, 16))
         : dx < 2 ? w.s12
                  : (Shorts)(word_at(w.s1, w.s2, 16), word_at(w.s2, w.s3, 16));
}

/* It also clamps. With 512 added, bit 9 says that a level is not negative, and then bit 8 that it
 * is too large. */
INLINE Shorts over(Shorts sum, uint divisor) {
  if (METHOD == BILINEAR)
    return (sum + IN_BOTH_HALVES(divisor / 2)) / divisor & LOW_BYTES;
  Shorts raised = (sum + IN_BOTH_HALVES(512 * divisor + divisor / 2)) / divisor;
  return (raised | (raised >> 8 & 0x10001u) * 255) & (raised >> 9 & 0x10001u) * 255;
}

#include "raw/debayer_shorts.cl"

/* A block's two rows, and two above and below them. */
INLINE void load_near_rows(const Image *in, bool is_aligned, int x, int y, uint4 *rows) {
  if (is_aligned) {
    bool is_first = x == 0, is_last = x + BLOCK_PIXELS == in->width;
    UNROLLED_FOR (i, 2 * CELL_ROWS) {
      __global const uchar *from = row_in(in, 0, MIRRORED_ONCE(y + (int)i - 2, in->height)) + x;
      uint2 own = *(__global const uint2 *)from;
      uchar4 first = as_uchar4(own.x), last = as_uchar4(own.y);
      uint before = is_first ? as_uint(first.s0021) : *(__global const uint *)(from - 4);
      uint after = is_last ? as_uint(last.s2100) : *(__global const ushort *)(from + BLOCK_PIXELS);
      rows[i] = (uint4)(before, own, after);
    }
    return;
  }
  UNROLLED_FOR (i, 2 * CELL_ROWS)
    rows[i] = 0;
  ROLLED_FOR (int byte = 0; byte < 4; byte++) {
    Ints columns = mirrored_columns(in, x + byte + (Ints)(-4, 0, 4, 8));
    UNROLLED_FOR (i, 2 * CELL_ROWS)
      rows[i] |= gather_samples(in, columns, mirrored(y + (int)i - 2, in->height)) << 8 * byte;
  }
}

/* What goes in byte `at` of two pixels, for each cell. Green is the middle one of three. */
INLINE Shorts byte_of_cells(const Image *out, Shorts levels[3][2], uint at) {
  const uint i = at / PIXEL_BYTES, lane = at % PIXEL_BYTES;
  Shorts red = levels[0][i], green = levels[1][i], blue = levels[2][i];
  if (PIXEL_BYTES == 3)
    return lane == 1 ? green : out->lane[0] == lane ? red : blue;
  return out->lane[0] == lane   ? red
         : out->lane[1] == lane ? green
         : out->lane[2] == lane ? blue
                                : (Shorts)LOW_BYTES;
}

INLINE void stage_row(const Image *out, Shorts levels[3][2], __local uint2 *to) {
  uint pairs[4 * PIXEL_BYTES]; /* of bytes, in the row's order */
  UNROLLED_FOR (i, PIXEL_BYTES) {
    Shorts both = byte_of_cells(out, levels, 2 * i) + byte_of_cells(out, levels, 2 * i + 1) * 256;
    UNROLLED_FOR (cell, 4)
      pairs[cell * PIXEL_BYTES + i] = (cell < 2 ? both.x : both.y) >> cell % 2 * 16 & 0xffff;
  }
  UNROLLED_FOR (i, PIXEL_BYTES)
    to[i] =
        (uint2)(pairs[4 * i] | pairs[4 * i + 1] << 16, pairs[4 * i + 2] | pairs[4 * i + 3] << 16);
}

INLINE void write_row(const Job *job, Shorts levels[3][2], int x, int y) {
  Levels pixels[2];
  UNROLLED_FOR (i, 2) {
    UNROLLED_FOR (c, 3)
      pixels[i].c[c] = levels[c][i].xxyy >> (Uints)(0, 16, 0, 16) & 0xffu;
    pixels[i].c[ALPHA] = 255;
  }
  write_block(job->out, OUT_FORM, job->tables, 2, x, y, pixels, 0);
}

/* How many of each row's bytes go through local memory. */
INLINE uint staged_bytes(const Image *out) {
  bool stages =
      !TABLES_AFTER && !TABLE_OF_GRAY && ((size_t)out->plane[0] | out->stride[0]) % 8 == 0;
  return stages ? out->width / (uint)BLOCK_PIXELS * BLOCK_PIXELS * PIXEL_BYTES : 0;
}

typedef struct {
  uint2 rows[2][GROUP * PIXEL_BYTES];
} Stage;

INLINE void develop_words(const Job *job, bool is_aligned, int x, int y, __local Stage *stage) {
  uint4 rows[2 * CELL_ROWS];
  /* The samples after a block are loaded as a pair. */
  load_near_rows(job->in, is_aligned && x + BLOCK_PIXELS + 1 != job->in->width, x, y, rows);
  UNROLLED_FOR (dy, 2) {
    Shorts levels[3][2];
    Near near = {rows + 2 + dy};
    estimate_shorts(&near, 2 * dy, levels);
    if (x * PIXEL_BYTES < staged_bytes(job->out))
      stage_row(job->out, levels, stage->rows[dy] + get_local_id(0) * PIXEL_BYTES);
    else if (y + dy < job->out->height)
      write_row(job, levels, x, y + dy);
  }
}

/* The work-items of a row of the tile store it together. */
INLINE void store_staged(const Image *out, int x, int y, __local const Stage *stage) {
  uint column = get_local_id(0) % ITEMS_ACROSS;
  uint first = (get_local_id(0) - column) * PIXEL_BYTES + column;
  uint start = (x - column * BLOCK_PIXELS) * PIXEL_BYTES + 8 * column;
  UNROLLED_FOR (dy, 2)
    UNROLLED_FOR (i, PIXEL_BYTES) {
      __global uint2 *to = AT(uint2, row_in(out, 0, y + dy), start);
      if (y + dy < out->height && start + 8 * i * ITEMS_ACROSS < staged_bytes(out))
        to[i * ITEMS_ACROSS] = stage->rows[dy][first + i * ITEMS_ACROSS];
    }
}
