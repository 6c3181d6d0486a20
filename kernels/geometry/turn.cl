/* SPDX-License-Identifier: MIT */
/* Turns planes on their side without looking at their levels. The host defines N_PLANES, and the
 * bytes to an element in the first plane and in the others: FIRST_SIZE and OTHER_SIZE, which are 1,
 * 2 or 4. A tile or square that would pass a plane's edge starts earlier, and leaves out what
 * its neighbour writes. */
#include "lib/words.cl"

/* As in common/ops/geometry/turn.c. Element (x, y) of the output is element y of the input's row x.
 * A negative stride reverses the rows. */
typedef struct {
  long in_offset, in_stride, out_offset, out_stride;
  int width, height; /* of the output */
  uint first_tile, padding;
} Plane;

typedef struct {
  Plane of[4];
  uint tiles;
} Planes;

INLINE void store_bytes_from(int first, uint4 words, __global uchar *to) {
  ROLLED_FOR (int i = first; i < 16; i++)
    to[i] = lane_of(words, i / 4) >> i % 4 * 8;
}

#if TUNE_CPU

#define TILE_BYTES 64 /* each way; as in common/ops/geometry/turn.c */

typedef struct __attribute__((packed)) {
  uint4 words;
} Loose;

INLINE uint4 zip(uint2 a, uint2 b, uint size) {
  return size == 1   ? as_uint4(((uchar16)(as_uchar8(a), as_uchar8(b))).s08192a3b4c5d6e7f)
         : size == 2 ? as_uint4(((ushort8)(as_ushort4(a), as_ushort4(b))).s04152637)
                     : ((uint4)(a, b)).s0213;
}

/* A square of 16 bytes a side. Each round of zips moves one bit of an index across. */
INLINE void transpose(uint4 *rows, uint size) {
  const uint count = 16 / size;
  UNROLLED_FOR (round, size == 1 ? 4 : size == 2 ? 3 : 2) {
    uint4 zipped[16];
    UNROLLED_FOR (i, count / 2) {
      zipped[2 * i] = zip(rows[i].lo, rows[count / 2 + i].lo, size);
      zipped[2 * i + 1] = zip(rows[i].hi, rows[count / 2 + i].hi, size);
    }
    UNROLLED_FOR (i, count)
      rows[i] = zipped[i];
  }
}

/* Rows are often a multiple of 4096 bytes apart, and then push each other out of the cache. So the
 * tile is gathered first, and written in whole lines. */
INLINE void turn_tile(const Plane *plane, __global const uchar *in, __global uchar *out, uint index,
                      uint size) {
  const int side = TILE_BYTES / size, count = 16 / size, squares = TILE_BYTES / 16;
  uint across = (plane->width + side - 1) / side;
  int left = index % across * side, top = index / across * side;
  int x = min(left, plane->width - side), y = min(top, plane->height - side);
  __global const uchar *from = in + plane->in_offset + x * plane->in_stride + y * size;
  __global uchar *to = out + plane->out_offset + y * plane->out_stride + x * size;
  uint4 tile[TILE_BYTES][TILE_BYTES / 16];
  ROLLED_FOR (uint band = 0; band < squares; band++, from += count * plane->in_stride) {
    ROLLED_FOR (uint square = 0; square < squares; square++) {
      uint4 rows[16];
      UNROLLED_FOR (i, count / squares) {
        int row = square * count / squares + i;
        FETCH(from + (side + row) * plane->in_stride);
        FETCH(to + (band * count + row) * plane->out_stride + 2 * TILE_BYTES);
      }
      UNROLLED_FOR (i, count)
        rows[i] = ((__global const Loose *)(from + i * plane->in_stride))[square].words;
      transpose(rows, size);
      UNROLLED_FOR (i, count)
        tile[square * count + i][band] = rows[i];
    }
  }
  ROLLED_FOR (int row = top - y; row < side; row++) {
    __global uchar *line = to + row * plane->out_stride;
    UNROLLED_FOR (i, squares) {
      int skipped = (left - x) * (int)size - 16 * (int)i;
      if (RARELY(skipped > 0))
        store_bytes_from(skipped, tile[row][i] | plane->padding, line + 16 * i);
      else
        ((__global Loose *)line)[i].words = tile[row][i] | plane->padding;
    }
  }
}

#define FOR_EACH_TILE FOR_EACH_IN_SHARE

#else

#define TILE_BYTES 256

/* Swaps the high field of each pair in `a` with the low one in `b`. */
INLINE void exchange(uint *a, uint *b, uint bits) {
  uint low = bits == 8 ? 0x00ff00ff : 0x0000ffff, first = *a;
  *a = (first & low) | (*b << bits & ~low);
  *b = (first >> bits & low) | (*b & ~low);
}

/* A work-item turns a square of 16 bytes a side in its registers. A warp's squares lie 4 by 8, so
 * that it reads and writes whole sectors. */
INLINE void turn_square(const Plane *plane, __global const uchar *from, __global uchar *to,
                        uint size, int2 skipped) {
  const uint count = 16 / size, per_word = 4 / size;
  uint rows[16][4];
  if (((size_t)from | plane->in_stride) % 16 == 0)
    UNROLLED_FOR (i, count)
      vstore4(*(__global const uint4 *)(from + i * plane->in_stride), 0, rows[i]);
  else
    UNROLLED_FOR (i, count)
      vstore4(as_uint4(vload16(0, from + i * plane->in_stride)), 0, rows[i]);
  UNROLLED_FOR (i, 4 * count) {
    if (size == 1 && i / 4 % 2 == 0)
      exchange(&rows[i / 4][i % 4], &rows[i / 4 + 1][i % 4], 8);
  }
  UNROLLED_FOR (i, 4 * count) {
    if (size <= 2 && i / 4 % per_word < per_word / 2)
      exchange(&rows[i / 4][i % 4], &rows[i / 4 + per_word / 2][i % 4], 16);
  }
  bool is_whole = skipped.x == 0 && ((size_t)to | plane->out_stride) % 4 == 0;
  UNROLLED_FOR (i, count) {
    uint words[4];
    UNROLLED_FOR (j, 4)
      words[j] = rows[j * per_word + i % per_word][i / per_word] | plane->padding;
    if ((int)i < skipped.y)
      continue;
    if (is_whole)
      store_words(words, 4, to + i * plane->out_stride);
    else
      store_bytes_from(skipped.x * size, (uint4)(words[0], words[1], words[2], words[3]),
                       to + i * plane->out_stride);
  }
}

INLINE void turn_tile(const Plane *plane, __global const uchar *in, __global uchar *out, uint index,
                      uint size) {
  const int side = TILE_BYTES / size, count = 16 / size;
  uint across = (plane->width + side - 1) / side;
  for (uint item = get_local_id(0); item < 256; item += GROUP) {
    int x = index % across * side + (item % 8 + item / 128 * 8) * count,
        y = index / across * side + item / 8 % 16 * count;
    if (x >= plane->width || y >= plane->height)
      continue;
    int2 skipped = (int2)(max(x + count - plane->width, 0), max(y + count - plane->height, 0));
    x -= skipped.x;
    y -= skipped.y;
    turn_square(plane, in + plane->in_offset + x * plane->in_stride + y * size,
                out + plane->out_offset + y * plane->out_stride + x * size, size, skipped);
  }
}

#define FOR_EACH_TILE(i, count) for (uint i = get_group_id(0); i < (count); i += get_num_groups(0))

#endif

KERNEL void turn(Planes planes, __global const uchar *in_0, __global uchar *out_0,
                 __global const uchar *in_1, __global uchar *out_1, __global const uchar *in_2,
                 __global uchar *out_2, __global const uchar *in_3, __global uchar *out_3) {
  FOR_EACH_TILE (tile, planes.tiles) {
    Plane plane = planes.of[0];
    __global const uchar *in = in_0;
    __global uchar *out = out_0;
    UNROLLED_FOR (i, N_PLANES - 1) {
      if (tile >= planes.of[i + 1].first_tile) {
        plane = planes.of[i + 1];
        in = i == 0 ? in_1 : i == 1 ? in_2 : in_3;
        out = i == 0 ? out_1 : i == 1 ? out_2 : out_3;
      }
    }
    if (FIRST_SIZE == OTHER_SIZE || plane.first_tile == 0)
      turn_tile(&plane, in, out, tile - plane.first_tile, FIRST_SIZE);
    else
      turn_tile(&plane, in, out, tile - plane.first_tile, OTHER_SIZE);
  }
}
