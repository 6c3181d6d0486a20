/* SPDX-License-Identifier: MIT */
/* Part of resample.cl: a work-item makes tiles of the output.
 *
 * A band of 8 output rows is filtered downwards along the input's rows, and transposed into a
 * window where each vector is one column. Filtering across then needs no shuffle, whatever the
 * scale and the packing, and a quarter turn only leaves out the transposition back. */

#define TILE_WIDTH 64
#define TILE_HEIGHT (TRANSPOSED ? 64 : 16)

#define PIECE 32    /* samples of a row that are filtered downwards at once */
#define WINDOW 2304 /* samples: whole pieces, and whole pixels of any plane */

/* A band reads too many rows at once for a processor to foresee. */
#define FETCH_NEXT(address) FETCH((size_t)(address) + 256)

typedef struct {
  Reals at[TILE_HEIGHT][TILE_WIDTH / WIDTH];
} Tile;

/* A step in each half of the vectors, twice, and then one between the halves. */
INLINE void transpose(const Reals *from, uint from_step, Reals *to, uint to_step) {
  Reals pairs[8], fours[8];
  UNROLLED_FOR (i, 4) {
    float16 both = (float16)(from[2 * i * from_step], from[(2 * i + 1) * from_step]);
    pairs[2 * i] = both.s08194c5d;
    pairs[2 * i + 1] = both.s2a3b6e7f;
  }
  UNROLLED_FOR (i, 4) {
    float16 both = (float16)(pairs[i / 2 * 4 + i % 2], pairs[i / 2 * 4 + i % 2 + 2]);
    fours[2 * i] = both.s018945cd;
    fours[2 * i + 1] = both.s23ab67ef;
  }
  UNROLLED_FOR (i, 4) {
    float16 both = (float16)(fours[i], fours[i + 4]);
    to[i * to_step] = both.s012389ab;
    to[(i + 4) * to_step] = both.s4567cdef;
  }
}

/* Some of one plane's components, on their way to one of the output's grids. */
typedef struct {
  uint grid, leader;
  int step, row_end;            /* in samples */
  __global const ushort *table; /* the only one, where `is_simple` */
  bool is_simple;               /* whole pieces can be loaded as vectors */
} Pass;

INLINE void load_piece(const Job *job, const Pass *pass, __global const uchar *row, int index,
                       bool is_simple, Reals *piece) {
  const uint bytes = BYTES_OF(IN_FORM);
  if (is_simple) {
    UNROLLED_FOR (i, PIECE / WIDTH) {
      Uints stored =
          load_sites(row + ((size_t)index + i * WIDTH) * bytes, bytes, WIDTH * bytes).low;
      Uints level = LEVEL_OF_STORED(Uints, job->in, IN_FORM, stored);
      piece[i] = to_reals(TABLES_BEFORE && pass->table ? gather_levels(pass->table, level) : level);
    }
    return;
  }
  union {
    Uints all[PIECE / WIDTH];
    uint one[PIECE];
  } levels;
  ROLLED_FOR (int i = 0; i < PIECE; i++) {
    uint level = load_sample(job->in, IN_FORM, row + min(index + i, pass->row_end - 1) * bytes);
    __global const ushort *table = table_of_sample(job, pass->grid, pass->leader, index + i);
    levels.one[i] = table ? table[level] : level;
  }
  UNROLLED_FOR (i, PIECE / WIDTH)
    piece[i] = to_reals(levels.all[i]);
}

INLINE void filter_piece_down(const Job *job, const Pass *pass, const Rows *rows, int index,
                              bool is_simple, Reals *result) {
  Reals bases[PIECE / WIDTH], sums[PIECE / WIDTH], piece[PIECE / WIDTH];
  __global const uchar *row = rows->first;
  FETCH_NEXT(row + index * BYTES_OF(IN_FORM));
  load_piece(job, pass, row, index, is_simple, bases);
  UNROLLED_FOR (i, PIECE / WIDTH)
    sums[i] = bases[i];
  ROLLED_FOR (size_t j = 1; j < rows->count; j++) {
    row += rows->step;
    FETCH_NEXT(row + index * BYTES_OF(IN_FORM));
    load_piece(job, pass, row, index, is_simple, piece);
    UNROLLED_FOR (i, PIECE / WIDTH)
      sums[i] = multiply_add(piece[i] - bases[i], rows->weights[j], sums[i]);
  }
  UNROLLED_FOR (i, PIECE / WIDTH)
    result[i] = sums[i];
}

/* `window` starts at sample `start`, and has room for a piece before that and after `end`. */
INLINE void fill_window(const Job *job, const Pass *pass, const Rows *band, int start, int end,
                        Reals *window) {
  for (int next = start; next < end; next += PIECE) {
    /* A row's last piece overlaps the one before, rather than passing its end. */
    int index = pass->is_simple ? min(next, pass->row_end - PIECE) : next;
    Reals pieces[PIECE]; /* one for each of the band's rows */
    if (pass->is_simple)
      ROLLED_FOR (uint row = 0; row < WIDTH; row++)
        filter_piece_down(job, pass, &band[row], index, true, pieces + row * (PIECE / WIDTH));
    else
      ROLLED_FOR (uint row = 0; row < WIDTH; row++)
        filter_piece_down(job, pass, &band[row], index, false, pieces + row * (PIECE / WIDTH));
    UNROLLED_FOR (i, PIECE / WIDTH)
      transpose(pieces + i, PIECE / WIDTH, window + (index - start) + i * WIDTH, 1);
  }
}

/* The 8 outputs whose taps are `taps`. `lanes` is where sample 0 of their component would be. */
INLINE void filter_across(__global const uint *const *taps, uint count, const Reals *lanes,
                          size_t step, Reals *result) {
  Reals bases[WIDTH];
  const Reals *from[WIDTH];
  UNROLLED_FOR (i, WIDTH) {
    from[i] = lanes + taps[i][0] * step;
    result[i] = bases[i] = *from[i];
  }
  ROLLED_FOR (size_t tap = 1; tap < count; tap++)
    UNROLLED_FOR (i, WIDTH)
      result[i] =
          multiply_add(from[i][tap * step] - bases[i], as_float(taps[i][1 + tap]), result[i]);
}

INLINE void put_in_tile(const Reals *eight, int across, int down, Tile *tile) {
  if (!TRANSPOSED) {
    transpose(eight, 1, &tile->at[down][across / WIDTH], TILE_WIDTH / WIDTH);
    return;
  }
  UNROLLED_FOR (i, WIDTH)
    tile->at[across + i][down / WIDTH] = eight[i];
}

/* Where a tile spans more than the window, each output takes its taps a windowful at a time. */
INLINE void filter_far_across(const Pass *pass, __global const uint *taps, int count, int start,
                              int end, const Reals *lanes, Reals *base, Reals *sum) {
  int first = taps[0], tap = max(start / pass->step - first, 0),
      last = min(end / pass->step - first, count);
  const Reals *site = lanes + (first + tap) * pass->step;
  if (tap == 0 && last > 0)
    *sum = *base = *site;
  ROLLED_FOR (; tap < last; tap++, site += pass->step)
    *sum = multiply_add(*site - *base, as_float(taps[1 + tap]), *sum);
}

/* One band of `size` outputs across, from `across` on. `down` is its place in the tiles. */
INLINE void filter_band(const Job *job, const Pass *pass, const Rows *band, int across, int size,
                        int down, Reals *window, Tile *tiles) {
  const Axis *axis = axis_of(job, pass->grid, pass->leader, ACROSS);
  int2 span = span_of(job, pass->grid, pass->leader, across, across + size - 1);
  bool fits = span.y - span.x <= WINDOW;
  __global const uint *taps[64];
  ROLLED_FOR (int i = 0; i < size; i++)
    taps[i] = taps_at(job, axis, across + i);

  Reals bases[4][64], sums[4][64];
  for (int start = span.x; start < span.y; start += WINDOW) {
    int end = min(start + WINDOW, span.y);
    fill_window(job, pass, band, start, end, window);
    ROLLED_FOR (uint c = pass->leader; c < 4 && goes_with(pass->grid, pass->leader, c); c++) {
      const Reals *lanes = window - start + lane_in(job, c);
      ROLLED_FOR (int i = 0; !fits && i < size; i++)
        filter_far_across(pass, taps[i], axis->taps, start, end, lanes, &bases[c][i], &sums[c][i]);
      ROLLED_FOR (int i = 0; end == span.y && i < size; i += WIDTH) {
        Reals eight[WIDTH];
        if (fits)
          filter_across(taps + i, axis->taps, lanes, pass->step, eight);
        else
          UNROLLED_FOR (n, WIDTH)
            eight[n] = sums[c][i + n];
        put_in_tile(eight, i, down, &tiles[c]);
      }
    }
  }
}

/* Fills the tiles of `leader` and those that go with it, for the output's pixels from (x, y) on. */
INLINE void filter_tile(const Job *job, uint grid, uint leader, int x, int y, Reals *window,
                        Tile *tiles) {
  Pass pass = {grid, leader, STEP_OF(IN_FORM, leader), samples_in_row(job, leader),
               table_of_sample(job, grid, leader, 0)};
  pass.is_simple = pass.row_end >= PIECE;
  UNROLLED_FOR (i, TABLES_BEFORE ? 3 : 0)
    pass.is_simple &= table_of_sample(job, grid, leader, i + 1) == pass.table;

  int x_shift = grid == SITES, y_shift = grid == SITES && ROWS == 2;
  int2 corner = (int2)(x >> x_shift, y >> y_shift),
       size = (int2)(TILE_WIDTH >> x_shift, TILE_HEIGHT >> y_shift);
  if (TRANSPOSED) {
    corner = corner.yx;
    size = size.yx;
  }
  ROLLED_FOR (int down = 0; down < size.y; down += WIDTH) {
    Rows band[WIDTH];
    ROLLED_FOR (int i = 0; i < WIDTH; i++)
      find_rows(job, grid, leader, corner.y + down + i, &band[i]);
    filter_band(job, &pass, band, corner.x, size.x, down, window, tiles);
  }
}

INLINE void take_sites(const Tile *tiles, int block, int row, Values *sites) {
  UNROLLED_FOR (c, 3)
    if (is_needed(SITES, c))
      sites->c[c] = tiles[c].at[row][block];
}

INLINE void finish_tile(const Job *job, int left, int top, Tile (*tiles)[4]) {
  const Image *out = job->out;
  int blocks = (min(out->width - left, TILE_WIDTH) - 1) / (WIDTH * COLUMNS) + 1;
  Values pixels[COLUMNS], sites;
  for (int row = 0; row < min(out->height - top, TILE_HEIGHT); row++) {
    ROLLED_FOR (int block = 0; block < blocks; block++) {
      UNROLLED_FOR (c, 4) {
        if (!is_needed(PIXELS, c))
          continue;
        const Reals *from = &tiles[PIXELS][c].at[row][block * COLUMNS];
        pixels[0].c[c] = COLUMNS == 1 ? from[0] : evens_of(Reals, from[0], from[1]);
        if (COLUMNS == 2)
          pixels[COLUMNS - 1].c[c] = odds_of(Reals, from[0], from[1]);
      }
      if (ROWS == 1)
        take_sites(tiles[SITES], block, row, &sites);
      finish_block(job, COLUMNS, left + block * WIDTH * COLUMNS, top + row, pixels, &sites);
    }
  }
  for (int row = 0; ROWS == 2 && row < min(out->chroma_rows - top / 2, TILE_HEIGHT / 2); row++) {
    ROLLED_FOR (int block = 0; block < blocks; block++) {
      take_sites(tiles[SITES], block, row, &sites);
      finish_chroma(job, left + block * WIDTH * COLUMNS, top / 2 + row, &sites);
    }
  }
}

KERNEL void resample(JOB_PARAMS) {
  OPEN_JOB;
  Tile tiles[2][4];
  Reals window[PIECE + WINDOW + PIECE];
  /* Tiles follow the input's rows. */
  uint wide = (out.width - 1) / TILE_WIDTH + 1, high = (out.height - 1) / TILE_HEIGHT + 1;
  uint across = TRANSPOSED ? high : wide, item = get_global_id(0), items = get_global_size(0);
  uint end = share_start(wide * high, item + 1, items);
  for (uint index = share_start(wide * high, item, items); index < end; index++) {
    int x = (TRANSPOSED ? index / across : index % across) * TILE_WIDTH;
    int y = (TRANSPOSED ? index % across : index / across) * TILE_HEIGHT;
    bool shown = shows_picture(&job, x, y, TILE_WIDTH, TILE_HEIGHT);
    ROLLED_FOR (uint i = 0; shown && i < 8; i++)
      if (leads(i / 4, i % 4))
        filter_tile(&job, i / 4, i % 4, x, y, window + PIECE, tiles[i / 4]);
    finish_tile(&job, x, y, tiles);
  }
}
