/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl: four rounds of diffusion that stops at edges. They go between neighbours 1
 * and then 2 apart, first across and then down, so a sample draws on 7x7. The frame's edge is
 * repeated. Across, an exchange goes by the doubt at its left end, and down by that one row below
 * its upper end.
 *
 * It goes down a column of cells with all rounds in registers. The walk of lib/tiles.cl would round
 * to the frame's depth between them, and has no input that is deeper than its output. */
#include "temporal/gains.cl"

#define CELLS_AHEAD 32
#define SHARPER (1 / (0.8f * 0.8f))

/* A row of a column, with the cells to its left and right. */
typedef struct {
  Means means[3];
  Reals doubts[3];
} Row;

/* What a column remembers of the rows above the one that it reads. A *half done* value has had the
 * next round's flow from above, but not yet that from below. */
typedef struct {
  Reals across[4], across_half_done[4];   /* after two rounds, one row up */
  Reals down[2][4], down_half_done[2][4]; /* after three, two and three rows up */
  Reals resistance[2];                    /* one and two rows up */
  Row next;
} Column;

/* Adds to `*first` and takes from `*second` what flows between their values before this round. */
INLINE void exchange(Reals first_was, Reals second_was, Reals resistance, Reals *first,
                     Reals *second) {
  Reals difference = second_was - first_was;
  Reals rate = at_least_zero(multiply_add(difference * resistance, difference, RATE));
  *first = multiply_add(difference, rate, *first);
  *second = multiply_add(-difference, rate, *second);
}

INLINE void smooth_across(const Share *share, const Row *from, int cell, const Reals *resistances,
                          Reals *result) {
  Reals row[10], once[10], twice[10];
  UNROLLED_FOR (i, 10)
    row[i] = mean_in(&from->means[(i + 1) / 4], (i + 1) % 4);
  if (RARELY(cell == 0 || cell + WIDTH > share->last_cell)) {
    UNROLLED_FOR (i, REACH) {
      row[i] = cell + LANE_NUMBERS > 0 ? row[i] : row[REACH];
      row[9 - i] = cell + LANE_NUMBERS < share->last_cell ? row[9 - i] : row[9 - REACH];
    }
  }
  UNROLLED_FOR (i, 10)
    once[i] = row[i];
  UNROLLED_FOR (i, 9)
    exchange(row[i], row[i + 1], resistances[(i + 1) / 4], &once[i], &once[i + 1]);
  UNROLLED_FOR (i, 10)
    twice[i] = once[i];
  UNROLLED_FOR (i, 6)
    exchange(once[i + 1], once[i + 3], resistances[(i + 2) / 4] * SHARPER, &twice[i + 1],
             &twice[i + 3]);
  UNROLLED_FOR (i, 4)
    result[i] = twice[REACH + i];
}

INLINE void read_row(Row *row, const Share *share, uint c, int cell, int y) {
  uint inside = clamp(y, 0, share->height - 1);
  fetch_means(share, c, cell + CELLS_AHEAD, inside);
  UNROLLED_FOR (i, 3)
    load_means(share, c, cell + (int)i - 1, inside, &row->means[i]);
  load_cells_around(share, c, DOUBT, cell, inside / 4, row->doubts);
}

/* Takes in row `y`, and gives the one REACH rows up. A GPU reads each row a turn before its use. */
INLINE void advance(Column *column, const Share *share, uint c, int cell, int y, Reals *result) {
  if (TUNE_CPU)
    read_row(&column->next, share, c, cell, y);
  Reals resistances[3], across[4];
  UNROLLED_FOR (i, 3)
    resistances[i] = reciprocal(column->next.doubts[i] *
                                (share->variance[c] * (FIRST_EDGE * FIRST_EDGE / -RATE)));
  smooth_across(share, &column->next, cell, resistances, across);
  Reals resistance = resistances[1];
  if (!TUNE_CPU)
    read_row(&column->next, share, c, cell, y + 1);
  UNROLLED_FOR (i, 4) {
    Reals down = column->across_half_done[i];
    column->across_half_done[i] = across[i];
    exchange(column->across[i], across[i], resistance * (SHARPER * SHARPER), &down,
             &column->across_half_done[i]);
    column->across[i] = across[i];

    result[i] = column->down_half_done[1][i];
    column->down_half_done[1][i] = column->down_half_done[0][i];
    column->down_half_done[0][i] = down;
    exchange(column->down[1][i], down, column->resistance[1] * (SHARPER * SHARPER * SHARPER),
             &result[i], &column->down_half_done[0][i]);
    column->down[1][i] = column->down[0][i];
    column->down[0][i] = down;
  }
  column->resistance[1] = column->resistance[0];
  column->resistance[0] = resistance;
}

INLINE void start_column(Column *column, const Share *share, uint c, int cell) {
  UNROLLED_FOR (i, 4) {
    column->across[i] = column->across_half_done[i] = 0;
    UNROLLED_FOR (up, 2)
      column->down[up][i] = column->down_half_done[up][i] = column->resistance[up] = 0;
  }
  if (!TUNE_CPU)
    read_row(&column->next, share, c, cell, share->top - REACH);
}

/* Each round is a weighted mean, so the results need no clamping. */
INLINE void store_row(const Image *in, const Image *out, const Share *share, uint first, uint count,
                      int cell, int y, Reals results[][4], float to_levels) {
  const uint size = STEP_OF(OUT_FORM, first) * BYTES_OF(OUT_FORM);
  const bool keeps = count < STEP_OF(IN_FORM, first);
  Quads quads, kept;
  if (keeps)
    load_row(in, share, first, cell, y, &kept);
  UNROLLED_FOR (phase, 4) {
    Sites sites, own;
    clear_sites(&sites);
    clear_sites(&own);
    UNROLLED_FOR (i, count) {
      Uints level =
          as_uints(multiply_add(results[i][phase], to_levels, ROUNDER)) - as_uint(ROUNDER);
      put_level(out, OUT_FORM, first + i, level, &sites);
      put_level(out, OUT_FORM, first + i, (Uints)out->maximum, &own);
    }
    if (keeps) {
      Sites others = phase_of_quads(&kept, size, phase);
      sites.low |= others.low & ~own.low & (size == 2 ? 0xffffu : ~0u);
      sites.high |= others.high & ~own.high;
    }
    add_phase(&quads, size, phase, &sites);
  }
  fetch_row(out, OUT_FORM, first, cell + CELLS_AHEAD, y);
  store_quads(&quads, site_in(out, OUT_FORM, first, 4 * cell, y), size, share->width - 4 * cell);
}

/* After two turns a column's values are back in their registers, so none has to be moved. */
#if TUNE_CPU
#define FOR_EACH_ROW ROLLED_FOR
#else
#define FOR_EACH_ROW _Pragma("unroll 2") for
#endif

INLINE void smooth_column(const Image *in, const Image *out, const Share *share, float to_levels,
                          uint first, uint count, int cell) {
  Column columns[3];
  UNROLLED_FOR (i, count)
    start_column(&columns[i], share, first + i, cell);
  FOR_EACH_ROW (int y = share->top - REACH; y < share->bottom + REACH; y++) {
    Reals results[3][4];
    UNROLLED_FOR (i, count)
      advance(&columns[i], share, first + i, cell, y, results[i]);
    if (y >= share->top + REACH)
      store_row(in, out, share, first, count, cell, y - REACH, results, to_levels);
  }
}
