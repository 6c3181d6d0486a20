/* SPDX-License-Identifier: MIT */
/* Finds a global threshold T in a histogram, with one group, and makes tables from it.
 * T may be -1, so it is stored with a bias, an even one to keep ties rounding to even. */
#include "lib/bins.cl"
#include "lib/rule.cl"

#ifdef KERNEL_otsu
/* Otsu's T maximises gap^2 / sizes, where sizes = n0 * n1 and gap = sizes * (mean1 - mean0).
 * Floats find the near-best levels, and long integers choose among those exactly. */
#define LIMBS 7
#define NEARLY 0.99999f

typedef struct {
  uint limb[LIMBS];
} Big;

typedef struct {
  uint below;      /* samples up to the level */
  ulong sum_below; /* and their sum */
} Split;

INLINE Big big(ulong high, ulong low) {
  Big number = {{(uint)low, (uint)(low >> 32), (uint)high, (uint)(high >> 32), 0, 0, 0}};
  return number;
}

static Big multiply(Big a, Big b) {
  Big product = big(0, 0);
  UNROLLED_FOR (i, LIMBS) {
    ulong carry = 0;
    UNROLLED_FOR (j, LIMBS - i) {
      carry += (ulong)a.limb[i] * b.limb[j] + product.limb[i + j];
      product.limb[i + j] = (uint)carry;
      carry >>= 32;
    }
  }
  return product;
}

/* Low and high halves. */
INLINE ulong2 gap_of(Split split, Split all) {
  ulong whole = all.sum_below * split.below, part = split.sum_below * all.below;
  ulong high =
      mul_hi(all.sum_below, (ulong)split.below) - mul_hi(split.sum_below, (ulong)all.below);
  return (ulong2)(whole - part, high - (whole < part));
}

INLINE ulong sizes_of(Split split, Split all) {
  return (ulong)split.below * (all.below - split.below);
}

/* 0 if a class is under FLT_EPSILON of the samples, as in OpenCV. */
INLINE float rough_score(Split split, Split all) {
  if (((ulong)min(split.below, all.below - split.below) << 23) < all.below)
    return 0;
  ulong2 halves = gap_of(split, all);
  float gap = (convert_float(halves.y) * 0x1p64f + convert_float(halves.x)) * 0x1p-16f;
  return gap * gap / convert_float(sizes_of(split, all));
}

static bool is_better(Split a, Split b, Split all) {
  if (a.below == 0 || b.below == 0)
    return a.below != 0;
  ulong2 halves_a = gap_of(a, all), halves_b = gap_of(b, all);
  Big gap_a = big(halves_a.y, halves_a.x), gap_b = big(halves_b.y, halves_b.x);
  Big left = multiply(multiply(gap_a, gap_a), big(0, sizes_of(b, all)));
  Big right = multiply(multiply(gap_b, gap_b), big(0, sizes_of(a, all)));
  bool better = false;
  UNROLLED_FOR (i, LIMBS)
    better = left.limb[i] == right.limb[i] ? better : left.limb[i] > right.limb[i];
  return better;
}

INLINE Split advance(Split split, uint level, uint count) {
  Split next = {split.below + count, split.sum_below + (ulong)count * level};
  return next;
}

KERNEL void otsu(__global const uchar *counts_base, ulong counts_offset, uint levels,
                 __global uint *result, __global uint *history, ulong weight) {
  __local ulong shared[GROUP];
  __local uint shared_extent[4], best_levels[GROUP], best_counts[GROUP];
  __global const uint *counts = AT(const uint, counts_base, counts_offset);
  Extent extent = find_extent(counts, levels, UINT_MAX, 0, shared_extent);
  Run run = my_run(extent.lowest, extent.highest + 1);

  Split start = {0, 0}, all = {extent.total, 0};
  for (uint level = run.first; level < run.end; level++)
    start = advance(start, level, counts[level]);
  ulong unused;
  start.below = group_scan(shared, start.below, &unused);
  start.sum_below = group_scan(shared, start.sum_below, &all.sum_below);

  float rough = 0;
  Split split = start;
  for (uint level = run.first; level < run.end; level++) {
    split = advance(split, level, counts[level]);
    rough = counts[level] ? max(rough, rough_score(split, all)) : rough;
  }
  /* Floats that are not negative sort as their bits do. */
  float good = as_float((uint)group_max(shared, as_uint(rough))) * NEARLY;

  Split best = {0, 0};
  uint best_level = 0;
  split = start;
  for (uint level = run.first; rough > good && level < run.end; level++) {
    split = advance(split, level, counts[level]);
    if (counts[level] && rough_score(split, all) > good && is_better(split, best, all)) {
      best = split;
      best_level = level;
    }
  }

  /* Pairs of neighbours, so that the lower level always wins a tie. */
  uint item = get_local_id(0);
  for (uint reach = 1; reach < GROUP; reach *= 2) {
    group_barrier();
    best_levels[item] = best_level;
    best_counts[item] = best.below;
    shared[item] = best.sum_below;
    group_barrier();
    Split rival = {best_counts[item ^ reach], shared[item ^ reach]};
    if (item % (2 * reach) == 0 && is_better(rival, best, all)) {
      best = rival;
      best_level = best_levels[item ^ reach];
    }
  }
  if (item == 0)
    *result = smooth(history, 0, weight, best_level + FOUND_BIAS);
}
#endif

#ifdef KERNEL_triangle
/* The level farthest below the line from the peak to the end of the longer tail, with the same
 * margins and ties as OpenCV. The search runs from that end, so a long upper tail is mirrored. */
KERNEL void triangle(__global const uchar *counts_base, ulong counts_offset, uint levels,
                     __global uint *result, __global uint *history, ulong weight) {
  __local ulong shared[GROUP];
  __local uint shared_extent[4];
  __global const uint *counts = AT(const uint, counts_base, counts_offset);
  Extent extent = find_extent(counts, levels, UINT_MAX, 0, shared_extent);
  int top = levels - 1;
  int left = max((int)extent.lowest - 1, 0), right = min((int)extent.highest + 1, top);

  /* A value in the high bits and a falling index in the low ones: the maximum is the first best. */
  ulong best = 0;
  for (int level = left + get_local_id(0); level <= right; level += GROUP)
    best = max(best, (ulong)counts[level] << 16 | (top - level));
  best = group_max(shared, best);
  long height = best >> 16;
  int peak = top - (int)(best & 0xffff);

  bool mirrored = peak - left < right - peak;
  int foot = mirrored ? top - right : left;
  peak = mirrored ? top - peak : peak;
  best = top - foot;
  for (int at = foot + 1 + get_local_id(0); at <= peak; at += GROUP) {
    long distance = height * at + (long)(foot - peak) * counts[mirrored ? top - at : at];
    best = distance > 0 ? max(best, (ulong)distance << 16 | (top - at)) : best;
  }
  int found = top - (int)(group_max(shared, best) & 0xffff) - 1;
  if (get_local_id(0) == 0)
    *result = smooth(history, 0, weight, (mirrored ? top - found : found) + FOUND_BIAS);
}
#endif

#ifdef KERNEL_threshold_table
KERNEL void threshold_table(__global const uint *found, __global uchar *table, ulong table_offset,
                            Range range, Rule rule) {
  rule.lower = (int)*found - FOUND_BIAS;
  FOR_EACH_IN_GRID (level, range.in_max + 1)
    AT(ushort, table, table_offset)[level] = apply_rule(rule, level, range.in_max, range.out_max);
}
#endif
