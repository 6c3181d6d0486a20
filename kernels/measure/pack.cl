/* SPDX-License-Identifier: MIT */
/* Between a frame's pixels and the words of a mask. */
#include "lib/colour.cl"
#include "measure/mask.cl"
#if HAVE_AVX2
#include "lib/bytes_avx2.cl"
#endif

#define EACH_BYTE 0x01010101u

/* Of a frame from clp_frame_luma(). */
INLINE Uints load_luma(const Image *image, uint form, int x, int y) {
  Levels pixels;
  load_block(image, form, 1, x, y, image->width - x, &pixels);
  return IN_IS_RGB ? gray_of(&pixels) : pixels.c[0];
}

/* The bits of the word at pixel `x` that lie in the row. */
INLINE uint bits_in_row(uint width, uint x) {
  return width - x < WORD_BITS ? (1u << (width - x)) - 1 : ~0u;
}

/* Whether the word at pixel `x` is 32 bytes side by side that can be moved at once. */
INLINE bool is_plain_word(const Image *image, uint form, int x, int y) {
  return IS_GRAY(form) && BYTES_OF(form) == 1 && x + WORD_BITS <= image->width &&
         (HAVE_AVX2 || (size_t)row_in(image, 0, y) % 4 == 0);
}

/* Compares four bytes at once, and the product gathers their top bits. */
INLINE uint bytes_above(uint bytes, uint level) {
  uint carries = (bytes & 0x7f * EACH_BYTE) + (~level & 0x7f) * EACH_BYTE;
  uint above = level < 0x80 ? bytes | carries : bytes & carries;
  return (above & 0x80 * EACH_BYTE) * 0x00204081u >> 28;
}

/* Which pixels of the word at `x` are above each of two levels, which are in the frame's range. */
INLINE uint2 pack_word(const Image *image, uint form, int x, int y, uint2 levels) {
  uint2 bits = 0;
  if (is_plain_word(image, form, x, y)) {
    __global const uchar *from = row_in(image, 0, y) + x;
#if HAVE_AVX2
    __builtin_prefetch((const void *)((size_t)from + 2 * image->stride[0]));
    Bytes bytes = *(__global const Bytes *)from;
    bits.x = __builtin_ia32_pmovmskb256(AS_X86(bytes > (Bytes)(uchar)levels.x));
    bits.y = __builtin_ia32_pmovmskb256(AS_X86(bytes > (Bytes)(uchar)levels.y));
#else
    uint fours[WORD_BITS / 4];
    load_words(fours, WORD_BITS / 4, from);
    UNROLLED_FOR (i, WORD_BITS / 4)
      bits |= (uint2)(bytes_above(fours[i], levels.x), bytes_above(fours[i], levels.y)) << 4 * i;
#endif
    return bits;
  }
  ROLLED_FOR (int i = 0; i < min(image->width - x, WORD_BITS); i += WIDTH) {
    Uints luma = load_luma(image, form, x + i, y);
    bits |= (uint2)(bits_of_lanes(luma > levels.x), bits_of_lanes(luma > levels.y)) << i;
  }
  return bits & bits_in_row(image->width, x);
}

/* Writes a word to a gray frame: `levels.x` for a clear bit, and `levels.y` for a set one. */
INLINE void unpack_word(const Image *image, uint form, int x, int y, uint bits, uint2 levels) {
  if (is_plain_word(image, form, x, y)) {
    uint8 nibbles = (uint8)bits >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28) & 15;
    uint8 fours =
        (nibbles * 0x00204081u & EACH_BYTE) * (levels.x ^ levels.y) ^ levels.x * EACH_BYTE;
#if HAVE_AVX2
    *(__global Bytes *)(row_in(image, 0, y) + x) = AS_BYTES(fours);
#else
    uint words[] = {fours.s0, fours.s1, fours.s2, fours.s3, fours.s4, fours.s5, fours.s6, fours.s7};
    store_words(words, WORD_BITS / 4, row_in(image, 0, y) + x);
#endif
    return;
  }
  ROLLED_FOR (int i = 0; i < min(image->width - x, WORD_BITS); i += WIDTH) {
    Levels pixels;
    pixels.c[0] =
        ((Uints)(bits >> i) >> as_uints(LANE_NUMBERS) & 1) != 0 ? (Uints)levels.y : (Uints)levels.x;
    store_block(image, form, 1, x + i, y, image->width - x - i, &pixels, &pixels);
  }
}
