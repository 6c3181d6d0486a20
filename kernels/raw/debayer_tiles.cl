/* SPDX-License-Identifier: MIT */
/* Part of debayer.cl: a work-group balances a tile of the mosaic once, into the cache on a CPU and
 * local memory on a GPU. A row there is its even samples and then its odd ones, with a block to
 * spare on either side, so that any neighbour of a block's cells is one load. */

/* As in common/ops/raw/debayer.c. */
#define TILE_WIDTH (TUNE_CPU ? 512 : 64)
#define TILE_HEIGHT (TUNE_CPU ? 32 : 22)
#define PITCH (TILE_WIDTH / 2 + 2 * WIDTH)

#if TUNE_CPU
#define IN_TILE __private
#else
#define IN_TILE __local
#endif

/* The directional method's differences have one row for each of the mosaic's, with only its red or
 * blue samples. */
typedef struct {
  IN_TILE float *values, *differences;
} Window;

typedef struct __attribute__((packed, aligned(4), may_alias)) {
  Reals reals;
} LooseReals;

#define REALS_AT(address) ((IN_TILE LooseReals *)(address))->reals

INLINE IN_TILE float *address_of(const Window *window, int dx, int dy) {
  return window->values + (2 * dy + (dx & 1)) * PITCH + (dx >> 1);
}

INLINE Reals value_at(const Window *window, int dx, int dy) {
  return REALS_AT(address_of(window, dx, dy));
}

INLINE Reals difference_at(const Window *window, int dx, int dy) {
  return REALS_AT(window->differences + dy * PITCH + (dx >> 1));
}

#include "raw/develop.cl"

#if IN_SHORTS && HAVE_AVX2
#include "raw/debayer_avx2.cl"
#endif

typedef struct {
  IN_TILE float *values, *differences;
  int x, y;
  int blocks, cell_rows; /* that lie in the frame */
} Tile;

/* `x` and `y` are even, and count from the tile's corner. */
INLINE void open_window(const Tile *tile, int x, int y, Window *window) {
  window->values = tile->values + (y + REACH) * 2 * PITCH + WIDTH + x / 2;
  window->differences = tile->differences + (y + 1) * PITCH + WIDTH + x / 2;
}

/* Shares a stage's blocks among the work-items. A CPU goes along each row in turn. */
#if TUNE_CPU
#define FOR_EACH_IN_TILE(block, row, blocks, rows)                                                 \
  ROLLED_FOR (int row = 0; row < (rows); row++)                                                    \
    ROLLED_FOR (int block = 0; block < (blocks); block++)
#else
#define FOR_EACH_IN_TILE(block, row, blocks, rows)                                                 \
  for (int spot = get_local_id(0), block, row;                                                     \
       row = spot / (blocks), block = spot - row * (blocks), row < (rows); spot += GROUP)
#endif

INLINE void load_cells(const Image *in, int x, int y, Uints *samples) {
  int rows[2] = {mirrored(y, in->height), mirrored(y + 1, in->height)};
  if (RARELY(x < 0 || x + BLOCK_PIXELS > in->width)) {
    union {
      Uints all[4];
      uint lane[4][WIDTH];
    } gathered;
    ROLLED_FOR (int dx = 0; dx < BLOCK_PIXELS; dx++)
      UNROLLED_FOR (dy, 2)
        gathered.lane[PLACE_OF(dx, dy)][dx / 2] =
            load_level(in, MOSAIC_FORM, 0, mirrored(x + dx, in->width), rows[dy]);
    UNROLLED_FOR (place, 4)
      samples[place] = gathered.all[place];
    return;
  }
  UNROLLED_FOR (dy, 2) {
    Levels pixels[2];
    load_block(in, MOSAIC_FORM, 2, x, rows[dy], BLOCK_PIXELS, pixels);
    UNROLLED_FOR (dx, 2)
      samples[2 * dy + dx] = pixels[dx].c[0];
  }
}

INLINE void load_tile(const Sensor *sensor, const Tile *tile) {
  FOR_EACH_IN_TILE (block, row, tile->blocks + 2, tile->cell_rows + REACH) {
    int x = (block - 1) * BLOCK_PIXELS, y = 2 * row - REACH;
    Uints samples[4];
    Reals values[4];
    Window window;
    load_cells(sensor->image, tile->x + x, tile->y + y, samples);
    if (RARELY(sensor->lifts))
      balance_cells(sensor, true, samples, values);
    else
      balance_cells(sensor, false, samples, values);
    open_window(tile, x, y, &window);
    UNROLLED_FOR (place, 4)
      REALS_AT(address_of(&window, place % 2, place / 2)) = values[place];
  }
}

/* For the tile and a cell on either side of it, but only a row above and below. A row's last lanes
 * lie beyond that, and nothing uses what they find. */
INLINE void find_differences(const Tile *tile) {
#if METHOD == DIRECTIONAL
  FOR_EACH_IN_TILE (block, row, tile->blocks + 1, tile->cell_rows + 1) {
    Window window;
    open_window(tile, block * BLOCK_PIXELS - 2, 2 * row, &window);
    Reals upper = find_difference(&window, IS_GREEN(PLACE_OF(0, 1)), -1);
    Reals lower = find_difference(&window, IS_GREEN(PLACE_OF(0, 0)), 0);
    REALS_AT(window.differences - PITCH) = upper;
    REALS_AT(window.differences) = lower;
  }
  group_barrier();
#endif
}

INLINE void develop_tile(const Job *job, const Sensor *sensor, Tile *tile, int index) {
  const Image *in = sensor->image;
  int across = (in->width - 1u) / TILE_WIDTH + 1;
  tile->x = index % across * TILE_WIDTH;
  tile->y = index / across * TILE_HEIGHT;
  tile->blocks = (min(in->width - tile->x, TILE_WIDTH) + BLOCK_PIXELS - 1) / BLOCK_PIXELS;
  tile->cell_rows = (min(in->height - tile->y, TILE_HEIGHT) + 1) / 2;
  load_tile(sensor, tile);
  group_barrier();
  find_differences(tile);
  Before before;
  FOR_EACH_IN_TILE (block, row, tile->blocks, tile->cell_rows) {
    int x = tile->x + block * BLOCK_PIXELS, y = tile->y + 2 * row;
    Window window;
    open_window(tile, block * BLOCK_PIXELS, 2 * row, &window);
    if (!TUNE_CPU || RARELY(block == 0))
      find_before(sensor->params, &window, &before);
    UNROLLED_FOR (dy, 2)
      FETCH(site_in(in, MOSAIC_FORM, 0, x, y + (int)dy + TILE_HEIGHT + REACH));
    develop_block(job, sensor->params, &window, x, y, &before);
  }
}

KERNEL void debayer(DEBAYER_PARAMS) {
  IN_TILE Reals values[(TILE_HEIGHT + 2 * REACH) * 2 * PITCH / WIDTH];
  IN_TILE Reals differences[(TILE_HEIGHT + 2) * PITCH / WIDTH];
  OPEN_DEBAYER;
#if IN_SHORTS && HAVE_AVX2
  if (params.keeps_bytes) {
    develop_bytes(&job);
    return;
  }
#endif
  Tile tile = {(IN_TILE float *)values, (IN_TILE float *)differences};
#if TUNE_CPU
  FOR_EACH_IN_SHARE (index, ((in.width + TILE_WIDTH - 1) / TILE_WIDTH) *
                                ((in.height + TILE_HEIGHT - 1) / TILE_HEIGHT))
    develop_tile(&job, &sensor, &tile, index);
#else
  develop_tile(&job, &sensor, &tile, get_group_id(0));
#endif
}
