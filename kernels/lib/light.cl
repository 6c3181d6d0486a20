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

/* The library's pow() is a slow call on a CPU, and native_powr() has no stated accuracy. These two
 * are good to about 2e-7, which PQ needs. Anything below 1e-30 counts as that. */
INLINE Reals log2_of(Reals x) {
  Uints bits = as_uints(greater(x, (Reals)1e-30f)) + (as_uint(1.0f) - as_uint(M_SQRT1_2_F));
  Reals f = as_reals((bits & 0x7fffff) + as_uint(M_SQRT1_2_F)) - 1;
  const float terms[] = {-0.146203534f, 0.234209851f, -0.248821806f, 0.287075611f,
                         -0.360241986f, 0.480924039f, -0.721352759f, 1.44269496f};
  Reals sum = terms[0];
  UNROLLED_FOR (i, sizeof terms / sizeof(float) - 1)
    sum = multiply_add(sum, f, terms[i + 1]);
  return multiply_add(sum, f, to_reals((bits >> 23) - 127));
}

/* For -126 < x < 127. */
INLINE Reals exp2_of(Reals x) {
  Reals shifted = x + ROUNDER, f = x - (shifted - ROUNDER);
  const float terms[] = {0.00133908674f, 0.00966637369f, 0.055503571f, 0.240223489f, 0.693147188f};
  Reals sum = terms[0];
  UNROLLED_FOR (i, sizeof terms / sizeof(float) - 1)
    sum = multiply_add(sum, f, terms[i + 1]);
  return as_reals(as_uints(multiply_add(sum, f, 1)) + (as_uints(shifted) << 23));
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

/* To BT.709 or sRGB. */
INLINE Reals encode(uint transfer, Reals light) {
  light = clamp_to(light, 1);
  Reals root = power(light, 1 / 2.4f);
  if (transfer == TRANSFER_SRGB)
    return light <= 0.0031308f ? light * 12.92f : multiply_add(root, 1.055f, -0.055f);
  return root;
}

INLINE Colours scaled(Colours colours, Reals gain) {
  Colours result = {colours.r * gain, colours.g * gain, colours.b * gain};
  return result;
}

/* What a display shows. `luminances` are those of the signal's primaries. */
INLINE Colours light_of(uint transfer, Colours signal, float4 luminances) {
  Colours light = {decode(transfer, signal.r), decode(transfer, signal.g),
                   decode(transfer, signal.b)};
  if (transfer != TRANSFER_HLG)
    return light;
  return scaled(light, HLG_PEAK_NITS / WHITE_NITS * power(add_product(0, luminances, light), 0.2f));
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
