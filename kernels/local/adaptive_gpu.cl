/* SPDX-License-Identifier: MIT */
/* Part of adaptive.cl: a group takes a BAND of rows over a SPAN of columns, with both margins.
 *
 * Adding up a whole square's rows to start each band would grow with the square, so sum_bands first
 * adds up each band, from `radius` rows above the image. */

typedef struct {
  uint sums[SPAN];
  Squares squares[SAUVOLA ? SPAN : 1];
  uint scans[SAUVOLA ? 1 + IN_BYTES : 1][GROUP_SUMS];
} Shared;

/* A work-item's BLOCK columns. */
typedef struct {
  uint sums[BLOCK];
  Squares squares[BLOCK];
} Columns;

/* One column of a band, in the scratch. */
typedef struct {
  Squares sum;
#if SAUVOLA
  Squares squares;
#endif
} BandSum;

INLINE void load_levels(uint *levels, Gray gray, int x, int y) {
  y = within(y, gray.height);
  if (!load_block(levels, gray, x, y, 0, gray.width))
    UNROLLED_FOR (i, BLOCK)
      levels[i] = min((uint)row_of(gray, y)[within(x + i, gray.width)], gray.max);
}

INLINE void add_row(Columns *columns, Gray gray, int x, int y, bool subtracts) {
  uint levels[BLOCK];
  load_levels(levels, gray, x, y);
  UNROLLED_FOR (i, BLOCK) {
    Squares square = levels[i] * levels[i];
    columns->sums[i] += subtracts ? -levels[i] : levels[i];
    columns->squares[i] += subtracts ? -square : square;
  }
}

/* Whether any square has a column of the block at `x`. */
INLINE bool is_needed(Gray gray, int x, int radius) {
  return x + BLOCK > -radius && x < gray.width + radius;
}

#ifdef KERNEL_sum_bands

KERNEL void sum_bands(__global const uchar *in, ulong in_offset, ulong in_stride, int width,
                      int height, __global BandSum *bands, uint pitch, Params params) {
  Gray gray = {in + in_offset, in_stride, width, height, params.in_max};
  uint band = get_group_id(0) / (pitch / SPAN), column = get_global_id(0) * BLOCK - band * pitch;
  int x = (int)column - MARGIN;
  if (!is_needed(gray, x, params.radius))
    return;
  Columns columns = {{0}, {0}};
#pragma unroll 4
  for (int row = 0; row < BAND; row++)
    add_row(&columns, gray, x, (int)band * BAND + row - params.radius, false);
  UNROLLED_FOR (i, BLOCK) {
    __global BandSum *to = &bands[(size_t)band * pitch + column + i];
    to->sum = columns.sums[i];
#if SAUVOLA
    to->squares = columns.squares[i];
#endif
  }
}

#endif

/* Adds the rows of the square around the band's first row, all but the last. */
INLINE void start_columns(Columns *columns, Gray gray, int x, int band, int radius,
                          __global const BandSum *bands, uint pitch) {
  int whole = 2 * radius / BAND;
  for (int b = band; b < band + whole; b++)
    UNROLLED_FOR (i, BLOCK) {
      BandSum sum = bands[(size_t)b * pitch + (x + MARGIN) + i];
      columns->sums[i] += sum.sum;
#if SAUVOLA
      columns->squares[i] += sum.squares;
#endif
    }
  for (int y = (band + whole) * BAND - radius; y < band * BAND + radius; y++)
    add_row(columns, gray, x, y, false);
}

/* Where the prefix of the column at `distance` from this work-item's first one is kept.
 * Neighbouring work-items get neighbouring slots, which lie in different banks. */
INLINE uint slot_of(int distance) {
  uint shifted = distance + SPAN;
  return shifted % BLOCK * GROUP + shifted / BLOCK - GROUP + get_local_id(0);
}

/* For a whole group. The scan's barriers also end the reading of the last row's prefixes. */
INLINE void sum_along(const Columns *columns, __local Shared *shared) {
  uint sum = 0;
  Squares squares = 0;
  UNROLLED_FOR (i, BLOCK) {
    sum += columns->sums[i];
    squares += SAUVOLA ? columns->squares[i] : 0;
  }
  uint total;
  sum = sum_before_item(shared->scans[0], sum, &total);
#if SAUVOLA && IN_BYTES == 1
  squares = sum_before_item(shared->scans[1], squares, &total);
#elif SAUVOLA
  /* A span's squares stay below 2^50, so the sums of neither part wrap. */
  uint low = sum_before_item(shared->scans[1], squares & 0x3fffff, &total);
  squares = ((ulong)sum_before_item(shared->scans[2], squares >> 22, &total) << 22) + low;
#endif
  UNROLLED_FOR (i, BLOCK) {
    shared->sums[slot_of(i)] = sum += columns->sums[i];
    if (SAUVOLA)
      shared->squares[slot_of(i)] = squares += columns->squares[i];
  }
  group_barrier();
}

INLINE void threshold_block(Gray gray, __global Out *out, int x, int y, Params params,
                            __local const Shared *shared) {
  uint levels[BLOCK];
  load_levels(levels, gray, x, y);
  UNROLLED_FOR (i, BLOCK) {
    uint last = slot_of(i + params.radius), before = slot_of(i - params.radius - 1);
    Squares squares = SAUVOLA ? shared->squares[last] - shared->squares[before] : 0;
    levels[i] = result_of(params, levels[i], shared->sums[last] - shared->sums[before], squares);
  }
  store_block(levels, out, x, 0, gray.width);
}

INLINE void threshold_rows(Gray gray, __global uchar *out, ulong out_stride, Params params,
                           __global uchar *scratch, uint pitch, __local Shared *shared) {
  uint spans = (gray.width - 1) / (SPAN - 2 * MARGIN) + 1;
  int band = get_group_id(0) / spans, column = get_local_id(0) * BLOCK;
  int x = (int)(get_group_id(0) % spans) * (SPAN - 2 * MARGIN) - MARGIN + column;
  bool sums = is_needed(gray, x, params.radius) && column + BLOCK > MARGIN - params.radius &&
              column < SPAN - MARGIN + params.radius;
  bool writes = column >= MARGIN && column < SPAN - MARGIN && x < gray.width;

  Columns columns = {{0}, {0}};
  if (sums)
    start_columns(&columns, gray, x, band, params.radius, AT(const BandSum, scratch, 0), pitch);
  for (int y = band * BAND; y < min((band + 1) * BAND, gray.height); y++) {
    if (sums)
      add_row(&columns, gray, x, y + params.radius, false);
    sum_along(&columns, shared);
    if (writes)
      threshold_block(gray, AT(Out, out, y * out_stride), x, y, params, shared);
    if (sums)
      add_row(&columns, gray, x, y - params.radius, true);
  }
}
