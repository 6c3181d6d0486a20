/* SPDX-License-Identifier: MIT */
/* Part of resample.cl: a work-item makes whole rows, where samples have 10 bits at most and the
 * scale is moderate. The host defines PLANNED_BYTES, the size of a sample after the tables before.
 *
 * Each row of the input is filtered across once, by the byte shuffles of
 * common/ops/geometry/shuffles.h, into a ring of rows that is then filtered downwards. */
#if RECOLOURS
#define PIXEL_BYTES LANES_OF(STORED_FORM)
#define SUMMED_BITS 0
#include "geometry/rgb_matrix_avx2.cl"
#else
#include "lib/rows_avx2.cl"
typedef struct {
  ByteTables before;
} Recipe;
#endif

/* As in common/ops/geometry/numbers.c, which picks a strip of columns whose rings fit. */
#define RINGS_BYTES (256 << 10)
#define MOST_RING_ROWS 64
#define STRIP_STEP 64

#define LONGEST_ROW_BYTES (64 << 10)
#define OVERREACH 64 /* bytes beyond a row that the windows may read, and staging write */

#include "geometry/resample_sums_avx2.cl"

/* Some of one plane's components, on their way to one of the output's grids. */
typedef struct {
  __global const uint8 *shuffles; /* the strip's */
  uint windows, pairs;
  uint vectors; /* in a row of the strip */
  int2 span;    /* of the input's samples that it needs */
  Filtered *result, *ring;
  uint ring_rows;
  int held[MOST_RING_ROWS];
} Pass;

/* As clp_components_together(). */
INLINE uint count_together(uint leader) {
  return leader == 0 ? (LANES_OF(IN_FORM) >= 3 ? 4 : 1) : PLANES_OF(IN_FORM) <= 2 ? 2 : 1;
}

INLINE Filtered *start_pass(const Job *job, uint grid, uint leader, int left, int width,
                            Filtered *memory, Pass *pass) {
  const Shuffles *shuffles = &job->numbers->shuffles[grid][leader == 1 || leader == 2];
  uint together = count_together(leader);
  pass->windows = shuffles->windows;
  pass->pairs = (axis_of(job, grid, leader, ACROSS)->taps + 1) / 2;
  pass->shuffles =
      (__global const uint8 *)(job->plan + shuffles->start) +
      (left >> grid) * together / PER_VECTOR * PLAN_VECTORS(pass->windows, pass->pairs);
  pass->vectors = (width >> grid) * together / PER_VECTOR;
  pass->span = span_of(job, grid, leader, left >> grid, ((left + width) >> grid) - 1);
  pass->ring_rows = axis_of(job, grid, leader, DOWN)->taps << job->numbers->by_fields;
  pass->result = memory;
  pass->ring = memory + pass->vectors;
  ROLLED_FOR (uint i = 0; i < pass->ring_rows; i++)
    pass->held[i] = -1;
  return pass->ring + pass->ring_rows * pass->vectors;
}

#if RECOLOURS

/* Makes the pass's span of a row from its RGB. */
INLINE void stage_row(const Job *job, const Recipe *recipe, uint grid, uint leader, int2 span,
                      __global const uchar *row, uchar *staged) {
  const int together = count_together(leader), end = span.y / together;
  uchar spare[32 * PIXEL_BYTES];
  ROLLED_FOR (int x = span.x / together; x < end; x += 32) {
    const uchar *from = whole_or_copy(ANYWHERE(row + x * PIXEL_BYTES), (end - x) * PIXEL_BYTES,
                                      sizeof spare, spare);
    int8 levels[2][4];
    FETCH_AHEAD(from);
    FETCH_AHEAD(from + 64);
    UNROLLED_FOR (i, 4) {
      Pairs pairs = load_pairs(job, recipe, from + 8 * PIXEL_BYTES * i);
      UNROLLED_FOR (c, together)
        levels[c][i] = weigh(recipe, leader + c, pairs);
    }
    Bytes *to = (Bytes *)(staged + x * together), first = pack_in_order(levels[0]);
    if (together == 1) {
      to[0] = first;
      continue;
    }
    Bytes second = pack_in_order(levels[1]);
    to[0] = __builtin_shufflevector(first, second, ZIP_8(0, 32), ZIP_8(8, 32));
    to[1] = __builtin_shufflevector(first, second, ZIP_8(16, 32), ZIP_8(24, 32));
  }
}

#else

INLINE void prepare(const Job *job, Recipe *recipe) {
  if (TABLES_BEFORE && BYTES_OF(IN_FORM) == 1)
    load_byte_tables(&recipe->before, job->tables->before);
}

/* Copies the pass's span of a row, as levels that have been through the tables before. */
INLINE void stage_row(const Job *job, const Recipe *recipe, uint grid, uint leader, int2 span,
                      __global const uchar *row, uchar *staged) {
  const int step = STEP_OF(IN_FORM, leader);
  int at = span.x;
  for (; TABLES_BEFORE && BYTES_OF(IN_FORM) == 1 && step != 3 && at + 32 <= span.y; at += 32) {
    Bytes levels = *(const Bytes *)ANYWHERE(row + at);
    UNROLLED_FOR (c, 3) {
      uint lanes = (step == 1 ? 0x80808080 : step == 2 ? 0x800080 : 0x80) << 8 * lane_in(job, c);
      if (goes_with(grid, leader, c))
        levels = blend(levels, through(&recipe->before, c, levels), AS_BYTES((uint8)lanes));
    }
    *(Bytes *)(staged + at) = levels;
  }
  ROLLED_FOR (int lane = 0; lane < step; lane++) {
    __global const ushort *table = table_of_sample(job, grid, leader, lane);
    ROLLED_FOR (int i = at + lane; i < span.y; i += step) {
      uint level = load_sample(job->in, IN_FORM, row + i * BYTES_OF(IN_FORM));
      level = table ? table[level] : level;
      if (PLANNED_BYTES == 1)
        staged[i] = level;
      else
        ((ushort *)staged)[i] = level << job->in->shift;
    }
  }
}

#endif

/* One row, or two of one pair of taps with `share` of the second. `step` is in bytes, and `ahead`
 * leads to the rows that will be filtered next. */
INLINE void filter_rows_across(const Job *job, const Pass *pass, uint windows, uint pairs,
                               uint step, const uchar *const *rows, uint count, Weight share,
                               ptrdiff_t ahead, Filtered *to) {
  __global const uint8 *vector = pass->shuffles;
  const size_t size = PLAN_VECTORS(windows, pairs);
  ROLLED_FOR (Filtered *end = to + pass->vectors; to < end;
              to += AT_ONCE, vector += AT_ONCE * size) {
    Sums sums[2][AT_ONCE];
    UNROLLED_FOR (j, count) {
      UNROLLED_FOR (i, AT_ONCE) {
        if (i * PER_VECTOR % 16 == 0)
          FETCH(rows[j] + ahead + vector[i * size].s0);
        sums[j][i] = weigh_pair(job, vector + i * size, windows, 0, rows[j]);
      }
    }
    ROLLED_FOR (size_t pair = 1; pair < pairs; pair++)
      UNROLLED_FOR (i, AT_ONCE)
        sums[0][i] += weigh_pair(job, vector + i * size, windows, pair, rows[0] + 2 * pair * step);
    UNROLLED_FOR (i, AT_ONCE) {
      Filtered first = as_filtered(sums[0][i]);
      to[i] = count == 1 ? first : add_weighted(first, as_filtered(sums[1][i]) - first, share);
    }
  }
}

/* Whether the shuffles can read row `y` where it lies. */
INLINE bool is_read_in_place(const Job *job, uint grid, uint leader, int y) {
  int rows_left = rows_of(job, leader) - 1 - y;
  bool has_table = false;
  UNROLLED_FOR (c, TABLES_BEFORE ? 3 : 0)
    has_table |= goes_with(grid, leader, c) && job->tables->before[c];
  return !RECOLOURS && !has_table &&
         rows_left * (long)job->in->stride[PLANE_OF(IN_FORM, leader)] >= OVERREACH;
}

/* A row of the input, filtered across. */
INLINE const Filtered *ring_row(const Job *job, const Recipe *recipe, uint grid, uint leader,
                                Pass *pass, int y, int next_y, uchar *staged) {
  uint slot = y % pass->ring_rows, step = STEP_OF(IN_FORM, leader) * PLANNED_BYTES;
  Filtered *to = pass->ring + slot * pass->vectors;
  if (pass->held[slot] == y)
    return to;
  pass->held[slot] = y;

  uint plane = RECOLOURS ? 0 : PLANE_OF(IN_FORM, leader);
  const uchar *row = ANYWHERE(row_in(job->in, plane, y));
  ptrdiff_t ahead = ANYWHERE(row_in(job->in, plane, next_y)) - row;
  if (!is_read_in_place(job, grid, leader, y)) {
    stage_row(job, recipe, grid, leader, pass->span, row_in(job->in, plane, y), staged);
    ahead += row - staged;
    row = staged;
  }
  if (pass->windows == 1 && pass->pairs == 1)
    filter_rows_across(job, pass, 1, 1, step, &row, 1, 0, ahead, to);
  else if (pass->windows == 1)
    filter_rows_across(job, pass, 1, pass->pairs, step, &row, 1, 0, ahead, to);
  else
    filter_rows_across(job, pass, 2, pass->pairs, step, &row, 1, 0, ahead, to);
  return to;
}

INLINE void filter_rows_down(const Filtered *const *rows, const Weight *weights, uint count,
                             uint vectors, Filtered *to) {
  ROLLED_FOR (size_t at = 0; at < vectors; at += AT_ONCE) {
    Filtered bases[AT_ONCE], sums[AT_ONCE];
    UNROLLED_FOR (i, AT_ONCE)
      sums[i] = bases[i] = rows[0][at + i];
    ROLLED_FOR (size_t j = 1; j < count; j++)
      UNROLLED_FOR (i, AT_ONCE)
        sums[i] = add_weighted(sums[i], rows[j][at + i] - bases[i], weights[j]);
    UNROLLED_FOR (i, AT_ONCE)
      to[at + i] = sums[i];
  }
}

/* The pass's samples on row `position` of its grid. */
INLINE const Filtered *filter_row(const Job *job, const Recipe *recipe, uint grid, uint leader,
                                  Pass *pass, int position, uchar *staged) {
  const Axis *axis = axis_of(job, grid, leader, DOWN);
  const Filtered *across[MOST_RING_ROWS];
  Weight weights[MOST_RING_ROWS];
  Rows rows;
  find_rows(job, grid, leader, position, &rows);
  int top = taps_at(job, axis, position)[0], advance = taps_at(job, axis, position + 1)[0] - top;
  /* Two rows that the next output does not use need no ring. */
  if (rows.count == 2 && abs(advance) >= 2 && pass->pairs == 1 &&
      is_read_in_place(job, grid, leader, top + 2)) {
    const uchar *both[2] = {ANYWHERE(rows.first), ANYWHERE(rows.first + rows.step)};
    ptrdiff_t ahead = advance * (ptrdiff_t)job->in->stride[PLANE_OF(IN_FORM, leader)];
    uint step = STEP_OF(IN_FORM, leader) * PLANNED_BYTES;
    if (pass->windows == 1)
      filter_rows_across(job, pass, 1, 1, step, both, 2, as_weight(rows.weights[1]), ahead,
                         pass->result);
    else
      filter_rows_across(job, pass, 2, 1, step, both, 2, as_weight(rows.weights[1]), ahead,
                         pass->result);
    return pass->result;
  }
  ROLLED_FOR (uint j = 0; j < rows.count; j++) {
    int y = top + (j << job->numbers->by_fields);
    weights[j] = as_weight(rows.weights[j]);
    across[j] = ring_row(job, recipe, grid, leader, pass, y, y + (advance ? advance : 1), staged);
  }
  if (rows.count == 1)
    return across[0];
  if (rows.count == 2)
    filter_rows_down(across, weights, 2, pass->vectors, pass->result);
  else
    filter_rows_down(across, weights, rows.count, pass->vectors, pass->result);
  return pass->result;
}

/* Parts the components of 8 neighbours on `grid`. */
INLINE void take_values(uint grid, const Filtered *const *rows, int eight, Values *values) {
  UNROLLED_FOR (leader, 4) {
    uint together = count_together(leader);
    if (!leads(grid, leader))
      continue;
    Reals from[4];
    UNROLLED_FOR (i, together)
      from[i] = eight_of(rows[leader], eight * together + i);
    if (together == 1)
      values->c[leader] = from[0];
    UNROLLED_FOR (i, together / 2) {
      Reals even = evens_of(Reals, from[2 * i], from[2 * i + 1]),
            odd = odds_of(Reals, from[2 * i], from[2 * i + 1]);
      values->c[(leader + 2 * i) % 4] = even;
      values->c[(leader + 2 * i + 1) % 4] = odd;
    }
    if (together == 4) {
      Values halves = {{values->c[0], values->c[1], values->c[2], values->c[3]}};
      UNROLLED_FOR (i, 2) {
        values->c[i] = evens_of(Reals, halves.c[i], halves.c[2 + i]);
        values->c[2 + i] = odds_of(Reals, halves.c[i], halves.c[2 + i]);
      }
    }
  }
}

/* Whether filtered rows may only need rounding to be the output's. */
#define MAY_KEEP_LEVELS                                                                            \
  (PLANES_OF(IN_FORM) == PLANES_OF(OUT_FORM) && LANES_OF(IN_FORM) == LANES_OF(OUT_FORM) &&         \
   BYTES_OF(OUT_FORM) == 1 && LANES_OF(OUT_FORM) != 2 && LANES_OF(OUT_FORM) != 3 && !DITHERS &&    \
   !BORDERED && !TABLE_OF_GRAY && !TABLES_AFTER)

/* Stores a row of a strip 32 samples at a time, and returns the pixel that it stopped at. */
INLINE int store_rounded(const Job *job, uint grid, const Filtered *const *rows, int left,
                         int right, int y) {
  if (!MAY_KEEP_LEVELS || !(RECOLOURS || job->numbers->keeps_levels))
    return left;
  int samples = ((right - left) >> grid) / 32 * 32;
  UNROLLED_FOR (leader, 4) {
    const uint together = count_together(leader);
    if (!leads(grid, leader))
      continue;
    uint order = 0x03020100,
         padding = together == 4 && !KEEPS_ALPHA ? 0xffu << 8 * job->out->lane[ALPHA] : 0;
    if (together > 1) {
      order = 0;
      UNROLLED_FOR (i, 4)
        order |= i << 8 * (i / together * together + job->out->lane[(leader + i % together) % 4]);
    }
    Bytes shuffle = in_both_halves(order + (uint4)(0, 4, 8, 12) * 0x01010101);
    const Filtered *from = rows[leader];
    Bytes *to = (Bytes *)ANYWHERE(site_in(job->out, OUT_FORM, leader, left >> grid, y));
    ROLLED_FOR (Bytes *end = to + samples * together / 32; to < end; from += 32 / PER_VECTOR) {
      Bytes levels = rounded_bytes(from);
      *to++ = together == 1 ? levels : shuffle_row(levels, shuffle) | AS_BYTES((uint8)padding);
    }
  }
  return left + (samples << grid);
}

INLINE void finish_row(const Job *job, const Filtered *(*rows)[4], int left, int right, int y) {
  /* Luma in a plane of its own needs no pairing. */
  const uint columns = ROWS == 2 ? 1 : COLUMNS;
  int done = columns == 1 ? store_rounded(job, PIXELS, rows[PIXELS], left, right, y) : left;
  ROLLED_FOR (int block = (done - left) / WIDTH, x = done; x < right;
              block++, x += WIDTH * columns) {
    Values halves[2], pixels[2], sites;
    UNROLLED_FOR (i, columns)
      take_values(PIXELS, rows[PIXELS], block * columns + i, &halves[i]);
    UNROLLED_FOR (c, 4) {
      pixels[0].c[c] =
          columns == 1 ? halves[0].c[c] : evens_of(Reals, halves[0].c[c], halves[1].c[c]);
      if (columns == 2)
        pixels[1].c[c] = odds_of(Reals, halves[0].c[c], halves[1].c[c]);
    }
    if (ROWS == 1)
      take_values(SITES, rows[SITES], block, &sites);
    finish_block(job, columns, x, y, pixels, &sites);
  }
}

INLINE void filter_grid(const Job *job, const Recipe *recipe, uint grid, Pass *passes, int position,
                        uchar *staged, const Filtered **rows) {
  int4 picture = job->numbers->picture[grid];
  bool is_border = BORDERED && (position < picture.y || position > picture.w);
  UNROLLED_FOR (c, 4)
    if (leads(grid, c))
      rows[c] = is_border ? passes[c].result
                          : filter_row(job, recipe, grid, c, &passes[c], position, staged);
}

KERNEL void resample(JOB_PARAMS) {
  OPEN_JOB;
  Filtered rings[RINGS_BYTES / sizeof(Filtered)];
  ushort staged[(LONGEST_ROW_BYTES + OVERREACH) / 2];
  Pass passes[2][4];
  const Filtered *rows[2][4];
  Recipe recipe;
  prepare(&job, &recipe);

  for (int left = 0; left < out.width; left += numbers.strip_width) {
    int right = min(left + numbers.strip_width, out.width);
    Filtered *memory = rings;
    UNROLLED_FOR (i, 8)
      if (leads(i / 4, i % 4))
        memory = start_pass(&job, i / 4, i % 4, left,
                            (right - left + STRIP_STEP - 1) / STRIP_STEP * STRIP_STEP, memory,
                            &passes[i / 4][i % 4]);
    FOR_EACH_IN_SHARE (row, out.chroma_rows) {
      filter_grid(&job, &recipe, SITES, passes[SITES], row, (uchar *)staged, rows[SITES]);
      int done = ROWS == 2 ? store_rounded(&job, SITES, rows[SITES], left, right, row) : right;
      ROLLED_FOR (int x = done; x < right; x += 2 * WIDTH) {
        Values sites;
        take_values(SITES, rows[SITES], (x - left) / (2u * WIDTH), &sites);
        finish_chroma(&job, x, row, &sites);
      }
      ROLLED_FOR (int y = row * ROWS; y < min((row + 1) * ROWS, out.height); y++) {
        filter_grid(&job, &recipe, PIXELS, passes[PIXELS], y, (uchar *)staged, rows[PIXELS]);
        finish_row(&job, rows, left, right, y);
      }
    }
  }
}
