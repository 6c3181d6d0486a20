/* SPDX-License-Identifier: MIT */
/* Plain gray images, for kernels that need a pixel's position or its neighbours.
 * The host defines IN_BYTES, and OUT_BYTES if there is an output: see
 * common/ops/local/per-channel.h.
 */
#ifndef GRAY_CL
#define GRAY_CL

#include "lib/words.cl"

#ifndef OUT_BYTES
#define OUT_BYTES 1
#endif

#if IN_BYTES == 1
typedef uchar In;
#else
typedef ushort In;
#endif
#if OUT_BYTES == 1
typedef uchar Out;
#else
typedef ushort Out;
#endif

typedef struct {
  __global const uchar *pixels;
  ulong stride;
  int width, height;
  uint max; /* larger samples count as this */
} Gray;

INLINE __global const In *row_of(Gray gray, int y) {
  return AT(const In, gray.pixels, y *gray.stride);
}

/* Where `position` falls if an image of `size` is mirrored, again and again, at its edge pixels. */
INLINE int mirror(int position, int size) {
  if ((uint)position < (uint)size)
    return position;
  int period = max(2 * size - 2, 1), rest = abs(position) % period;
  return rest < size ? rest : period - rest;
}

#if TUNE_CPU

/* A CPU does not foresee the jump from one short row to the next. */
INLINE void fetch_early(__global const void *from, int bytes) {
#if HAVE_AVX2
  for (int at = 0; at < bytes + 63; at += 64)
    __builtin_prefetch((const void *)((size_t)from + at));
#endif
}

#else

/* The including file defines BLOCK, a multiple of 4: the pixels that a work-item moves at once. */

/* Loads the block at `x`, if it is aligned and lies within `left` to `right`. */
INLINE bool load_block(uint *levels, Gray gray, int x, int y, int left, int right) {
  __global const uchar *from = (__global const uchar *)(row_of(gray, y) + x);
  if (x < left || x + BLOCK > right || (size_t)from % 4 != 0)
    return false;
  uint words[BLOCK * IN_BYTES / 4];
  load_words(words, BLOCK * IN_BYTES / 4, from);
  UNROLLED_FOR (i, BLOCK)
    levels[i] = min(sample_in_words(words, i, IN_BYTES), gray.max);
  return true;
}

/* Stores the part of the block at `x` that lies within `left` to `right`. */
INLINE void store_block(const uint *levels, __global Out *row, int x, int left, int right) {
  if (x < left || x + BLOCK > right || (size_t)(row + x) % 4 != 0) {
    UNROLLED_FOR (i, BLOCK)
      if (x + (int)i >= left && x + (int)i < right)
        row[x + i] = (Out)levels[i];
    return;
  }
  uint words[BLOCK * OUT_BYTES / 4] = {0};
  UNROLLED_FOR (i, BLOCK)
    words[i * OUT_BYTES / 4] |= levels[i] << (i * OUT_BYTES % 4 * 8);
  store_words(words, BLOCK * OUT_BYTES / 4, (__global uchar *)(row + x));
}

#endif
#endif
