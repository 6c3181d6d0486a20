/* SPDX-License-Identifier: MIT */
/* Makes a mask of the moved pixels, closed with a square so that an object's parts hang together.
 */
#define WIDTH (TUNE_CPU ? 8 : 1)
#include "lib/vectors.cl"
#include "measure/mask.cl"
#include "temporal/moved.cl"

#define SIDE (2 * REACH + 1)

#if TUNE_CPU
typedef struct __attribute__((packed)) {
  Uints words;
} Unaligned;
#define load_vector(at) ((__global const Unaligned *)(at))->words
#else
#define load_vector(at) (*(at))
#endif

/* A word is worked on in halves, each in the middle of 32 bits with its neighbours around it. The
 * bits out of reach are dropped, or this would compile to a funnel shift, which Oclgrind lacks. */
INLINE Uints load_half(__global const uint *word, uint upper) {
  return upper ? load_vector(word) >> 8 | load_vector(word + 1) << 24 & 0x3f000000u
               : load_vector(word) << 8 | load_vector(word - 1) >> 24 & 0xfcu;
}

INLINE Uints widened(Uints bits) {
  Uints wide = bits;
  UNROLLED_FOR (i, REACH)
    wide |= bits << (i + 1) | bits >> (i + 1);
  return wide;
}

INLINE Uints closed_half(__global const uint *word, int stride, uint upper) {
  Uints rows[2 * SIDE - 1], closed = ~0u;
  UNROLLED_FOR (i, 2 * SIDE - 1)
    rows[i] = load_half(word + ((int)i - ROWS_AROUND) * stride, upper);
  UNROLLED_FOR (first, SIDE) {
    Uints grown = 0;
    UNROLLED_FOR (i, SIDE)
      grown |= rows[first + i];
    closed &= widened(grown);
  }
  return ~widened(~closed) >> 8 & 0xffffu;
}

/* A pixel stays clear if the square with it as the top left corner is. */
INLINE bool may_close(__global const uint *word, int stride) {
  Uints any_bits = 0;
  UNROLLED_FOR (i, SIDE)
    any_bits |= load_vector(word + i * stride) | load_vector(word + i * stride + 1);
  return or_of_lanes(any_bits);
}

KERNEL void close_gaps(MASK_PARAMS, __global uint *moved) {
  OPEN_MASK;
  Tile tile = own_tile(&mask);
  FOR_EACH_IN_TILE (column, row, tile) {
    __global const uint *word = moved_row(moved, mask.width, tile.top + row) + tile.left + column;
    int stride = moved_stride(mask.width);
    Uints closed = 0;
    if (may_close(word, stride))
      closed = closed_half(word, stride, 0) | closed_half(word, stride, 1) << 16;
    UNROLLED_FOR (i, WIDTH)
      if (column + i < tile.columns)
        mask.bits[word_in_mask(&mask, tile, column + i, row)] = ((const uint *)&closed)[i];
    column += WIDTH - 1;
  }
}
