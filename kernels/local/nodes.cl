/* SPDX-License-Identifier: MIT */
/* How the nodes of a wide Gaussian blur stand for samples. See common/ops/local/wide.c. */

/* The quadratic B-spline. Wherever it is sampled at whole steps, the weights sum to 1 and have the
 * same variance, 1/4, so it blurs every place alike. */
#define SPLINE_REACH 1.5f

INLINE float spline(float distance) {
  distance = distance < 0 ? -distance : distance;
  float outer = distance < SPLINE_REACH ? SPLINE_REACH - distance : 0;
  return distance < 0.5f ? 0.75f - distance * distance : 0.5f * outer * outer;
}

INLINE float bell(float deviations) {
  return native_exp(-0.5f * deviations * deviations);
}

/* Where one of `places` lies among `others` that have the same ends: a whole number, and the rest.
 * Far along a line, a single float is too coarse. */
INLINE int place_among(int place, int places, int others, float *rest) {
  int gaps = max(places - 1, 1), scaled = place * (others - 1), whole = scaled / gaps;
  *rest = (float)(scaled - whole * gaps) / gaps;
  return whole;
}
