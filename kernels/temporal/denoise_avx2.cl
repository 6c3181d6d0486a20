/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl, for IN_SHORTS: its arithmetic on samples, in 16-bit integers. */
#include "temporal/gains.cl"
#include "temporal/shorts_avx2.cl"

/* It fetches what the cells below will need. */
INLINE void fetch_below(const Image *in, const Share *share, uint first, uint count, int cell,
                        int top) {
  UNROLLED_FOR (y, 4) {
    fetch_row(in, IN_FORM, first, cell, top + 4 + y);
    UNROLLED_FOR (i, count)
      fetch_means(share, first + i, cell, top + 4 + y);
  }
}

#ifdef KERNEL_compare
#define DROPPED_BITS 2 /* of a difference, so that a cell's sums fit */

INLINE Reals sums_of_cells(const Ints *pairs) {
  return to_reals(evens_of(Ints, pairs[0], pairs[1]) + odds_of(Ints, pairs[0], pairs[1]));
}

INLINE void compare_cells(const Image *in, const Share *share, float scale, uint first, uint count,
                          int cell, int top) {
  const bool at_edge = RARELY(4 * (cell + WIDTH) > share->width);
  const float unit = scale * (1 << DROPPED_BITS) / STEPS;
  fetch_below(in, share, first, count, cell, top);
  UNROLLED_FOR (i, count) {
    uint c = first + i;
    Ints changes[2], powers[2];
    UNROLLED_FOR (side, 2) {
      int x = 4 * cell + side * SHORTS;
      Shorts sum = (short)0;
      powers[side] = 0;
      UNROLLED_FOR (y, 4) {
        Shorts mean = *(__global const Shorts *)(row_of_means(share, c, top + y) + x);
        Shorts difference =
            (load_shorts(in, share, c, x, top + y, at_edge) - mean) >> (short)DROPPED_BITS;
        sum += difference;
        powers[side] += sum_pairs_of_products(difference, difference);
      }
      changes[side] = sum_pairs_of_products(sum, (Shorts)(short)1);
    }
    *(__global Reals *)cell_at(share, c, CHANGE, cell, top / 4) =
        sums_of_cells(changes) * (unit / 16);
    *(__global Reals *)cell_at(share, c, POWER, cell, top / 4) =
        sums_of_cells(powers) * (unit * unit / 16);
  }
}
#endif

#ifdef KERNEL_blend
/* A sample follows fully where scaled_square() reaches 255^2, and not at all at half of that. */
#define FULL_GAIN 32767
#define OUTLIER_ROOT 180.2f

INLINE void blend_cells(const Image *in, const Share *share, const History *history, uint first,
                        uint count, int cell, int top) {
  const bool at_edge = RARELY(4 * (cell + WIDTH) > share->width);
  fetch_below(in, share, first, count, cell, top);
  UNROLLED_FOR (i, count) {
    uint c = first + i;
    Reals gain, per_outlier;
    weigh_cells(share, history, c, cell, top / 4, &gain, &per_outlier);
    per_outlier = greater(per_outlier, FLT_MIN);
    Uints gains = cell_shorts(gain * 32768, FULL_GAIN);
    Uints factors = cell_shorts(per_outlier * reciprocal_root(per_outlier) *
                                    (65536 * OUTLIER_ROOT / STEPS * history->scale),
                                USHRT_MAX);
    UNROLLED_FOR (side, 2) {
      int x = 4 * cell + side * SHORTS;
      Ushorts least = side ? for_samples(gains, SHORTS) : for_samples(gains, 0);
      Ushorts factor = side ? for_samples(factors, SHORTS) : for_samples(factors, 0);
      UNROLLED_FOR (y, 4) {
        __global Shorts *mean = (__global Shorts *)(row_of_means(share, c, top + y) + x);
        Shorts level = load_shorts(in, share, c, x, top + y, at_edge), difference = level - *mean;
        Ushorts own = excess(scaled_square(difference, factor, 255),
                             (Ushorts)(ushort)(255 * 255 - FULL_GAIN));
        *mean = history->restarts
                    ? level
                    : *mean + as_shorts(X86(pmulhrsw, difference, own > least ? own : least));
      }
    }
  }
}
#endif

#ifdef KERNEL_smooth
#define STRIP 2048 /* samples, so that its columns stay in the nearest cache */

/* A rate is in 65536ths. scaled_square() takes all of it away from this on, which is the edge. */
#define RATE_ROOT 148

/* What a row remembers of the vector to its left, and a column of the rows above: see diffuse.cl.
 */
typedef struct {
  Shorts first_flow, once, second_flow;
} Left;

typedef struct {
  Shorts across, across_half_done, down[2], down_half_done[2];
  Ushorts last_factor;
} Above;

INLINE Shorts flow_between(Shorts first, Shorts second, Ushorts factor, Ushorts rate) {
  Shorts difference = second - first;
  return as_shorts(
      X86(pmulhw, difference, excess(rate, scaled_square(difference, factor, RATE_ROOT))));
}

/* From the factor of one round to that of the next. */
INLINE Ushorts sharper(Ushorts factor) {
  return ~excess(~factor, factor >> (ushort)2);
}

/* The means from `x` on, with the row's ends repeated. */
INLINE Shorts load_means_around(__global const short *row, int x, int width, bool at_edge) {
  Shorts means = *(__global const Shorts *)(row + x);
  if (!at_edge)
    return means;
  const short numbers[] = {LANES_FROM(0)};
  Shorts places = *(const Shorts *)numbers + (short)x;
  return places < (short)0       ? (Shorts)row[0]
         : places < (short)width ? means
                                 : (Shorts)row[width - 1];
}

/* The samples from `x` on. The first round works two samples ahead of the second. */
INLINE Shorts smooth_across(Left *left, __global const short *row, int x, int width, bool at_edge,
                            const Ushorts *factors, Ushorts rate) {
  Shorts means = load_means_around(row, x + 2, width, at_edge);
  Shorts flow =
      flow_between(means, load_means_around(row, x + 3, width, at_edge), factors[0], rate);
  Shorts once_ahead = means + flow - delayed(left->first_flow, flow, 1);
  Shorts once = delayed(left->once, once_ahead, 2);
  left->first_flow = flow;
  left->once = once_ahead;

  flow = flow_between(once, once_ahead, factors[1], rate);
  Shorts twice = once + flow - delayed(left->second_flow, flow, 2);
  left->second_flow = flow;
  return twice;
}

/* Takes in row `y` of a cell, and gives the one REACH rows up. */
INLINE Shorts smooth_down(Above *above, Shorts across, uint y, const Ushorts *factors,
                          Ushorts rate) {
  Shorts flow = flow_between(above->across, across, factors[2], rate);
  Shorts down = above->across_half_done + flow;
  above->across = across;
  above->across_half_done = across - flow;

  flow = flow_between(above->down[y % 2], down, y < 2 ? above->last_factor : factors[3], rate);
  Shorts result = above->down_half_done[y % 2] + flow;
  above->down[y % 2] = down;
  above->down_half_done[y % 2] = down - flow;
  if (y == 3)
    above->last_factor = factors[3];
  return result;
}

/* One vector of each row of the cells that start at row `top`. */
INLINE void smooth_cells(const Image *out, const Share *share, uint c, int x, int top, bool at_edge,
                         bool stores, float per_deviation, Ushorts rate, Left *left, Above *above) {
  __global const float *doubts =
      cell_at(share, c, DOUBT, 0, clamp(top / 4, 0, share->cell_rows - 1));
  Reals doubt = at_edge && x < 0 ? (Reals)doubts[0] : load_cells(doubts + x / 4);
  Uints cells = cell_shorts(reciprocal_root(doubt) * per_deviation, USHRT_MAX);
  Ushorts factors[4] = {for_samples(cells, 2), sharper(for_samples(cells, 0))};
  factors[2] = sharper(factors[1]);
  factors[3] = sharper(factors[2]);
  UNROLLED_FOR (y, 4) {
    __global const short *row = row_of_means(share, c, clamp(top + (int)y, 0, share->height - 1));
    FETCH(row + x + 4 * 4 * share->pitch);
    Shorts across = smooth_across(&left[y], row, x, share->width, at_edge, factors, rate);
    Shorts result = smooth_down(above, across, y, factors, rate);
    int done = top + (int)y - REACH;
    if (stores && (!at_edge || (done >= share->top && done < share->bottom))) {
      FETCH(site_in(out, IN_FORM, c, x, done + 4));
      store_shorts(out, share, c, x, done, at_edge, result);
    }
  }
}

/* A strip starts a vector early, and a band a cell early, so that nothing is left of the zeros that
 * they start from. Noise far below one level needs no smoothing, and its factors would not fit. */
INLINE void smooth_band(const Image *out, const Share *share, float scale, uint c) {
  float edge = FIRST_EDGE * sqrt(share->variance[c]) * STEPS / scale;
  float per_deviation = 65536 * (RATE_ROOT + 0.5f) / edge;
  Ushorts rate = (ushort)(edge < RATE_ROOT ? 0 : 65536 * RATE);
  Above columns[STRIP / SHORTS + 1];
  ROLLED_FOR (int start = 0; start < share->width; start += STRIP) {
    int end = min(start + STRIP, share->width);
    clear_words((uint *)columns, sizeof columns / sizeof(uint));
    ROLLED_FOR (int top = share->top - 4; top < share->bottom + REACH; top += 4) {
      Left left[4];
      UNROLLED_FOR (y, 4)
        left[y].first_flow = left[y].once = left[y].second_flow = (short)0;
      bool all_rows = top - REACH >= share->top && top < share->bottom;
      int plain_end = all_rows ? min(end, share->width - SHORTS - REACH + 1) : 0;
      Above *above = columns;
      ROLLED_FOR (int x = start - SHORTS; x < end;) {
        smooth_cells(out, share, c, x, top, true, x >= start, per_deviation, rate, left, above++);
        ROLLED_FOR (x += SHORTS; x < plain_end; x += SHORTS)
          smooth_cells(out, share, c, x, top, false, true, per_deviation, rate, left, above++);
      }
    }
  }
}

INLINE void smooth_bands(const Image *out, const Share *share, float scale, uint first,
                         uint count) {
  UNROLLED_FOR (i, count)
    smooth_band(out, share, scale, first + i);
}
#endif
