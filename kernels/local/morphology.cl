/* SPDX-License-Identifier: MIT */
/* Erosion and dilation, once or one after the other, and then perhaps a difference with the other
 * frame. The host defines IS_RECT. A CPU's rectangles are in morphology_cpu.cl. */
#include "lib/windows.cl"

#include "local/difference.cl"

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

/* What a spot has found so far. */
typedef struct {
  Ranks of[ROWS][RANK_PARTS];
} Found;

INLINE void take_in(bool dilates, Ranks *found, Uints pack) {
  UNROLLED_FOR (part, RANK_PARTS)
    found[part] = extreme(dilates, found[part], ranks_of(pack, part));
}

INLINE void start_from(const Tile *tile, IN_TILE const uchar *at, Found *found) {
  UNROLLED_FOR (row, ROWS)
    UNROLLED_FOR (part, RANK_PARTS)
      found->of[row][part] = ranks_of(pack_at(at + row * tile->pitch), part);
}

INLINE void put_found(const Tile *tile, IN_TILE uchar *at, const Found *found) {
  Uints packs[ROWS] = {0};
  UNROLLED_FOR (row, ROWS)
    UNROLLED_FOR (part, RANK_PARTS)
      packs[row] |= in_part(found->of[row][part], part);
  put_spot(tile, at, packs);
}

INLINE Uints tap_at(IN_TILE const uchar *at, int bytes, bool is_aligned) {
  return is_aligned ? pack_at(at + bytes) : pack_beside(at, bytes);
}

/* A column `bytes` to the side, that reaches `height` rows up and down, which is at least 1. The
 * rows of a spot share all but its ends. */
INLINE void take_in_column(const Tile *tile, bool dilates, IN_TILE const uchar *at, int bytes,
                           bool is_aligned, int height, Found *found) {
  Ranks upwards[RANK_PARTS], downwards[RANK_PARTS];
  UNROLLED_FOR (part, RANK_PARTS)
    upwards[part] = downwards[part] = ranks_of(dilates ? 0 : ~0u, part);
  for (int y = ROWS - 1 - height; y < height; y += 2) {
    take_in(dilates, upwards, tap_at(at + y * tile->pitch, bytes, is_aligned));
    take_in(dilates, downwards, tap_at(at + (y + 1) * tile->pitch, bytes, is_aligned));
  }
  UNROLLED_FOR (part, RANK_PARTS)
    upwards[part] = downwards[part] = extreme(dilates, upwards[part], downwards[part]);
  UNROLLED_FOR (i, ROWS) {
    if (i > 0) {
      take_in(dilates, upwards,
              tap_at(at + (ROWS - 1 - (int)i - height) * tile->pitch, bytes, is_aligned));
      take_in(dilates, downwards, tap_at(at + ((int)i + height) * tile->pitch, bytes, is_aligned));
    }
    UNROLLED_FOR (part, RANK_PARTS) {
      found->of[ROWS - 1 - i][part] =
          extreme(dilates, found->of[ROWS - 1 - i][part], upwards[part]);
      found->of[i][part] = extreme(dilates, found->of[i][part], downwards[part]);
    }
  }
}

INLINE void take_in_tap(const Tile *tile, bool dilates, IN_TILE const uchar *at, int bytes,
                        Found *found) {
  UNROLLED_FOR (row, ROWS)
    take_in(dilates, found->of[row], pack_beside(at + row * tile->pitch, bytes));
}

#define FOR_EACH_FOUND(tile, stage, at, found, statement)                                          \
  FOR_EACH_SPOT (spot, tile, (stage)->around_x * (tile)->shape.step, (stage)->around_y) {          \
    IN_TILE const uchar *at = layer_of(tile, (stage)->from) + spot;                                \
    Found found;                                                                                   \
    start_from(tile, at, &found);                                                                  \
    statement;                                                                                     \
    put_found(tile, layer_of(tile, 1 - (stage)->from) + spot, &found);                             \
  }

INLINE void end_stage(Stage *stage) {
  stage->from = 1 - stage->from;
  group_barrier();
}

#if IS_RECT

/* What one stage adds to a row at most: pairs of taps, a window apart. */
#define PAIRS_ACROSS 3

/* Taps `far` bytes to each side, and every `apart` bytes from there inwards. */
INLINE void take_in_pairs(const Tile *tile, bool dilates, IN_TILE const uchar *at, int far,
                          int apart, Found *found) {
  for (int bytes = far; bytes > 0; bytes -= apart) {
    take_in_tap(tile, dilates, at, -bytes, found);
    take_in_tap(tile, dilates, at, bytes, found);
  }
}

INLINE void sweep_column(const Tile *tile, const Stage *stage, int height) {
  EITHER_WAY(stage, FOR_EACH_FOUND(tile, stage, at, found,
                                   take_in_column(tile, dilates, at, 0, true, height, &found)));
}

INLINE void sweep_pairs(const Tile *tile, const Stage *stage, int far, int apart) {
  EITHER_WAY(stage, FOR_EACH_FOUND(tile, stage, at, found,
                                   take_in_pairs(tile, dilates, at, far, apart, &found)));
}

/* Each stage across multiplies the window's length, so three reach any size. */
INLINE void erode_or_dilate(const Tile *tile, Stage *stage, const Morphology *how) {
  int radius_y = tile->shape.radius_y, radius_x = tile->shape.radius_x, step = tile->shape.step;
  bool down = radius_y > 0;
  ROLLED_FOR (int reached = 0; down || reached < radius_x; down = false) {
    int window = 2 * reached + 1, far = down ? 0 : min(window * PAIRS_ACROSS, radius_x - reached);
    reached += far;
    stage->around_y -= down ? radius_y : 0;
    stage->around_x -= far;
    if (USUAL_RADIUS && radius_y == USUAL_RADIUS && down)
      sweep_column(tile, stage, USUAL_RADIUS);
    else if (down)
      sweep_column(tile, stage, radius_y);
    else if (USUAL_RADIUS && far == USUAL_RADIUS && window == 1 && step == USUAL_STEP)
      sweep_pairs(tile, stage, USUAL_RADIUS * USUAL_STEP, USUAL_STEP);
    else
      sweep_pairs(tile, stage, far * step, window * step);
    end_stage(stage);
  }
}

#else

INLINE void take_in_shape(const Tile *tile, bool dilates, IN_TILE const uchar *at,
                          const uchar *heights, Found *found) {
  ROLLED_FOR (int x = -tile->shape.radius_x; x <= tile->shape.radius_x; x++) {
    int height = heights[abs(x)];
    if (height == 0)
      take_in_tap(tile, dilates, at, x * tile->shape.step, found);
    else
      take_in_column(tile, dilates, at, x * tile->shape.step, false, height, found);
  }
}

INLINE void erode_or_dilate(const Tile *tile, Stage *stage, const Morphology *how) {
  const uchar *heights = how->heights[tile->sheet.halved_x + tile->sheet.halved_y];
  stage->around_x -= tile->shape.radius_x;
  stage->around_y -= tile->shape.radius_y;
  EITHER_WAY(stage, FOR_EACH_FOUND(tile, stage, at, found,
                                   take_in_shape(tile, dilates, at, heights, &found)));
  end_stage(stage);
}

#endif

INLINE void subtract_other(Tile *tile, int layer, uint ending) {
  tile->reach_x = tile->reach_y = 0;
  load_tile(tile, OTHER, tile->filters ? 1 - layer : 1);
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    UNROLLED_FOR (row, ROWS) {
      int at = spot + (int)row * tile->pitch;
      put_pack(layer_of(tile, layer) + at,
               difference_of(pack_at(layer_of(tile, layer) + at),
                             pack_at(layer_of(tile, 1 - layer) + at), ending));
    }
  }
}

#if WINDOW_ROWS

/* A square: along the rows, and then down. */
INLINE void morph_window(const Sheet *sheet, const Window *window, bool dilates) {
  Ranks rows[LOADED_ROWS][CHUNK_PACKS][RANK_PARTS];
  UNROLLED_FOR (y, LOADED_ROWS) {
    uint chunk[CHUNK_PACKS];
    UNROLLED_FOR (pack, CHUNK_PACKS) {
      Ranks found[RANK_PARTS];
      UNROLLED_FOR (part, RANK_PARTS) {
        found[part] = ranks_in_row(window->words[y], pack, -USUAL_RADIUS, part);
        UNROLLED_FOR (x, 2 * USUAL_RADIUS)
          found[part] = extreme(dilates, found[part],
                                ranks_in_row(window->words[y], pack, x + 1 - USUAL_RADIUS, part));
        rows[y][pack][part] = found[part];
        UNROLLED_FOR (i, 2 * USUAL_RADIUS)
          if (i < y)
            found[part] = extreme(dilates, found[part], rows[y - 1 - i][pack][part]);
      }
      chunk[pack] = pack_of_parts(found);
    }
    if (y >= 2 * USUAL_RADIUS)
      store_window_row(sheet, window, y - 2 * USUAL_RADIUS, chunk);
  }
}

#endif

KERNEL void morphology(Morphology how, TILE_PARAMS) {
  OPEN_TILE;
#if WINDOW_ROWS
  if (takes_windows(&tile, &tiling)) {
    Window window;
    Stage only = {.dilates = how.dilates_first};
    if (load_window(&tile.sheet, true, &window))
      EITHER_WAY(&only, morph_window(&tile.sheet, &window, dilates));
    return;
  }
#endif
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
