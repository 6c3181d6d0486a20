/* SPDX-License-Identifier: MIT */
/* Correlation with any weights, in floats. */
#define ROWS 2
#include "lib/tiles.cl"

#include "local/sharpen.cl"

INLINE void fill_spot(Reals sums[ROWS][PHASES], float value) {
  UNROLLED_FOR (row, ROWS)
    UNROLLED_FOR (phase, PHASES)
      sums[row][phase] = value;
}

INLINE void add_weighted(Reals *sums, Uints pack, float weight) {
  UNROLLED_FOR (phase, PHASES)
    sums[phase] = multiply_add(reals_of(pack, phase), weight, sums[phase]);
}

INLINE Uints saturated(const Tile *tile, const Reals *levels) {
  Uints pack = 0;
  UNROLLED_FOR (phase, PHASES)
    pack |= in_phase(clamp_to(levels[phase], tile->sheet.maximum), phase);
  return pack;
}

#ifdef KERNEL_convolve

/* `weights` are row after row. */
KERNEL void convolve(__global const float *weights, float offset, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  FOR_EACH_SPOT (spot, &tile, 0, 0) {
    __global const float *weight = weights;
    Reals sums[ROWS][PHASES];
    fill_spot(sums, offset);
    ROLLED_FOR (int y = -tile.shape.radius_y; y <= tile.shape.radius_y; y++)
      ROLLED_FOR (int x = -tile.reach_x; x <= tile.reach_x; x += tile.shape.step, weight++)
        UNROLLED_FOR (row, ROWS)
          add_weighted(sums[row],
                       pack_beside(layer_of(&tile, 0) + spot + (y + (int)row) * tile.pitch, x),
                       *weight);
    UNROLLED_FOR (row, ROWS)
      put_pack(layer_of(&tile, 1) + spot + row * tile.pitch, saturated(&tile, sums[row]));
  }
  store_tile(&tile, 1);
}

#else

/* As SeparableArg. Weights are for a whole sheet and a halved one, from the first tap on. */
typedef struct {
  float across[2][31], down[2][31];
  float offset;
  uint sharpens;
  Sharpening sharpening;
} Separable;

INLINE void weigh_down(const Tile *tile, const Shape *shape, const float *weights) {
  FOR_EACH_SPOT (spot, tile, shape->radius_x * shape->step, 0) {
    Reals sums[ROWS][PHASES];
    fill_spot(sums, 0);
    for (int y = -shape->radius_y; y <= shape->radius_y; y++)
      UNROLLED_FOR (row, ROWS)
        add_weighted(sums[row], pack_at(layer_of(tile, 0) + spot + (y + (int)row) * tile->pitch),
                     weights[y + shape->radius_y]);
    UNROLLED_FOR (row, ROWS)
      UNROLLED_FOR (phase, PHASES)
        put_pack(layer_of(tile, 1 + phase) + spot + row * tile->pitch, as_uints(sums[row][phase]));
  }
}

INLINE void weigh_across(const Tile *tile, const Shape *shape, const Separable *how) {
  const float *weights = how->across[tile->sheet.halved_x];
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Reals sums[ROWS][PHASES];
    fill_spot(sums, how->offset);
    for (int x = -shape->radius_x; x <= shape->radius_x; x++)
      UNROLLED_FOR (row, ROWS)
        UNROLLED_FOR (phase, PHASES)
          sums[row][phase] = multiply_add(
              as_reals(phase_beside(tile, 1, spot + row * tile->pitch, phase, x * shape->step)),
              weights[x + shape->radius_x], sums[row][phase]);
    UNROLLED_FOR (row, ROWS) {
      IN_TILE uchar *at = layer_of(tile, 0) + spot + row * tile->pitch;
      if (how->sharpens)
        UNROLLED_FOR (phase, PHASES)
          sums[row][phase] =
              sharpened(&how->sharpening, reals_of(pack_at(at), phase), sums[row][phase]);
      put_pack(at, saturated(tile, sums[row]));
    }
  }
}

KERNEL void convolve_separable(Separable how, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  WITH_SHAPE(&tile, weigh_down(&tile, &shape, how.down[tile.sheet.halved_y]));
  group_barrier();
  WITH_SHAPE(&tile, weigh_across(&tile, &shape, &how));
  store_tile(&tile, 0);
}

#endif
