/* SPDX-License-Identifier: MIT */
/* Part of bilateral.cl: a CPU turns the tile into floats once, a phase in each further layer, on a
 * scale where a difference's square is a weight's power. */

#define MOST_TAPS (15 * 15)

typedef struct {
  ptrdiff_t offsets[PHASES]; /* from a spot in the first layer */
  float distance;
} Tap;

/* Finding the disc's samples takes as long as weighing them, so they are listed once. */
typedef struct {
  uint count;
  Tap taps[MOST_TAPS];
} Disc;

INLINE void list_disc(const Tile *tile, const Falloff *falloff, Disc *disc) {
  float across = falloff->across[tile->sheet.halved_x], down = falloff->down[tile->sheet.halved_y];
  int rx = tile->shape.radius_x, ry = tile->shape.radius_y;
  disc->count = 0;
  FOR_EACH_IN_DISC (x, y, rx, ry) {
    ROLLED_FOR (uint phase = 0; phase < PHASES; phase++)
      disc->taps[disc->count].offsets[phase] =
          place_of_phase(tile, 1, y * tile->pitch, phase, x * tile->shape.step) - layer_of(tile, 0);
    disc->taps[disc->count++].distance = x * x * across + y * y * down;
  }
}

INLINE Uints smooth_spot(const Tile *tile, const Disc *disc, float scale, int spot) {
  const uchar *at = layer_of(tile, 0) + spot;
  Reals centre[PHASES], changes[PHASES], weights[PHASES];
  UNROLLED_FOR (i, PHASES) {
    centre[i] = as_reals(pack_at(layer_of(tile, 1 + i) + spot));
    changes[i] = 0;
    weights[i] = 1;
  }
  ROLLED_FOR (const Tap *tap = disc->taps, *end = tap + disc->count; tap < end; tap++) {
    UNROLLED_FOR (i, PHASES) {
      Reals change = as_reals(pack_beside(at + tap->offsets[i], 0)) - centre[i];
      Reals weight = two_to_the(multiply_add(-change, change, tap->distance));
      changes[i] = multiply_add(weight, change, changes[i]);
      weights[i] += weight;
    }
  }
  Uints means = 0;
  UNROLLED_FOR (i, PHASES)
    means |= in_phase(reals_of(pack_at(at), i) + changes[i] / (weights[i] * scale), i);
  return means;
}

INLINE void smooth(const Tile *tile, const Shape *shape, const Falloff *falloff) {
  const float scale = fmax(sqrt(-falloff->level), 1e-9f);
  Disc disc;
  list_disc(tile, falloff, &disc);
  FOR_EACH_SPOT (spot, tile, tile->reach_x, tile->reach_y)
    UNROLLED_FOR (phase, PHASES)
      put_pack(layer_of(tile, 1 + phase) + spot,
               as_uints(reals_of(pack_at(layer_of(tile, 0) + spot), phase) * scale));

  FOR_EACH_SPOT (spot, tile, 0, 0)
    put_pack(layer_of(tile, 0) + spot, smooth_spot(tile, &disc, scale, spot));
}
