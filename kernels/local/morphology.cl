/* SPDX-License-Identifier: MIT */
/* Erosion and dilation, once or one after the other, and then perhaps a difference with the other
 * frame. The host defines IS_RECT. */
#include "lib/tiles.cl"

#define RESULT_MINUS_OTHER 1

/* As MorphologyArg. */
typedef struct {
  uchar heights[3][16];
  uint dilates_first;
  uint ending;
} Morphology;

/* A stage reads one layer and writes the other, with as much of the halo as later stages need. */
typedef struct {
  int from;
  int around_x, around_y; /* in neighbours */
  bool dilates;
} Stage;

INLINE Ranks extreme(bool dilates, Ranks a, Ranks b) {
  return dilates ? higher(a, b) : lower(a, b);
}

/* Each use of it is compiled twice, so that the choice is outside the loops. */
#define EITHER_WAY(stage, statement)                                                               \
  if ((stage)->dilates) {                                                                          \
    const bool dilates = true;                                                                     \
    statement;                                                                                     \
  } else {                                                                                         \
    const bool dilates = false;                                                                    \
    statement;                                                                                     \
  }

#if IS_RECT

/* Five taps, `near` and `far` bytes to each side. */
INLINE void sweep(const Tile *tile, const Stage *stage, bool dilates, bool down, int near,
                  int far) {
  FOR_EACH_SPOT (spot, tile, stage->around_x * tile->shape.step, stage->around_y) {
    Uints results[ROWS] = {0};
    UNROLLED_FOR (row, ROWS) {
      IN_TILE const uchar *at = layer_of(tile, stage->from) + spot + row * tile->pitch;
      UNROLLED_FOR (part, RANK_PARTS) {
        Ranks found = ranks_of(pack_at(at), part);
        UNROLLED_FOR (tap, 4) {
          int bytes = (tap < 2 ? near : far) * (tap % 2 ? 1 : -1);
          found = extreme(dilates, found,
                          ranks_of(down ? pack_at(at + bytes) : pack_beside(at, bytes), part));
        }
        results[row] |= in_part(found, part);
      }
    }
    put_spot(tile, layer_of(tile, 1 - stage->from) + spot, results);
  }
}

INLINE void sweep_by(const Tile *tile, const Stage *stage, bool down, int step, int far) {
  if (down) {
    EITHER_WAY(stage,
               sweep(tile, stage, dilates, true, (far + 1) / 2 * tile->pitch, far * tile->pitch));
  } else {
    EITHER_WAY(stage, sweep(tile, stage, dilates, false, (far + 1) / 2 * step, far * step));
  }
}

/* A sweep makes the window up to five times as long, so four reach any size. */
INLINE void erode_or_dilate(const Tile *tile, Stage *stage, const Morphology *how) {
  int radius_y = tile->shape.radius_y, radius_x = tile->shape.radius_x;
  ROLLED_FOR (int reached_x = 0, reached_y = 0; reached_x + reached_y < radius_x + radius_y;) {
    bool down = reached_y < radius_y;
    int reached = down ? reached_y : reached_x;
    int far = min(4 * reached + 2, (down ? radius_y : radius_x) - reached);
    reached_y += down ? far : 0;
    reached_x += down ? 0 : far;
    stage->around_y -= down ? far : 0;
    stage->around_x -= down ? 0 : far;
    if (USUAL_RADIUS && far == USUAL_RADIUS && tile->shape.step == USUAL_STEP)
      sweep_by(tile, stage, down, USUAL_STEP, USUAL_RADIUS);
    else
      sweep_by(tile, stage, down, tile->shape.step, far);
    stage->from = 1 - stage->from;
    group_barrier();
  }
}

#else

INLINE void take_in(bool dilates, Ranks *found, Uints pack) {
  UNROLLED_FOR (part, RANK_PARTS)
    found[part] = extreme(dilates, found[part], ranks_of(pack, part));
}

/* Column by column. The rows of a spot share all but the ends of a tall one. */
INLINE void cover_shape(const Tile *tile, const Stage *stage, bool dilates, const uchar *heights) {
  int pitch = tile->pitch;
  FOR_EACH_SPOT (spot, tile, stage->around_x * tile->shape.step, stage->around_y) {
    IN_TILE const uchar *at = layer_of(tile, stage->from) + spot;
    Ranks found[ROWS][RANK_PARTS], shared[RANK_PARTS];
    UNROLLED_FOR (part, RANK_PARTS) {
      shared[part] = ranks_of(dilates ? 0 : ~0u, part);
      UNROLLED_FOR (row, ROWS)
        found[row][part] = shared[part];
    }
    ROLLED_FOR (int x = -tile->shape.radius_x; x <= tile->shape.radius_x; x++) {
      int height = heights[x < 0 ? -x : x], bytes = x * tile->shape.step;
      if (height == 0) {
        UNROLLED_FOR (row, ROWS)
          take_in(dilates, found[row], pack_beside(at + row * pitch, bytes));
        continue;
      }
      for (int y = ROWS - 1 - height; y <= height; y++)
        take_in(dilates, shared, pack_beside(at + y * pitch, bytes));
      UNROLLED_FOR (end, ROWS - 1) {
        Uints above = pack_beside(at + ((int)end - height) * pitch, bytes);
        Uints below = pack_beside(at + ((int)end + 1 + height) * pitch, bytes);
        UNROLLED_FOR (row, ROWS)
          take_in(dilates, found[row], row <= end ? above : below);
      }
    }
    Uints results[ROWS] = {0};
    UNROLLED_FOR (row, ROWS)
      UNROLLED_FOR (part, RANK_PARTS)
        results[row] |= in_part(extreme(dilates, found[row][part], shared[part]), part);
    put_spot(tile, layer_of(tile, 1 - stage->from) + spot, results);
  }
}

INLINE void erode_or_dilate(const Tile *tile, Stage *stage, const Morphology *how) {
  stage->around_x -= tile->shape.radius_x;
  stage->around_y -= tile->shape.radius_y;
  EITHER_WAY(stage, cover_shape(tile, stage, dilates,
                                how->heights[tile->sheet.halved_x + tile->sheet.halved_y]));
  stage->from = 1 - stage->from;
  group_barrier();
}

#endif

/* No difference is negative, so none borrows from its neighbour in the word. */
INLINE void subtract_other(Tile *tile, int layer, uint ending) {
  tile->reach_x = tile->reach_y = 0;
  load_tile(tile, OTHER, tile->filters ? 1 - layer : 1);
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    UNROLLED_FOR (row, ROWS) {
      int at = spot + (int)row * tile->pitch;
      Uints result = pack_at(layer_of(tile, layer) + at),
            other = pack_at(layer_of(tile, 1 - layer) + at);
      put_pack(layer_of(tile, layer) + at,
               ending == RESULT_MINUS_OTHER ? result - other : other - result);
    }
  }
}

KERNEL void morphology(Morphology how, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  Stage stage = {0, tiling.rounds * tile.shape.radius_x, tiling.rounds * tile.shape.radius_y};
  ROLLED_FOR (int round = 0; round < tiling.rounds; round++) {
    stage.dilates = how.dilates_first != round;
    erode_or_dilate(&tile, &stage, &how);
  }
  if (HAS_OTHER)
    subtract_other(&tile, stage.from, how.ending);
  store_tile(&tile, stage.from);
}
