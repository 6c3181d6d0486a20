/* SPDX-License-Identifier: MIT */
/* Finds the gains that make the mean of a frame gray. The host defines IS_MOSAIC. A *cell* is 2x2
 * samples of a mosaic, or else the pixels that share their chroma. */
#include "fusion/site.cl"
#include "lib/tally.cl"
#include "raw/gains.cl"

/* As in common/ops/raw/gains.h. */
#define GAIN_UNITS 1000000
#define FOUND_BIAS 2

/* A cell fades out as its brightest colour nears clipping, so no flicker can tip many at once. */
#define FADE_START 0.95f
#define FADE_END 0.99f
/* With less than these the gains stay: the share of cells that count, and each colour's mean. */
#define FEWEST_CELLS 0.01f
#define DARKEST_MEAN 0.002f
#define LARGEST_GAIN 8.0f

/* The sums are of a cell's four places, and then of its weight. */
#define WEIGHT 4
#define SUMS 5
#define SUM_UNITS 65536.0f

#define CELL_COLUMNS (IS_MOSAIC ? 2 : COLUMNS)

/* As in common/ops/raw/gains.c. */
typedef struct {
  float4 to_rgb[3]; /* a mosaic has only the first row */
  float smoothing;
  uint red_place;
} Params;

/* Colour video counts as an RGGB cell. */
INLINE void read_cells(const Image *in, const Params *p, int x, int row, Reals *places) {
  Levels pixels[4], chroma;
  if (IS_MOSAIC) {
    UNROLLED_FOR (i, 2)
      load_block(in, IN_FORM, 2, x, 2 * row + i, in->width - x, pixels + 2 * i);
    UNROLLED_FOR (i, 4)
      places[i] = multiply_add(to_reals(pixels[i].c[0]), p->to_rgb[0].x, p->to_rgb[0].w);
    return;
  }
  load_site(in, IN_FORM, x, row, pixels);
  if (IS_SUBSAMPLED(IN_FORM))
    load_chroma(in, IN_FORM, x, row, in->width - x, &chroma);
  const Levels *rest = IS_SUBSAMPLED(IN_FORM) ? &chroma : pixels;
  Uints first = 0;
  UNROLLED_FOR (i, SITE_PIXELS)
    first += pixels[i].c[0];
  UNROLLED_FOR (i, 4)
    places[i] = affine(p->to_rgb[(i + 1) / 2], to_reals(first) * (1.0f / SITE_PIXELS),
                       to_reals(rest->c[1]), to_reals(rest->c[2]));
}

INLINE void add_cells(const Reals *places, Ints exists, Reals *sums) {
  Reals brightest = greater(greater(places[0], places[1]), greater(places[2], places[3]));
  Reals weight = clamp_to_one((FADE_END - brightest) * (1 / (FADE_END - FADE_START)));
  weight = exists ? weight : (Reals)0;
  UNROLLED_FOR (i, 4)
    sums[i] = multiply_add(places[i], weight, sums[i]);
  sums[WEIGHT] += weight;
}

/* Floats would lose a long sum's small terms. Noise below black counts, and cancels that above. */
INLINE void move_to_totals(Reals *sums, long *totals) {
  UNROLLED_FOR (i, SUMS) {
    union {
      Reals all;
      float lane[WIDTH];
    } sum = {sums[i]};
    float total = 0;
    UNROLLED_FOR (lane, WIDTH)
      total += sum.lane[lane];
    totals[i] += (long)(total * SUM_UNITS);
    sums[i] = 0;
  }
}

/* Each total is in two words, since atomics have only 32 bits: its fraction, and the rest. */
INLINE void add_to_group(__local uint *words, const long *totals) {
  for (uint i = get_local_id(0); i < 2 * SUMS; i += GROUP)
    words[i] = 0;
  group_barrier();
  UNROLLED_FOR (i, SUMS) {
    atomic_add(words + 2 * i, (uint)totals[i] & 0xffff);
    atomic_add(words + 2 * i + 1, (uint)(totals[i] >> 16));
  }
  group_barrier();
}

INLINE void add_to_tally(__global uint *bins, __local const uint *words) {
  for (uint i = get_local_id(0); i < 2 * SUMS; i += GROUP)
    atomic_add(bins + i, i % 2 ? words[i] + (words[i - 1] >> 16) : words[i] & 0xffff);
}

INLINE float take_from_tally(__global uint *words) {
  return atomic_xchg(words, 0) / SUM_UNITS + (int)atomic_xchg(words + 1, 0);
}

INLINE void conclude(const Params *p, const float *sums, float cells,
                     __global const Measured *previous, __global Measured *result) {
  float red = sums[p->red_place], blue = sums[3 - p->red_place];
  float green = (sums[p->red_place ^ 1] + sums[p->red_place ^ 2]) / 2;
  bool was_known = previous && previous->is_known;
  bool tells = sums[WEIGHT] > FEWEST_CELLS * cells &&
               min(min(red, blue), green) > DARKEST_MEAN * sums[WEIGHT];
  float2 gains = gains_in_use((float2)1, previous);
  if (tells) {
    float2 found = clamp(green / (float2)(red, blue), 1 / LARGEST_GAIN, LARGEST_GAIN);
    gains = was_known ? found + (gains - found) * p->smoothing : found;
  }
  result->red = gains.x;
  result->blue = gains.y;
  result->reported[0] = round_to_even(gains.x * GAIN_UNITS) + FOUND_BIAS;
  result->reported[1] = round_to_even(gains.y * GAIN_UNITS) + FOUND_BIAS;
  result->is_known = was_known || tells;
}

KERNEL void gray_world(IMAGE_PARAMS(in, IN_PLANES), Params params,
                       __global const Measured *previous, __global Measured *result,
                       __global uint *tally) {
  __local uint words[2 * SUMS], is_last;
  OPEN_IMAGE(in, IN_PLANES);
  int columns = IS_MOSAIC ? in.width / 2 : (in.width + COLUMNS - 1) / COLUMNS;
  int rows = IS_MOSAIC ? in.height / 2 : in.chroma_rows, my_rows = has_share(tally) ? rows : 0;
  Reals sums[SUMS];
  long totals[SUMS];
  UNROLLED_FOR (i, SUMS) {
    sums[i] = 0;
    totals[i] = 0;
  }
  FOR_EACH_BLOCK (x, row, CELL_COLUMNS, in.width, my_rows) {
    Reals places[4];
    read_cells(&in, &params, x, row, places);
    add_cells(places, (int)x / CELL_COLUMNS + LANE_NUMBERS < columns, sums);
    if (TUNE_CPU && x + WIDTH * CELL_COLUMNS >= in.width)
      move_to_totals(sums, totals);
  }
  move_to_totals(sums, totals);
  add_to_group(words, totals);
  add_to_tally(tally + TALLY_BINS, words);
  if (is_last_group(tally, &is_last) && get_local_id(0) == 0) {
    float whole[SUMS];
    UNROLLED_FOR (i, SUMS)
      whole[i] = take_from_tally(tally + TALLY_BINS + 2 * i);
    conclude(&params, whole, (float)columns * rows, previous, result);
  }
}
