/* SPDX-License-Identifier: MIT */
/* Morphology with a square on a CPU, where it is too little work to pay for filling a tile. Rows
 * stream through a line in the first-level cache.
 *
 * Every step is a dilation, with 0 outside the sheet. An erosion is one of the inverse. */
#include "lib/runs.cl"

#include "local/difference.cl"

/* As SquareArg. */
typedef struct {
  int radius;
  uint inverts; /* all ones, to erode first */
  uint ending;
} Square;

/* As in morphology.c. */
#define BAND_ROWS 64

#define FETCHED_ROWS_AHEAD 2

INLINE Ranks ranks_beside(const Ranks *at, int bytes) {
  return as_samples(((const LoosePack *)((const uchar *)at + bytes))->pack);
}

INLINE void clear_packs(Ranks *line, int byte, int count) {
  for (int i = 0; i < count; i++)
    ((LoosePack *)((uchar *)line + byte))[i].pack = 0;
}

INLINE Ranks load_ranks(const Sheet *sheet, const Square *how, int x, int y) {
  Uints pack;
  load_chunk(sheet, INPUT, x, y, &pack);
  return as_samples(pack ^ how->inverts);
}

INLINE void store_result(const Sheet *sheet, const Square *how, int x, int y, Uints result) {
#if HAS_OTHER
  Uints other;
  load_chunk(sheet, OTHER, x, y, &other);
  result = sheet->role == FILTERED ? difference_of(result, other, how->ending) : result;
#endif
  store_chunk(sheet, x, y, &result);
}

#ifdef KERNEL_square_once

/* As clp_walk_widest_halo() allows. */
#define MOST_HALO_PACKS (1024 / PACK_BYTES)
#define LINE_PACKS (RUN_PACKS + 2 * MOST_HALO_PACKS)
#define TAPS 4

/* Joins TAPS stretches of `length` samples into one of at most `size`, from `at` on. */
INLINE Ranks join_stretches(const Ranks *at, int bytes, int length, int size, int step) {
  Ranks found = ranks_beside(at, bytes);
  UNROLLED_FOR (i, TAPS - 1)
    found =
        higher(found, ranks_beside(at, bytes + min(((int)i + 1) * length, size - length) * step));
  return found;
}

/* `line` has the row's columns done, and is used up. */
INLINE void finish_row(const Sheet *sheet, const Square *how, Ranks *line, int radius, int x,
                       int y) {
  int step = sheet->step, size = 2 * radius + 1, length = 1, packs = packs_in_run(sheet, x);
  int halo = (radius * step + PACK_BYTES - 1) / PACK_BYTES;
  clear_packs(line, -halo * PACK_BYTES, x ? 0 : halo);
  if (sheet->bytes - x < (packs + halo) * PACK_BYTES)
    clear_packs(line, sheet->bytes - x, halo + 1);
  for (; length * TAPS < size; length *= TAPS)
    ROLLED_FOR (int pack = -halo; pack < packs + halo; pack++)
      line[pack] = join_stretches(line + pack, 0, length, size, step);
  size_t next_output = (size_t)address_in(sheet, OUTPUT, x, y + FETCHED_ROWS_AHEAD);
  ROLLED_FOR (int pack = 0; pack < packs; pack++) {
    FETCH(next_output + pack * PACK_BYTES);
    Ranks found = join_stretches(line + pack, -radius * step, length, size, step);
    store_result(sheet, how, x + pack * PACK_BYTES, y, as_pack(found) ^ how->inverts);
  }
}

/* Columns go by van Herk's method, as in columns.cl, in blocks of rows no higher than a column. */
KERNEL void square_once(Square how, SHEET_PARAMS) {
  Sheet sheet;
  OPEN_SHEET(&sheet);
  int x, top = my_run(&sheet, &x) * BAND_ROWS, bottom = min(top + BAND_ROWS, sheet.rows);
  int radius = sheet.role == FILTERED ? how.radius : 0;
  int radius_x = radius >> sheet.halved_x, radius_y = radius >> sheet.halved_y;
  int halo = (radius_x * sheet.step + PACK_BYTES - 1) / PACK_BYTES, left = x ? -halo : 0;
  int count = min(RUN_PACKS + halo, (sheet.bytes - x + PACK_BYTES - 1) / PACK_BYTES) - left;
  int first = x + left * PACK_BYTES;

  Ranks upper[BAND_ROWS * LINE_PACKS], lower[LINE_PACKS], padded[LINE_PACKS + 2 * MOST_HALO_PACKS];
  Ranks *line = padded + MOST_HALO_PACKS;
  ROLLED_FOR (int end; end = min(top + 2 * radius_y + 1, bottom), top < end; top = end) {
    clear_packs(upper + (end - 1 - top) * count, 0, count);
    ROLLED_FOR (int y = min(top + radius_y, sheet.rows - 1) + radius_y; y >= top; y--) {
      Ranks *to = upper + (min(y, end - 1) - top) * count, *from = y < end - 1 ? to + count : to;
      int source = max(y - radius_y, 0);
      size_t next = (size_t)address_in(&sheet, INPUT, first, max(source - FETCHED_ROWS_AHEAD, 0));
      ROLLED_FOR (int i = 0; i < count; i++) {
        FETCH(next + i * PACK_BYTES);
        to[i] = higher(from[i], load_ranks(&sheet, &how, first + i * PACK_BYTES, source));
      }
    }
    clear_packs(lower, 0, count);
    ROLLED_FOR (int y = top; y < end; y++) {
      int source = min(y + radius_y, sheet.rows - 1);
      size_t next = (size_t)address_in(&sheet, INPUT, first, source + FETCHED_ROWS_AHEAD);
      ROLLED_FOR (int i = 0; i < count; i++) {
        FETCH(next + i * PACK_BYTES);
        lower[i] = higher(lower[i], load_ranks(&sheet, &how, first + i * PACK_BYTES, source));
        line[left + i] = higher(lower[i], upper[(y - top) * count + i]);
      }
      finish_row(&sheet, &how, line, radius_x, x, y);
    }
  }
}

#else

/* As in morphology.c. */
#define SIZE 5

/* On each side of a run, for two rounds of the widest pixels. */
#define HALO_PACKS ((32 + PACK_BYTES - 1) / PACK_BYTES)
#define LINE_PACKS (RUN_PACKS + 2 * HALO_PACKS)

/* A smaller square takes its outer taps twice. */
INLINE Ranks highest_across(const Ranks *at, int near, int far) {
  return higher(higher(higher(ranks_beside(at, -near), ranks_beside(at, near)),
                       higher(ranks_beside(at, -far), ranks_beside(at, far))),
                *at);
}

/* The latest rows, the newest first. */
typedef struct {
  Ranks *of[SIZE];
} Latest;

INLINE void find_latest(Ranks ring[SIZE][LINE_PACKS], int newest, int radius, Latest *latest) {
  UNROLLED_FOR (i, SIZE)
    latest->of[i] = ring[max(newest - min((int)i, 2 * radius), 0) % SIZE] + HALO_PACKS;
}

INLINE Ranks highest_down(const Latest *latest, int pack, Ranks newest) {
  latest->of[0][pack] = newest;
  UNROLLED_FOR (i, SIZE - 1)
    newest = higher(newest, latest->of[i + 1][pack]);
  return newest;
}

/* A dilation and then an erosion: along the row, down, down again, and along the row. */
KERNEL void small_square_twice(Square how, SHEET_PARAMS) {
  Sheet sheet;
  OPEN_SHEET(&sheet);
  int x, top = my_run(&sheet, &x) * BAND_ROWS, end = min(top + BAND_ROWS, sheet.rows);
  int radius = sheet.role == FILTERED ? how.radius : 0;
  int radius_x = radius >> sheet.halved_x, radius_y = radius >> sheet.halved_y;
  int near = min(radius_x, 1) * sheet.step, far = radius_x * sheet.step;
  int reach = 2 * radius_y, packs = packs_in_run(&sheet, x);
  int left = x ? -HALO_PACKS : 0, bytes = min(sheet.bytes - x, RUN_BYTES + HALO_PACKS * PACK_BYTES);
  int right = (bytes + PACK_BYTES - 1) / PACK_BYTES;

  Ranks lines[2][LINE_PACKS + 2 * HALO_PACKS], rings[2][SIZE][LINE_PACKS];
  Ranks *loaded = lines[0] + 2 * HALO_PACKS, *between = lines[1] + 2 * HALO_PACKS;
  clear_packs(loaded, (left - HALO_PACKS) * PACK_BYTES, HALO_PACKS);
  clear_packs(between, (left - HALO_PACKS) * PACK_BYTES, HALO_PACKS);
  ROLLED_FOR (int row = 0, y = top - 2 * reach; y < end; row++, y++) {
    int source = mirrored(y + reach, sheet.rows);
    ROLLED_FOR (int pack = left; pack < right; pack++)
      loaded[pack] = load_ranks(&sheet, &how, x + pack * PACK_BYTES, source);
    clear_packs(loaded, bytes, HALO_PACKS);

    Latest first, second;
    find_latest(rings[0], row, radius_y, &first);
    find_latest(rings[1], row, radius_y, &second);
    size_t next_input = (size_t)address_in(&sheet, INPUT, x, source + FETCHED_ROWS_AHEAD);
    size_t next_output = (size_t)address_in(&sheet, OUTPUT, x, max(y, top) + FETCHED_ROWS_AHEAD);
    ROLLED_FOR (int pack = left; pack < right; pack++) {
      FETCH(next_input + pack * PACK_BYTES);
      FETCH(next_output + pack * PACK_BYTES);
      Ranks once = highest_down(&first, pack, highest_across(loaded + pack, near, far));
      between[pack] = highest_down(&second, pack, ~once);
    }
    clear_packs(between, bytes, HALO_PACKS);

    ROLLED_FOR (int pack = 0; y >= top && pack < packs; pack++)
      store_result(&sheet, &how, x + pack * PACK_BYTES, y,
                   as_pack(highest_across(between + pack, near, far)) ^ ~how.inverts);
  }
}

#endif
