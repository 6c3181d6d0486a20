/* SPDX-License-Identifier: MIT */
/* White balance, on values from 0 to 1. The host's side is common/ops/raw/gains.h. */
#include "lib/vectors.cl"

/* What gray_world.cl found for a frame. */
typedef struct {
  int reported[2]; /* the same gains in CLP_GAIN_UNITS, for clp_read_found_levels() */
  float red, blue;
  uint is_known; /* a frame has shown enough to tell */
} Measured;

/* Red's and blue's. `measured` may be null. */
INLINE float2 gains_in_use(float2 given, __global const Measured *measured) {
  return measured ? (float2)(measured->red, measured->blue) : given;
}

/* A gain below 1 would tint a highlight, whose clipped colours were really brighter than they say.
 * So those rise to the dimmest of the colours that are not clipped, or to white if there is none.
 * `clipped` is 1 for such a value and 0 for a true one, or between where that is in doubt. */
INLINE void lift_clipped(uint count, const Reals *clipped, Reals *balanced) {
  Reals dimmest = 1;
  UNROLLED_FOR (i, count)
    dimmest = lesser(dimmest, multiply_add(1 - balanced[i], clipped[i], balanced[i]));
  UNROLLED_FOR (i, count)
    balanced[i] = multiply_add(greater(dimmest - balanced[i], (Reals)0), clipped[i], balanced[i]);
}
