/* SPDX-License-Identifier: MIT */
/* Part of resample.cl: a work-item makes one site of the output, and a group a tile of them.
 *
 * With few taps, TAPS_ALONE each way at most, it reads them all itself. Otherwise each row of the
 * tile first filters the input's columns downwards, together, into a window in local memory. */

#define SHARES_COLUMNS (TAPS_ALONE == 0)

/* As in common/ops/geometry/converter.c. A turn with few taps reads and writes short runs. */
#define WANTED_ACROSS (TRANSPOSED && !SHARES_COLUMNS ? 16 : 64)
#define TILE_ACROSS (GROUP < WANTED_ACROSS ? GROUP : WANTED_ACROSS)
#define TILE_DOWN (GROUP / TILE_ACROSS)

#define WINDOW 960 /* samples: whole words, and whole pixels of any plane */
#define WORD_SAMPLES (4 / BYTES_OF(IN_FORM))

/* A level plus 2^23, which costs less than a conversion, and cancels in a difference. */
INLINE float raised(uint level) {
  return as_float(level | as_uint(0x1p23f));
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
      __global const ushort *table = table_of_sample(job, grid, leader, lane);
      uint level = LEVEL_OF_STORED(uint, job->in, IN_FORM,
                                   sample_in_words(words[j], tap * step + lane, bytes));
      float sample = raised(TABLES_BEFORE && table ? table[level] : level);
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

INLINE void unpack_word(const Job *job, uint word, __global const ushort *const *tables,
                        float *samples) {
  UNROLLED_FOR (i, WORD_SAMPLES) {
    uint level =
        LEVEL_OF_STORED(uint, job->in, IN_FORM, sample_in_words(&word, i, BYTES_OF(IN_FORM)));
    samples[i] = raised(TABLES_BEFORE && tables[i] ? tables[i][level] : level);
  }
}

/* The word of samples from `index` on, of which `bytes` exist. */
INLINE void filter_word_down(const Job *job, uint grid, uint leader, const Rows *rows, int index,
                             uint bytes, bool aligned, __local float *to) {
  __global const ushort *tables[WORD_SAMPLES];
  float bases[WORD_SAMPLES], sums[WORD_SAMPLES], samples[WORD_SAMPLES];
  UNROLLED_FOR (i, WORD_SAMPLES)
    tables[i] = table_of_sample(job, grid, leader, index + i);
  __global const uchar *from = rows->first + index * BYTES_OF(IN_FORM);
  unpack_word(job, aligned ? *(__global const uint *)from : load_sites(from, 4, bytes).low, tables,
              bases);
  UNROLLED_FOR (i, WORD_SAMPLES)
    sums[i] = bases[i] - 0x1p23f;
  _Pragma("unroll 4") for (uint j = 1; j < rows->count; j++) {
    from += rows->step;
    unpack_word(job, aligned ? *(__global const uint *)from : load_sites(from, 4, bytes).low,
                tables, samples);
    UNROLLED_FOR (i, WORD_SAMPLES)
      sums[i] = multiply_add(samples[i] - bases[i], rows->weights[j], sums[i]);
  }
  UNROLLED_FOR (i, WORD_SAMPLES)
    to[i] = sums[i];
}

/* For a whole group. It makes `count` neighbours across; `tile` has the group's first and last. */
INLINE void filter_together(const Job *job, uint grid, uint leader, int across, int down,
                            uint count, int2 tile, __local float *window, Values *values) {
  const int step = STEP_OF(IN_FORM, leader), row_end = samples_in_row(job, leader);
  const Axis *axis = axis_of(job, grid, leader, ACROSS);
  int2 span = span_of(job, grid, leader, tile.x, tile.y);
  Rows rows;
  find_rows(job, grid, leader, down, &rows);
  bool aligned = ((size_t)rows.first | rows.step) % 4 == 0;
  float bases[2][4];

  for (int start = span.x / 12 * 12; start < span.y; start += WINDOW) {
    int end = min(start + WINDOW, span.y);
    group_barrier();
    for (int index = start + get_local_id(0) % TILE_ACROSS * WORD_SAMPLES; index < end;
         index += TILE_ACROSS * WORD_SAMPLES) {
      if (aligned && index + WORD_SAMPLES <= row_end)
        filter_word_down(job, grid, leader, &rows, index, 4, true, window + (index - start));
      else
        filter_word_down(job, grid, leader, &rows, index, (row_end - index) * BYTES_OF(IN_FORM),
                         false, window + (index - start));
    }
    group_barrier();
    UNROLLED_FOR (n, count) {
      __global const uint *taps = taps_at(job, axis, across + n);
      int first = taps[0], tap = max(start / step - first, 0),
          last = min(end / step - first, (int)axis->taps);
      __local const float *site = window + ((first + tap) * step - start);
      if (tap == 0 && last > 0)
        UNROLLED_FOR (c, 4)
          if (goes_with(grid, leader, c))
            values[n].c[c] = bases[n][c] = site[lane_in(job, c)];
      _Pragma("unroll 4") for (; tap < last; tap++, site += step)
          UNROLLED_FOR (c, 4) if (goes_with(grid, leader, c)) values[n]
              .c[c] = multiply_add(site[lane_in(job, c)] - bases[n][c],
                                   weight_across(axis, taps, tap), values[n].c[c]);
    }
  }
}

/* The `count` samples of `grid` from (x, y) to the right. The site has `per_site` of them across.
 */
INLINE void filter(const Job *job, uint grid, int x, int y, uint count, uint per_site,
                   int first_site, __local float *window, Values *values) {
  int2 tile = (int2)(first_site * per_site, (first_site + TILE_ACROSS) * per_site - 1);
  UNROLLED_FOR (c, 4) {
    if (!leads(grid, c))
      continue;
    if (SHARES_COLUMNS && !TRANSPOSED) {
      filter_together(job, grid, c, x, y, count, tile, window, values);
      continue;
    }
    UNROLLED_FOR (n, count) {
      int across = TRANSPOSED ? y : x + n, down = TRANSPOSED ? x + n : y;
      if (SHARES_COLUMNS)
        filter_together(job, grid, c, across, down, 1, tile, window, &values[n]);
      else
        filter_alone(job, grid, c, across, down, &values[n]);
    }
  }
}

KERNEL void resample(JOB_PARAMS) {
  OPEN_JOB;
  __local float windows[SHARES_COLUMNS ? TILE_DOWN * WINDOW : 1];
  const int tile_width = TRANSPOSED ? TILE_DOWN : TILE_ACROSS, tile_height = GROUP / tile_width;
  uint per_row = (out.width - 1u) / (tile_width * COLUMNS) + 1,
       tile_row = (uint)get_group_id(0) / per_row;
  int left = (get_group_id(0) - tile_row * per_row) * tile_width, top = tile_row * tile_height;
  int across = get_local_id(0) % TILE_ACROSS, down = get_local_id(0) / TILE_ACROSS;
  int site = left + (TRANSPOSED ? down : across), row = top + (TRANSPOSED ? across : down);
  int x = site * COLUMNS, first_site = TRANSPOSED ? top : left;
  __local float *window = windows + (SHARES_COLUMNS ? down * WINDOW : 0);

  Values sites, pixels[ROWS][COLUMNS];
  UNROLLED_FOR (c, 4) {
    sites.c[c] = 0;
    UNROLLED_FOR (i, ROWS * COLUMNS)
      pixels[i / COLUMNS][i % COLUMNS].c[c] = 0;
  }
  if (shows_picture(&job, left * COLUMNS, top * ROWS, tile_width * COLUMNS, tile_height * ROWS)) {
    filter(&job, SITES, site, row, 1, 1, first_site, window, &sites);
    UNROLLED_FOR (i, ROWS)
      filter(&job, PIXELS, x, row * ROWS + i, COLUMNS, TRANSPOSED ? ROWS : COLUMNS, first_site,
             window, pixels[i]);
  }
  if (x >= out.width || row >= out.chroma_rows)
    return;
  if (ROWS == 2)
    finish_chroma(&job, x, row, &sites);
  UNROLLED_FOR (i, ROWS)
    if (row * ROWS + (int)i < out.height)
      finish_block(&job, COLUMNS, x, row * ROWS + i, pixels[i], &sites);
}
