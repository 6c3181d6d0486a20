/* SPDX-License-Identifier: MIT */
/* The mean of a rectangle: down the columns and then along the rows, rounding to levels after each.
 * Sums slide, so the time for a sample does not depend on the size. */
#include "lib/tiles.cl"

#include "local/means.cl"

/* Up to here, adding every tap in packs is faster than sliding along the rows. */
#define LONGEST_ADDED_RADIUS 7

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
  Divisor divisor = divisor_for(radius);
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
        put_pack(to + spot, means_of(&sums[c], &divisor));
        subtract_pack(&sums[c], pack_at(from + spot - radius * pitch));
      }
    }
  }
}

INLINE void add_across(const Tile *tile, int from) {
  const Shape *shape = &tile->shape;
  Divisor divisor = divisor_for(shape->radius_x);
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Sums sums[ROWS];
    Uints means[ROWS];
    UNROLLED_FOR (row, ROWS)
      start_sums(&sums[row], 0);
    for (int tap = -shape->radius_x; tap <= shape->radius_x; tap++)
      UNROLLED_FOR (row, ROWS)
        add_pack(&sums[row],
                 pack_beside(layer_of(tile, from) + spot + row * tile->pitch, tap * shape->step),
                 1);
    UNROLLED_FOR (row, ROWS)
      means[row] = means_of(&sums[row], &divisor);
    put_spot(tile, layer_of(tile, 1 - from) + spot, means);
  }
}

#if TUNE_CPU

/* The widest tile, and the longest halo on each side. */
#define LONGEST_LINE (4096 + 2 * 1024)

INLINE void transpose(Uints *words) {
  ROLLED_FOR (int size = 1; size < WIDTH; size *= 2) {
    Uints parted[WIDTH];
    UNROLLED_FOR (i, WIDTH / 2) {
      parted[i] = evens_of(Uints, words[2 * i], words[2 * i + 1]);
      parted[WIDTH / 2 + i] = odds_of(Uints, words[2 * i], words[2 * i + 1]);
    }
    UNROLLED_FOR (i, WIDTH)
      words[i] = parted[i];
  }
}

INLINE Uints sample_in(const Uints *words, uint byte) {
  return words[byte / 4] >> byte % 4 * 8 & SAMPLE_MASK;
}

/* WIDTH rows are turned on their side, so that a vector has a word of each. Past the tile's last
 * row, that one is done again. */
INLINE void slide_across(const Tile *tile, int from) {
  int step = tile->shape.step, reach = tile->reach_x, left = round_up_to(reach, PACK_BYTES);
  float share = 1.0f / (2 * tile->shape.radius_x + 1);
  Uints line[LONGEST_LINE / 4], means[4096 / 4];
  for (int top = 0; top < tile->rows; top += WIDTH) {
    ROLLED_FOR (int x = -left; x < tile->bytes + left; x += PACK_BYTES) {
      UNROLLED_FOR (row, WIDTH)
        line[(left + x) / 4 + row] =
            pack_at(layer_of(tile, from) + min(top + (int)row, tile->rows - 1) * tile->pitch + x);
      transpose(line + (left + x) / 4);
    }
    for (int i = 0; i < tile->bytes / 4; i++)
      means[i] = 0;
    for (int first = 0; first < step; first += SAMPLE_BYTES) {
      Uints sum = 0;
      ROLLED_FOR (int x = first - reach; x < first + reach; x += step)
        sum += sample_in(line, left + x);
      ROLLED_FOR (uint x = first; x < tile->bytes; x += step) {
        sum += sample_in(line, left + x + reach);
        means[x / 4] |= in_phase(reals_of_sum(sum) * share, x % 4 / SAMPLE_BYTES);
        sum -= sample_in(line, left + x - reach);
      }
    }
    ROLLED_FOR (int x = 0; x < tile->bytes; x += PACK_BYTES) {
      transpose(means + x / 4);
      UNROLLED_FOR (row, WIDTH)
        put_pack(layer_of(tile, 1 - from) + min(top + (int)row, tile->rows - 1) * tile->pitch + x,
                 means[x / 4 + row]);
    }
  }
}

#else

/* A work-item takes one lane of a part of ROWS rows. */
INLINE void slide_across(const Tile *tile, int layer) {
  int step = tile->shape.step, lanes = step / SAMPLE_BYTES, reach = tile->reach_x;
  int lines = tile->rows / ROWS * lanes, parts = max(GROUP / lines, 1);
  /* An odd number of words apart, neighbouring work-items use different banks of local memory. */
  int length = ((tile->bytes / parts + 4 * step) / (4 * step) | 1) * 4 * step;
  float share = 1.0f / (2 * tile->shape.radius_x + 1);
  for (int i = get_local_id(0); i < lines * parts; i += GROUP) {
    int line = i / parts, start = i % parts * length + line % lanes * SAMPLE_BYTES;
    int end = min(start + length, tile->bytes), top = line / lanes * ROWS * tile->pitch;
    __local const uchar *from = layer_of(tile, layer) + top;
    __local uchar *to = layer_of(tile, 1 - layer) + top;
    uint sums[ROWS] = {0};
    for (int x = start - reach; start < end && x < start + reach; x += step)
      UNROLLED_FOR (row, ROWS)
        sums[row] += *(__local const Sample *)(from + row * tile->pitch + x);
    ROLLED_FOR (int x = start; x < end; x += step) {
      UNROLLED_FOR (row, ROWS) {
        int at = (int)row * tile->pitch + x;
        sums[row] += *(__local const Sample *)(from + at + reach);
        *(__local Sample *)(to + at) = in_phase(reals_of_sum(sums[row]) * share, 0);
        sums[row] -= *(__local const Sample *)(from + at - reach);
      }
    }
  }
}

#endif

KERNEL void box(TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  int from = tile.shape.radius_y > 0;
  if (from)
    slide_down(&tile);
  group_barrier();
  if (tile.shape.radius_x > LONGEST_ADDED_RADIUS)
    slide_across(&tile, from);
  else
    add_across(&tile, from);
  store_tile(&tile, 1 - from);
}
