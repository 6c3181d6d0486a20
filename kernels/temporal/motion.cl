/* SPDX-License-Identifier: MIT */
/* Marks the pixels that differ from the model, and lets the model learn from the rest. */
#include "temporal/background.cl"
#define WIDTH LANES
#include "lib/colour.cl"
#include "temporal/moved.cl"

#define NEUTRAL 256 /* the stored mean of a colour difference of 0 */

/* A camera's exposure is not quite a gain, so this share of the change is let pass. */
#define GAIN_ERROR 0.25f
#define LEAST_ERROR_BASE 24

/* Cameras sway and drift, which changes the pixels on edges. So what a shift by SHAKE pixels would
 * do is let pass, up to MOST_SHAKE levels, and what DRIFT pixels would do is learnt quickly. */
#define SHAKE 2.0f
#define MOST_SHAKE 40.0f
#define DRIFT 8.0f
#define NOISE_IN_SLOPE 1.5f /* deviations that are taken off it, so that noise makes no edge */

/* Elsewhere a change counts for at most so many deviations, or faint objects would blind a pixel.
 */
#define SURPRISE 2.5f

#if WIDTH == 16
typedef uint BlockBits;
#elif WIDTH == 8
typedef ushort BlockBits;
#else
typedef uchar BlockBits;
#endif

/* What is the same for every sample of a frame. */
typedef struct {
  float gain, inverse_gain, error, white;
  float squared_threshold, least_variance, noise_in_slope;
  float rate, quick_rate, drift, dither;
  uint ageing, variance_dither;
  int is_first, takes_all;
} Rules;

INLINE void open_rules(Rules *rules, const Learning *learning, __global const Exposure *exposure) {
  float noise = max(exposure->noise, learning->least_noise);
  rules->gain = exposure->gain;
  rules->inverse_gain = 1 / rules->gain;
  rules->error = fabs(rules->gain - 1) * GAIN_ERROR;
  rules->white = learning->white + PEDESTAL;
  rules->squared_threshold = learning->threshold * learning->threshold;
  rules->least_variance = noise * noise;
  rules->noise_in_slope = exposure->noise * NOISE_IN_SLOPE;
  rules->rate = learning->rate;
  rules->quick_rate = learning->quick_rate;
  rules->drift = 1 + learning->rate * (rules->gain - 1);
  rules->dither = learning->dither;
  rules->ageing = (uint)(learning->ageing * OLDEST + learning->dither);
  rules->variance_dither = (uint)(learning->dither * (1 << DROPPED_BITS));
  rules->is_first = learning->is_first ? -1 : 0;
  rules->takes_all = learning->is_first || exposure->lit_up ? -1 : 0;
}

/* The square of the model's slope: the range of the means of 2x2 pixels. */
INLINE Reals squared_slope(const Rules *rules, const Uints *states) {
  Uints highest = max(max(states[0], states[1]), max(states[2], states[3])) >> MEAN_SHIFT;
  Uints lowest = min(min(states[0], states[1]), min(states[2], states[3])) >> MEAN_SHIFT;
  Reals slope = greater(
      multiply_add(to_reals(highest - lowest), rules->gain / MEAN_STEPS, -rules->noise_in_slope),
      (Reals)0);
  return slope * slope;
}

/* Brings a vector of states up to date, and gives the lanes that moved. */
INLINE Ints observe(const Rules *rules, Uints *states, Reals value, Reals slope, bool is_luma) {
  const float zero = is_luma ? 0 : NEUTRAL;
  Uints state = *states;
  Reals mean = multiply_add(to_reals(state >> MEAN_SHIFT), 1.0f / MEAN_STEPS, -zero);
  Reals variance = as_reals(((state >> VARIANCE_SHIFT & VARIANCE_BITS) << DROPPED_BITS) +
                            as_uint(LEAST_VARIANCE));

  Reals change = value - mean * rules->gain;
  if (is_luma) {
    float clipped = rules->white * CLIPPING;
    change = (change > 0 ? mean : value) > clipped ? (Reals)0 : change;
  }
  Reals squared = change * change, error = (fabs(mean) + LEAST_ERROR_BASE) * rules->error;
  Reals usual = greater(variance, (Reals)rules->least_variance), excess = squared - error * error;
  Ints moved =
      excess > multiply_add(usual, rules->squared_threshold,
                            lesser(slope * (SHAKE * SHAKE), (Reals)(MOST_SHAKE * MOST_SHAKE)));

  /* What has moved teaches the model nothing, until it has stayed for so long that it is the scene.
   * Meanwhile its mean only drifts, with all the others, toward the frame's exposure. */
  Uints age = ((state & OLDEST) + rules->ageing) & as_uints(moved);
  Ints stays = as_ints(age) >= (int)OLDEST | rules->takes_all;
  Ints on_edge = squared < slope * (DRIFT * DRIFT);
  Reals rate = moved ? (Reals)0 : on_edge ? (Reals)rules->quick_rate : (Reals)rules->rate;
  mean = stays ? value * rules->inverse_gain : multiply_add(rate, change, mean * rules->drift);
  Reals surprise = usual * (SURPRISE * SURPRISE);
  rate = excess > surprise ? rate : lesser(rate, (Reals)rules->rate);
  squared = on_edge ? squared : lesser(squared, surprise);
  variance = greater(multiply_add(rate, squared - variance, variance), (Reals)LEAST_VARIANCE);

  Reals steps = multiply_add(mean, MEAN_STEPS, zero * MEAN_STEPS + (rules->dither - 0.5f));
  Uints short_variance =
      (as_uints(variance) + (rules->variance_dither - as_uint(LEAST_VARIANCE))) >> DROPPED_BITS;
  *states = as_uints(clamp_to(steps, HIGHEST_VALUE * MEAN_STEPS) + ROUNDER) << MEAN_SHIFT |
            short_variance << VARIANCE_SHIFT | (age & ~as_uints(stays));
  return moved & ~rules->is_first;
}

/* Bit n is pixel n of a row's even and odd ones. */
INLINE uint bits_of_pixels(Ints evens, Ints odds) {
  return or_of_lanes((as_uints(evens) & 1 | as_uints(odds) & 2) << 2 * as_uints(LANE_NUMBERS));
}

INLINE uint visible_bits(const Learning *learning, int x, int y) {
  int first = clamp((int)learning->left - x, 0, 2 * WIDTH);
  int end = clamp((int)learning->right - x, 0, 2 * WIDTH);
  return y >= learning->top && y < learning->bottom ? (uint)((1ul << end) - (1ul << first)) : 0;
}

/* Those of the block's first row: U and V, or half of what blue and red differ from gray by. */
INLINE Reals colour_difference(const Image *in, const Levels *colour, uint which) {
  if (IN_IS_RGB)
    return (to_reals(colour->c[which ? 0 : 2]) - to_reals(gray_of(colour))) * 0.5f;
  return to_reals(colour->c[1 + which]) - (float)(in->maximum / 2 + 1);
}

KERNEL void find_motion(IMAGE_PARAMS(in, IN_PLANES), Learning learning, __global Uints *states,
                        __global const Exposure *exposure, __global uint *moved) {
  OPEN_IMAGE(in, IN_PLANES);
  Rules rules;
  open_rules(&rules, &learning, exposure);
  FOR_EACH_BLOCK (x, pair, 2, in.width, (in.height + 1) / 2) {
    int y = 2 * pair;
    Levels pixels[2][2], chroma;
    Ints hits[4], colour_hits = 0;
    UNROLLED_FOR (row, 2)
      load_block(&in, IN_FORM, 2, x, min(y + (int)row, in.height - 1), in.width - x, pixels[row]);
    if (IS_SUBSAMPLED(IN_FORM))
      load_chroma(&in, IN_FORM, x, chroma_row_of(&in, IN_FORM, y), in.width - x, &chroma);
    Uints own[CHANNELS];
    UNROLLED_FOR (c, CHANNELS) {
      own[c] = states[vector_of(in.width, CHANNELS, x, y, c)];
      if (c * WIDTH % 16 == 0)
        FETCH_AHEAD(states + vector_of(in.width, CHANNELS, x, y, c));
    }
    Reals slope = squared_slope(&rules, own);
    UNROLLED_FOR (c, CHANNELS) {
      if (c < 4) {
        const Levels *pixel = &pixels[c / 2][c % 2];
        Uints level = IN_IS_RGB ? gray_of(pixel) : pixel->c[0];
        Reals value = multiply_add(to_reals(level), learning.scale, PEDESTAL - learning.black);
        hits[c] = observe(&rules, &own[c], greater(value, (Reals)1), slope, true);
      } else {
        Reals value = colour_difference(&in, IS_SUBSAMPLED(IN_FORM) ? &chroma : pixels[0], c - 4);
        colour_hits |= observe(&rules, &own[c], value * learning.scale, slope, false);
      }
      states[vector_of(in.width, CHANNELS, x, y, c)] = own[c];
    }
    UNROLLED_FOR (row, 2)
      ((__global BlockBits *)moved_row(moved, in.width, y + row))[x / (2 * WIDTH)] =
          bits_of_pixels(hits[2 * row] | colour_hits, hits[2 * row + 1] | colour_hits) &
          visible_bits(&learning, x, y + row);
  }
}
