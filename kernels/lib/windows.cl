/* SPDX-License-Identifier: MIT */
/* A GPU's short cut past the tiles, for the smallest filters on plain 8-bit sheets. A work-item
 * loads a *window* straight into registers: one chunk of WINDOW_ROWS rows, with the halo of the
 * usual shape. The host defines WINDOW_ROWS, as 0 if the program has no windows, and says which
 * sheets take them.
 *
 *   if (takes_windows(&tile, &tiling)) {
 *     Window window;
 *     if (load_window(&tile.sheet, true, &window))
 *       UNROLLED_FOR (y, WINDOW_ROWS)
 *         store_window_row(&tile.sheet, &window, y, window.words[USUAL_RADIUS + y] + HALO_WORDS);
 *     return;
 *   } */
#include "lib/tiles.cl"

#if WINDOW_ROWS

#define HALO_BYTES (USUAL_RADIUS * USUAL_STEP)
#define HALO_WORDS ((HALO_BYTES + 3) / 4)
#define WINDOW_WORDS (CHUNK_PACKS + 2 * HALO_WORDS)
#define LOADED_ROWS (WINDOW_ROWS + 2 * USUAL_RADIUS)

typedef struct {
  int x, y; /* of its first byte that is not halo */
  uint words[LOADED_ROWS][WINDOW_WORDS];
} Window;

INLINE bool takes_windows(const Tile *tile, const Tiling *tiling) {
  return tiling->windowed >> tile->sheet.index & 1;
}

/* Makes the halo beyond one end of a sheet from the row's chunk. */
INLINE void extend_row(uint *row, bool replicates, bool on_right) {
  const uint first = 4 * HALO_WORDS, last = first + CHUNK_BYTES - 1;
  UNROLLED_FOR (i, HALO_WORDS)
    row[on_right ? WINDOW_WORDS - 1 - i : i] = 0;
  UNROLLED_FOR (i, HALO_BYTES) {
    uint inwards = (replicates ? 1 : i / USUAL_STEP + 2) * USUAL_STEP - 1 - i % USUAL_STEP;
    uint to = on_right ? last + 1 + i : first - 1 - i;
    row[to / 4] |= sample_in_words(row, on_right ? last - inwards : first + inwards, 1)
                   << to % 4 * 8;
  }
}

/* False if this work-item has none. The last windows overlap those above them. */
INLINE bool load_window(const Sheet *sheet, bool replicates, Window *window) {
  uint across = (uint)sheet->bytes / CHUNK_BYTES, item = sheet->group * GROUP + get_local_id(0);
  int top = item / across * WINDOW_ROWS, last = sheet->rows - 1;
  if (top > last)
    return false;
  window->x = item % across * CHUNK_BYTES;
  window->y = min(top, sheet->rows - WINDOW_ROWS);
  bool is_first = window->x == 0, is_last = window->x + CHUNK_BYTES == sheet->bytes;
  UNROLLED_FOR (i, LOADED_ROWS) {
    int y = window->y + (int)i - USUAL_RADIUS;
    if (i < USUAL_RADIUS)
      y = max(y, replicates ? 0 : -y);
    if (i >= USUAL_RADIUS + WINDOW_ROWS)
      y = min(y, replicates ? last : 2 * last - y);
    __global const uint *from = (__global const uint *)address_in(sheet, INPUT, window->x, y);
    uint4 chunk = *(__global const uint4 *)from;
    UNROLLED_FOR (j, CHUNK_PACKS)
      window->words[i][HALO_WORDS + j] = lane_of(chunk, j);
    UNROLLED_FOR (j, HALO_WORDS) {
      window->words[i][j] = is_first ? 0 : from[(int)j - HALO_WORDS];
      window->words[i][HALO_WORDS + CHUNK_PACKS + j] = is_last ? 0 : from[CHUNK_PACKS + j];
    }
  }
  if (is_first)
    UNROLLED_FOR (i, LOADED_ROWS)
      extend_row(window->words[i], replicates, false);
  if (is_last)
    UNROLLED_FOR (i, LOADED_ROWS)
      extend_row(window->words[i], replicates, true);
  return true;
}

/* A part of the pack that lies `neighbours` to the side of the chunk's pack number `pack`. Asked
 * for in this way, one pack's part is often another's. */
INLINE Ranks ranks_in_row(const uint *row, uint pack, int neighbours, uint part) {
  int at = 4 * (HALO_WORDS + pack) + neighbours * USUAL_STEP - part;
  return at < 0   ? ranks_of(row[0], -at)
         : at % 4 ? pick_bytes(row[at / 4], row[at / 4 + 1], 0x3210 + at % 4 * 0x1111)
                  : row[at / 4];
}

INLINE uint pack_of_parts(const Ranks *parts) {
  return PAIRED_RANKS ? pick_bytes(parts[0], parts[1], 0x3715)
                      : pick_bytes(pick_bytes(parts[RANK_PARTS - 1], parts[RANK_PARTS - 2], 0x73),
                                   pick_bytes(parts[1], parts[0], 0x73), 0x5410);
}

INLINE void store_window_row(const Sheet *sheet, const Window *window, uint y, const uint *chunk) {
  *(__global uint4 *)address_in(sheet, OUTPUT, window->x, window->y + y) =
      (uint4)(chunk[0], chunk[1], chunk[2], chunk[3]);
}

#endif
