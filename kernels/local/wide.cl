/* SPDX-License-Identifier: MIT */
/* The two ends of a wide Gaussian blur: from a sheet to a few rows of floats, and back. See
 * common/ops/local/wide.c. */
#include "lib/sheets.cl"

#include "local/sharpen.cl"
#include "local/spline.cl"

/* As NodeRowsArg. Arrays are by sheet. */
typedef struct {
  uint first[4], pitch[4]; /* in floats */
  int count[4];
  float spacing[4]; /* rows of the sheet from one to the next */
} NodeRows;

/* A CPU's work-item takes a row, and a GPU's a chunk. */
#define RUN_BYTES (TUNE_CPU ? 1024 : CHUNK_BYTES)
#define RUN_PACKS (RUN_BYTES / PACK_BYTES)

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

/* The run of bytes and the row that are this work-item's. */
INLINE int my_run(const Sheet *sheet, int *x) {
  uint runs = (sheet->bytes + RUN_BYTES - 1) / RUN_BYTES;
  uint item = sheet->group * GROUP + get_local_id(0);
  *x = item % runs * RUN_BYTES;
  return item / runs;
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
  int packs =
      TUNE_CPU ? min(RUN_PACKS, (sheet.bytes - x + PACK_BYTES - 1) / PACK_BYTES) : RUN_PACKS;
  float spacing = rows.spacing[sheet.index], centre = node * spacing, total = 0;
  Reals sums[RUN_PACKS][PHASES];
  for (int p = 0; p < packs; p++)
    UNROLLED_FOR (i, PHASES)
      sums[p][i] = 0;
  for (int y = (int)ceil(centre - SPLINE_REACH * spacing); y < centre + SPLINE_REACH * spacing;
       y++) {
    float weight = spline((y - centre) / spacing);
    total += weight;
    for (int p = 0; p < packs; p += CHUNK_PACKS) {
      Uints chunk[CHUNK_PACKS];
      load_chunk(&sheet, INPUT, x + p * PACK_BYTES, mirrored(y, sheet.rows), chunk);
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
                          const float *weights, int first, bool sharpens,
                          const Sharpening *sharpening, Uints *chunk) {
  UNROLLED_FOR (j, CHUNK_PACKS) {
    Reals levels[PHASES], original[PHASES];
    reals_in_order(chunk[j], original);
    UNROLLED_FOR (i, PHASES) {
      levels[i] = 0;
      UNROLLED_FOR (tap, 3)
        levels[i] = multiply_add(from[tap][first + j].part[i], weights[tap], levels[i]);
      if (sharpens)
        levels[i] = clamp_to(sharpened(sharpening, original[i], levels[i]), sheet->maximum);
    }
    chunk[j] = pack_in_order(levels);
  }
}

KERNEL void enlarge_rows(NodeRows rows, __global float *floats, uint sharpens,
                         Sharpening sharpening, SHEET_PARAMS) {
  Sheet sheet;
  OPEN_SHEET(&sheet);
  int x, top = my_run(&sheet, &x) * RUN_ROWS;
  int packs =
      TUNE_CPU ? min(RUN_PACKS, (sheet.bytes - x + PACK_BYTES - 1) / PACK_BYTES) : RUN_PACKS;
  ROLLED_FOR (int y = top; y < min(top + RUN_ROWS, sheet.rows); y++) {
    float place = y / rows.spacing[sheet.index], weights[3];
    __global const Floats *from[3];
    UNROLLED_FOR (tap, 3) {
      int node = (int)(place + 0.5f) - 1 + (int)tap;
      weights[tap] = spline(node - place);
      from[tap] =
          floats_at(&sheet, &rows, floats, x, mirrored(node, max(rows.count[sheet.index], 1)));
    }
    for (int p = 0; p < packs; p += CHUNK_PACKS) {
      Uints chunk[CHUNK_PACKS] = {0};
      if (sharpens || sheet.role != FILTERED)
        load_chunk(&sheet, INPUT, x + p * PACK_BYTES, y, chunk);
      if (sheet.role == FILTERED)
        enlarge_chunk(&sheet, from, weights, p, sharpens, &sharpening, chunk);
      store_chunk(&sheet, x + p * PACK_BYTES, y, chunk);
    }
  }
}

#endif
