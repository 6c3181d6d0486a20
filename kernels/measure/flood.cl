/* SPDX-License-Identifier: MIT */
/* A CPU's short cut for hysteresis. Most of a noisy picture's ridges are small, and flooding a
 * block of bits decides them many at a time. Only those that touch the block's edge are left to
 * label. */
#include "lib/vectors.cl"
#include "measure/mask.cl"

/* A block that needs more, such as one with a maze in it, is labelled whole. */
#define MOST_FLOODINGS 24

/* The bits of `open` that touch `reached`, with the rest of their runs in each word. */
INLINE Uints flood_row(Uints reached, Uints open) {
  Uints near = reached | reached << 1 | reached >> 1 | previous_lanes(0, reached) >> 31 |
               next_lanes(reached, 0) << 31;
  Uints flooded = near & open;
  flooded |= (open + flooded ^ open) & open;
  UNROLLED_FOR (i, 5) {
    flooded |= flooded >> (1 << i) & open;
    open &= open >> (1 << i);
  }
  return flooded;
}

/* One block, WIDTH words wide. `strong` grows to what it reaches, and `weak` shrinks to what is
 * undecided, with the strong pixels on the edge. */
INLINE void flood_block(uint *weak, uint *strong, int rows) {
  const Uints sides = (LANE_NUMBERS == 0 ? (Uints)1 : (Uints)0) |
                      (LANE_NUMBERS == WIDTH - 1 ? (Uints)(1u << 31) : (Uints)0);
  Uints open[TILE_ROWS], edge[TILE_ROWS], kept[TILE_ROWS], possible[TILE_ROWS], changes = 1;
  for (int y = 0; y < rows; y++) {
    open[y] = vload8(0, weak + y * TILE_COLUMNS);
    kept[y] = vload8(0, strong + y * TILE_COLUMNS);
    possible[y] = edge[y] = y == 0 || y == rows - 1 ? open[y] : open[y] & sides;
  }
  for (int turn = 0; any(changes != 0) && turn < MOST_FLOODINGS; turn++) {
    Uints last_kept = 0, last_possible = 0;
    changes = 0;
    for (int i = 0; i < rows; i++) {
      int y = turn % 2 ? rows - 1 - i : i;
      last_kept = flood_row(kept[y] | last_kept, open[y]);
      last_possible = flood_row(possible[y] | last_possible, open[y]);
      changes |= (last_kept ^ kept[y]) | (last_possible ^ possible[y]) & ~last_kept;
      kept[y] = last_kept;
      possible[y] = last_possible;
    }
    /* A turn goes only one way, so the first settles nothing. */
    changes |= turn == 0;
  }
  bool is_settled = !any(changes != 0);
  for (int y = 0; y < rows; y++) {
    vstore8(is_settled ? (possible[y] & ~kept[y]) | edge[y] : open[y], 0, weak + y * TILE_COLUMNS);
    vstore8(kept[y], 0, strong + y * TILE_COLUMNS);
  }
}

/* Both are a tile's words. */
INLINE void flood_tile(uint *weak, uint *strong, Tile tile) {
  for (uint column = tile.columns; column % WIDTH; column++)
    for (uint row = 0; row < tile.rows; row++)
      weak[row * TILE_COLUMNS + column] = strong[row * TILE_COLUMNS + column] = 0;
  for (uint column = 0; column < tile.columns; column += WIDTH)
    flood_block(weak + column, strong + column, tile.rows);
}
