/* SPDX-License-Identifier: MIT */
/* Part of adaptive.cl: a work-item takes whole rows. */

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

/* Adds one row of the image, and if `slides` takes off another. */
INLINE void update_columns(Row columns, Gray gray, int entering, int leaving, bool slides) {
  __global const In *added = row_of(gray, within(entering, gray.height));
  __global const In *removed = row_of(gray, within(leaving, gray.height));
#pragma clang loop interleave_count(4)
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

/* Prefix sums. It goes on to a multiple of 8 entries. */
INLINE void accumulate(__global const uint *from, __global uint *to, int count) {
  uint8 carried = 0;
  for (long x = 0; x < count; x += 8) {
    uint8 sums = running_sums(((__global const Unaligned8 *)(from + x))->values);
    ((__global Unaligned8 *)(to + x))->values = sums + carried;
    carried += sums.s7;
  }
}

INLINE void accumulate_squares(__global const Squares *from, __global Squares *to, int count) {
#if IN_BYTES == 1
  accumulate(from, to, count);
#else
  Squares sum = 0;
#pragma unroll 8
  for (long x = 0; x < count; x++)
    to[x] = sum += from[x];
#endif
}

INLINE void sum_along(Row columns, Row prefixes, int width, int radius) {
  for (int i = 1; i <= radius; i++) {
    copy_column(columns, -i, width);
    copy_column(columns, width - 1 + i, width);
  }
  /* From a multiple of 8, where vectors are aligned. What comes before a square cancels out. */
  int first = -(radius / 8 + 1) * 8, count = width + radius - first;
  accumulate(columns.sums + first, prefixes.sums + first, count);
  if (SAUVOLA)
    accumulate_squares(columns.squares + first, prefixes.squares + first, count);
}

INLINE bool is_plain_mask(Rule rule) {
  return rule.below >= 0 && rule.above >= 0 && rule.middle == rule.above;
}

/* The usual case needs no mean: s > mean - offset is (s + offset) x area > sum + area / 2. */
INLINE void mask_row(Gray gray, __global const In *in, __global Out *out, Params params,
                     Row prefixes) {
  __global const uint *ahead = prefixes.sums + params.radius;
  __global const uint *behind = prefixes.sums - params.radius - 1;
  int bias = clamp(params.offset, -256, 256) * params.area - params.area / 2;
  Out below = params.rule.below, above = params.rule.above;
#pragma clang loop vectorize_width(32)
  for (long x = 0; x < gray.width; x++)
    out[x] = in[x] * params.area + bias > (int)(ahead[x] - behind[x]) ? above : below;
}

INLINE void threshold_row(Gray gray, __global const In *in, __global Out *out, Params params,
                          Row prefixes) {
  long ahead = params.radius, behind = -params.radius - 1;
#pragma clang loop vectorize_width(8) interleave_count(2)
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
    if (!SAUVOLA && IN_BYTES == 1 && is_plain_mask(params.rule))
      mask_row(gray, row_of(gray, y), AT(Out, out, y * out_stride), params, prefixes);
    else
      threshold_row(gray, row_of(gray, y), AT(Out, out, y * out_stride), params, prefixes);
  }
}
