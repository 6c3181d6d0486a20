/* SPDX-License-Identifier: MIT */
/* Thresholds each pixel by the square around it: by its mean, or if SAUVOLA by Sauvola's formula.
 *
 * RESCALES_FROM is the input's maximum if the output has another, and otherwise 0.
 *
 * Sums over the square's columns slide down the image, and a prefix sum along each row turns them
 * into the square's. Sums may wrap on the way, as only their differences count. */

/* As in common/ops/local/adaptive.c. */
#define MARGIN 128 /* more than the largest radius */
#define SPAN 1024
#define BAND 12

#define BLOCK (SPAN / GROUP)
#define FLOATS 0

#include "lib/prefix.cl"
#include "lib/rule.cl"
#include "local/gray.cl"

/* 255^2 squares of bytes just fit in 32 bits. */
#if IN_BYTES == 1
typedef uint Squares;
#else
typedef ulong Squares;
#endif

typedef struct {
  Rule rule;
  int radius, area, offset;
  uint in_max;
  float inverse_area, k, inverse_half_range;
} Params;

/* Which row or column stands for one that may be outside the image. */
INLINE int within(int position, int size) {
  return SAUVOLA ? mirror(position, size) : clamp(position, 0, size - 1);
}

/* For a value below 2^54, in steps that a CPU has vector forms of. */
INLINE float squares_to_float(Squares value) {
  return IN_BYTES == 1
             ? (float)(int)value
             : (float)(int)((ulong)value >> 23) * 0x1p23f + (float)(int)(value & 0x7fffff);
}

INLINE int threshold_of(Params params, uint sum, Squares squares) {
  /* The float quotient is off by far less than a half, so one step rounds it exactly. */
  float total = IN_BYTES == 1 ? (float)(int)sum : (float)(int)(sum >> 1) * 2.0f;
  uint mean = (int)(total * params.inverse_area);
  int rest = sum - mean * params.area;
  bool rounds_up = rest > params.area >> 1;
  mean += rounds_up;
  if (!SAUVOLA)
    return (int)mean - params.offset;

  /* Squares about the rounded mean are exact, and leave nothing large to cancel in floats. */
  rest -= rounds_up ? params.area : 0;
  Squares centred = squares - (Squares)mean * sum - (Squares)((long)(int)mean * rest);
  float fraction = (float)rest * params.inverse_area;
  float deviation = sqrt(squares_to_float(centred) * params.inverse_area - fraction * fraction);
  return (int)(((float)(int)mean + fraction) *
               (1.0f + params.k * (deviation * params.inverse_half_range - 1.0f)));
}

INLINE uint result_of(Params params, uint level, uint sum, Squares squares) {
  Rule rule = params.rule;
  rule.lower = threshold_of(params, sum, squares);
  return RESCALES_FROM
             ? apply_rule(rule, level, RESCALES_FROM, OUT_BYTES == 1 ? UCHAR_MAX : USHRT_MAX)
             : apply_rule(rule, level, params.in_max, params.in_max);
}

#if TUNE_CPU
#include "local/adaptive_cpu.cl"
#else
#include "local/adaptive_gpu.cl"
#endif

#ifdef KERNEL_adaptive

/* `pitch` is the length of a row of sums in the scratch. */
KERNEL void adaptive(__global const uchar *in, ulong in_offset, ulong in_stride, int width,
                     int height, __global uchar *scratch, uint pitch, Params params,
                     __global uchar *out, ulong out_offset, ulong out_stride) {
  __local Shared shared;
  Gray gray = {in + in_offset, in_stride, width, height, params.in_max};
  threshold_rows(gray, out + out_offset, out_stride, params, scratch, pitch, &shared);
}

#endif
