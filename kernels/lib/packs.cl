/* SPDX-License-Identifier: MIT */
/* A *pack* is a Uints that is full of neighbouring samples, of SAMPLE_BYTES each: one word on a
 * GPU, and the widest vector on a CPU. Arithmetic takes it apart in one of three ways, none of
 * which moves a sample to another word:
 *
 *   phases  one sample of each word, as an integer or a float
 *   sums    all samples, with twice their bits
 *   ranks   as many samples as one instruction compares */
#ifndef PACKS_CL
#define PACKS_CL

#include "lib/base.cl"

#if !TUNE_CPU
#define WIDTH 1
#elif !HAVE_AVX2
#define WIDTH 4
#elif defined(__AVX512BW__)
#define WIDTH 16
#else
#define WIDTH 8
#endif

#include "lib/vectors.cl"

#define PACK_BYTES (4 * WIDTH)
#define PACK_SAMPLES (PACK_BYTES / SAMPLE_BYTES)
#define PHASES (4 / SAMPLE_BYTES)
#define SAMPLE_BITS (8 * SAMPLE_BYTES)
#define SAMPLE_MASK ((1u << SAMPLE_BITS) - 1)

#if HAVE_AVX2
typedef uchar PackOfBytes __attribute__((ext_vector_type(PACK_BYTES)));
typedef ushort PackOfShorts __attribute__((ext_vector_type(PACK_BYTES / 2)));
#define as_pack_of_bytes(pack) __builtin_astype(pack, PackOfBytes)
#define as_pack_of_shorts(pack) __builtin_astype(pack, PackOfShorts)
#define as_pack(vector) __builtin_astype(vector, Uints)
#elif TUNE_CPU
typedef uchar16 PackOfBytes;
typedef ushort8 PackOfShorts;
#define as_pack_of_bytes as_uchar16
#define as_pack_of_shorts as_ushort8
#define as_pack as_uint4
#else
typedef uchar4 PackOfBytes;
typedef ushort2 PackOfShorts;
#define as_pack_of_bytes as_uchar4
#define as_pack_of_shorts as_ushort2
#define as_pack as_uint
#endif

#if SAMPLE_BYTES == 1
typedef uchar Sample;
typedef PackOfBytes Samples;
#define as_samples as_pack_of_bytes
#else
typedef ushort Sample;
typedef PackOfShorts Samples;
#define as_samples as_pack_of_shorts
#endif

/* Packed, so that it may lie anywhere. */
typedef struct __attribute__((packed, may_alias)) {
  Uints pack;
} LoosePack;

INLINE Uints pack_of_level(uint level) {
  return (Uints)(level * (0xffffffffu / SAMPLE_MASK));
}

/* Phases. */

INLINE Uints phase_of(Uints pack, uint phase) {
  return pack >> phase * SAMPLE_BITS & SAMPLE_MASK;
}

/* For integers below 2^23. A GPU's own conversion is several times slower. */
INLINE Reals small_reals(Uints integers) {
  return TUNE_CPU ? to_reals(integers) : as_reals(integers | as_uint(0x1p23f)) - 0x1p23f;
}

INLINE Reals reals_of(Uints pack, uint phase) {
  return small_reals(phase_of(pack, phase));
}

/* A pack is its phases ORed together. The levels are rounded, and must be in range. */
INLINE Uints in_phase(Reals levels, uint phase) {
  return (as_uints(levels + ROUNDER) & SAMPLE_MASK) << phase * SAMPLE_BITS;
}

/* Sums. A *field* is two neighbouring samples. Whole fields are added up, overflowing, and so are
 * their upper samples alone. The difference is then the sum of the lower ones. */

#if TUNE_CPU && SAMPLE_BYTES == 1
typedef PackOfShorts Fields;
typedef ushort Factor;
#define as_fields as_pack_of_shorts
#else
typedef Uints Fields;
typedef uint Factor;
#define as_fields as_uints
#endif

#define LOWER_SAMPLES (SAMPLE_BYTES == 1 ? 0x00ff00ffu : 0x0000ffffu)

typedef struct {
  Fields whole, upper;
} Sums;

INLINE Fields upper_samples(Uints pack) {
  return TUNE_CPU ? as_fields(pack) >> (Factor)SAMPLE_BITS
                  : as_fields(pack >> SAMPLE_BITS & LOWER_SAMPLES);
}

/* Each sum starts at `start`, and must end below 2^(2 * SAMPLE_BITS). */
INLINE void start_sums(Sums *sums, uint start) {
  sums->upper = as_fields((Uints)(start * (LOWER_SAMPLES / SAMPLE_MASK)));
  sums->whole = sums->upper + (sums->upper << (Factor)SAMPLE_BITS);
}

INLINE void add_pack(Sums *sums, Uints pack, Factor factor) {
  sums->whole += as_fields(pack) * factor;
  sums->upper += upper_samples(pack) * factor;
}

INLINE void add_two_packs(Sums *sums, Uints a, Uints b, Factor factor) {
  sums->whole += (as_fields(a) + as_fields(b)) * factor;
  sums->upper += (upper_samples(a) + upper_samples(b)) * factor;
}

INLINE void subtract_pack(Sums *sums, Uints pack) {
  sums->whole -= as_fields(pack);
  sums->upper -= upper_samples(pack);
}

INLINE Uints lower_sums(const Sums *sums) {
  return as_pack(sums->whole - (sums->upper << (Factor)SAMPLE_BITS));
}

/* The sums / 2^SAMPLE_BITS, rounded down. */
INLINE Uints tops_of_sums(const Sums *sums) {
  return as_pack(upper_samples(lower_sums(sums))) | (as_pack(sums->upper) & ~LOWER_SAMPLES);
}

INLINE Uints phase_of_sums(const Sums *sums, uint phase) {
  Uints fields = phase % 2 ? as_pack(sums->upper) : lower_sums(sums);
  return SAMPLE_BYTES == 2 ? fields : phase < 2 ? fields & 0xffffu : fields >> 16;
}

/* Ranks. A pack has RANK_PARTS of them. */

#if TUNE_CPU

typedef Samples Ranks;
#define RANK_PARTS 1

INLINE Ranks ranks_of(Uints pack, uint part) {
  return as_samples(pack);
}

/* A pack is its parts ORed together. */
INLINE Uints in_part(Ranks ranks, uint part) {
  return as_pack(ranks);
}

INLINE Ranks lower(Ranks a, Ranks b) {
  return a < b ? a : b;
}

INLINE Ranks higher(Ranks a, Ranks b) {
  return a > b ? a : b;
}

#else

/* A sample is compared in the top bits of an integer, where the bits below it change nothing. The
 * host defines PAIRED_RANKS for a GPU that compares both halves of a word at once. */
typedef uint Ranks;
#define RANK_PARTS (PAIRED_RANKS ? PHASES / 2 : PHASES)
#define RANKED_BITS                                                                                \
  ((PAIRED_RANKS ? 0x10001u << 16 - SAMPLE_BITS : 1u << 32 - SAMPLE_BITS) * SAMPLE_MASK)

INLINE Ranks ranks_of(Uints pack, uint part) {
  return pack << part * SAMPLE_BITS;
}

INLINE Uints in_part(Ranks ranks, uint part) {
  return (ranks & RANKED_BITS) >> part * SAMPLE_BITS;
}

INLINE Ranks lower(Ranks a, Ranks b) {
#if PAIRED_RANKS
  Ranks result;
  __asm__("min.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
#else
  return min(a, b);
#endif
}

INLINE Ranks higher(Ranks a, Ranks b) {
#if PAIRED_RANKS
  Ranks result;
  __asm__("max.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
#else
  return max(a, b);
#endif
}

#endif

#endif
