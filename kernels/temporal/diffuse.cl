/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl: four rounds of diffusion that stops at edges. They go between neighbours 1
 * and then 2 apart, first across and then down, so a sample draws on 7x7. The frame's edge is
 * repeated.
 *
 * It goes down a column of cells with all rounds in registers. The walk of lib/tiles.cl would round
 * to the frame's depth between them, and has no input that is deeper than its output. */
#include "temporal/history.cl"

#define REACH 3
#define CELLS_AHEAD 32
#define RATE (1.0f / 3) /* of a small difference, what flows to the lower side */
/* In the first round nothing flows across this many deviations, and in each later one across less.
 */
#define FIRST_EDGE 5.0f
#define SHARPER (1 / (0.8f * 0.8f))

/* What a column remembers of the rows above the one that it reads. */
typedef struct {
  Reals across[4], near_flow[4];    /* after two rounds, one row up; and what flowed above that */
  Reals down[2][4], far_flow[2][4]; /* after three, two and three rows up; and the same */
  Reals resistance[2];              /* one and two rows up */
} Column;

INLINE Reals flow(Reals from, Reals to, Reals resistance) {
  Reals difference = to - from;
  return difference * greater(multiply_add(difference * difference, resistance, RATE), 0);
}

INLINE void smooth_across(const Share *share, uint c, int cell, int y, Reals resistance,
                          Reals *result) {
  Reals row[4 + 2 * REACH], flows[9], once[8];
  Means means[3];
  UNROLLED_FOR (i, 3)
    load_means(share, c, cell + (int)i - 1, y, &means[i]);
  UNROLLED_FOR (i, 10)
    row[i] = mean_in(&means[(i + 1) / 4], (i + 1) % 4);
  if (RARELY(cell == 0 || cell + WIDTH > share->last_cell)) {
    UNROLLED_FOR (i, REACH) {
      row[i] = cell + LANE_NUMBERS > 0 ? row[i] : row[REACH];
      row[9 - i] = cell + LANE_NUMBERS < share->last_cell ? row[9 - i] : row[9 - REACH];
    }
  }
  UNROLLED_FOR (i, 9)
    flows[i] = flow(row[i], row[i + 1], resistance);
  UNROLLED_FOR (i, 8)
    once[i] = row[i + 1] + (flows[i + 1] - flows[i]);
  UNROLLED_FOR (i, 6)
    flows[i] = flow(once[i], once[i + 2], resistance * SHARPER);
  UNROLLED_FOR (i, 4)
    result[i] = once[i + 2] + (flows[i + 2] - flows[i]);
}

/* Reads row `y`, and gives the one REACH rows up. */
INLINE void advance(Column *column, const Share *share, uint c, int cell, int y, Reals *result) {
  y = clamp(y, 0, share->height - 1);
  fetch_means(share, c, cell + CELLS_AHEAD, y);
  Reals left = load_cells(cell_at(share, c, DOUBT, cell, y / 4)) * share->variance[c];
  Reals resistance = -RATE / (FIRST_EDGE * FIRST_EDGE) * reciprocal(left), across[4];
  smooth_across(share, c, cell, y, resistance, across);
  UNROLLED_FOR (i, 4) {
    Reals near_flow = flow(column->across[i], across[i], resistance * (SHARPER * SHARPER));
    Reals down = column->across[i] + (near_flow - column->near_flow[i]);
    Reals far_flow =
        flow(column->down[1][i], down, column->resistance[1] * (SHARPER * SHARPER * SHARPER));
    result[i] = column->down[1][i] + (far_flow - column->far_flow[1][i]);
    column->across[i] = across[i];
    column->near_flow[i] = near_flow;
    column->down[1][i] = column->down[0][i];
    column->down[0][i] = down;
    column->far_flow[1][i] = column->far_flow[0][i];
    column->far_flow[0][i] = far_flow;
  }
  column->resistance[1] = column->resistance[0];
  column->resistance[0] = resistance;
}

INLINE void clear_column(Column *column) {
  UNROLLED_FOR (i, 4) {
    column->across[i] = column->near_flow[i] = 0;
    UNROLLED_FOR (up, 2)
      column->down[up][i] = column->far_flow[up][i] = column->resistance[up] = 0;
  }
}

/* Each round is a weighted mean, so the results need no clamping. */
INLINE void store_row(const Image *in, const Image *out, const Share *share, uint first, uint count,
                      int cell, int y, Reals results[][4], float to_levels) {
  const uint size = STEP_OF(OUT_FORM, first) * BYTES_OF(OUT_FORM);
  const bool keeps = count < STEP_OF(IN_FORM, first);
  Quads quads, kept;
  if (keeps)
    load_row(in, share, first, cell, y, &kept);
  UNROLLED_FOR (i, size)
    quads.words[i] = 0;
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

INLINE void smooth_column(const Image *in, const Image *out, const Share *share, float to_levels,
                          uint first, uint count, int cell) {
  Column columns[3];
  UNROLLED_FOR (i, count)
    clear_column(&columns[i]);
  ROLLED_FOR (int y = share->top - REACH; y < share->bottom + REACH; y++) {
    Reals results[3][4];
    UNROLLED_FOR (i, count)
      advance(&columns[i], share, first + i, cell, y, results[i]);
    if (y >= share->top + REACH)
      store_row(in, out, share, first, count, cell, y - REACH, results, to_levels);
  }
}
