/* SPDX-License-Identifier: MIT */
/* Colour arithmetic. The numbers come from common/image/colour.h. */
#ifndef COLOUR_CL
#define COLOUR_CL

#include "lib/pixels.cl"

typedef struct {
  Reals r, g, b;
} Colours;

/* OpenCV's gray value of R, G and B. */
INLINE Uints gray_of(const Levels *rgb) {
  return (rgb->c[0] * 9798 + rgb->c[1] * 19235 + rgb->c[2] * 3735 + (1 << 14)) >> 15;
}

/* Gives R, G and B the change from their gray value to `wanted`, or if `colourless` that value. */
INLINE void change_gray(Levels *rgb, Uints wanted, bool colourless, uint maximum) {
  Ints change = as_ints(wanted - gray_of(rgb));
  UNROLLED_FOR (c, 3)
    rgb->c[c] = colourless
                    ? wanted
                    : as_uints(min(max(as_ints(rgb->c[c]) + change, (Ints)0), (Ints)maximum));
}

/* A row of a ClpAffine, which ends with its constant term. The first input comes last, so that
 * pixels that share their chroma share the rest of the work. */
INLINE Reals affine(float4 row, Reals first, Reals second, Reals third) {
  return multiply_add(first, row.x, multiply_add(second, row.y, multiply_add(third, row.z, row.w)));
}

INLINE Reals add_product(Reals start, float4 row, Colours colours) {
  return multiply_add(row.z, colours.b,
                      multiply_add(row.y, colours.g, multiply_add(row.x, colours.r, start)));
}

/* From luma of 0 to 1 and colour differences of -0.5 to 0.5, by clp_colour_differences(). */
INLINE Colours from_differences(float4 matrix, Reals luma, Reals u, Reals v) {
  Colours rgb = {multiply_add(matrix.x, v, luma),
                 multiply_add(matrix.z, v, multiply_add(matrix.y, u, luma)),
                 multiply_add(matrix.w, u, luma)};
  return rgb;
}

#endif
