/* SPDX-License-Identifier: MIT */
/* A Gaussian blur in fixed point: down the columns and then along the rows, rounding to levels
 * after each. */
#include "lib/tiles.cl"

/* As GaussianArg. From the centre outwards, in units of 2^-SAMPLE_BITS. */
typedef struct {
  ushort of[2][65]; /* for a whole sheet and a halved one */
} Weights;

INLINE void add_taps(const Tile *tile, Sums *sums, IN_TILE const uchar *from, int bytes, bool down,
                     Factor weight) {
  UNROLLED_FOR (row, ROWS) {
    IN_TILE const uchar *at = from + row * tile->pitch;
    add_two_packs(&sums[row], down ? pack_at(at - bytes) : pack_beside(at, -bytes),
                  down ? pack_at(at + bytes) : pack_beside(at, bytes), weight);
  }
}

/* Down from the first layer to the second, or across and back. */
INLINE void blur(const Tile *tile, const Shape *shape, const ushort *weights, bool down) {
  int radius = down ? shape->radius_y : shape->radius_x, step = down ? tile->pitch : shape->step;
  FOR_EACH_SPOT (spot, tile, down ? shape->radius_x * shape->step : 0, 0) {
    IN_TILE const uchar *from = layer_of(tile, !down) + spot;
    Sums sums[ROWS];
    Uints blurred[ROWS];
    UNROLLED_FOR (row, ROWS) {
      start_sums(&sums[row], 1 << SAMPLE_BITS - 1);
      add_pack(&sums[row], pack_at(from + row * tile->pitch),
               radius ? weights[0] : 1 << SAMPLE_BITS);
    }
    if (USUAL_RADIUS && shape->is_usual) {
      UNROLLED_FOR (i, USUAL_RADIUS)
        add_taps(tile, sums, from, (i + 1) * step, down, weights[i + 1]);
    } else {
      for (int tap = 1; tap <= radius; tap++)
        add_taps(tile, sums, from, tap * step, down, weights[tap]);
    }
    UNROLLED_FOR (row, ROWS)
      blurred[row] = tops_of_sums(&sums[row]);
    put_spot(tile, layer_of(tile, down) + spot, blurred);
  }
}

KERNEL void gaussian(Weights weights, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  WITH_SHAPE(&tile, blur(&tile, &shape, weights.of[tile.sheet.halved_y], true));
  group_barrier();
  WITH_SHAPE(&tile, blur(&tile, &shape, weights.of[tile.sheet.halved_x], false));
  store_tile(&tile, 0);
}
