/* SPDX-License-Identifier: MIT */
/* The two ends of a wide Gaussian blur: from a sheet to a few rows of floats, and back. See
 * common/ops/local/wide.c, which defines SHARPENS. */
#include "lib/runs.cl"

#include "local/nodes.cl"
#include "local/sharpen.cl"

/* As in wide.c. */
#define BELL_DEVIATION 0.9f

/* How many nodes have a share in a row, and that of one at a distance in nodes. */
#define TAPS (SHARPENS ? 9 : 3)

INLINE float share_at(float distance) {
  return SHARPENS ? bell(distance * (1 / BELL_DEVIATION)) : spline(distance);
}

/* As NodeRowsArg. Arrays are by sheet. */
typedef struct {
  uint first[4], pitch[4]; /* in floats */
  int count[4];
  float spacing[4]; /* rows of the sheet from one to the next */
} NodeRows;

/* The floats of a pack are stored in the order of its samples, WIDTH at a time. */
#if WIDTH == 16
#define WITH_WIDTH(name) name##16
#elif WIDTH == 8
#define WITH_WIDTH(name) name##8
#elif WIDTH == 4
#define WITH_WIDTH(name) name##4
#endif

#if TUNE_CPU && SAMPLE_BYTES == 1
typedef WITH_WIDTH(uchar) Quarter;
#define to_quarter WITH_WIDTH(convert_uchar)
#elif TUNE_CPU
typedef WITH_WIDTH(ushort) Quarter;
#define to_quarter WITH_WIDTH(convert_ushort)
#endif

INLINE void reals_in_order(Uints pack, Reals *reals) {
#if TUNE_CPU
  union {
    Uints pack;
    Quarter parts[PHASES];
  } all = {pack};
  UNROLLED_FOR (i, PHASES)
    reals[i] = to_reals(WITH_WIDTH(convert_int)(all.parts[i]));
#else
  UNROLLED_FOR (i, PHASES)
    reals[i] = reals_of(pack, i);
#endif
}

INLINE Uints pack_in_order(const Reals *levels) {
#if TUNE_CPU
  union {
    Uints pack;
    Quarter parts[PHASES];
  } all;
  UNROLLED_FOR (i, PHASES)
    all.parts[i] = to_quarter(as_uints(levels[i] + ROUNDER));
  return all.pack;
#else
  Uints pack = 0;
  UNROLLED_FOR (i, PHASES)
    pack |= in_phase(levels[i], i);
  return pack;
#endif
}

/* A pack's floats, which a GPU moves in one access. */
typedef struct __attribute__((aligned(TUNE_CPU ? PACK_BYTES : 4 * PHASES))) {
  Reals part[PHASES];
} Floats;

INLINE __global Floats *floats_at(const Sheet *sheet, const NodeRows *rows, __global float *floats,
                                  int x, int row) {
  return (__global Floats *)(floats + rows->first[sheet->index] +
                             row * (size_t)rows->pitch[sheet->index] + x / SAMPLE_BYTES);
}

#ifdef KERNEL_shrink_rows

KERNEL void shrink_rows(NodeRows rows, __global float *floats, SHEET_PARAMS) {
  Sheet sheet;
  OPEN_SHEET(&sheet);
  int x, node = my_run(&sheet, &x);
  if (node >= rows.count[sheet.index])
    return;
  int packs = packs_in_run(&sheet, x);
  float spacing = rows.spacing[sheet.index], reach = 0.5f * TAPS * spacing, centre, total = 0;
  int whole = place_among(node, rows.count[sheet.index], sheet.rows, &centre);
  Reals sums[RUN_PACKS][PHASES];
  for (int p = 0; p < packs; p++)
    UNROLLED_FOR (i, PHASES)
      sums[p][i] = 0;
  for (int y = (int)ceil(centre - reach); y < centre + reach; y++) {
    float weight = share_at((y - centre) / spacing);
    total += weight;
    for (int p = 0; p < packs; p += CHUNK_PACKS) {
      Uints chunk[CHUNK_PACKS];
      load_chunk(&sheet, INPUT, x + p * PACK_BYTES, mirrored(whole + y, sheet.rows), chunk);
      UNROLLED_FOR (j, CHUNK_PACKS) {
        Reals levels[PHASES];
        reals_in_order(chunk[j], levels);
        UNROLLED_FOR (i, PHASES)
          sums[p + j][i] = multiply_add(levels[i], weight, sums[p + j][i]);
      }
    }
  }
  __global Floats *to = floats_at(&sheet, &rows, floats, x, node);
  for (int p = 0; p < packs; p++)
    UNROLLED_FOR (i, PHASES)
      to[p].part[i] = sums[p][i] * (1 / total);
}

#else

/* The rows that a work-item writes, which then finds the floats in its cache. */
#define RUN_ROWS (TUNE_CPU ? 32 : 2)

INLINE void enlarge_chunk(const Sheet *sheet, __global const Floats *const *from,
                          const float *weights, int first, const Sharpening *sharpening,
                          Uints *chunk) {
  UNROLLED_FOR (j, CHUNK_PACKS) {
    Reals levels[PHASES], original[PHASES];
    reals_in_order(chunk[j], original);
    UNROLLED_FOR (i, PHASES) {
      levels[i] = 0;
      UNROLLED_FOR (tap, TAPS)
        levels[i] = multiply_add(from[tap][first + j].part[i], weights[tap], levels[i]);
      if (SHARPENS)
        levels[i] = clamp_to(sharpened(sharpening, original[i], levels[i]), sheet->maximum);
    }
    chunk[j] = pack_in_order(levels);
  }
}

KERNEL void enlarge_rows(NodeRows rows, __global float *floats, Sharpening sharpening,
                         SHEET_PARAMS) {
  Sheet sheet;
  OPEN_SHEET(&sheet);
  int x, top = my_run(&sheet, &x) * RUN_ROWS;
  int packs = packs_in_run(&sheet, x), nodes = max(rows.count[sheet.index], 1);
  ROLLED_FOR (int y = top; y < min(top + RUN_ROWS, sheet.rows); y++) {
    float place, weights[TAPS], total = 0;
    int whole = place_among(y, sheet.rows, nodes, &place);
    __global const Floats *from[TAPS];
    UNROLLED_FOR (tap, TAPS) {
      int node = (int)(place + 0.5f) - TAPS / 2 + (int)tap;
      total += weights[tap] = share_at(node - place);
      from[tap] = floats_at(&sheet, &rows, floats, x, mirrored(whole + node, nodes));
    }
    UNROLLED_FOR (tap, TAPS)
      weights[tap] *= SHARPENS ? 1 / total : 1;
    for (int p = 0; p < packs; p += CHUNK_PACKS) {
      Uints chunk[CHUNK_PACKS] = {0};
      if (SHARPENS || sheet.role != FILTERED)
        load_chunk(&sheet, INPUT, x + p * PACK_BYTES, y, chunk);
      if (sheet.role == FILTERED)
        enlarge_chunk(&sheet, from, weights, p, &sharpening, chunk);
      store_chunk(&sheet, x + p * PACK_BYTES, y, chunk);
    }
  }
}

#endif
