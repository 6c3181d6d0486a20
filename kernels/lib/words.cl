/* SPDX-License-Identifier: MIT */
/* Wide loads and stores at addresses that are multiples of 4. `count` must be a constant. */
#ifndef WORDS_CL
#define WORDS_CL

#include "lib/base.cl"

INLINE void load_words(uint *words, uint count, __global const uchar *from) {
  if (count % 4 == 0 && (size_t)from % 16 == 0) {
    UNROLLED_FOR (i, count / 4) {
      uint4 four = ((__global const uint4 *)from)[i];
      UNROLLED_FOR (j, 4)
        words[4 * i + j] = lane_of(four, j);
    }
  } else if (count == 6 && (size_t)from % 8 == 0) {
    UNROLLED_FOR (i, 3) {
      uint2 two = ((__global const uint2 *)from)[i];
      words[2 * i] = two.x;
      words[2 * i + 1] = two.y;
    }
  } else {
    UNROLLED_FOR (i, count)
      words[i] = ((__global const uint *)from)[i];
  }
}

INLINE void store_words(const uint *words, uint count, __global uchar *to) {
  if (count % 4 == 0 && (size_t)to % 16 == 0) {
    UNROLLED_FOR (i, count / 4)
      ((__global uint4 *)to)[i] =
          (uint4)(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
  } else if (count == 6 && (size_t)to % 8 == 0) {
    UNROLLED_FOR (i, 3)
      ((__global uint2 *)to)[i] = (uint2)(words[2 * i], words[2 * i + 1]);
  } else {
    UNROLLED_FOR (i, count)
      ((__global uint *)to)[i] = words[i];
  }
}

/* The 32 bits from `bit` on, out of two words. Oclgrind cannot run what two shifts compile to. */
INLINE uint word_at(uint low, uint high, uint bit) {
  return (uint)(upsample(high, low) >> bit);
}

/* Each of the four hexadecimal digits of `places` picks one of the eight bytes. */
INLINE uint pick_bytes(uint low, uint high, uint places) {
  uint picked = 0;
#ifdef __NV_CL_C_VERSION /* NVIDIA's compiler does not find this instruction. */
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(places));
#else
  UNROLLED_FOR (i, 4) {
    uint place = places >> 4 * i & 7;
    picked |= ((place < 4 ? low : high) >> place % 4 * 8 & 0xff) << 8 * i;
  }
#endif
  return picked;
}

INLINE uint sample_in_words(const uint *words, uint index, uint bytes) {
  return words[index * bytes / 4] >> (index * bytes % 4 * 8) & (bytes == 1 ? 0xff : 0xffff);
}

#endif
