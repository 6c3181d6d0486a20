/* SPDX-License-Identifier: MIT */
/* Part of resample.cl: a work-item makes one site of the output, and a group a tile of them.
 *
 * With few taps, TAPS_ALONE each way at most, it reads them all itself. Otherwise the group
 * first filters the input's columns downwards, together, into a window in local memory. */

#define SHARES_COLUMNS (TAPS_ALONE == 0)

/* As in common/ops/geometry/converter.c. A turn with few taps reads and writes short runs. */
#define WANTED_ACROSS (TRANSPOSED && !SHARES_COLUMNS ? 16 : 64)
#define TILE_ACROSS (GROUP < WANTED_ACROSS ? GROUP : WANTED_ACROSS)
#define TILE_DOWN (GROUP / TILE_ACROSS)

#define WINDOW 912 /* samples: whole fours, and whole pixels of any plane */
#define ROWS_AT_ONCE 8

typedef struct {
  float4 window[TILE_DOWN][SHARES_COLUMNS ? WINDOW / 4 : 1];
  float weights[TILE_ACROSS][TILE_DOWN]; /* of the first rows that the tile is made from */
} Shared;

/* The level of sample `index` plus 2^23, which costs less than a conversion, and cancels in a
 * difference. `table` may be null. */
INLINE float raised(const Job *job, const uint *words, uint index, __global const ushort *table) {
#ifdef __NV_CL_C_VERSION /* NVIDIA's compiler does not find this instruction. */
  if (BYTES_OF(IN_FORM) == 1 && !TABLES_BEFORE) {
    uint bits;
    asm("prmt.b32 %0, %1, 0x4b000000, %2;"
        : "=r"(bits)
        : "r"(words[index / 4]), "r"(0x7440 + index % 4));
    return as_float(bits);
  }
#endif
  uint level =
      LEVEL_OF_STORED(uint, job->in, IN_FORM, sample_in_words(words, index, BYTES_OF(IN_FORM)));
  return as_float((TABLES_BEFORE && table ? table[level] : level) | as_uint(0x1p23f));
}

INLINE float weight_across(const Axis *axis, __global const uint *taps, uint tap) {
  return as_float(taps[(1 + tap) * axis->tap_step]);
}

/* Words with the `bytes` from `from` on, a constant number. `left` bytes exist. */
INLINE void load_run(__global const uchar *from, uint bytes, int left, uint *words) {
  const uint count = (bytes + 3) / 4, covering = (bytes - BYTES_OF(IN_FORM) + 7) / 4;
  uint skipped = (size_t)from % 4, aligned[10];
  UNROLLED_FOR (i, 10)
    aligned[i] = 0;
  if (left >= (int)(4 * covering)) {
    UNROLLED_FOR (i, 9)
      if (i < covering)
        aligned[i] = ((__global const uint *)(from - skipped))[i];
  } else {
    skipped = 0;
    UNROLLED_FOR (i, 32)
      if (i < bytes)
        aligned[i / 4] |= (uint)from[min((int)i, left - 1)] << i % 4 * 8;
  }
  UNROLLED_FOR (i, 8)
    if (i < count)
      words[i] = word_at(aligned[i], aligned[i + 1], 8 * skipped);
}

/* It filters every lane of the plane, since only those are known to the compiler. */
INLINE void filter_alone(const Job *job, uint grid, uint leader, int across, int down,
                         Values *values) {
  const uint step = STEP_OF(IN_FORM, leader), bytes = BYTES_OF(IN_FORM);
  const Axis *axis = axis_of(job, grid, leader, ACROSS);
  __global const uint *taps = taps_at(job, axis, across);
  Rows rows;
  find_rows(job, grid, leader, down, &rows);
  int first = taps[0] * step, left = (samples_in_row(job, leader) - first) * bytes;
  uint words[TAPS_ALONE + 1][8];
  float weights[TAPS_ALONE + 1], bases[4], sums[4] = {0, 0, 0, 0};
  UNROLLED_FOR (i, TAPS_ALONE) {
    weights[i] = i < axis->taps ? weight_across(axis, taps, i) : 0;
    load_run(rows.first + min(i, rows.count - 1) * rows.step + first * bytes,
             TAPS_ALONE * step * bytes, left, words[i]);
  }
  UNROLLED_FOR (j, TAPS_ALONE) {
    float weight_down = j < rows.count ? rows.weights[j] : 0;
    UNROLLED_FOR (i, TAPS_ALONE * 4) {
      const uint tap = i / 4, lane = i % 4;
      if (lane >= step)
        continue;
      float sample =
          raised(job, words[j], tap * step + lane, table_of_sample(job, grid, leader, lane));
      if (j == 0 && tap == 0) {
        bases[lane] = sample;
        sums[lane] = sample - 0x1p23f;
      } else {
        sums[lane] = multiply_add(sample - bases[lane], weight_down * weights[tap], sums[lane]);
      }
    }
  }
  UNROLLED_FOR (c, 4)
    if (goes_with(grid, leader, c))
      values->c[c] = part_of((float4)(sums[0], sums[1], sums[2], sums[3]), lane_in(job, c));
}

/* The rows of a tile, and those of the input that they are made from. */
typedef struct {
  const Axis *axis;
  int position, step; /* of the first of the tile's, and from one to the next */
  int top, count;
} Band;

/* Of the band's row `j` in the tile's row `d`. */
INLINE float weight_down(const Job *job, const Band *band, uint j, uint d) {
  __global const uint *taps = taps_at(job, band->axis, band->position + (int)d * band->step);
  uint by_fields = job->numbers->by_fields, below = band->top + j - taps[0];
  bool counts = below >> by_fields < band->axis->taps && !(below & by_fields);
  return counts ? as_float(taps[1 + (below >> by_fields)]) : 0;
}

INLINE void find_band(const Job *job, uint leader, Band *band) {
  int one = taps_at(job, band->axis, band->position)[0], other = one;
  UNROLLED_FOR (d, TILE_DOWN) {
    int first = taps_at(job, band->axis, band->position + (int)d * band->step)[0];
    one = min(one, first);
    other = max(other, first);
  }
  int end = other + ((band->axis->taps - 1) << job->numbers->by_fields) + 1;
  band->top = one;
  band->count = min(end, rows_of(job, leader)) - one;
}

/* Four neighbouring samples of a row, on their way down to each row of the tile. */
typedef struct {
  __global const ushort *tables[4];
  float bases[4], sums[TILE_DOWN][4];
} Columns;

INLINE void add_row(const Job *job, const uint *words, const float *weights, Columns *columns) {
  UNROLLED_FOR (i, 4) {
    float change = raised(job, words, i, columns->tables[i]) - columns->bases[i];
    UNROLLED_FOR (d, TILE_DOWN)
      columns->sums[d][i] = multiply_add(change, weights[d], columns->sums[d][i]);
  }
}

/* For whole, aligned words, and rows whose weights are all in local memory. */
INLINE void add_rows_in_batches(const Job *job, __global const uchar *from, size_t stride,
                                uint count, __local const Shared *shared, Columns *columns) {
  ROLLED_FOR (uint done = 0; done < count; done += ROWS_AT_ONCE) {
    uint words[ROWS_AT_ONCE][2];
    UNROLLED_FOR (j, ROWS_AT_ONCE)
      UNROLLED_FOR (i, BYTES_OF(IN_FORM))
        words[j][i] = ((__global const uint *)(from + min(done + j, count - 1) * stride))[i];
    UNROLLED_FOR (j, ROWS_AT_ONCE) {
      float weights[TILE_DOWN];
      if (done + j >= count)
        break;
      UNROLLED_FOR (d, TILE_DOWN)
        weights[d] = shared->weights[done + j][d];
      add_row(job, words[j], weights, columns);
    }
  }
}

/* Puts the four samples from `index` on at `place` in the window. */
INLINE void filter_columns(const Job *job, uint grid, uint leader, const Band *band, int index,
                           uint place, __local Shared *shared) {
  const uint bytes = BYTES_OF(IN_FORM), plane = PLANE_OF(IN_FORM, leader);
  __global const uchar *from = row_in(job->in, plane, band->top) + index * bytes;
  size_t stride = job->in->stride[plane];
  int left = (samples_in_row(job, leader) - index) * bytes;
  uint words[8];
  Columns columns;
  load_run(from, 4 * bytes, left, words);
  UNROLLED_FOR (i, 4) {
    columns.tables[i] = table_of_sample(job, grid, leader, index + i);
    columns.bases[i] = raised(job, words, i, columns.tables[i]);
    UNROLLED_FOR (d, TILE_DOWN)
      columns.sums[d][i] = columns.bases[i] - 0x1p23f;
  }
  if (((size_t)from | stride) % 4 == 0 && left >= 4 * bytes && band->count <= TILE_ACROSS) {
    add_rows_in_batches(job, from, stride, band->count, shared, &columns);
  } else {
    ROLLED_FOR (int j = 0; j < band->count; j++, from += stride) {
      float weights[TILE_DOWN];
      UNROLLED_FOR (d, TILE_DOWN)
        weights[d] = weight_down(job, band, j, d);
      load_run(from, 4 * bytes, left, words);
      add_row(job, words, weights, &columns);
    }
  }
  UNROLLED_FOR (d, TILE_DOWN)
    shared->window[d][place] =
        (float4)(columns.sums[d][0], columns.sums[d][1], columns.sums[d][2], columns.sums[d][3]);
}

/* For a whole group, which reads a row of the input once for all the rows of its tile. It makes
 * `count` neighbours across. `tile` has the group's first and last, and its rows are `apart`. */
INLINE void filter_together(const Job *job, uint grid, uint leader, int across, int down,
                            uint count, int2 tile, int apart, __local Shared *shared,
                            Values *values) {
  const int step = STEP_OF(IN_FORM, leader), item = get_local_id(0), tile_row = item / TILE_ACROSS;
  const Axis *axis = axis_of(job, grid, leader, ACROSS);
  int2 span = span_of(job, grid, leader, tile.x, tile.y);
  Band band = {axis_of(job, grid, leader, DOWN), down - tile_row * apart, apart};
  find_band(job, leader, &band);
  shared->weights[item % TILE_ACROSS][tile_row] =
      weight_down(job, &band, item % TILE_ACROSS, tile_row);

  float bases[2][4];
  for (int start = span.x / 12 * 12; start < span.y; start += WINDOW) {
    int end = min(start + WINDOW, span.y);
    group_barrier();
    ROLLED_FOR (int place = item; start + 4 * place < end; place += GROUP)
      filter_columns(job, grid, leader, &band, start + 4 * place, place, shared);
    group_barrier();
    UNROLLED_FOR (n, count) {
      __global const uint *taps = taps_at(job, axis, across + n);
      int first = taps[0], tap = max(start / step - first, 0),
          last = min(end / step - first, (int)axis->taps);
      __local const float *site =
          (__local const float *)shared->window[tile_row] + ((first + tap) * step - start);
      if (tap == 0 && last > 0)
        UNROLLED_FOR (c, 4)
          if (goes_with(grid, leader, c))
            values[n].c[c] = bases[n][c] = site[lane_in(job, c)];
      _Pragma("unroll 6") for (; tap < last; tap++, site += step)
          UNROLLED_FOR (c, 4) if (goes_with(grid, leader, c)) values[n]
              .c[c] = multiply_add(site[lane_in(job, c)] - bases[n][c],
                                   weight_across(axis, taps, tap), values[n].c[c]);
    }
  }
}

/* The `count` samples of `grid` from (x, y) to the right. The site has `per_site` of them across.
 */
INLINE void filter(const Job *job, uint grid, int x, int y, uint count, uint per_site,
                   int first_site, __local Shared *shared, Values *values) {
  int2 tile = (int2)(first_site * per_site, (first_site + TILE_ACROSS) * per_site - 1);
  int apart = grid == SITES ? 1 : TRANSPOSED ? COLUMNS : ROWS;
  UNROLLED_FOR (c, 4) {
    if (!leads(grid, c))
      continue;
    if (SHARES_COLUMNS && !TRANSPOSED) {
      filter_together(job, grid, c, x, y, count, tile, apart, shared, values);
      continue;
    }
    UNROLLED_FOR (n, count) {
      int across = TRANSPOSED ? y : x + n, down = TRANSPOSED ? x + n : y;
      if (SHARES_COLUMNS)
        filter_together(job, grid, c, across, down, 1, tile, apart, shared, &values[n]);
      else
        filter_alone(job, grid, c, across, down, &values[n]);
    }
  }
}

KERNEL void resample(JOB_PARAMS) {
  OPEN_JOB;
  __local Shared shared;
  const int tile_width = TRANSPOSED ? TILE_DOWN : TILE_ACROSS, tile_height = GROUP / tile_width;
  uint per_row = (out.width - 1u) / (tile_width * COLUMNS) + 1,
       tile_row = (uint)get_group_id(0) / per_row;
  int left = (get_group_id(0) - tile_row * per_row) * tile_width, top = tile_row * tile_height;
  int across = get_local_id(0) % TILE_ACROSS, down = get_local_id(0) / TILE_ACROSS;
  int site = left + (TRANSPOSED ? down : across), row = top + (TRANSPOSED ? across : down);
  int x = site * COLUMNS, first_site = TRANSPOSED ? top : left;

  Values sites, pixels[ROWS][COLUMNS];
  UNROLLED_FOR (c, 4) {
    sites.c[c] = 0;
    UNROLLED_FOR (i, ROWS * COLUMNS)
      pixels[i / COLUMNS][i % COLUMNS].c[c] = 0;
  }
  if (shows_picture(&job, left * COLUMNS, top * ROWS, tile_width * COLUMNS, tile_height * ROWS)) {
    filter(&job, SITES, site, row, 1, 1, first_site, &shared, &sites);
    UNROLLED_FOR (i, ROWS)
      filter(&job, PIXELS, x, row * ROWS + i, COLUMNS, TRANSPOSED ? ROWS : COLUMNS, first_site,
             &shared, pixels[i]);
  }
  if (x >= out.width || row >= out.chroma_rows)
    return;
  if (ROWS == 2)
    finish_chroma(&job, x, row, &sites);
  UNROLLED_FOR (i, ROWS)
    if (row * ROWS + (int)i < out.height)
      finish_block(&job, COLUMNS, x, row * ROWS + i, pixels[i], &sites);
}
