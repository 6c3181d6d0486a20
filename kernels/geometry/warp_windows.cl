/* SPDX-License-Identifier: MIT */
/* Part of warp.cl. Unless a warp turns or shrinks much, a block comes from a small window of the
 * input, and permuting its rows is several times faster than gathering. Over so short a stretch the
 * positions also lie on a parabola. Only the blocks for which both hold go this way. */

#define WIDE_WINDOW_ROWS 4

#if WIDTH == 16
#include "geometry/warp_windows_avx512.cl"
#else
#include "geometry/warp_windows_avx2.cl"
#endif

INLINE void pick_square(const Plane *plane, int left, int top, Uints across, Uints down,
                        Square *square) {
  const uint size = plane->site_bytes;
  __global const uchar *from = plane->first + top * (size_t)plane->stride + left * size;
  FETCH(from + (WINDOW_ROWS + 1) * (size_t)plane->stride);
  Uints rows[WINDOW_ROWS][2];
  UNROLLED_FOR (row, WINDOW_ROWS)
    pick_pairs(from + row * (size_t)plane->stride, size, across, rows[row]);
  UNROLLED_FOR (row, 2) {
    UNROLLED_FOR (i, size <= 2 ? 1 : 2) {
      square->at[row][i].low = rows[row][i];
      UNROLLED_FOR (below, WINDOW_ROWS - 2)
        square->at[row][i].low =
            as_ints(down) > (int)below ? rows[row + 1 + below][i] : square->at[row][i].low;
    }
    if (size <= 2)
      square->at[row][1].low = square->at[row][0].low >> 16;
    square->at[row][0].high = square->at[row][1].high = 0;
  }
}

/* Positions in a window, for the blocks of a run. Each block has a lane. */
typedef struct {
  Reals terms[3]; /* of a parabola over a block's lanes */
  Ints start;     /* of the window */
} Course;

/* Where a block's positions are worked out. The last one is a check. */
#define NODES 4
#define NODE_GAP (WIDTH / 2)
#define NODE_AT(i) ((i) < 3 ? NODE_GAP * (i) : NODE_GAP / 2)

INLINE Reals along(Reals lane, Reals first, Reals slope, Reals bend) {
  return multiply_add(multiply_add(bend, lane, slope), lane, first);
}

/* Gives the blocks that stay within a window of `window` samples, among `length`. */
INLINE Ints plot_course(const Reals *nodes, float last_lane, int length, int window,
                        Course *course) {
  const float margin = 1.0f / 64;
  Reals bend = ((nodes[2] - nodes[1]) - (nodes[1] - nodes[0])) * (0.5f / (NODE_GAP * NODE_GAP));
  Reals slope = multiply_add(bend, (float)-NODE_GAP, (nodes[1] - nodes[0]) * (1.0f / NODE_GAP));
  Reals last = along(last_lane, nodes[0], slope, bend);
  Reals bulge = multiply_add(magnitude_of(bend), (float)(NODE_GAP * NODE_GAP), margin);
  Reals low = lesser(nodes[0], last) - bulge, high = greater(nodes[0], last) + bulge;
  Reals miss = magnitude_of(along(NODE_AT(3), nodes[0], slope, bend) - nodes[3]);
  course->start = min(to_ints(clamp_to(low, length)), length - window);
  course->terms[0] = nodes[0] - to_reals(course->start);
  course->terms[1] = slope;
  course->terms[2] = bend;
  /* A large position is itself rounded by more. */
  return low >= 0.0f & course->start >= 0 & high < to_reals(course->start + (window - 1)) &
         miss < multiply_add(high, 0x1p-21f, 0x1p-11f);
}

INLINE Reals positions_on(const Course *course, int n, Reals lanes) {
  const float *terms = (const float *)course->terms + n;
  return along(lanes, terms[0], terms[WIDTH], terms[2 * WIDTH]);
}

/* Block `n`'s positions in its window, whose start it gives. */
INLINE int follow_course(const Course *course, int n, Ints *whole, Reals *part) {
  Reals position = positions_on(course, n, to_reals(LANE_NUMBERS));
  *whole = to_ints(position);
  *part = position - to_reals(*whole);
  return ((const int *)&course->start)[n];
}
