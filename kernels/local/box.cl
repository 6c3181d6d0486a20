/* SPDX-License-Identifier: MIT */
/* The mean of a rectangle: down the columns and then along the rows, rounding to levels after each.
 * Sums slide, so the time for a sample does not depend on the size. */
#include "lib/tiles.cl"

/* Up to here, adding every tap in packs is faster than sliding along a row sample by sample. */
#define LONGEST_ADDED_RADIUS (TUNE_CPU ? WIDTH : 7)

INLINE Uints means_of(const Sums *sums, float share) {
  Uints means = 0;
  UNROLLED_FOR (phase, PHASES) {
    Uints sum = phase_of_sums(sums, phase);
    means |= in_phase((SAMPLE_BYTES == 1 ? small_reals(sum) : to_reals(sum)) * share, phase);
  }
  return means;
}

/* A CPU keeps the sums of a whole row of packs, so that it reads rows in order. */
#if TUNE_CPU
#define COLUMNS_AT_ONCE 16
#else
#define COLUMNS_AT_ONCE 1
#endif

INLINE void slide_down(const Tile *tile) {
  int radius = tile->shape.radius_y, pitch = tile->pitch;
  int left = round_up_to(tile->reach_x, PACK_BYTES),
      columns = (tile->bytes + 2 * left) / PACK_BYTES;
  int runs = (columns + COLUMNS_AT_ONCE - 1) / COLUMNS_AT_ONCE;
  int parts = max(GROUP / runs, 1), length = (tile->rows + parts - 1) / parts;
  float share = 1.0f / (2 * radius + 1);
  for (int i = get_local_id(0); tile->filters && i < runs * parts; i += GROUP) {
    int first = i % runs * COLUMNS_AT_ONCE, top = i / runs * length;
    int count = TUNE_CPU ? min(COLUMNS_AT_ONCE, columns - first) : 1;
    int bottom = min(top + length, tile->rows);
    IN_TILE const uchar *from = layer_of(tile, 0) + first * PACK_BYTES - left;
    IN_TILE uchar *to = layer_of(tile, 1) + first * PACK_BYTES - left;
    Sums sums[COLUMNS_AT_ONCE];
    for (int c = 0; c < count; c++) {
      start_sums(&sums[c], 0);
      for (int y = top - radius; top < bottom && y < top + radius; y++)
        add_pack(&sums[c], pack_at(from + y * pitch + c * PACK_BYTES), 1);
    }
    for (int y = top; y < bottom; y++) {
      ROLLED_FOR (int c = 0; c < count; c++) {
        int spot = y * pitch + c * PACK_BYTES;
        add_pack(&sums[c], pack_at(from + spot + radius * pitch), 1);
        put_pack(to + spot, means_of(&sums[c], share));
        subtract_pack(&sums[c], pack_at(from + spot - radius * pitch));
      }
    }
  }
}

INLINE void add_across(const Tile *tile, const Shape *shape) {
  float share = 1.0f / (2 * shape->radius_x + 1);
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Sums sums[ROWS];
    Uints means[ROWS];
    UNROLLED_FOR (row, ROWS)
      start_sums(&sums[row], 0);
    for (int tap = -shape->radius_x; tap <= shape->radius_x; tap++)
      UNROLLED_FOR (row, ROWS)
        add_pack(&sums[row],
                 pack_beside(layer_of(tile, 1) + spot + row * tile->pitch, tap * shape->step), 1);
    UNROLLED_FOR (row, ROWS)
      means[row] = means_of(&sums[row], share);
    put_spot(tile, layer_of(tile, 0) + spot, means);
  }
}

/* A work-item takes one lane of a part of ROWS rows. */
INLINE void slide_across(const Tile *tile) {
  int step = tile->shape.step, lanes = step / SAMPLE_BYTES, reach = tile->reach_x;
  int lines = tile->rows / ROWS * lanes, parts = max(GROUP / lines, 1);
  /* An odd number of words apart, neighbouring work-items use different banks of local memory. */
  int length = ((tile->bytes / parts + 4 * step) / (4 * step) | 1) * 4 * step;
  ulong share = (((ulong)1 << 32) + tile->shape.radius_x) / (2 * tile->shape.radius_x + 1);
  for (int i = get_local_id(0); i < lines * parts; i += GROUP) {
    int line = i / parts, start = i % parts * length + line % lanes * SAMPLE_BYTES;
    int end = min(start + length, tile->bytes), top = line / lanes * ROWS * tile->pitch;
    IN_TILE const uchar *from = layer_of(tile, 1) + top;
    IN_TILE uchar *to = layer_of(tile, 0) + top;
    uint sums[ROWS] = {0};
    for (int x = start - reach; start < end && x < start + reach; x += step)
      UNROLLED_FOR (row, ROWS)
        sums[row] += *(IN_TILE const Sample *)(from + row * tile->pitch + x);
    ROLLED_FOR (int x = start; x < end; x += step) {
      UNROLLED_FOR (row, ROWS) {
        int at = (int)row * tile->pitch + x;
        sums[row] += *(IN_TILE const Sample *)(from + at + reach);
        *(IN_TILE Sample *)(to + at) = (ulong)sums[row] * (uint)share + (1u << 31) >> 32;
        sums[row] -= *(IN_TILE const Sample *)(from + at - reach);
      }
    }
  }
}

KERNEL void box(TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  slide_down(&tile);
  group_barrier();
  if (tile.shape.radius_x > LONGEST_ADDED_RADIUS)
    slide_across(&tile);
  else
    add_across(&tile, &tile.shape);
  store_tile(&tile, 0);
}
