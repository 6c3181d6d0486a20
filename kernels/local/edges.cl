/* SPDX-License-Identifier: MIT */
/* The strength of edges: |dx| + |dy|, or if the host defines LAPLACIAN, |laplacian|. */
#include "lib/tiles.cl"

#include "local/gradient.cl"

/* As EdgesArg. */
typedef struct {
  float corner, side;
  float gain;
  float black, white;
} Edges;

INLINE void find_edges(const Tile *tile, const Shape *shape, const Edges *how) {
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Uints edges[ROWS] = {0};
    UNROLLED_FOR (phase, PHASES) {
      Gradients found;
      find_gradients(tile, spot, shape->step, phase, how->corner, how->side, &found);
      UNROLLED_FOR (y, ROWS) {
        Reals strength = LAPLACIAN ? absolute(found.laplacian[y])
                                   : absolute(found.dx[y]) + absolute(found.dy[y]);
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
