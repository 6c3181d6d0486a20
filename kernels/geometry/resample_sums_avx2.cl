/* SPDX-License-Identifier: MIT */
/* Part of resample_avx2.cl: its arithmetic. Filtered samples are floats or, if the host defines
 * IN_SHORTS, 64ths of an 8-bit level, of which a vector holds twice as many. */

#define PER_VECTOR (IN_SHORTS ? 16 : 8)
#define AT_ONCE (32 / PER_VECTOR) /* vectors, so that their sums do not wait for each other */

/* How long the plan is for one vector of samples. */
#define PLAN_VECTORS(windows, pairs) (1 + (windows) + (IN_SHORTS ? 2 : 1) * (pairs))

/* Two neighbouring taps for each of the samples that `vector` of the plan describes. */
INLINE Bytes pick_pairs(__global const uint8 *vector, uint windows, const uchar *row) {
  __global const uint *starts = (__global const uint *)vector;
  Bytes taps = shuffle_row(load_halves(row + starts[0], row + starts[1]), AS_BYTES(vector[1]));
  if (windows == 2)
    taps |= shuffle_row(load_halves(row + starts[2], row + starts[3]), AS_BYTES(vector[2]));
  return taps;
}

#if IN_SHORTS

typedef short16 Sums, Filtered;
typedef short Weight; /* in 32768ths */

/* What one pair of taps adds to those samples. */
INLINE Sums weigh_pair(const Job *job, __global const uint8 *vector, uint windows, size_t pair,
                       const uchar *row) {
  Bytes taps = pick_pairs(vector, windows, row);
  __global const uint8 *weights = vector + 1 + windows + 2 * pair;
  return multiply_byte_pairs(taps, weights[0]) +
         multiply_high(multiply_byte_pairs(taps, weights[1]), (short16)256);
}

INLINE Filtered as_filtered(Sums sums) {
  return sums;
}

INLINE Weight as_weight(float weight) {
  return min((int)(as_uint(weight * 32768 + ROUNDER) - as_uint(ROUNDER)), SHRT_MAX);
}

INLINE Filtered add_weighted(Filtered sum, Filtered difference, Weight weight) {
  return sum + multiply_high(difference, (short16)weight);
}

/* Ties go to even, as a float's do. */
INLINE Bytes rounded_bytes(const Filtered *from) {
  short16 levels[2];
  UNROLLED_FOR (i, 2)
    levels[i] = (from[i] + (short)31 + (from[i] >> (short)6 & (short)1)) >> (short)6;
  return AS_BYTES(__builtin_astype(pack_shorts(levels[0], levels[1]), ulong4).s0213);
}

INLINE Reals eight_of(const Filtered *row, size_t index) {
  return convert_float8(convert_int8(((const short8 *)row)[index])) * (1.0f / 64);
}

#else

typedef int8 Sums;
typedef Reals Filtered;
typedef float Weight;

INLINE Sums weigh_pair(const Job *job, __global const uint8 *vector, uint windows, size_t pair,
                       const uchar *row) {
  ushort16 levels = __builtin_astype(pick_pairs(vector, windows, row), ushort16);
  if (PLANNED_BYTES == 2)
    levels = min(levels >> (ushort)job->in->shift, (ushort16)job->in->maximum);
  return multiply_pairs(as_uint8(levels), vector[1 + windows + pair]);
}

INLINE Filtered as_filtered(Sums sums) {
  return convert_float8(sums) * 0x1p-14f;
}

INLINE Weight as_weight(float weight) {
  return weight;
}

INLINE Filtered add_weighted(Filtered sum, Filtered difference, Weight weight) {
  return multiply_add(difference, weight, sum);
}

INLINE Bytes rounded_bytes(const Filtered *from) {
  uint8 words = AS_UINTS(pack_shorts(pack_ints(nearest_ints(from[0]), nearest_ints(from[1])),
                                     pack_ints(nearest_ints(from[2]), nearest_ints(from[3]))));
  return AS_BYTES(words.s04152637);
}

INLINE Reals eight_of(const Filtered *row, size_t index) {
  return row[index];
}

#endif
