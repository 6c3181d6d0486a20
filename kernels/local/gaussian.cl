/* SPDX-License-Identifier: MIT */
/* A Gaussian blur in fixed point: down the columns and then along the rows, rounding to levels
 * after each. */
#include "lib/tiles.cl"

/* As GaussianArg. From the centre outwards, in units of 2^-SAMPLE_BITS. */
typedef struct {
  ushort of[2][65]; /* for a whole sheet and a halved one */
} Weights;

INLINE void blur_spot(const Tile *tile, IN_TILE const uchar *from, IN_TILE uchar *to,
                      const ushort *weights, int radius, int step, bool down) {
  Sums sums[ROWS];
  Uints blurred[ROWS];
  UNROLLED_FOR (row, ROWS) {
    start_sums(&sums[row], 1 << SAMPLE_BITS - 1);
    add_pack(&sums[row], pack_at(from + row * tile->pitch), radius ? weights[0] : 1 << SAMPLE_BITS);
  }
  for (int tap = 1; tap <= radius; tap++) {
    UNROLLED_FOR (row, ROWS) {
      IN_TILE const uchar *at = from + row * tile->pitch;
      add_two_packs(&sums[row], down ? pack_at(at - tap * step) : pack_beside(at, -tap * step),
                    down ? pack_at(at + tap * step) : pack_beside(at, tap * step), weights[tap]);
    }
  }
  UNROLLED_FOR (row, ROWS)
    blurred[row] = tops_of_sums(&sums[row]);
  put_spot(tile, to, blurred);
}

INLINE void blur_down(const Tile *tile, const Shape *shape, const ushort *weights) {
  FOR_EACH_SPOT (spot, tile, shape->radius_x * shape->step, 0)
    blur_spot(tile, layer_of(tile, 0) + spot, layer_of(tile, 1) + spot, weights, shape->radius_y,
              tile->pitch, true);
}

INLINE void blur_across(const Tile *tile, const Shape *shape, const ushort *weights) {
  FOR_EACH_SPOT (spot, tile, 0, 0)
    blur_spot(tile, layer_of(tile, 1) + spot, layer_of(tile, 0) + spot, weights, shape->radius_x,
              shape->step, false);
}

KERNEL void gaussian(Weights weights, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  WITH_SHAPE(&tile, blur_down(&tile, &shape, weights.of[tile.sheet.halved_y]));
  group_barrier();
  WITH_SHAPE(&tile, blur_across(&tile, &shape, weights.of[tile.sheet.halved_x]));
  store_tile(&tile, 0);
}
