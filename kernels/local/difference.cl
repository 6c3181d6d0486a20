/* SPDX-License-Identifier: MIT */
/* The last step of the morphological gradient and the two hats. */

/* As Ending in common/ops/local/morphology.c. */
#define RESULT_MINUS_OTHER 1

INLINE Uints difference_of(Uints result, Uints other, uint ending) {
  Samples difference = as_samples(result) - as_samples(other);
  return as_pack(ending == RESULT_MINUS_OTHER ? difference : -difference);
}
