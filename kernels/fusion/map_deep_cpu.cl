/* SPDX-License-Identifier: MIT */
/* Part of map.cl: one table of more than 8 bits, 32 samples at a time. */

#if HAVE_AVX512 && IN_DEPTH >= 8

#define WINDOW 256 /* entries, which four permutations look up */

typedef ushort Run __attribute__((ext_vector_type(32), aligned(2)));
typedef uchar RunOfBytes __attribute__((ext_vector_type(32), aligned(1)));
typedef short X86Run __attribute__((vector_size(64), aligned(2)));

#define AS_X86_RUN(run) __builtin_astype(run, X86Run)

INLINE Run swap_run(Run run) {
  return run << (ushort)8 | run >> (ushort)8;
}

/* Neighbours mostly have levels near each other's, and then a window of the table serves them all.
 * False, with nothing done, if these have not. */
INLINE bool map_in_window(__global const ushort *table, Rasters run) {
  Run levels = *(__global const Run *)run.in;
  levels = (IN_SWAP ? swap_run(levels) : levels) >> (ushort)IN_SHIFT;
  int middle = level_of(read_sample(run.in, 16, IN_BYTES));
  int first = min(max((middle + 16) / 32 * 32 - WINDOW / 2, 0), (int)IN_MAX + 1 - WINDOW);
  Run index = levels - (ushort)first;
  if (__builtin_ia32_ucmpw512_mask(AS_X86_RUN(index), AS_X86_RUN((Run)WINDOW), 5 /* >= */, ~0u))
    return false;
  __global const X86Run *window = (__global const X86Run *)(table + first);
  Run quarters[4];
  UNROLLED_FOR (i, 4)
    quarters[i] = __builtin_astype(
        __builtin_ia32_vpermi2varhi512(window[2 * i], AS_X86_RUN(index), window[2 * i + 1]), Run);
  Run found = quarters[0];
  UNROLLED_FOR (i, 3)
    found = index >= (ushort)(64 * (i + 1)) ? quarters[i + 1] : found;
  Run stored = found << (ushort)OUT_SHIFT;
  if (OUT_BYTES == 1)
    *(__global RunOfBytes *)run.out = __builtin_convertvector(stored, RunOfBytes);
  else
    *(__global Run *)run.out = OUT_SWAP ? swap_run(stored) : stored;
  return true;
}

#else
#define map_in_window(table, run) false
#endif

/* A loop for each sample would take twice as long. */
INLINE void walk_tables(const State *state, Rasters all) {
  Rasters span;
  for (Share share = my_share(all); take_span(&share, &span);) {
    uint x = 0;
    for (; x + 32 <= span.width; x += 32) {
      Rasters run = span_at(span, x, 0, 32);
      FETCH_AHEAD(run.in);
      FETCH_AHEAD(run.out);
      if (!map_in_window(state->table[0], run))
        UNROLLED_FOR (i, 32)
          visit_one_by_one(state, span_at(run, i, 0, 1));
    }
    visit_one_by_one(state, span_at(span, x, 0, span.width - x));
  }
}
