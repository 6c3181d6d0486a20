/* SPDX-License-Identifier: MIT */
/* The mean of a disc, where a sample counts less the farther it is from the centre, in place and in
 * level. */
#define ROWS 1
#include "lib/tiles.cl"

/* As BilateralArg. A weight is 2 to the sum of each of these times its squared distance. */
typedef struct {
  float across[2], down[2]; /* for a whole sheet and a halved one */
  float level;
} Falloff;

/* For powers up to 0, within 0.2%. */
INLINE Reals two_to_the(Reals power) {
#if TUNE_CPU
  power = greater(power, (Reals)-60);
  Reals shifted = power + ROUNDER, rest = power - (shifted - ROUNDER);
  Reals near = multiply_add(multiply_add(rest, 0.238428936f, 0.703448006f), rest, 1.00044314f);
  return as_reals(as_uints(near) + (as_uints(shifted) << 23));
#else
  return native_exp2(power);
#endif
}

/* But for its centre. */
#define FOR_EACH_IN_DISC(x, y, rx, ry)                                                             \
  for (int y = -ry; y <= ry; y++)                                                                  \
    for (int x = -rx; x <= rx; x++)                                                                \
      if (x * x * ry * ry + y * y * rx * rx <= rx * rx * ry * ry && (x != 0 || y != 0))

#if TUNE_CPU
#include "local/bilateral_cpu.cl"
#else
typedef struct {
  Reals centre[PHASES], changes[PHASES], weights[PHASES];
} Mean;

INLINE void start_mean(Mean *mean, Uints pack) {
  UNROLLED_FOR (phase, PHASES) {
    mean->centre[phase] = reals_of(pack, phase);
    mean->changes[phase] = 0;
    mean->weights[phase] = 1;
  }
}

INLINE void add_to_mean(Mean *mean, Uints pack, float distance, float per_level) {
  UNROLLED_FOR (phase, PHASES) {
    Reals change = reals_of(pack, phase) - mean->centre[phase];
    Reals weight = two_to_the(multiply_add(change * change, per_level, distance));
    mean->changes[phase] = multiply_add(weight, change, mean->changes[phase]);
    mean->weights[phase] += weight;
  }
}

INLINE void smooth(const Tile *tile, const Shape *shape, const Falloff *falloff) {
  float across = falloff->across[tile->sheet.halved_x], down = falloff->down[tile->sheet.halved_y];
  int rx = shape->radius_x, ry = shape->radius_y;
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    IN_TILE const uchar *at = layer_of(tile, 0) + spot;
    Mean mean;
    start_mean(&mean, pack_at(at));
    FOR_EACH_IN_DISC (x, y, rx, ry)
      add_to_mean(&mean, pack_beside(at + y * tile->pitch, x * shape->step),
                  x * x * across + y * y * down, falloff->level);
    Uints means = 0;
    UNROLLED_FOR (phase, PHASES)
      means |= in_phase(mean.centre[phase] + mean.changes[phase] / mean.weights[phase], phase);
    put_pack(layer_of(tile, 1) + spot, means);
  }
}
#endif

KERNEL void bilateral(Falloff falloff, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  WITH_SHAPE(&tile, smooth(&tile, &shape, &falloff));
  store_tile(&tile, !TUNE_CPU);
}
