/* SPDX-License-Identifier: MIT */
/* Part of debayer.cl: a work-item keeps all that its block needs in registers. What is never read
 * of a window is never loaded. */

#define CELL_ROWS 3

/* By row of cells and place. `edges` are the two cells before the block, and the one after. */
typedef struct {
  Reals block[CELL_ROWS][4], edges[CELL_ROWS][4];
} Window;

INLINE Reals value_at(const Window *window, int dx, int dy) {
  Reals block = window->block[(dy >> 1) + 1][PLACE_OF(dx, dy)];
  Reals edges = window->edges[(dy >> 1) + 1][PLACE_OF(dx, dy)];
  return dx < -2  ? (Reals)(edges.s01, block.s01)
         : dx < 0 ? (Reals)(edges.s1, block.s012)
         : dx < 2 ? block
                  : (Reals)(block.s123, edges.s2);
}

#include "raw/develop.cl"

#define BLOCK_BYTES (BLOCK_PIXELS * BYTES_OF(MOSAIC_FORM))

/* mirrored(), for less than `size` beyond the ends. */
#define MIRRORED_ONCE(i, size) min(max(i, -(i)), 2 * (size)-2 - (i))

/* The even samples of a whole and aligned block, and the odd ones. */
INLINE void load_aligned(const Image *in, int x, int row, Uints *even, Uints *odd) {
  const uint bits = 8 * BYTES_OF(MOSAIC_FORM);
  __global const uchar *from = site_in(in, MOSAIC_FORM, 0, x, row);
  uint4 words = bits == 8 ? (*(__global const uint2 *)from).s0101 : *(__global const uint4 *)from;
  Uints pairs = sites_of_words((uint8)(words, words), bits / 4).low;
  *even = LEVEL_OF_STORED(Uints, in, MOSAIC_FORM, pairs & ((1u << bits) - 1));
  *odd = LEVEL_OF_STORED(Uints, in, MOSAIC_FORM, pairs >> bits & ((1u << bits) - 1));
}

/* With constants for the two choices there is no branch, so all loads are under way at once. */
INLINE void fill_window(const Sensor *sensor, bool is_aligned, bool lifts, int x, int y,
                        Window *window) {
  const Image *in = sensor->image;
  Ints edges[2], inner[2];
  UNROLLED_FOR (dx, 2) {
    Ints columns = x + (int)dx + (Ints)(-4, -2, BLOCK_PIXELS, BLOCK_PIXELS);
    edges[dx] = is_aligned ? MIRRORED_ONCE(columns, in->width) : mirrored_columns(in, columns);
    inner[dx] = mirrored_columns(in, x + (int)dx + 2 * LANE_NUMBERS);
  }
  UNROLLED_FOR (cell_row, CELL_ROWS) {
    Uints block[4], outer[4];
    UNROLLED_FOR (dy, 2) {
      int row = y + (int)(2 * cell_row + dy) - 2;
      row = is_aligned ? MIRRORED_ONCE(row, in->height) : mirrored(row, in->height);
      if (is_aligned)
        load_aligned(in, x, row, &block[2 * dy], &block[2 * dy + 1]);
      UNROLLED_FOR (dx, 2) {
        if (!is_aligned)
          block[2 * dy + dx] = gather_samples(in, inner[dx], row);
        outer[2 * dy + dx] = gather_samples(in, edges[dx], row);
      }
    }
    balance_cells(sensor, lifts, block, window->block[cell_row]);
    balance_cells(sensor, lifts, outer, window->edges[cell_row]);
  }
}

INLINE void develop_reals(const Job *job, const Sensor *sensor, bool is_aligned, int x, int y) {
  Window window;
  Before before;
  if (!is_aligned)
    fill_window(sensor, false, sensor->lifts, x, y, &window);
  else if (sensor->lifts)
    fill_window(sensor, true, true, x, y, &window);
  else
    fill_window(sensor, true, false, x, y, &window);
  find_before(sensor->params, &window, &before);
  develop_block(job, sensor->params, &window, x, y, &before);
}

/* As in common/ops/raw/debayer.c: a group makes a tile of blocks. */
#define ITEMS_ACROSS (GROUP < 32 ? GROUP : 32)

#if IN_SHORTS
#include "raw/debayer_words.cl"
#endif

KERNEL void debayer(DEBAYER_PARAMS) {
  OPEN_DEBAYER;
  uint item = get_local_id(0), per_row = (in.width - 1u) / (ITEMS_ACROSS * BLOCK_PIXELS) + 1;
  uint tile = get_group_id(0), tile_row = tile / per_row;
  int x = ((tile - tile_row * per_row) * ITEMS_ACROSS + item % ITEMS_ACROSS) * BLOCK_PIXELS;
  int y = 2 * (tile_row * (GROUP / ITEMS_ACROSS) + item / ITEMS_ACROSS);
  bool exists = x < in.width && y < in.height;
  bool is_aligned = ((size_t)in.plane[0] | in.stride[0]) % BLOCK_BYTES == 0 && in.height > 3 &&
                    x + BLOCK_PIXELS <= in.width;
#if IN_SHORTS
  __local Stage stage;
  if (exists)
    develop_words(&job, is_aligned, x, y, &stage);
  group_barrier();
  store_staged(&out, x, y, &stage);
#else
  if (exists)
    develop_reals(&job, &sensor, is_aligned, x, y);
#endif
}
