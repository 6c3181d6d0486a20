/* SPDX-License-Identifier: MIT */
/* From sums of an odd number of samples to their rounded means. */

INLINE Reals reals_of_sum(Uints sum) {
  return SAMPLE_BYTES == 1 ? small_reals(sum) : to_reals(sum);
}

typedef struct {
  float share;
  ushort half_count, factor; /* of 2^-(16 + shift) */
  int shift;
} Divisor;

/* With a factor of 16 bits, a mean of bytes is at most 0.503 from the true one. */
INLINE Divisor divisor_for(int radius) {
  int count = 2 * radius + 1, shift = 31 - clz(count);
  return (Divisor){1.0f / count, radius + (count == 1),
                   count == 1 ? 0xffff : ((1 << 16 + shift) + count - 1) / count, shift};
}

#if HAVE_AVX2 && SAMPLE_BYTES == 1

typedef uint WideFields __attribute__((ext_vector_type(PACK_BYTES / 2)));

INLINE Fields divided(Fields sums, const Divisor *divisor) {
  WideFields product = __builtin_convertvector(sums + divisor->half_count, WideFields) *
                       __builtin_convertvector((Fields)divisor->factor, WideFields);
  return __builtin_convertvector(product >> 16, Fields) >> (Factor)divisor->shift;
}

INLINE Uints means_of(const Sums *sums, const Divisor *divisor) {
  return as_pack(divided(as_fields(lower_sums(sums)), divisor) | divided(sums->upper, divisor)
                                                                     << (Factor)8);
}

#else

INLINE Uints means_of(const Sums *sums, const Divisor *divisor) {
  Uints means = 0;
  UNROLLED_FOR (phase, PHASES)
    means |= in_phase(reals_of_sum(phase_of_sums(sums, phase)) * divisor->share, phase);
  return means;
}

#endif
