/* SPDX-License-Identifier: MIT */
/* The numbers for colour arithmetic, which kernels/lib/colour.cl does on the device. Plain values.
 */
#pragma once

#include "common/image/format.h"

/* OpenCV's weights of R, G and B in a gray value, over 2^15. */
extern const guint clp_gray_weights[CLP_MAX_COLOURS];

/* Weights, over 2^15, that make the luma from the lanes of clp_frame_component(frame, 0). RGB must
 * be in one plane. */
cl_uint4 clp_layout_luma_weights(const ClpLayout *layout);

/* Component c's level is zero[c] + span[c] * value, where a value runs from 0 to 1, or for U and V
 * from -0.5 to 0.5. The fourth is alpha. */
typedef struct {
  double zero[4], span[4];
} ClpLevelScale;

ClpLevelScale clp_level_scale(const ClpLayout *layout);

/* Each output has a row, which ends with its constant term. */
typedef struct {
  double row[3][4];
} ClpAffine;

/* From a layout's levels to R, G and B of 0 to 1, and back. Gray gets the luma of its matrix. */
ClpAffine clp_colour_to_rgb(const ClpLayout *layout);
ClpAffine clp_colour_from_rgb(const ClpLayout *layout);

/* From one layout's levels to another's. Between gray and YUV only the range changes. What should
 * be a whole number, or a half, is exactly that. */
ClpAffine clp_colour_between(const ClpLayout *in, const ClpLayout *out);

/* Between the linear light of two sets of primaries. */
ClpAffine clp_colour_between_primaries(ClpPrimaries in, ClpPrimaries out);

/* The luminance of each of the primaries. */
cl_float4 clp_colour_luminances(ClpPrimaries primaries);

/* What V adds to R, U and V add to G, and U adds to B, all as values. */
cl_float4 clp_colour_differences(double kr, double kb);

ClpAffine clp_affine_then(ClpAffine first, ClpAffine then);
double clp_affine_apply(const ClpAffine *affine, guint output, const double input[3]);
void clp_affine_to_floats(ClpAffine affine, cl_float4 rows[3]);

/* How many of a layout's levels one level of `bits` bits is; 1 if `bits` is 0. Black and white stay
 * black and white, so limited-range YUV scales by a power of two, and the rest by the maximum. */
double clp_level_unit(const ClpLayout *layout, guint bits);
