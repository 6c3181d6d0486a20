/* SPDX-License-Identifier: MIT */
/* Loads and stores for arithmetic on cells that are four samples wide. A *quad* is four
 * neighbouring sites of a row. Each lane of a vector has a quad of its own, and four vectors, the
 * *phases*, hold its first to its last site. So neither a sum over a cell nor a neighbour needs a
 * shuffle. */
#ifndef QUADS_CL
#define QUADS_CL

#include "lib/base.cl"

#if HAVE_AVX2 && defined(__AVX512BW__)
#define WIDTH 16
#else
#define WIDTH (TUNE_CPU ? 8 : 1)
#endif

#include "lib/pixels.cl"

#define LARGEST_SITE 8

/* WIDTH quads of sites of n bytes are n vectors. */
typedef struct {
  Uints words[LARGEST_SITE];
} Quads;

typedef struct __attribute__((packed)) {
  Uints words;
} LooseWords;

#if WIDTH > 1
INLINE void part_three_eights(uint8 *words) {
  uint8 a = words[0], b = words[1], c = words[2];
  words[0] = (uint8)(a.s036, b.s147, c.s25);
  words[1] = (uint8)(a.s147, b.s25, c.s036);
  words[2] = (uint8)(a.s25, b.s036, c.s147);
}

INLINE void join_three_eights(uint8 *words) {
  uint8 a = words[0], b = words[1], c = words[2];
  words[0] = (uint8)(a.s0, b.s0, c.s0, a.s1, b.s1, c.s1, a.s2, b.s2);
  words[1] = (uint8)(c.s2, a.s3, b.s3, c.s3, a.s4, b.s4, c.s4, a.s5);
  words[2] = (uint8)(b.s5, c.s5, a.s6, b.s6, c.s6, a.s7, b.s7, c.s7);
}

#endif

#if WIDTH == 16
INLINE void part_threes(Uints *words) {
  uint8 eights[6] = {words[0].lo, words[0].hi, words[1].lo, words[1].hi, words[2].lo, words[2].hi};
  part_three_eights(eights);
  part_three_eights(eights + 3);
  UNROLLED_FOR (i, 3)
    words[i] = (Uints)(eights[i], eights[3 + i]);
}

INLINE void join_threes(Uints *words) {
  uint8 eights[6] = {words[0].lo, words[1].lo, words[2].lo, words[0].hi, words[1].hi, words[2].hi};
  join_three_eights(eights);
  join_three_eights(eights + 3);
  UNROLLED_FOR (i, 3)
    words[i] = (Uints)(eights[2 * i], eights[2 * i + 1]);
}
#else
#define part_threes part_three_eights
#define join_threes join_three_eights
#endif

/* From the order in memory to vectors that each hold the same word of every quad. */
INLINE void part_words(Uints *words, uint size) {
#if WIDTH > 1
  if (size == 3) {
    part_threes(words);
    return;
  }
  UNROLLED_FOR (round, size == 8 ? 3 : size / 2) {
    Uints old[LARGEST_SITE];
    UNROLLED_FOR (i, size)
      old[i] = words[i];
    UNROLLED_FOR (i, size / 2) {
      words[i] = evens_of(Uints, old[2 * i], old[2 * i + 1]);
      words[size / 2 + i] = odds_of(Uints, old[2 * i], old[2 * i + 1]);
    }
  }
#endif
}

INLINE void join_words(Uints *words, uint size) {
#if WIDTH > 1
  if (size == 3) {
    join_threes(words);
    return;
  }
  UNROLLED_FOR (round, size == 8 ? 3 : size / 2) {
    Uints old[LARGEST_SITE];
    UNROLLED_FOR (i, size)
      old[i] = words[i];
    UNROLLED_FOR (i, size / 2) {
      words[2 * i] = zip_low(old[i], old[size / 2 + i]);
      words[2 * i + 1] = zip_high(old[i], old[size / 2 + i]);
    }
  }
#endif
}

/* Byte `i` of `count` sites, of which the last is repeated for ever. */
INLINE uint byte_of_sites(__global const uchar *from, uint size, uint count, uint i) {
  return from[min(i / size, count - 1) * size + i % size];
}

/* Sites of `size` bytes, of which `count` are left in the row. The last stands in for the rest. */
INLINE void load_quads(__global const uchar *from, uint size, uint count, Quads *quads) {
#if TUNE_CPU
  if (RARELY(count < 4 * WIDTH)) {
    union {
      Uints words[LARGEST_SITE];
      uchar bytes[4 * WIDTH * LARGEST_SITE];
    } part;
    ROLLED_FOR (uint i = 0; i < 4 * WIDTH * size; i++)
      part.bytes[i] = byte_of_sites(from, size, count, i);
    UNROLLED_FOR (i, size)
      quads->words[i] = part.words[i];
  } else {
    UNROLLED_FOR (i, size)
      quads->words[i] = ((__global const LooseWords *)from)[i].words;
  }
#else
  if (count >= 4 && (size_t)from % 4 == 0) {
    load_words(quads->words, size, from);
  } else {
    UNROLLED_FOR (i, size) {
      quads->words[i] = 0;
      ROLLED_FOR (uint j = 0; j < 4; j++)
        quads->words[i] |= byte_of_sites(from, size, count, 4 * i + j) << 8 * j;
    }
  }
#endif
  part_words(quads->words, size);
}

/* Changes `quads`. */
INLINE void store_quads(Quads *quads, __global uchar *to, uint size, uint count) {
  join_words(quads->words, size);
#if TUNE_CPU
  if (RARELY(count < 4 * WIDTH)) {
    union {
      Uints words[LARGEST_SITE];
      uchar bytes[4 * WIDTH * LARGEST_SITE];
    } part;
    UNROLLED_FOR (i, size)
      part.words[i] = quads->words[i];
    ROLLED_FOR (uint i = 0; i < count * size; i++)
      to[i] = part.bytes[i];
  } else {
    UNROLLED_FOR (i, size)
      ((__global LooseWords *)to)[i].words = quads->words[i];
  }
#else
  if (count >= 4 && (size_t)to % 4 == 0) {
    store_words(quads->words, size, to);
  } else {
    UNROLLED_FOR (i, size)
      ROLLED_FOR (uint j = 0; j < 4 && (4 * i + j) / size < count; j++)
        to[4 * i + j] = quads->words[i] >> 8 * j;
  }
#endif
}

/* The 32 bits from `bit` on, out of two words. Oclgrind cannot run what two shifts compile to. */
INLINE Uints bits_from(Uints low, Uints high, uint bit) {
#if WIDTH == 1
  return (uint)(upsample(high, low) >> bit);
#else
  return low >> bit | high << (32 - bit);
#endif
}

INLINE Sites phase_of_quads(const Quads *quads, uint size, uint phase) {
  uint word = phase * size / 4, bit = phase * size % 4 * 8;
  Sites sites = {quads->words[word] >> bit, quads->words[size == 8 ? word + 1 : word]};
  if (bit + 8 * size > 32 && size < 4)
    sites.low = bits_from(quads->words[word], quads->words[word + 1], bit);
  return sites;
}

/* Puts the phases in, from the first to the last. `sites` has no bits beyond its size. */
INLINE void add_phase(Quads *quads, uint size, uint phase, const Sites *sites) {
  uint word = phase * size / 4, bit = phase * size % 4 * 8;
  Uints *words = quads->words + word;
  if (bit == 0)
    words[0] = sites->low;
  else if (size == 3)
    words[0] = bits_from(words[0] << (32 - bit), sites->low, 32 - bit);
  else
    words[0] |= sites->low << bit;
  if (size == 8)
    words[1] = sites->high;
  else if (bit + 8 * size > 32)
    words[1] = sites->low >> (32 - bit);
}

#endif
