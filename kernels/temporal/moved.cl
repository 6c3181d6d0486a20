/* SPDX-License-Identifier: MIT */
/* The pixels that differ from the model, as the words of a mask with clear ones around them. */

/* Gaps of up to twice this are closed. As in motion.c. */
#define REACH 3
#define ROWS_AROUND (2 * REACH)
#define WORDS_AFTER 8 /* a vector's worth, in each row */

INLINE uint moved_stride(uint width) {
  return 1 + (width + 31) / 32 + WORDS_AFTER;
}

INLINE __global uint *moved_row(__global uint *moved, uint width, uint y) {
  return moved + (y + ROWS_AROUND) * moved_stride(width) + 1;
}
