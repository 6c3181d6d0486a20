/* SPDX-License-Identifier: MIT */
/* Derivatives over 3x3 samples of a tile's first layer. Floats hold them exactly. */

/* tan 22.5 degrees, as OpenCV rounds it. At 8 bits, floats hold its products exactly. */
#define TANGENT (13573.0f / 32768)

typedef struct {
  Reals dx[ROWS], dy[ROWS], laplacian[ROWS];
} Gradients;

INLINE Reals absolute(Reals value) {
  return as_reals(as_uints(value) & 0x7fffffffu);
}

/* For one phase of a spot. `corner` and `side` are 1 and 2 for Sobel's weights. */
INLINE void find_gradients(const Tile *tile, int spot, int step, uint phase, float corner,
                           float side, Gradients *found) {
  Reals centre[ROWS + 2], sides[ROWS + 2], slope[ROWS + 2];
  UNROLLED_FOR (y, ROWS + 2) {
    IN_TILE const uchar *at = layer_of(tile, 0) + spot + ((int)y - 1) * tile->pitch;
    Reals left = reals_of(pack_beside(at, -step), phase),
          right = reals_of(pack_beside(at, step), phase);
    centre[y] = reals_of(pack_at(at), phase);
    sides[y] = left + right;
    slope[y] = right - left;
  }
  UNROLLED_FOR (y, ROWS) {
    found->dx[y] = multiply_add(slope[y] + slope[y + 2], corner, slope[y + 1] * side);
    found->dy[y] =
        multiply_add(sides[y + 2] - sides[y], corner, (centre[y + 2] - centre[y]) * side);
    found->laplacian[y] = multiply_add(centre[y + 1], -4, sides[y + 1] + centre[y] + centre[y + 2]);
  }
}
