/* SPDX-License-Identifier: MIT */
/* Part of debayer.cl: the two linear methods in 16-bit arithmetic. Whoever includes this defines:
 *
 *   Shorts                    a sample or sum for each of a block's cells
 *   shorts_at(near, dx, dy)   the samples `dx` from the row's even columns, for -2 to 3
 *   over(sum, divisor)        rounded */

INLINE Shorts shorts_around(const Near *near, int dx, int dy, int step_x, int step_y) {
  return shorts_at(near, dx - step_x, dy - step_y) + shorts_at(near, dx + step_x, dy + step_y);
}

/* As estimate(), for a row whose first sample has this place. It gives R, G and B of the even
 * pixels and of the odd ones. */
INLINE void estimate_shorts(const Near *near, uint first_place, Shorts levels[3][2]) {
  const bool malvar = METHOD == MALVAR;
  const uint across = first_place / 2 == RED_PLACE / 2 ? 0 : 2, down = 2 - across;
  UNROLLED_FOR (i, 2) {
    const int dx = i;
    Shorts own = shorts_at(near, dx, 0);
    Shorts beside = shorts_around(near, dx, 0, 1, 0), above = shorts_around(near, dx, 0, 0, 1);
    Shorts corners = shorts_around(near, dx, -1, 1, 0) + shorts_around(near, dx, 1, 1, 0);
    Shorts far_beside = shorts_around(near, dx, 0, 2, 0);
    Shorts far_above = shorts_around(near, dx, 0, 0, 2);
    if (IS_GREEN(first_place + i)) {
      Shorts shared = own * (short)5 - corners;
      levels[1][i] = own;
      levels[across][i] =
          malvar ? over(((beside << 2) + shared - far_beside) * (short)2 + far_above, 16)
                 : over(beside, 2);
      levels[down][i] = malvar
                            ? over(((above << 2) + shared - far_above) * (short)2 + far_beside, 16)
                            : over(above, 2);
    } else {
      Shorts curvature = (own << 2) - far_beside - far_above;
      levels[1][i] =
          malvar ? over((beside + above) * (short)2 + curvature, 8) : over(beside + above, 4);
      levels[across][i] = own;
      levels[down][i] = malvar ? over((corners << 2) + curvature * (short)3, 16) : over(corners, 4);
    }
  }
}
