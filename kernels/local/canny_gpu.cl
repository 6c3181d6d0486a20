/* SPDX-License-Identifier: MIT */
/* Canny's gradient and non-maximum suppression on a GPU, for sheets of one lane. A work-item slides
 * down a strip of a tile with its rows in registers. A filtered sheet's output is *cells*, as
 * hysteresis_gpu.cl reads them: a ushort for 8 pixels, with a bit for each that is on a ridge, and
 * above those a bit for each that is on a strong one. A row has cells for whole words of a mask. */
#include "lib/tiles.cl"

#include "local/gradient.cl"

#define CELL_PIXELS 8
#define CELL_BYTES (CELL_PIXELS * SAMPLE_BYTES)
#define STRIPS (TILE_BYTES / CELL_BYTES)

/* A strip's rows of levels have two more pixels on each side, and those of strengths one. */
#define LEVELS (CELL_PIXELS + 4)
#define STRENGTHS (CELL_PIXELS + 2)

typedef struct {
  float dx[STRENGTHS], dy[STRENGTHS], strength[STRENGTHS];
} Slopes;

/* Each is 2^23 too large, which differences cancel. */
INLINE void load_levels(__local const uchar *at, float *levels) {
  UNROLLED_FOR (i, LEVELS) {
    int byte = ((int)i - 2) * SAMPLE_BYTES;
    uint lowest = byte & 3;
    levels[i] = as_float(pick_bytes(pack_at(at + (byte & ~3)), as_uint(0x1p23f),
                                    SAMPLE_BYTES == 1 ? 0x7440 + lowest : 0x7410 + 0x11 * lowest));
  }
}

/* `is_inside` is 1 for a column of the sheet and else 0, since strengths outside are 0. */
INLINE void find_slopes(const float *above, const float *level, const float *below,
                        const float *is_inside, Slopes *found) {
  float sums[LEVELS], falls[LEVELS];
  UNROLLED_FOR (i, LEVELS) {
    falls[i] = below[i] - above[i];
    /* above + 2 * level + below, in an order that keeps every step exact. */
    sums[i] = multiply_add(above[i] + (level[i] - 0x1p24f), 2, falls[i]);
  }
  UNROLLED_FOR (i, STRENGTHS) {
    found->dx[i] = sums[i + 2] - sums[i];
    found->dy[i] = multiply_add(falls[i + 1], 2, falls[i] + falls[i + 2]);
    found->strength[i] = (fabs(found->dx[i]) + fabs(found->dy[i])) * is_inside[i];
  }
}

/* Of two equal samples in a row or a column, the first is the ridge. Strengths are whole numbers.
 */
INLINE uint find_ridges(const float *above, const Slopes *here, const float *below,
                        float2 thresholds) {
  uint cell = 0;
  UNROLLED_FOR (bit, CELL_PIXELS) {
    uint i = bit + 1;
    float across = fabs(here->dx[i]), down = fabs(here->dy[i]), limit = across * TANGENT;
    float in_row = fmax(here->strength[i - 1], here->strength[i + 1] - 1);
    float in_column = fmax(above[i], below[i] - 1);
    float falling = fmax(above[i - 1], below[i + 1]), rising = fmax(above[i + 1], below[i - 1]);
    float rival = here->dx[i] * here->dy[i] < 0 ? rising : falling;
    rival = multiply_add(across, -2, down) > limit ? in_column : rival;
    rival = down < limit ? in_row : rival;
    float strength = here->strength[i] > rival ? here->strength[i] : 0;
    cell |= strength > thresholds.x ? 1 << bit : 0;
    cell |= strength > thresholds.y ? 1 << CELL_PIXELS + bit : 0;
  }
  return cell;
}

/* Rows `top` to `end` of the tile, from its byte `x` on. */
INLINE void walk_strip(const Tile *tile, int x, int top, int end, float2 thresholds) {
  const Sheet *sheet = &tile->sheet;
  __local const uchar *column = layer_of(tile, 0) + x;
  int pixel = (tile->x + x) / SAMPLE_BYTES;
  float is_inside[STRENGTHS], upper[LEVELS], middle[LEVELS], lower[LEVELS], above[STRENGTHS];
  Slopes here, next;
  UNROLLED_FOR (i, STRENGTHS) {
    is_inside[i] = pixel + i - 1 < (uint)sheet->bytes / SAMPLE_BYTES;
    above[i] = here.dx[i] = here.dy[i] = here.strength[i] = 0;
  }
  load_levels(column + (top - 2) * tile->pitch, upper);
  load_levels(column + (top - 1) * tile->pitch, middle);
#pragma unroll 2
  for (int y = top - 2; y < end; y++) {
    load_levels(column + (y + 2) * tile->pitch, lower);
    find_slopes(upper, middle, lower, is_inside, &next);
    if ((uint)(tile->y + y + 1) >= (uint)sheet->rows)
      UNROLLED_FOR (i, STRENGTHS)
        next.strength[i] = 0;
    if (y >= top)
      *(__global ushort *)address_in(sheet, OUTPUT, pixel / CELL_PIXELS * 2, tile->y + y) =
          find_ridges(above, &here, next.strength, thresholds);
    UNROLLED_FOR (i, LEVELS) {
      upper[i] = middle[i];
      middle[i] = lower[i];
    }
    UNROLLED_FOR (i, STRENGTHS) {
      above[i] = here.strength[i];
      here.dx[i] = next.dx[i];
      here.dy[i] = next.dy[i];
      here.strength[i] = next.strength[i];
    }
  }
}

/* `thresholds` are the low and the high one, as whole numbers. */
KERNEL void canny(float2 thresholds, TILE_PARAMS) {
  OPEN_TILE;
  load_tile(&tile, INPUT, 0);
  const int parts = GROUP > STRIPS ? GROUP / STRIPS : 1;
  int rows = min(tile.rows, tile.sheet.rows - tile.y), length = (rows + parts - 1) / parts;
  ROLLED_FOR (int i = get_local_id(0); tile.filters && i < STRIPS * parts; i += GROUP) {
    int x = i % STRIPS * CELL_BYTES, top = i / STRIPS * length;
    if (top < rows && tile.x + x < round_up_to(tile.sheet.bytes, 32 * SAMPLE_BYTES))
      walk_strip(&tile, x, top, min(top + length, rows), thresholds);
  }
  if (!tile.filters)
    store_tile(&tile, 0);
}
