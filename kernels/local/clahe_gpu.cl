/* SPDX-License-Identifier: MIT */
/* Part of clahe.cl: several groups count each tile, and several blend each cell. */

/* A tile's counters start at zero. After the bins come its inverted lowest level and its highest.
 */
INLINE __global uint *counters_of(__global uchar *scratch, ulong offset, Grid grid, uint slot) {
  return AT(uint, scratch, offset) + (size_t)slot * (grid.bins + 2);
}

/* The blocks that touch a rectangle, which a group takes row by row. */
typedef struct {
  int left, top;
  uint per_row, count;
} Blocks;

INLINE Blocks blocks_over(int left, int right, int top, int bottom) {
  uint per_row = (right + BLOCK - 1) / BLOCK - left / BLOCK;
  Blocks blocks = {left / BLOCK * BLOCK, top, per_row, per_row * (bottom - top)};
  return blocks;
}

INLINE int2 block_at(Blocks blocks, uint index) {
  uint row = index / blocks.per_row;
  return (int2)(blocks.left + (index - row * blocks.per_row) * BLOCK, blocks.top + row);
}

#ifdef KERNEL_clahe_count

/* Deep levels do not all fit in local memory, so a group keeps a window around its first pixel. */
#define WINDOW (IN_BYTES == 1 ? 256 : 2048)

typedef struct {
  __local uint *window;
  __global uint *counts;
  uint window_start, lowest, highest;
} Counter;

INLINE void add_count(Counter *counter, uint level, uint count) {
  atomic_add(&counter->counts[level], count);
  counter->lowest = min(counter->lowest, level);
  counter->highest = max(counter->highest, level);
}

INLINE void count_level(Counter *counter, uint level) {
  uint bin = level - counter->window_start;
  if (IN_BYTES == 1 || bin < WINDOW)
    atomic_inc(&counter->window[bin]);
  else
    add_count(counter, level, 1);
}

INLINE uint mirrored_level(Gray gray, int x, int y) {
  return min((uint)row_of(gray, mirror(y, gray.height))[mirror(x, gray.width)], gray.max);
}

INLINE void count_area(Counter *counter, Gray gray, int left, int right, int top, int bottom) {
  Blocks blocks = blocks_over(left, right, top, bottom);
  for (uint index = get_local_id(0); index < blocks.count; index += GROUP) {
    int2 at = block_at(blocks, index);
    uint levels[BLOCK];
    if (load_block(levels, gray, at.x, mirror(at.y, gray.height), 0, gray.width)) {
      UNROLLED_FOR (i, BLOCK)
        if ((uint)(at.x + i - left) < (uint)(right - left))
          count_level(counter, levels[i]);
    } else {
      for (int x = max(at.x, left); x < min(at.x + BLOCK, right); x++)
        count_level(counter, mirrored_level(gray, x, at.y));
    }
  }
}

KERNEL void clahe_count(__global const uchar *in, ulong in_offset, ulong in_stride, int width,
                        int height, __global uchar *scratch, ulong scratch_offset, Grid grid,
                        uint first_tile, uint parts) {
  __local uint window[WINDOW + 2];
  Gray gray = {in + in_offset, in_stride, width, height, grid.bins - 1};
  uint item = get_local_id(0), slot = get_group_id(0) / parts, part = get_group_id(0) % parts;
  int left = (first_tile + slot) % grid.tiles_x * grid.tile_width;
  int tile_top = (first_tile + slot) / grid.tiles_x * grid.tile_height;
  int top = tile_top + grid.tile_height * part / parts;
  int bottom = tile_top + grid.tile_height * (part + 1) / parts;
  Counter counter = {window, counters_of(scratch, scratch_offset, grid, slot), 0, UINT_MAX, 0};
  if (IN_BYTES > 1)
    counter.window_start = sub_sat(mirrored_level(gray, left, top), (uint)WINDOW / 2);

  for (uint bin = item; bin < WINDOW + 2; bin += GROUP)
    window[bin] = 0;
  group_barrier();
  count_area(&counter, gray, left, left + grid.tile_width, top, bottom);
  group_barrier();
  for (uint bin = item; bin < WINDOW; bin += GROUP)
    if (window[bin])
      add_count(&counter, counter.window_start + bin, window[bin]);
#if IN_BYTES > 1
  if (counter.lowest <= counter.highest) {
    atomic_max(&window[WINDOW], ~counter.lowest);
    atomic_max(&window[WINDOW + 1], counter.highest);
  }
  group_barrier();
  for (uint i = item; i < 2; i += GROUP)
    atomic_max(&counter.counts[grid.bins + i], window[WINDOW + i]);
#endif
}

#endif
#ifdef KERNEL_clahe_tables

KERNEL void clahe_tables(__global uchar *scratch, ulong scratch_offset, __global uchar *mapping,
                         Grid grid, uint first_tile) {
  __local ulong shared[GROUP];
  __global const uint *counts = counters_of(scratch, scratch_offset, grid, get_group_id(0));
  make_table(mapping, grid, first_tile + get_group_id(0), counts,
             IN_BYTES == 1 ? 0 : ~counts[grid.bins],
             IN_BYTES == 1 ? grid.bins - 1 : counts[grid.bins + 1], shared);
}

#endif

/* For a value below 2^23. A GPU converts at a fraction of the rate at which it adds. */
INLINE float to_float(uint value) {
  return as_float(value | as_uint(0x1p23f)) - 0x1p23f;
}

INLINE uint blend_level(Cell cell, __local const uint *packed, uint level, float across,
                        float down) {
  if (IN_BYTES > 1)
    return blend(to_float(cell.top_left[level]), to_float(cell.top_right[level]),
                 to_float(cell.bottom_left[level]), to_float(cell.bottom_right[level]), across,
                 down);
  uint four = packed[level];
  return blend(to_float(four & 255), to_float(four >> 8 & 255), to_float(four >> 16 & 255),
               to_float(four >> 24), across, down);
}

INLINE void blend_cell(Gray gray, __global uchar *out, ulong out_stride, Grid grid, Cell cell,
                       __local const uint *packed) {
  Blocks blocks = blocks_over(cell.left, cell.right, cell.top, cell.bottom);
  for (uint index = get_local_id(0); index < blocks.count; index += GROUP) {
    int2 at = block_at(blocks, index);
    uint levels[BLOCK];
    /* Only levels of the cell are sure to be in its tables. */
    if (!load_block(levels, gray, at.x, at.y, cell.left, cell.right))
      UNROLLED_FOR (i, BLOCK)
        levels[i] = min((uint)row_of(gray, at.y)[clamp(at.x + (int)i, cell.left, cell.right - 1)],
                        gray.max);
    float x = at.x, down = place_of(at.y, grid.inverse_height) - cell.row;
    UNROLLED_FOR (i, BLOCK) {
      float across = place_of(x + i, grid.inverse_width) - cell.column;
      levels[i] = (Out)(grid.black + blend_level(cell, packed, levels[i], across, down));
    }
    store_block(levels, AT(Out, out, at.y * out_stride), at.x, cell.left, cell.right);
  }
}
