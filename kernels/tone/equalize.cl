/* SPDX-License-Identifier: MIT */
/* The equalizing table of a histogram. Each group sums the whole histogram for itself, which is
 * quicker than another launch, and then writes its slice of the table. */
#include "lib/bins.cl"

#define STEP_BITS 40

/* Both are in output levels times 2^STEP_BITS. */
typedef struct {
  ulong equalized_range, linear_range, limit;
} Shape;

typedef struct {
  ulong per_sample, per_level, limit;
} Steps;

/* The correctly rounded float quotient, which OpenCL's division need not give. Both are whole. */
INLINE float divide_exactly(uint numerator, uint denominator) {
  uint divisor = convert_uint(convert_float(denominator));
  int scale = clz((ulong)numerator) - 1;
  ulong scaled = (ulong)numerator << scale, quotient = scaled / divisor;
  float rounded = convert_float(quotient | (quotient * divisor != scaled));
  return rounded * as_float((127 - scale) << 23);
}

/* cv::equalizeHist's rule. */
INLINE uint equalized(uint up_to_level, uint at_lowest, float scale) {
  return round_to_even(convert_float(sub_sat(up_to_level, at_lowest)) * scale);
}

INLINE ulong step_at(uint level, uint count, Extent extent, Steps steps) {
  bool rises = level > extent.lowest && level <= extent.highest;
  return rises ? min(count * steps.per_sample + steps.per_level, steps.limit) : 0;
}

#ifdef KERNEL_equalize
/* Levels that do not occur, and so all have the same value. */
INLINE void fill(__global ushort *table, size_t first, size_t end, uint value,
                 __global uint *history, ulong weight) {
  if (history)
    for (size_t level = first; level < end; level++)
      table[level] = smooth(history, level, weight, value);
  else
    for (size_t level = first; level < end; level++)
      table[level] = value;
}

KERNEL void equalize(__global const uchar *counts_base, ulong counts_offset,
                     __global uchar *table_base, ulong table_offset, Range range, uint cap,
                     Shape shape, __global uint *history, ulong weight) {
  __local ulong shared[GROUP];
  __local uint shared_extent[4];
  __global const uint *counts = AT(const uint, counts_base, counts_offset);
  __global ushort *table = AT(ushort, table_base, table_offset);
  uint levels = range.in_max + 1, span = range.white - range.black;
  uint slice = levels / get_num_groups(0), slice_start = get_group_id(0) * slice;
  Run run = my_run(slice_start, slice_start + slice);

  Extent extent = find_extent(counts, levels, cap, slice_start, shared_extent);
  bool flat = extent.lowest >= extent.highest;
  uint at_lowest = flat ? 0 : min(counts[extent.lowest], cap);
  uint above_lowest = max(extent.total - at_lowest, 1u);
  ulong sum = 0, unused;
  /* On a CPU the run is the whole table, most of which may lie beyond the levels that occur. */
  Run rising = run;
  if (TUNE_CPU && !flat) {
    rising.first = extent.lowest;
    rising.end = extent.highest + 1;
  }

#if SHAPED
  Steps steps = {divide_rounded(shape.equalized_range, above_lowest),
                 divide_rounded(shape.linear_range, flat ? 1 : extent.highest - extent.lowest),
                 shape.limit};
  ulong rise = 0, rise_before = 0;
  _Pragma("unroll 8") for (uint level = extent.lowest + get_local_id(0); level <= extent.highest;
                           level += GROUP) {
    ulong step = step_at(level, min(counts[level], cap), extent, steps);
    rise += step;
    rise_before += level < slice_start ? step : 0;
  }
  ulong margin = sub_sat((ulong)span << STEP_BITS, group_sum(shared, rise)) / 2;
  rise_before = group_sum(shared, rise_before);
  for (uint level = rising.first; level < rising.end; level++)
    sum += step_at(level, min(counts[level], cap), extent, steps);
  sum = margin + rise_before + group_scan(shared, sum, &unused);
#else
  float scale = divide_exactly(span, above_lowest);
  for (uint level = rising.first; level < rising.end; level++)
    sum += min(counts[level], cap);
  sum = extent.before + group_scan(shared, sum, &unused);
#endif

  uint at_first = 0, at_last = 0;
  for (uint level = rising.first; level < rising.end; level++) {
#if SHAPED
    sum += step_at(level, min(counts[level], cap), extent, steps);
    uint rounded = shift_rounded(sum, STEP_BITS);
#else
    sum += min(counts[level], cap);
    uint rounded = equalized(sum, at_lowest, scale);
#endif
    uint value =
        flat ? rescale(level, range.in_max, range.out_max) : range.black + min(rounded, span);
    table[level] = smooth(history, level, weight, value);
    at_first = level == rising.first ? value : at_first;
    at_last = value;
  }
  fill(table, run.first, rising.first, at_first, history, weight);
  fill(table, rising.end, run.end, at_last, history, weight);
}
#endif

#ifdef KERNEL_count_and_equalize
#include "lib/count.cl"

#define RUN ((256 + GROUP - 1) / GROUP)

/* The default table for a gray image of bytes, then `then` if there is one, in the launch that
 * counts: at this size a launch costs as much as the pixels do. `offsets` place the table and the
 * counters in `scratch`. */
KERNEL void count_and_equalize(__global const uchar *in, ulong4 shape, __global const ushort *then,
                               __global uint *tally, __global uchar *scratch, ulong2 offsets) {
  __local uint bins[LOCAL_BINS], is_last, at_lowest;
  __local ulong shared[GROUP];
  count_levels(has_share(tally), counted_raster(in, shape), 0, 0, tally + TALLY_BINS, bins,
               scratch + offsets.y);
  if (!is_last_group(tally, &is_last))
    return;

  uint counts[RUN], first = get_local_id(0) * RUN, sum = 0;
  for (uint i = 0; i < RUN; i++)
    sum += counts[i] = first < 256 ? take_bin(tally, first + i) : 0;
  ulong total;
  uint before = sum = group_scan(shared, sum, &total);
  for (uint i = 0; i < RUN; before += counts[i++])
    if (before == 0 && counts[i] > 0)
      at_lowest = counts[i];
  group_barrier();

  float scale = divide_exactly(255, max((uint)total - at_lowest, 1u));
  for (uint i = 0; i < RUN && first < 256; i++) {
    sum += counts[i];
    uint value = total == at_lowest ? first + i : min(equalized(sum, at_lowest, scale), 255u);
    AT(ushort, scratch, offsets.x)[first + i] = then ? then[value] : value;
  }
}
#endif
