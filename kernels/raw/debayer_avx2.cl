/* SPDX-License-Identifier: MIT */
/* Part of debayer.cl: the two linear methods from 8-bit samples that need no gain to packed RGB,
 * in 16-bit arithmetic and straight from the frame. */
#include "lib/rgb_avx2.cl"

#define NEAR_ROWS 5 /* a row, with two on either side */

/* The samples `dx` from the block's even columns, for -2 to 3. A load reaches 2 beyond the block.
 */
INLINE short16 shorts_at(const uchar *const *rows, size_t x, int dx, int dy) {
  ushort16 pairs = __builtin_astype(*(const Bytes *)(rows[2 + dy] + x + (dx & ~1)), ushort16);
  return AS_SHORTS(dx & 1 ? pairs >> 8 : pairs & (ushort)255);
}

INLINE short16 shorts_around(const uchar *const *rows, size_t x, int dx, int dy, int step_x,
                             int step_y) {
  return shorts_at(rows, x, dx - step_x, dy - step_y) +
         shorts_at(rows, x, dx + step_x, dy + step_y);
}

/* Rounded. */
INLINE short16 over(short16 sum, short divisor) {
  return multiply_high(sum, (short16)(short)(32768 / divisor));
}

/* As estimate(), for a row whose first sample has this place. */
INLINE void develop_shorts(const RgbWriter *writer, const uchar *const *rows, size_t x,
                           uint first_place, Bytes *rgb) {
  const bool malvar = METHOD == MALVAR;
  const uint across = first_place / 2 == RED_PLACE / 2 ? 0 : 2, down = 2 - across;
  short16 levels[3][2];
  UNROLLED_FOR (i, 2) {
    const int dx = i;
    short16 own = shorts_at(rows, x, dx, 0);
    short16 beside = shorts_around(rows, x, dx, 0, 1, 0),
            above = shorts_around(rows, x, dx, 0, 0, 1);
    short16 corners = shorts_around(rows, x, dx, -1, 1, 0) + shorts_around(rows, x, dx, 1, 1, 0);
    short16 far_beside = shorts_around(rows, x, dx, 0, 2, 0);
    short16 far_above = shorts_around(rows, x, dx, 0, 0, 2);
    if (IS_GREEN(first_place + i)) {
      short16 shared = own * (short)5 - corners;
      levels[1][i] = own;
      levels[across][i] =
          malvar ? over(((beside << 2) + shared - far_beside) * (short)2 + far_above, 16)
                 : over(beside, 2);
      levels[down][i] = malvar
                            ? over(((above << 2) + shared - far_above) * (short)2 + far_beside, 16)
                            : over(above, 2);
    } else {
      short16 curvature = (own << 2) - far_beside - far_above;
      levels[1][i] =
          malvar ? over((beside + above) * (short)2 + curvature, 8) : over(beside + above, 4);
      levels[across][i] = own;
      levels[down][i] = malvar ? over((corners << 2) + curvature * (short)3, 16) : over(corners, 4);
    }
  }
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
