/* SPDX-License-Identifier: MIT */
/* CLAHE: a table for each tile, and then a blend of four tables for each pixel.
 *
 * Deep samples seldom use more than a few of their levels, so a tile's table is first made only
 * from its lowest level to its highest. Beyond those it follows from the Tile alone, and
 * clahe_extend fills in as much of that as is needed. */
#define BLOCK (16 / IN_BYTES)

#include "lib/group.cl"
#include "lib/smooth.cl"
#include "local/gray.cl"

/* As in common/ops/local/clahe.c. */
typedef struct {
  int tiles_x, tiles_y, tile_width, tile_height;
  uint bins, cap, black;
  float scale, inverse_width, inverse_height;
} Grid;

typedef struct {
  uint lowest, highest;
  uint kept;      /* samples left after clipping */
  uint share;     /* of the rest, what each bin gets */
  uint remainder; /* and how many evenly spaced bins get one more */
  float inverse_spacing;
} Tile;

/* A mapping has a header, which holds the Tile, and a table for each tile. The header is this long
 * to keep neighbouring tables from competing for the same cache sets. */
#define HEADER_SIZE 384

INLINE __global Tile *tile_of(__global const uchar *mapping, Grid grid, size_t index) {
  return AT(Tile, mapping, index * (HEADER_SIZE + grid.bins * sizeof(ushort)));
}

INLINE __global ushort *table_of(__global const uchar *mapping, Grid grid, size_t index) {
  return AT(ushort, tile_of(mapping, grid, index), HEADER_SIZE);
}

/* `counted` is the sum of the clipped bins up to and with `level`. */
INLINE uint table_entry(Tile tile, Grid grid, int level, uint counted) {
  /* The half keeps the quotient far enough from a whole number for any device's division. */
  int spaced = (int)(((float)level + 0.5f) * tile.inverse_spacing) + 1;
  int sum = counted + tile.share * (level + 1) + min(spaced, (int)tile.remainder);
  return round_to_even((float)sum * grid.scale);
}

/* For a whole group. `counts` is read from `lowest` to `highest`. */
INLINE void make_table(__global uchar *mapping, Grid grid, int index, __global const uint *counts,
                       uint lowest, uint highest, __local ulong *shared) {
  int run = (highest - lowest) / GROUP + 1;
  int first = lowest + (int)get_local_id(0) * run, end = min(first + run, (int)highest + 1);
  uint counted = 0;
  for (int level = first; level < end; level++)
    counted += min(counts[level], grid.cap);
  ulong kept;
  counted = group_scan(shared, counted, &kept);

  uint excess = grid.tile_width * grid.tile_height - (uint)kept, remainder = excess % grid.bins;
  Tile tile = {lowest,    highest,
               kept,      excess / grid.bins,
               remainder, 1.0f / (float)(grid.bins / max(remainder, 1u))};
  if (get_local_id(0) == 0)
    *tile_of(mapping, grid, index) = tile;
  __global ushort *table = table_of(mapping, grid, index);
  for (int level = first; level < end; level++) {
    counted += min(counts[level], grid.cap);
    table[level] = table_entry(tile, grid, level, counted);
  }
}

#ifdef KERNEL_clahe_extend

/* Pixels use the tables of their own tile and of the eight around it. */
INLINE uint2 levels_in_reach(__global const uchar *mapping, Grid grid, int index) {
  int column = index % grid.tiles_x, row = index / grid.tiles_x;
  uint2 levels = (uint2)(UINT_MAX, 0);
  UNROLLED_FOR (i, 9) {
    int x = clamp(column + (int)i % 3 - 1, 0, grid.tiles_x - 1);
    int y = clamp(row + (int)i / 3 - 1, 0, grid.tiles_y - 1);
    __global const Tile *tile = tile_of(mapping, grid, y * grid.tiles_x + x);
    levels = (uint2)(min(levels.x, tile->lowest), max(levels.y, tile->highest));
  }
  return levels;
}

/* Extends the tables to the levels of this frame, or if `whole` to all, and may smooth them. */
KERNEL void clahe_extend(__global uchar *mapping, Grid grid, uint parts, uint whole,
                         __global uint *state, ulong weight) {
  int index = get_group_id(0) / parts;
  int item = TUNE_CPU ? 0 : get_global_id(0) % (parts * GROUP), step = TUNE_CPU ? 1 : parts * GROUP;
  __global ushort *table = table_of(mapping, grid, index);
  Tile tile = *tile_of(mapping, grid, index);
  uint2 levels = whole ? (uint2)(0, grid.bins - 1) : levels_in_reach(mapping, grid, index);
  size_t start = (size_t)index * grid.bins;

  for (int level = levels.x + item; level < (int)tile.lowest; level += step)
    table[level] = smooth(state, start + level, weight, table_entry(tile, grid, level, 0));
  for (int level = tile.lowest + item; state && level <= (int)tile.highest; level += step)
    table[level] = smooth(state, start + level, weight, table[level]);
  for (int level = tile.highest + 1 + item; level <= (int)levels.y; level += step)
    table[level] = smooth(state, start + level, weight, table_entry(tile, grid, level, tile.kept));
}

#endif

/* The pixels between the centres of four tiles, or some rows of them. */
typedef struct {
  int left, right, top, bottom;
  float column, row; /* of the top left tile, which may be -1 */
  __global const ushort *top_left, *top_right, *bottom_left, *bottom_right;
} Cell;

/* In tiles, from the first one's centre. */
INLINE float place_of(float position, float inverse_size) {
  return position * inverse_size - 0.5f;
}

/* The first position at or past the centre of `tile`, as place_of() rounds. */
INLINE int centre_of(int tile, int size, float inverse_size, int limit) {
  int position = max(tile * size + size / 2 - 1, 0);
  while (place_of(position, inverse_size) < tile)
    position++;
  return min(position, limit);
}

INLINE Cell my_cell(__global const uchar *mapping, Grid grid, Gray gray, uint parts) {
  int index = get_group_id(0) / parts, part = get_group_id(0) % parts;
  int column = index % (grid.tiles_x + 1) - 1, row = index / (grid.tiles_x + 1) - 1;
  int top = centre_of(row, grid.tile_height, grid.inverse_height, gray.height);
  int height = centre_of(row + 1, grid.tile_height, grid.inverse_height, gray.height) - top;
  int left = max(column, 0), right = min(column + 1, grid.tiles_x - 1);
  int above = max(row, 0) * grid.tiles_x, below = min(row + 1, grid.tiles_y - 1) * grid.tiles_x;
  Cell cell = {centre_of(column, grid.tile_width, grid.inverse_width, gray.width),
               centre_of(column + 1, grid.tile_width, grid.inverse_width, gray.width),
               top + height * part / parts,
               top + height * (part + 1) / parts,
               column,
               row,
               table_of(mapping, grid, above + left),
               table_of(mapping, grid, above + right),
               table_of(mapping, grid, below + left),
               table_of(mapping, grid, below + right)};
  return cell;
}

/* A byte's four entries in one word, so that a pixel takes one look-up. */
INLINE uint packed_entries(Cell cell, uint level) {
  return cell.top_left[level] | cell.top_right[level] << 8 | cell.bottom_left[level] << 16 |
         (uint)cell.bottom_right[level] << 24;
}

/* The order of operations is OpenCV's. */
INLINE uint blend(float top_left, float top_right, float bottom_left, float bottom_right,
                  float across, float down) {
  float top = top_left * (1.0f - across) + top_right * across;
  float bottom = bottom_left * (1.0f - across) + bottom_right * across;
  return round_to_even(top * (1.0f - down) + bottom * down);
}

#if TUNE_CPU
#include "local/clahe_cpu.cl"
#else
#include "local/clahe_gpu.cl"
#endif

#ifdef KERNEL_clahe_blend

KERNEL void clahe_blend(__global const uchar *in, ulong in_offset, ulong in_stride, int width,
                        int height, __global uchar *out, ulong out_offset, ulong out_stride,
                        __global const uchar *mapping, Grid grid, uint parts) {
  __local uint packed[IN_BYTES == 1 ? 256 : 1];
  Gray gray = {in + in_offset, in_stride, width, height, grid.bins - 1};
  Cell cell = my_cell(mapping, grid, gray, parts);
  bool empty = cell.left == cell.right || cell.top == cell.bottom;
  for (uint level = get_local_id(0); IN_BYTES == 1 && !empty && level < 256; level += GROUP)
    packed[level] = packed_entries(cell, min(level, gray.max));
  group_barrier();
  if (!empty)
    blend_cell(gray, out + out_offset, out_stride, grid, cell, packed);
}

#endif
