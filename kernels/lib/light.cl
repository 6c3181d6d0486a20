/* SPDX-License-Identifier: MIT */
/* Between signals of 0 to 1 and linear light. In light, 1 is the white of SDR. */
#ifndef LIGHT_CL
#define LIGHT_CL

#include "lib/colour.cl"

/* As ClpTransfer. */
#define TRANSFER_BT709 0
#define TRANSFER_SRGB 1
#define TRANSFER_PQ 2
#define TRANSFER_HLG 3

#define WHITE_NITS 203.0f /* as in common/image/light.h */
#define HLG_PEAK_NITS 1000.0f

/* `terms` start with that of the highest power, and leading zeros cost nothing. */
INLINE Reals polynomial(Reals x, float8 terms) {
  Reals sum = terms.s0 != 0 ? multiply_add(terms.s0, x, terms.s1) : (Reals)terms.s1;
  sum = terms.s1 != 0 ? multiply_add(sum, x, terms.s2) : (Reals)terms.s2;
  sum = terms.s2 != 0 ? multiply_add(sum, x, terms.s3) : (Reals)terms.s3;
  sum = multiply_add(multiply_add(sum, x, terms.s4), x, terms.s5);
  return multiply_add(multiply_add(sum, x, terms.s6), x, terms.s7);
}

/* The library's pow() is a slow call on a CPU, and native_powr() has no stated accuracy. These two
 * are good to about 2e-7, which PQ needs. Anything below 1e-30 counts as that. */
INLINE Reals log2_of(Reals x) {
  Uints bits = as_uints(greater(x, (Reals)1e-30f)) + (as_uint(1.0f) - as_uint(M_SQRT1_2_F));
  Reals f = as_reals((bits & 0x7fffff) + as_uint(M_SQRT1_2_F)) - 1;
  const float8 terms = (float8)(-0.146203534f, 0.234209851f, -0.248821806f, 0.287075611f,
                                -0.360241986f, 0.480924039f, -0.721352759f, 1.44269496f);
  return multiply_add(polynomial(f, terms), f, to_reals((bits >> 23) - 127));
}

/* For -126 < x < 127. */
INLINE Reals exp2_of(Reals x) {
  Reals shifted = x + ROUNDER, f = x - (shifted - ROUNDER);
  const float8 terms =
      (float8)(0, 0, 0, 0.00133908674f, 0.00966637369f, 0.055503571f, 0.240223489f, 0.693147188f);
  return as_reals(as_uints(multiply_add(polynomial(f, terms), f, 1)) + (as_uints(shifted) << 23));
}

INLINE Reals power(Reals x, float exponent) {
  Reals logarithm = log2_of(x) * exponent;
  return exp2_of(exponent > 1 ? greater(logarithm, (Reals)-120) : logarithm);
}

/* For HLG this is the scene's light, from 0 to 1. BT.709 is as a BT.1886 display shows it. */
INLINE Reals decode(uint transfer, Reals signal) {
  signal = clamp_to(signal, 1);
  if (transfer == TRANSFER_PQ) {
    Reals p = power(signal, 1 / 78.84375f);
    return 10000 / WHITE_NITS *
           power((p - 0.8359375f) / multiply_add(p, -18.6875f, 18.8515625f), 1 / 0.1593017578125f);
  }
  if (transfer == TRANSFER_HLG) {
    Reals bright = exp2_of((signal - 0.55991073f) * (M_LOG2E_F / 0.17883277f)) + 0.28466892f;
    return (signal <= 0.5f ? 4 * signal * signal : bright) * (1.0f / 12);
  }
  if (transfer == TRANSFER_SRGB)
    return signal <= 0.04045f ? signal * (1 / 12.92f)
                              : power((signal + 0.055f) * (1 / 1.055f), 2.4f);
  return power(signal, 2.4f);
}

/* To BT.709 or sRGB. The power 1 / 2.4 is good to 3e-4, a fifteenth of a level at 8 bits. */
INLINE Reals encode(uint transfer, Reals light) {
  light = clamp_to_one(light);
  const float8 terms =
      (float8)(0, 0, 0.7881235f, -2.680219f, 3.646245f, -2.676338f, 1.872894f, 0.04929548f);
  Reals fourth = sqrt(sqrt(light)), root = polynomial(fourth, terms) * fourth;
  if (transfer == TRANSFER_SRGB)
    return light <= 0.0031308f ? light * 12.92f : multiply_add(root, 1.055f, -0.055f);
  return root;
}

/* BT.709's own curve for a camera, which is darker than the inverse of a display's. Good to 3e-4.
 */
INLINE Reals encode_as_camera(Reals light) {
  light = clamp_to_one(light);
  const float8 terms =
      (float8)(0, 0, 0, -0.0809481f, 0.2636972f, -0.3834052f, 1.2852813f, -0.0846253f);
  return light < 0.018f ? light * 4.5f : polynomial(sqrt(light), terms);
}

INLINE Colours scaled(Colours colours, Reals gain) {
  Colours result = {colours.r * gain, colours.g * gain, colours.b * gain};
  return result;
}

/* From the light of an HLG scene to that of its display: times its luminance to the power 0.2,
 * which moves no signal by more than 3e-4 from the exact one. */
INLINE Colours displayed(Colours scene, float4 luminances) {
  const float8 terms =
      (float8)(0, 0, 0, -0.256312f, 0.749026f, -0.9189024f, 1.399639f, 0.02654901f);
  Reals fourth = sqrt(sqrt(add_product(0, luminances, scene)));
  return scaled(scene, HLG_PEAK_NITS / WHITE_NITS * polynomial(fourth, terms));
}

INLINE Colours in_primaries(Colours light, const float4 *matrix) {
  Colours result = {add_product(0, matrix[0], light), add_product(0, matrix[1], light),
                    add_product(0, matrix[2], light)};
  return result;
}

/* Mixes in gray of the same luminance until no component is negative. */
INLINE Colours into_gamut(Colours light, float4 luminances) {
  Reals gray = greater(add_product(0, luminances, light), (Reals)1e-30f);
  Reals lowest = lesser(lesser(light.r, light.g), lesser(light.b, (Reals)0));
  Reals added = lowest / (lowest - gray);
  Colours inside = {multiply_add(gray - light.r, added, light.r),
                    multiply_add(gray - light.g, added, light.g),
                    multiply_add(gray - light.b, added, light.b)};
  return inside;
}

#define TONE_STEPS 4096 /* as in common/image/light.h */

/* Scales the three alike, which keeps the hue, by clp_tone_gains() for the largest. */
INLINE Colours tone_mapped(Colours light, __global const float *gains, float inverse_peak) {
  Reals share = greater(greater(light.r, light.g), light.b) * inverse_peak;
  Reals gain = gather(gains, rounded(sqrt(clamp_to(share, 1)) * TONE_STEPS));
  return scaled(light, gain / greater(share, (Reals)1));
}

#endif
