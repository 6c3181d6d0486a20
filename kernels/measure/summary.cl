/* SPDX-License-Identifier: MIT */
/* A reduction's result, from its totals.
 *
 * Elements are compared as *keys*: unsigned numbers in the same order. Floats are added as
 * fixed-point numbers that fill their range. */
#include "measure/totals.cl"

#define TYPE_UINT32 0 /* as ClpType */
#define TYPE_INT32 1
#define TYPE_FLOAT 2
#define SIGN 0x80000000u
#define SPARE_BITS 38 /* below the largest float's 24, in a fixed-point number */

typedef struct {
  ulong low, high;
} Wide;

/* As in common/ops/measure/statistics.c. */
typedef struct {
  float4 rounded;
  Wide sum, scatter;
  uint count, type, min, max;
  int excess, sum_exponent, scatter_exponent;
  uint first_at[2];
  uint reserved[11];
} Summary;

INLINE uint key_of(uint bits, uint type) {
  return bits ^ (type ? SIGN : 0) ^ (type == TYPE_FLOAT ? (uint)((int)bits >> 31) >> 1 : 0);
}

INLINE uint bits_of(uint key, uint type) {
  return key ^ (type ? SIGN : 0) ^ (type == TYPE_FLOAT ? (uint)((int)~key >> 31) >> 1 : 0);
}

/* How floats between two bounds become integers. */
typedef struct {
  uint exponent; /* of the bound that is farther from 0, as stored */
  long origin;   /* the lower bound */
  uint shift;    /* brings the distance from it down to 32 bits */
} Scale;

INLINE uint exponent_of(uint bits) {
  return bits & 0x7f800000 ? bits >> 23 & 0xff : 1;
}

INLINE long to_fixed(uint bits, uint exponent) {
  ulong mantissa = (bits & 0x7fffff) | (bits & 0x7f800000 ? 0x800000 : 0);
  uint below = exponent - exponent_of(bits);
  long size = mantissa << SPARE_BITS >> (below < 63 ? below : 63);
  return bits & SIGN ? -size : size;
}

INLINE Scale scale_between(uint low, uint high) {
  uint exponent = max(exponent_of(low), exponent_of(high));
  long origin = to_fixed(low, exponent);
  ulong range = to_fixed(high, exponent) - origin;
  Scale scale = {exponent, origin, 32 - clz((uint)(range >> 32))};
  return scale;
}

INLINE Wide wide(ulong value) {
  Wide result = {value, 0};
  return result;
}

INLINE Wide add(Wide a, Wide b) {
  Wide sum = {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
  return sum;
}

INLINE Wide negate(Wide a) {
  Wide inverse = {~a.low, ~a.high};
  return add(inverse, wide(1));
}

INLINE Wide multiply(ulong a, ulong b) {
  Wide product = {a * b, mul_hi(a, b)};
  return product;
}

INLINE float to_float(Wide a) {
  bool negative = (long)a.high < 0;
  Wide size = negative ? negate(a) : a;
  return ((float)size.high * 0x1p64f + (float)size.low) * (negative ? -1 : 1);
}

INLINE float element_to_float(uint bits, uint type) {
  return type == TYPE_FLOAT ? as_float(bits) : type == TYPE_INT32 ? (float)(int)bits : (float)bits;
}

INLINE float4 round_results(const Summary *summary) {
  float low = element_to_float(summary->min, summary->type);
  float high = element_to_float(summary->max, summary->type);
  if (summary->count == 0 || isnan(low) || isnan(high))
    return (float4)NAN;
  if (isinf(low) || isinf(high))
    return (float4)(low, high, low + high, NAN);
  float count = summary->count, excess = summary->excess / count;
  float variance = to_float(summary->scatter) / count - excess * excess;
  float mean = ldexp(to_float(summary->sum) / count, summary->sum_exponent);
  return (float4)(low, high, clamp(mean, low, high),
                  ldexp(sqrt(variance), summary->scatter_exponent));
}

INLINE Summary summary_of(Totals totals, uint count, uint type) {
  Summary summary = {.count = count, .type = type};
  summary.min = bits_of(totals.min, type);
  summary.max = bits_of(totals.max, type);
  Scale scale = {0, type == TYPE_INT32 ? INT_MIN : 0, 0};
  if (type == TYPE_FLOAT && count > 0) {
    scale = scale_between(summary.min, summary.max);
    summary.sum_exponent = (int)scale.exponent - (127 + 23 + SPARE_BITS);
    summary.scatter_exponent = summary.sum_exponent + scale.shift;
  }
  Wide origins = multiply(abs(scale.origin), count);
  summary.sum = add(add(multiply(totals.sum, (ulong)1 << scale.shift), wide(totals.dropped)),
                    scale.origin < 0 ? negate(origins) : origins);

  /* Squares about the rounded mean leave nothing large to cancel. */
  ulong centre = (totals.sum + count / 2) / max(count, 1u);
  long excess = totals.sum - centre * count;
  Wide squares = add(multiply(totals.squares_high, (ulong)1 << 32), wide(totals.squares));
  summary.scatter = add(squares, negate(multiply(centre, totals.sum + excess)));
  summary.excess = (int)excess;
  summary.rounded = round_results(&summary);
  return summary;
}
