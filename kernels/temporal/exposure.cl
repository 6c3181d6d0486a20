/* SPDX-License-Identifier: MIT */
/* One group compares a grid of pixels with the model, and takes medians: of the ratios for the
 * exposure, and of the differences between near pixels for the noise. */
#define WIDTH 1
#include "lib/colour.cl"
#include "lib/group.cl"
#include "temporal/background.cl"

#define GRID 32
#define BINS 1024
#define STOPS 3 /* that the gain reaches, each way */
#define NOISE_STEPS 8

/* So that a large object does not pass for a change of exposure, the gain follows by only so much
 * in a frame, and pixels count more if they did not move and have changed by no more than that. */
#define STILL_WEIGHT 16
#define FASTEST_CHANGE 1.25f
#define DARKEST 12 /* black bars, like a burnt-out sky, stay as they are at any exposure */

/* The median of the absolute difference of two normal values is this many deviations. */
#define MEDIAN_DIFFERENCE 0.954f
/* Next to each other, pixels share much of their noise in compressed or demosaiced video. */
#define NEAR 2

INLINE float value_at(const Image *in, const Learning *learning, int x, int y) {
  Levels pixel;
  UNROLLED_FOR (c, IN_IS_RGB ? 3 : 1)
    pixel.c[c] = load_level(in, IN_FORM, c, x, y);
  float value = (IN_IS_RGB ? gray_of(&pixel) : pixel.c[0]) * learning->scale - learning->black;
  return max(value + PEDESTAL, 1.0f);
}

INLINE uint state_at(__global const uint *states, uint width, uint x, uint y) {
  return states[vector_of(width, CHANNELS, x, y, y % 2 * 2 + x % 2) * LANES + x / 2 % LANES];
}

INLINE float mean_of(uint state) {
  return max((float)(state >> MEAN_SHIFT) / MEAN_STEPS, 1.0f);
}

INLINE uint weight_of(const Learning *learning, uint state, float value, float last_gain) {
  float expected = mean_of(state) * last_gain, clipped = (learning->white + PEDESTAL) * CLIPPING;
  bool is_still =
      !(state & OLDEST) && value < expected * FASTEST_CHANGE && expected < value * FASTEST_CHANGE;
  return is_still && value > DARKEST && value < clipped ? STILL_WEIGHT : 1;
}

INLINE uint bin_of(float place) {
  return (uint)clamp(place + 0.5f, 0.0f, BINS - 1.0f);
}

INLINE uint median_bin(SHARED const uint *bins, __local ulong *shared) {
  uint first = get_local_id(0) * (BINS / GROUP), below = 0;
  ulong sum = 0, total;
  for (uint i = 0; i < BINS / GROUP; i++)
    sum += bins[first + i];
  sum = group_scan(shared, sum, &total);
  for (uint i = 0; i < BINS / GROUP; i++) {
    sum += bins[first + i];
    below += 2 * sum < total;
  }
  return group_sum(shared, below);
}

KERNEL void follow_exposure(IMAGE_PARAMS(in, IN_PLANES), Learning learning,
                            __global const uint *states, __global Exposure *exposure) {
  __local ulong shared[GROUP];
  SHARED uint ratios[BINS], differences[BINS];
  OPEN_IMAGE(in, IN_PLANES);
  float last_gain = learning.is_first ? 1 : exposure->gain;
  for (uint i = get_local_id(0); i < BINS; i += GROUP)
    ratios[i] = differences[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint lit = 0;
  for (uint i = get_local_id(0); i < GRID * GRID; i += GROUP) {
    /* The grid is slanted, so that no two pixels share a column or a row of a regular pattern. */
    uint across = i % GRID * GRID + i / GRID;
    uint x = learning.left + across * (learning.right - learning.left) / (GRID * GRID);
    uint y = learning.top + i * (learning.bottom - learning.top) / (GRID * GRID);
    uint near_x = min(x + NEAR, learning.right - 1), state = state_at(states, in.width, x, y);
    float value = value_at(&in, &learning, x, y), mean = mean_of(state);
    float near_change = value_at(&in, &learning, near_x, y) -
                        last_gain * mean_of(state_at(states, in.width, near_x, y));
    lit += mean <= DARKEST && value > 2 * DARKEST;
    shared_add(&ratios[bin_of(log2(value / mean) * (BINS / 2.0f / STOPS) + BINS / 2)],
               weight_of(&learning, state, value, last_gain));
    shared_add(&differences[bin_of(fabs(value - last_gain * mean - near_change) * NOISE_STEPS)], 1);
  }
  group_barrier();
  float gain = exp2(((int)median_bin(ratios, shared) - BINS / 2) * (2.0f * STOPS / BINS));
  float noise = median_bin(differences, shared) / (NOISE_STEPS * MEDIAN_DIFFERENCE);
  bool lit_up = group_sum(shared, lit) > GRID * GRID / 2 && learning.rate > 0;
  if (get_local_id(0) == 0) {
    exposure->lit_up = lit_up;
    exposure->gain = learning.is_first || lit_up
                         ? 1
                         : clamp(gain, last_gain / FASTEST_CHANGE, last_gain * FASTEST_CHANGE);
    exposure->noise = noise;
  }
}
