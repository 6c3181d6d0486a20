/* SPDX-License-Identifier: MIT */
/* Part of debayer_tiles.cl: its form for IN_SHORTS, straight from the frame. */
#include "lib/rgb_avx2.cl"

#define NEAR_ROWS 5 /* a row, with two on either side */

typedef short16 Shorts;

typedef struct {
  const uchar *const *rows;
  size_t x;
} Near;

/* A load reaches 2 beyond the block. */
INLINE Shorts shorts_at(const Near *near, int dx, int dy) {
  const uchar *from = near->rows[2 + dy] + near->x + (dx & ~1);
  ushort16 pairs = __builtin_astype(*(const Bytes *)from, ushort16);
  return AS_SHORTS(dx & 1 ? pairs >> 8 : pairs & (ushort)255);
}

INLINE Shorts over(Shorts sum, short divisor) {
  return multiply_high(sum, (Shorts)(short)(32768 / divisor));
}

#include "raw/debayer_shorts.cl"

INLINE void develop_shorts(const RgbWriter *writer, const uchar *const *rows, size_t x,
                           uint first_place, Bytes *rgb) {
  Shorts levels[3][2];
  Near near = {rows, x};
  estimate_shorts(&near, first_place, levels);
  UNROLLED_FOR (c, 3)
    rgb[c] = finish_levels(writer, c, levels[c]);
}

/* A block at either end of a row, through copies. */
INLINE void develop_end(const RgbWriter *writer, const uchar *const *rows, int x, int width,
                        uint first_place, uchar *to) {
  uchar spare_in[NEAR_ROWS][2 + BLOCK + 2], spare_out[4 * BLOCK];
  const uchar *copies[NEAR_ROWS];
  int count = min(width - x, BLOCK);
  UNROLLED_FOR (i, NEAR_ROWS) {
    copies[i] = spare_in[i] + 2;
    if (count == BLOCK)
      *(Bytes *)copies[i] = *(const Bytes *)(rows[i] + x);
    else
      copy_bytes(spare_in[i] + 2, rows[i] + x, count);
  }
  ROLLED_FOR (int edge = 0; edge < 4; edge++) {
    int dx = edge < 2 ? edge - 2 : count + edge - 2, column = mirrored(x + dx, width);
    UNROLLED_FOR (i, NEAR_ROWS)
      spare_in[i][2 + dx] = rows[i][column];
  }
  Bytes rgb[3];
  develop_shorts(writer, copies, 0, first_place, rgb);
  bool in_place = x < stored_in_place(width);
  if (in_place && writer->streams)
    store_rgb(writer, rgb, true, to);
  else
    store_rgb(writer, rgb, false, in_place ? to : spare_out);
  if (!in_place)
    copy_bytes(to, spare_out, count * PIXEL_BYTES);
}

INLINE void develop_inner(const RgbWriter *writer, const uchar *const *rows, size_t end,
                          uint first_place, bool streams, uchar *to) {
  ROLLED_FOR (size_t x = BLOCK; x < end; x += BLOCK) {
    Bytes rgb[3];
    FETCH_AHEAD(rows[METHOD == MALVAR ? 4 : 3] + x);
    develop_shorts(writer, rows, x, first_place, rgb);
    store_rgb(writer, rgb, streams, to + x * PIXEL_BYTES);
  }
}

INLINE void develop_row(const Job *job, const RgbWriter *writer, int y, uint first_place) {
  const uchar *rows[NEAR_ROWS];
  UNROLLED_FOR (i, NEAR_ROWS)
    rows[i] = ANYWHERE(row_in(job->in, 0, mirrored(y + (int)i - 2, job->in->height)));
  uchar *to = ANYWHERE(row_in(job->out, 0, y));
  int width = job->in->width, inner_end = max((width - 2) / BLOCK, 1) * BLOCK;
  /* From left to right, since a block may spoil the start of the next. */
  ROLLED_FOR (int x = 0; x < width; x = max(x + BLOCK, inner_end)) {
    develop_end(writer, rows, x, width, first_place, to + x * PIXEL_BYTES);
    if (x == 0 && writer->streams)
      develop_inner(writer, rows, inner_end, first_place, true, to);
    else if (x == 0)
      develop_inner(writer, rows, inner_end, first_place, false, to);
  }
  finish_row(job->out, job->tables, y);
}

INLINE void develop_bytes(const Job *job) {
  RgbWriter writer;
  open_rgb_writer(&writer, job->out, job->tables);
  FOR_EACH_IN_SHARE (y, job->in->height) {
    if (y % 2)
      develop_row(job, &writer, y, 2);
    else
      develop_row(job, &writer, y, 0);
  }
  END_STREAMING();
}
