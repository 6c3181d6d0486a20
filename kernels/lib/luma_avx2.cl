/* SPDX-License-Identifier: MIT */
/* The luma of 32 pixels of three or four bytes. Only under HAVE_AVX2, after walk.cl. */
#include "lib/bytes_avx2.cl"

typedef short X86Shorts __attribute__((vector_size(32)));
typedef int X86Ints __attribute__((vector_size(32)));

#define AS_SHORTS(vector) __builtin_astype(vector, X86Shorts)
#define AS_INTS(vector) __builtin_astype(vector, X86Ints)
#define AS_WORDS(vector) __builtin_astype(vector, uint8)

/* Three-byte pixels are moved 16 bytes at a time, which reaches two pixels past the 32. */
#define VECTOR_REACH (IN_LANES == 3 ? 34 : 32)

typedef struct __attribute__((packed)) {
  uint4 words;
} FourWords;

/* Shuffle indices, the same for both halves of a vector. 0x80 gives zero. */
INLINE Bytes both_halves(uint4 indices) {
  return AS_BYTES((uint8)(indices, indices));
}

/* Eight pixels, a word each. */
INLINE Bytes load_eight(__global const uchar *from) {
  FETCH_AHEAD(from);
  if (IN_LANES == 4)
    return *(__global const Bytes *)from;
  uint8 packed = (uint8)(((__global const FourWords *)from)->words,
                         ((__global const FourWords *)(from + 12))->words);
  return shuffle_row(AS_BYTES(packed),
                     both_halves((uint4)(0x80020100, 0x80050403, 0x80080706, 0x800b0a09)));
}

/* Three-byte pixels also overwrite the four bytes that follow. */
INLINE void store_eight(Bytes pixels, __global uchar *to) {
  if (IN_LANES == 4) {
    *(__global Bytes *)to = pixels;
    return;
  }
  uint8 packed = AS_WORDS(
      shuffle_row(pixels, both_halves((uint4)(0x04020100, 0x09080605, 0x0e0d0c0a, 0x80808080))));
  ((__global FourWords *)to)->words = packed.lo;
  ((__global FourWords *)(to + 12))->words = packed.hi;
}

/* Each weight must be below 2^15. */
INLINE X86Ints luma_of_eight(Bytes pixels, uint4 weights) {
  uint8 even = AS_WORDS(pixels) & 0xff00ffu, odd = AS_WORDS(pixels) >> 8 & 0xff00ffu;
  uint8 even_weights = weights.x | weights.z << 16, odd_weights = weights.y | weights.w << 16;
  uint8 sum = AS_WORDS(__builtin_ia32_pmaddwd256(AS_SHORTS(even), AS_SHORTS(even_weights))) +
              AS_WORDS(__builtin_ia32_pmaddwd256(AS_SHORTS(odd), AS_SHORTS(odd_weights)));
  return AS_INTS((sum + (1u << 14)) >> 15);
}

/* In each half of the result, byte 4 * i + j is from word j of that half of pixels[i]. */
INLINE Bytes luma_of_32(const Bytes *pixels, uint4 weights) {
  X86Shorts first = __builtin_ia32_packssdw256(luma_of_eight(pixels[0], weights),
                                               luma_of_eight(pixels[1], weights));
  X86Shorts second = __builtin_ia32_packssdw256(luma_of_eight(pixels[2], weights),
                                                luma_of_eight(pixels[3], weights));
  return AS_BYTES(__builtin_ia32_packuswb256(first, second));
}
