/* SPDX-License-Identifier: MIT */
/* A Gaussian blur in fixed point: down the columns and then along the rows, rounding to levels
 * after each. */
#include "lib/windows.cl"

#define MOST_WEIGHTS 65

/* As GaussianArg. From the centre outwards, in units of 2^-SAMPLE_BITS. */
typedef struct {
  ushort of[2][MOST_WEIGHTS]; /* for a whole sheet and a halved one */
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

#define WEIGHS_PAIRS (HAVE_AVX2 && PACK_BYTES == 32 && SAMPLE_BYTES == 1)
#if WEIGHS_PAIRS
#include "local/gaussian_avx2.cl"
#endif

#if WINDOW_ROWS

/* A *pair* is two samples that lie two bytes apart, each in half a word. The top byte of each half
 * of the result is a level. */
INLINE uint weigh_pairs(const uint *pairs, const ushort *weights) {
  uint sums = 0x00800080u + pairs[USUAL_RADIUS] * weights[0];
  UNROLLED_FOR (i, USUAL_RADIUS)
    sums += (pairs[USUAL_RADIUS - 1 - i] + pairs[USUAL_RADIUS + 1 + i]) * weights[i + 1];
  return sums;
}

INLINE void blur_window_row(const Window *window, uint y, const ushort *weights, uint *chunk) {
  uint pairs[4 * WINDOW_WORDS], taps[2 * USUAL_RADIUS + 1]; /* the first by their first byte */
  UNROLLED_FOR (word, WINDOW_WORDS) {
    UNROLLED_FOR (byte, 2) {
      UNROLLED_FOR (i, 2 * USUAL_RADIUS + 1)
        taps[i] = pick_bytes(window->words[y + i][word], 0, byte ? 0x4341 : 0x4240);
      uint at = 4 * word + byte;
      pairs[at] = pick_bytes(weigh_pairs(taps, weights), 0, 0x4341);
      if (word > 0)
        pairs[at - 2] = pick_bytes(pairs[at - 4], pairs[at], 0x5432);
    }
  }
  UNROLLED_FOR (pack, CHUNK_PACKS) {
    uint sums[2];
    UNROLLED_FOR (byte, 2) {
      UNROLLED_FOR (i, 2 * USUAL_RADIUS + 1)
        taps[i] = pairs[4 * (HALO_WORDS + pack) + byte + i * USUAL_STEP - HALO_BYTES];
      sums[byte] = weigh_pairs(taps, weights);
    }
    chunk[pack] = pick_bytes(sums[0], sums[1], 0x7351);
  }
}

INLINE void blur_window(const Sheet *sheet, const ushort *weights) {
  Window window;
  if (!load_window(sheet, false, &window))
    return;
  UNROLLED_FOR (y, WINDOW_ROWS) {
    uint chunk[CHUNK_PACKS];
    blur_window_row(&window, y, weights, chunk);
    store_window_row(sheet, &window, y, chunk);
  }
}

#endif

KERNEL void gaussian(Weights weights, TILE_PARAMS) {
  OPEN_TILE;
#if WINDOW_ROWS
  if (takes_windows(&tile, &tiling)) {
    blur_window(&tile.sheet, weights.of[0]);
    return;
  }
#endif
  load_tile(&tile, INPUT, 0);
#if WEIGHS_PAIRS
  if (suits_pairs(&tile.shape)) {
    blur_pairs_down(&tile, weights.of[tile.sheet.halved_y]);
    blur_pairs_across(&tile, weights.of[tile.sheet.halved_x]);
    store_tile(&tile, 0);
    return;
  }
#endif
  WITH_SHAPE(&tile, blur(&tile, &shape, weights.of[tile.sheet.halved_y], true));
  group_barrier();
  WITH_SHAPE(&tile, blur(&tile, &shape, weights.of[tile.sheet.halved_x], false));
  store_tile(&tile, 0);
}
