/* SPDX-License-Identifier: MIT */
/* The last step of an unsharp mask, which both kinds of Gaussian in floats share. */

/* As ClpSharpening. */
typedef struct {
  float amount, threshold;
} Sharpening;

INLINE Reals sharpened(const Sharpening *how, Reals level, Reals blurred) {
  Reals detail = level - blurred;
  return greater(detail, -detail) > how->threshold ? multiply_add(detail, how->amount, level)
                                                   : level;
}
