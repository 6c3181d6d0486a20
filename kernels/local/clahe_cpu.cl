/* SPDX-License-Identifier: MIT */
/* Part of clahe.cl: a work-item makes whole tables, and blends rows of a cell. */

#define ROWS_AHEAD 2

/* Counting one level over and over waits on each store, so neighbours use different banks. */
#define BANKS 8

/* Of a tile's row, the pixels up to `inside` lie in the frame, and the rest are mirrored. */
typedef struct {
  int left, inside, right, top, bottom;
} Area;

INLINE Area area_of(Gray gray, Grid grid, int tile) {
  int left = tile % grid.tiles_x * grid.tile_width, top = tile / grid.tiles_x * grid.tile_height;
  Area area = {left, clamp(gray.width, left, left + grid.tile_width), left + grid.tile_width, top,
               top + grid.tile_height};
  return area;
}

INLINE __global const In *take_row(Gray gray, Area area, int y) {
  fetch_early(row_of(gray, y + ROWS_AHEAD) + area.left, (area.inside - area.left) * IN_BYTES);
  return row_of(gray, mirror(y, gray.height));
}

INLINE uint2 count_bytes(Gray gray, Area area, __global uint *counts) {
  /* The odd length keeps a level's counters from sharing their low address bits. */
  uint banks[BANKS][256 + 8];
  for (uint bank = 0; bank < BANKS; bank++)
    clear_words(banks[bank], 256);
  for (int y = area.top; y < area.bottom; y++) {
    __global const In *row = take_row(gray, area, y);
    long x = area.left;
    for (; x + BANKS <= area.inside; x += BANKS)
      UNROLLED_FOR (bank, BANKS)
        banks[bank][row[x + bank]]++;
    for (; x < area.right; x++)
      banks[0][row[mirror(x, gray.width)]]++;
  }
  for (uint level = 0; level < 256; level++)
    UNROLLED_FOR (bank, BANKS - 1)
      banks[0][level] += banks[bank + 1][level];
  for (uint level = 0; level <= gray.max; level++)
    counts[level] = banks[0][level];
  for (uint level = gray.max + 1; level < 256; level++)
    counts[gray.max] += banks[0][level];
  return (uint2)(0, gray.max);
}

/* Takes in the levels `lowest` to `highest`, and clears the counters that are new. */
INLINE uint2 widen(uint2 levels, uint lowest, uint highest, __global uint *counts) {
  for (size_t level = lowest; level < levels.x; level++)
    counts[level] = 0;
  for (size_t level = levels.y + 1; level <= highest; level++)
    counts[level] = 0;
  return (uint2)(min(levels.x, lowest), max(levels.y, highest));
}

INLINE uint2 count_deep(Gray gray, Area area, __global uint *counts) {
  uint first = row_of(gray, mirror(area.top, gray.height))[mirror(area.left, gray.width)];
  uint2 levels = min(first, gray.max);
  counts[levels.x] = 0;
  for (int y = area.top; y < area.bottom; y++) {
    __global const In *row = take_row(gray, area, y);
    In lowest = levels.x, highest = levels.y;
    for (long x = area.left; x < area.inside; x++) {
      lowest = min(lowest, row[x]);
      highest = max(highest, row[x]);
    }
    levels = widen(levels, lowest, min((uint)highest, gray.max), counts);
    long x = area.left;
    for (; highest <= gray.max && x + 4 <= area.inside; x += 4)
      UNROLLED_FOR (i, 4)
        counts[row[x + i]]++;
    for (; x < area.right; x++) {
      uint level = min((uint)row[mirror(x, gray.width)], gray.max);
      levels = widen(levels, level, level, counts);
      counts[level]++;
    }
  }
  return levels;
}

#ifdef KERNEL_clahe_tables

KERNEL void clahe_tables(__global const uchar *in, ulong in_offset, ulong in_stride, int width,
                         int height, __global uchar *scratch, ulong scratch_offset,
                         __global uchar *mapping, Grid grid) {
  __local ulong shared[GROUP];
  Gray gray = {in + in_offset, in_stride, width, height, grid.bins - 1};
  __global uint *counts = AT(uint, scratch, scratch_offset) + get_global_id(0) * grid.bins;
  uint tiles = grid.tiles_x * grid.tiles_y, item = get_global_id(0), items = get_global_size(0);
  for (uint tile = share_start(tiles, item, items); tile < share_start(tiles, item + 1, items);
       tile++) {
    Area area = area_of(gray, grid, tile);
    uint2 levels = IN_BYTES == 1 ? count_bytes(gray, area, counts) : count_deep(gray, area, counts);
    make_table(mapping, grid, tile, counts, levels.x, levels.y, shared);
  }
}

#endif

/* The look-ups come first, a chunk at a time, so that the arithmetic is a loop that vectorises. */
#define CHUNK 512

INLINE void blend_bytes(__global const In *in, __global Out *out, int x, int count, float down,
                        Grid grid, Cell cell, __local const uint *packed) {
  uint entries[CHUNK];
  uint *entry = entries;
  __global const In *end = in + count;
  for (; end - in >= 16; in += 16, entry += 16)
    UNROLLED_FOR (i, 16)
      entry[i] = packed[in[i]];
  while (in < end)
    *entry++ = packed[*in++];
#pragma clang loop interleave_count(2)
  for (int i = 0; i < count; i++) {
    uint four = entries[i];
    out[i] = grid.black + blend((int)(four & 255), (int)(four >> 8 & 255), (int)(four >> 16 & 255),
                                (int)(four >> 24),
                                place_of(x + i, grid.inverse_width) - cell.column, down);
  }
}

INLINE void blend_deep(__global const In *in, __global Out *out, int x, int count, float down,
                       Grid grid, Cell cell) {
  uint2 entries[CHUNK];
#pragma clang loop vectorize(disable) unroll_count(4)
  for (long i = 0; i < count; i++) {
    size_t level = min((uint)in[i], grid.bins - 1);
    ushort4 four = {cell.top_left[level], cell.top_right[level], cell.bottom_left[level],
                    cell.bottom_right[level]};
    entries[i] = as_uint2(four);
  }
#pragma clang loop vectorize_width(8) interleave_count(2)
  for (int i = 0; i < count; i++) {
    uint top = ((uint *)entries)[2 * (long)i], bottom = ((uint *)entries)[2 * (long)i + 1];
    out[i] = grid.black + blend((int)(top & 0xffff), (int)(top >> 16), (int)(bottom & 0xffff),
                                (int)(bottom >> 16),
                                place_of(x + i, grid.inverse_width) - cell.column, down);
  }
}

INLINE void blend_cell(Gray gray, __global uchar *out, ulong out_stride, Grid grid, Cell cell,
                       __local const uint *packed) {
  for (int y = cell.top; y < cell.bottom; y++) {
    float down = place_of(y, grid.inverse_height) - cell.row;
    for (int x = cell.left; x < cell.right; x += CHUNK) {
      int count = min(cell.right - x, CHUNK);
      __global const In *from = row_of(gray, y) + x;
      __global Out *to = AT(Out, out, y * out_stride) + x;
      fetch_early(AT(In, from, ROWS_AHEAD * gray.stride), count * IN_BYTES);
      fetch_early(AT(Out, to, ROWS_AHEAD * out_stride), count * OUT_BYTES);
      if (IN_BYTES == 1)
        blend_bytes(from, to, x, count, down, grid, cell, packed);
      else
        blend_deep(from, to, x, count, down, grid, cell);
    }
  }
}
