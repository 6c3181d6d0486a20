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

/* All other groups have ended when the table is made, so every barrier counts in full. Sums of 16
 * bins each take the place of a scan, which has ten. */
typedef struct {
  uint counts[256], sums[16], lowest;
  ushort then[256];
} Totals;

#define FOR_EACH_LEVEL(level) for (uint level = get_local_id(0); level < 256; level += GROUP)

/* The table for a raster of bytes, with no shape, then `then` if there is one, in the launch that
 * counts: at this size a launch costs as much as the pixels do. `offsets` place the table and the
 * counters in `scratch`. */
KERNEL void count_and_equalize(__global const uchar *in, ulong4 shape, __global const ushort *then,
                               __global uint *tally, __global uchar *scratch, ulong2 offsets,
                               Range range, uint cap, __global uint *history, ulong weight) {
  __local uint bins[LOCAL_BINS], is_last;
  __local Totals totals;
  count_levels(has_share(tally), counted_raster(in, shape), 0, 0, tally + TALLY_BINS, bins,
               scratch + offsets.y);
  FOR_EACH_LEVEL (level) {
    totals.then[level] = then ? then[level] : level;
    if (level < 16)
      totals.sums[level] = 0;
    if (level == 0)
      totals.lowest = 255;
  }
  if (!is_last_group(tally, &is_last))
    return;

  FOR_EACH_LEVEL (level) {
    uint count = totals.counts[level] = min(take_bin(tally, level), cap);
    if (count) {
      atomic_add(&totals.sums[level / 16], count);
      atomic_min(&totals.lowest, level);
    }
  }
  group_barrier();

  uint at_lowest = totals.counts[totals.lowest], span = range.white - range.black;
  FOR_EACH_LEVEL (level) {
    uint sum = 0, above_lowest = -at_lowest;
    UNROLLED_FOR (i, 16) {
      above_lowest += totals.sums[i];
      sum += (i < level / 16 ? totals.sums[i] : 0) +
             (i <= level % 16 ? totals.counts[level / 16 * 16 + i] : 0);
    }
    uint rounded = equalized(sum, at_lowest, divide_exactly(span, max(above_lowest, 1u)));
    uint value = above_lowest ? range.black + min(rounded, span) : level;
    AT(ushort, scratch, offsets.x)[level] = totals.then[smooth(history, level, weight, value)];
  }
}
#endif
