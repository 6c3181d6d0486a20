/* SPDX-License-Identifier: MIT */
/* The vectors that pixel arithmetic is written in: WIDTH neighbours along a row, as many as suit
 * the device. A kernel that wants scalars defines WIDTH as 1 first. */
#ifndef VECTORS_CL
#define VECTORS_CL

#include "lib/base.cl"

#ifndef WIDTH
#define WIDTH (TUNE_CPU ? 8 : 4)
#endif

/* evens_of() and odds_of() take two vectors apart, and the two zips put them together again. */
#if WIDTH == 16
typedef uint16 Uints;
typedef int16 Ints;
typedef float16 Reals;
#define as_uints as_uint16
#define as_ints as_int16
#define as_reals as_float16
#define to_ints convert_int16
#define to_reals(integers) convert_float16(as_int16(integers))
#define EACH_LANE(f, v)                                                                            \
  (f((v).s0), f((v).s1), f((v).s2), f((v).s3), f((v).s4), f((v).s5), f((v).s6), f((v).s7),         \
   f((v).s8), f((v).s9), f((v).sa), f((v).sb), f((v).sc), f((v).sd), f((v).se), f((v).sf))
#define LANE_NUMBERS (Ints)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define zip_low(evens, odds) ((uint16)((evens).lo, (odds).lo)).s08192a3b4c5d6e7f
#define zip_high(evens, odds) ((uint16)((evens).hi, (odds).hi)).s08192a3b4c5d6e7f
#define previous_lanes(first, v) (Uints)(first, (v).s012, (v).s3456, (v).s789abcde)
#define next_lanes(v, last) (Uints)((v).s12345678, (v).s9abc, (v).sdef, last)
#elif WIDTH == 8
typedef uint8 Uints;
typedef int8 Ints;
typedef float8 Reals;
#define as_uints as_uint8
#define as_ints as_int8
#define as_reals as_float8
#define to_ints convert_int8
#define to_reals(integers) convert_float8(as_int8(integers))
#define EACH_LANE(f, v)                                                                            \
  (f((v).s0), f((v).s1), f((v).s2), f((v).s3), f((v).s4), f((v).s5), f((v).s6), f((v).s7))
#define LANE_NUMBERS (Ints)(0, 1, 2, 3, 4, 5, 6, 7)
#define zip_low(evens, odds) ((uint16)(evens, odds)).s08192a3b
#define zip_high(evens, odds) ((uint16)(evens, odds)).s4c5d6e7f
#define previous_lanes(first, v) (Uints)(first, (v).s012, (v).s3456)
#define next_lanes(v, last) (Uints)((v).s1234, (v).s567, last)
#elif WIDTH == 4
typedef uint4 Uints;
typedef int4 Ints;
typedef float4 Reals;
#define as_uints as_uint4
#define as_ints as_int4
#define as_reals as_float4
#define to_ints convert_int4
#define to_reals(integers) convert_float4(as_int4(integers))
#define EACH_LANE(f, v) (f((v).s0), f((v).s1), f((v).s2), f((v).s3))
#define LANE_NUMBERS (Ints)(0, 1, 2, 3)
#define zip_low(evens, odds) ((uint8)(evens, odds)).s0415
#define zip_high(evens, odds) ((uint8)(evens, odds)).s2637
#define previous_lanes(first, v) (Uints)(first, (v).s012)
#define next_lanes(v, last) (Uints)((v).s123, last)
#else
typedef uint Uints;
typedef int Ints;
typedef float Reals;
#define as_uints as_uint
#define as_ints as_int
#define as_reals as_float
#define to_ints convert_int
#define to_reals(integers) (float)(int)(integers)
#define EACH_LANE(f, v) (f(v))
#define LANE_NUMBERS 0
#define zip_low(evens, odds) (evens)
#define zip_high(evens, odds) (odds)
#define previous_lanes(first, v) (first)
#define next_lanes(v, last) (last)
#endif

#if WIDTH == 1
#define evens_of(type, low, high) (low)
#define odds_of(type, low, high) (high)
#else
#define evens_of(type, low, high) (type)((low).even, (high).even)
#define odds_of(type, low, high) (type)((low).odd, (high).odd)
#endif

INLINE uint or_of_lanes(Uints bits) {
  uint all = 0;
  UNROLLED_FOR (i, WIDTH)
    all |= ((const uint *)&bits)[i];
  return all;
}

/* Bit n is lane n of a comparison. */
INLINE uint bits_of_lanes(Ints holds) {
#if HAVE_AVX2 && WIDTH == 16
  return __builtin_ia32_movmskps256(as_float8(holds.lo)) |
         __builtin_ia32_movmskps256(as_float8(holds.hi)) << 8;
#elif HAVE_AVX2 && WIDTH == 8
  return __builtin_ia32_movmskps256(as_reals(holds));
#else
  return or_of_lanes(as_uints(holds) & (Uints)1 << as_uints(LANE_NUMBERS));
#endif
}

/* PoCL's all() tests one lane after another. */
#define in_all_lanes(holds) (HAVE_AVX2 ? bits_of_lanes(holds) == (1u << WIDTH) - 1 : all(holds))

/* Adding this leaves a value in a float's low bits, rounded to nearest with ties to even, and is
 * several times faster than a conversion on a GPU. */
#define ROUNDER 0x1.8p23f

INLINE Uints rounded(Reals value) {
  return as_uints(value + ROUNDER) - as_uint(ROUNDER);
}

/* Each is one instruction on a CPU, where min() and max() also look for NaN. That gives `b`. */
INLINE Reals lesser(Reals a, Reals b) {
  return TUNE_CPU || WIDTH == 1 ? (a < b ? a : b) : fmin(a, b);
}

INLINE Reals greater(Reals a, Reals b) {
  return TUNE_CPU || WIDTH == 1 ? (a > b ? a : b) : fmax(a, b);
}

INLINE Reals clamp_to(Reals value, float maximum) {
  return lesser(greater(value, (Reals)0), (Reals)maximum);
}

/* A GPU does it for free as it multiplies or adds. */
INLINE Reals clamp_to_one(Reals value) {
  return TUNE_CPU ? clamp_to(value, 1) : clamp(value, 0.0f, 1.0f);
}

/* Fused where the device can, so results may differ between devices, but never between kernels. */
INLINE Reals multiply_add(Reals a, Reals b, Reals c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

#define TABLE_ENTRY(at) table[at]

INLINE Reals gather(__global const float *table, Uints at) {
  return (Reals)EACH_LANE(TABLE_ENTRY, at);
}

INLINE Uints gather_levels(__global const ushort *table, Uints at) {
  return (Uints)EACH_LANE((uint)TABLE_ENTRY, at);
}

INLINE Uints gather_local(__local const uint *table, Uints at) {
  return (Uints)EACH_LANE(TABLE_ENTRY, at);
}

#endif
