/* SPDX-License-Identifier: MIT */
/* Canny's gradient and non-maximum suppression on a CPU, for sheets of one lane. A sample becomes
 * 0, 1 on a weak ridge, or 2 on a strong one. */
#include "lib/tiles.cl"

#include "local/gradient.cl"

/* The bits of a direction. With neither it is along the row. Oclgrind errs if STEEP is 1. */
#define STEEP 2 /* down the column; on a diagonal, to the lower left and not the lower right */
#define DIAGONAL 1

/* A *key* orders strengths as an integer, and has room for a direction in its lowest two bits. */
INLINE Ints key_of(Reals strength) {
  return as_ints(multiply_add(strength, 4, 0x1p23f));
}

INLINE Ints direction_of(Reals dx, Reals dy) {
  Reals across = absolute(dx), down = absolute(dy), limit = across * TANGENT;
  Ints diagonal = (as_ints(dx * dy) >> 30 & STEEP) | DIAGONAL;
  return down < limit ? (Ints)0 : down - 2 * across > limit ? (Ints)STEEP : diagonal;
}

/* Keys outside the sheet are 0. */
INLINE void find_keys(const Tile *tile) {
  const Sheet *sheet = &tile->sheet;
  FOR_EACH_SPOT (spot, tile, SAMPLE_BYTES, 1) {
    int top = (spot + tile->margin + tile->pitch) / tile->pitch - 1;
    Ints x = tile->x + spot - top * tile->pitch + 4 * LANE_NUMBERS;
    UNROLLED_FOR (phase, PHASES) {
      Gradients gradients;
      find_gradients(tile, spot, SAMPLE_BYTES, phase, 1, 2, &gradients);
      Ints in_row =
          as_uints(x + (int)phase * SAMPLE_BYTES) < (uint)sheet->bytes ? (Ints)-1 : (Ints)0;
      UNROLLED_FOR (row, ROWS) {
        Reals dx = gradients.dx[row], dy = gradients.dy[row];
        Ints key = key_of(absolute(dx) + absolute(dy)) | direction_of(dx, dy);
        int in_column = (uint)(tile->y + top + (int)row) < (uint)sheet->rows ? -1 : 0;
        put_pack(layer_of(tile, 1 + phase) + spot + row * tile->pitch,
                 as_uints(key & in_row & in_column));
      }
    }
  }
}

INLINE Ints key_beside(const Tile *tile, int spot, uint phase, int x, int y) {
  return as_ints(phase_beside(tile, 1, spot + y * tile->pitch, phase, x * SAMPLE_BYTES));
}

/* The neighbour across the edge, after the sample if `side` is 1 and before it if -1. */
INLINE Ints key_across(const Tile *tile, int spot, uint phase, Ints own, int side) {
  Ints straight = (own & STEEP) != 0 ? key_beside(tile, spot, phase, 0, side)
                                     : key_beside(tile, spot, phase, side, 0);
  Ints diagonal = (own & STEEP) != 0 ? key_beside(tile, spot, phase, -side, side)
                                     : key_beside(tile, spot, phase, side, side);
  return (own & DIAGONAL) != 0 ? diagonal : straight;
}

/* Of two equal samples in a row or a column, the first is the ridge. */
INLINE void find_ridges(const Tile *tile, float2 thresholds) {
  Ints low = key_of(thresholds.x), high = key_of(thresholds.y);
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Uints ridges[ROWS] = {0};
    UNROLLED_FOR (phase, PHASES) {
      UNROLLED_FOR (row, ROWS) {
        int at = spot + (int)row * tile->pitch;
        Ints own = key_beside(tile, at, phase, 0, 0), strength = own & ~3;
        Ints tied = (own & DIAGONAL) != 0 ? strength : strength + 4;
        Uints kind = strength > high ? (Uints)2 : (Uints)1;
        Ints is_ridge = (strength > low) & (strength > key_across(tile, at, phase, own, -1)) &
                        (tied > key_across(tile, at, phase, own, 1));
        ridges[row] |= is_ridge ? kind << phase * SAMPLE_BITS : (Uints)0;
      }
    }
    put_spot(tile, layer_of(tile, 0) + spot, ridges);
  }
}

/* `thresholds` are the low and the high one, as whole numbers. */
KERNEL void canny(float2 thresholds, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  find_keys(&tile);
  group_barrier();
  find_ridges(&tile, thresholds);
  store_tile(&tile, 0);
}
