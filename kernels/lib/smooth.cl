/* SPDX-License-Identifier: MIT */
/* Blends a value, below 2^17, with its past: see common/ops/tone/smoothing.h. */
#ifndef SMOOTH_CL
#define SMOOTH_CL

#include "lib/base.cl"

#define SMOOTH_BITS 15
#define FULL_WEIGHT ((ulong)1 << 32)

INLINE uint smooth(__global uint *state, size_t index, ulong weight, uint value) {
  if (!state)
    return value;
  uint target = value << SMOOTH_BITS, now = target;
  if (weight < FULL_WEIGHT) {
    uint before = state[index];
    /* Rounding the step up means that even the slowest smoothing arrives. */
    uint step = (abs_diff(target, before) * weight + FULL_WEIGHT - 1) >> 32;
    now = target > before ? before + step : before - step;
  }
  state[index] = now;
  return shift_rounded(now, SMOOTH_BITS);
}

#endif
