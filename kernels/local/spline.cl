/* SPDX-License-Identifier: MIT */
/* The quadratic B-spline. Wherever it is sampled at whole steps, the weights sum to 1 and have the
 * same variance, 1/4, so it blurs every place alike. */
#define SPLINE_REACH 1.5f

INLINE float spline(float distance) {
  distance = distance < 0 ? -distance : distance;
  float outer = distance < SPLINE_REACH ? SPLINE_REACH - distance : 0;
  return distance < 0.5f ? 0.75f - distance * distance : 0.5f * outer * outer;
}
