/* SPDX-License-Identifier: MIT */
/* The strength of edges: |dx| + |dy|, or if the host defines LAPLACIAN, |laplacian|. Floats hold
 * these exactly. */
#include "lib/tiles.cl"

/* As EdgesArg. */
typedef struct {
  float corner, side;
  float gain;
  float black, white;
} Edges;

INLINE Reals absolute(Reals value) {
  return as_reals(as_uints(value) & 0x7fffffffu);
}

INLINE void find_edges(const Tile *tile, const Shape *shape, const Edges *how) {
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Uints edges[ROWS] = {0};
    UNROLLED_FOR (phase, PHASES) {
      Reals centre[ROWS + 2], sides[ROWS + 2], slope[ROWS + 2];
      UNROLLED_FOR (y, ROWS + 2) {
        IN_TILE const uchar *at = layer_of(tile, 0) + spot + ((int)y - 1) * tile->pitch;
        Reals left = reals_of(pack_beside(at, -shape->step), phase);
        Reals right = reals_of(pack_beside(at, shape->step), phase);
        centre[y] = reals_of(pack_at(at), phase);
        sides[y] = left + right;
        slope[y] = right - left;
      }
      UNROLLED_FOR (y, ROWS) {
        Reals dx = multiply_add(slope[y] + slope[y + 2], how->corner, slope[y + 1] * how->side);
        Reals dy = multiply_add(sides[y + 2] - sides[y], how->corner,
                                (centre[y + 2] - centre[y]) * how->side);
        Reals laplacian = multiply_add(centre[y + 1], -4, sides[y + 1] + centre[y] + centre[y + 2]);
        Reals strength = LAPLACIAN ? absolute(laplacian) : absolute(dx) + absolute(dy);
        edges[y] |= in_phase(lesser(strength * how->gain, how->white - how->black), phase);
      }
    }
    UNROLLED_FOR (y, ROWS)
      edges[y] += pack_of_level(how->black);
    put_spot(tile, layer_of(tile, 1) + spot, edges);
  }
}

KERNEL void edges(Edges how, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  WITH_SHAPE(&tile, find_edges(&tile, &shape, &how));
  store_tile(&tile, 1);
}
