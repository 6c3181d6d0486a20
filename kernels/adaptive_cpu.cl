/* SPDX-License-Identifier: MIT */
/* Part of adaptive.cl: a work-item takes whole rows. Only the prefix sums are not vector loops. */

typedef uchar Shared;

/* Each has a margin on both sides. */
typedef struct {
  __global uint *sums;
  __global Squares *squares;
} Row;

INLINE Row scratch_row(__global uchar *scratch, uint pitch, size_t index) {
  __global uchar *start = scratch + index * pitch * (sizeof(uint) + SAUVOLA * sizeof(Squares));
  Row row = {AT(uint, start, 0) + MARGIN, AT(Squares, start, pitch * sizeof(uint)) + MARGIN};
  return row;
}

INLINE uint level_at(Gray gray, __global const In *row, long x) {
  return IN_BYTES == 1 ? row[x] : min(row[x], (In)gray.max);
}

/* Adds the image's row `entering`, and if `slides` takes off its row `leaving`. */
INLINE void update_columns(Row columns, Gray gray, int entering, int leaving, bool slides) {
  __global const In *added = row_of(gray, within(entering, gray.height));
  __global const In *removed = row_of(gray, within(leaving, gray.height));
#pragma clang loop vectorize(assume_safety)
  for (long x = 0; x < gray.width; x++) {
    uint plus = level_at(gray, added, x), minus = slides ? level_at(gray, removed, x) : 0;
    columns.sums[x] += plus - minus;
    if (SAUVOLA)
      columns.squares[x] += (Squares)(plus * plus) - minus * minus;
  }
}

INLINE void copy_column(Row columns, int to, int width) {
  columns.sums[to] = columns.sums[within(to, width)];
  if (SAUVOLA)
    columns.squares[to] = columns.squares[within(to, width)];
}

INLINE void sum_along(Row columns, Row prefixes, int width, int radius) {
  for (int i = 1; i <= radius; i++) {
    copy_column(columns, -i, width);
    copy_column(columns, width - 1 + i, width);
  }
  uint sum = prefixes.sums[-radius - 1] = 0;
  Squares squares = 0;
  if (SAUVOLA)
    prefixes.squares[-radius - 1] = 0;
#pragma unroll 8
  for (long x = -radius; x < width + radius; x++) {
    prefixes.sums[x] = sum += columns.sums[x];
    if (SAUVOLA)
      prefixes.squares[x] = squares += columns.squares[x];
  }
}

INLINE void threshold_row(Gray gray, __global const In *in, __global Out *out, Params params,
                          Row prefixes) {
  long ahead = params.radius, behind = -params.radius - 1;
#pragma clang loop vectorize(assume_safety) vectorize_width(8) interleave_count(2)
  for (long x = 0; x < gray.width; x++) {
    Squares squares = SAUVOLA ? prefixes.squares[x + ahead] - prefixes.squares[x + behind] : 0;
    out[x] = result_of(params, level_at(gray, in, x),
                       prefixes.sums[x + ahead] - prefixes.sums[x + behind], squares);
  }
}

INLINE void threshold_rows(Gray gray, __global uchar *out, ulong out_stride, Params params,
                           __global uchar *scratch, uint pitch, __local Shared *unused) {
  uint item = get_global_id(0), items = get_global_size(0);
  int top = share_start(gray.height, item, items);
  int bottom = share_start(gray.height, item + 1, items);
  Row columns = scratch_row(scratch, pitch, 2 * item);
  Row prefixes = scratch_row(scratch, pitch, 2 * item + 1);

  for (long x = 0; x < gray.width; x++) {
    columns.sums[x] = 0;
    if (SAUVOLA)
      columns.squares[x] = 0;
  }
  for (int y = top - params.radius - 1; y < top + params.radius; y++)
    update_columns(columns, gray, y, y, false);
  for (int y = top; y < bottom; y++) {
    update_columns(columns, gray, y + params.radius, y - params.radius - 1, true);
    sum_along(columns, prefixes, gray.width, params.radius);
    threshold_row(gray, row_of(gray, y), AT(Out, out, y * out_stride), params, prefixes);
  }
}
