/* SPDX-License-Identifier: MIT */
/* The tables that a step takes over from its neighbours: see common/fusion/step.h. The host defines
 * TABLES_BEFORE, TABLE_OF_GRAY and TABLES_AFTER. A table that is null changes nothing. */
#ifndef TABLES_CL
#define TABLES_CL

#include "lib/colour.cl"

typedef struct {
  __global const ushort *before[3], *gray, *after[3];
  bool colourless;
} Tables;

/* A kernel ends its parameters with TABLE_PARAMS, and OPEN_TABLES makes `tables` of them. */
// clang-format off
#define THREE_TABLES(name) \
  , __global const ushort *name##_0, __global const ushort *name##_1, __global const ushort *name##_2
#if TABLES_BEFORE
#define BEFORE_PARAMS THREE_TABLES(before)
#define BEFORE_ARGS before_0, before_1, before_2
#else
#define BEFORE_PARAMS
#define BEFORE_ARGS 0, 0, 0
#endif
#if TABLE_OF_GRAY
#define GRAY_PARAMS , __global const ushort *gray_table, uint colourless
#define GRAY_ARG gray_table
#define COLOURLESS_ARG colourless
#else
#define GRAY_PARAMS
#define GRAY_ARG 0
#define COLOURLESS_ARG false
#endif
#if TABLES_AFTER
#define AFTER_PARAMS THREE_TABLES(after)
#define AFTER_ARGS after_0, after_1, after_2
#else
#define AFTER_PARAMS
#define AFTER_ARGS 0, 0, 0
#endif
#define TABLE_PARAMS BEFORE_PARAMS GRAY_PARAMS AFTER_PARAMS
#define OPEN_TABLES Tables tables = {{BEFORE_ARGS}, GRAY_ARG, {AFTER_ARGS}, COLOURLESS_ARG}
// clang-format on

INLINE Uints level_before(const Tables *tables, uint c, Uints level) {
  return TABLES_BEFORE && c < 3 && tables->before[c] ? gather_levels(tables->before[c], level)
                                                     : level;
}

INLINE Uints level_after(const Tables *tables, uint c, Uints level) {
  return TABLES_AFTER && c < 3 && tables->after[c] ? gather_levels(tables->after[c], level) : level;
}

/* These four are pixels.cl's functions, with the tables. */

INLINE void read_block(const Image *image, uint form, const Tables *tables, uint columns, int x,
                       int y, Levels *pixels) {
  load_block(image, form, columns, x, y, image->width - x, pixels);
  UNROLLED_FOR (c, 3)
    UNROLLED_FOR (i, is_per_pixel(form, c) ? columns : 0)
      pixels[i].c[c] = level_before(tables, c, pixels[i].c[c]);
}

INLINE void read_chroma(const Image *image, uint form, const Tables *tables, int x, int row,
                        Levels *chroma) {
  load_chroma(image, form, x, row, image->width - x, chroma);
  UNROLLED_FOR (c, 2)
    chroma->c[1 + c] = level_before(tables, 1 + c, chroma->c[1 + c]);
}

INLINE void apply_tables_after(uint form, const Tables *tables, uint maximum, Levels *pixel) {
  if (TABLE_OF_GRAY)
    change_gray(pixel, gather_levels(tables->gray, gray_of(pixel)), tables->colourless, maximum);
  UNROLLED_FOR (c, 3)
    if (is_per_pixel(form, c))
      pixel->c[c] = level_after(tables, c, pixel->c[c]);
}

/* This one and the next change their levels. */
INLINE void write_block(const Image *image, uint form, const Tables *tables, uint columns, int x,
                        int y, Levels *pixels, Levels *chroma) {
  UNROLLED_FOR (i, columns)
    apply_tables_after(form, tables, image->maximum, &pixels[i]);
  UNROLLED_FOR (c, IS_SUBSAMPLED(form) && PLANES_OF(form) == 1 ? 2 : 0)
    chroma->c[1 + c] = level_after(tables, 1 + c, chroma->c[1 + c]);
  store_block(image, form, columns, x, y, image->width - x, pixels, chroma);
}

INLINE void write_chroma(const Image *image, uint form, const Tables *tables, int x, int row,
                         Levels *chroma) {
  UNROLLED_FOR (c, IS_SUBSAMPLED(form) && PLANES_OF(form) > 1 ? 2 : 0)
    chroma->c[1 + c] = level_after(tables, 1 + c, chroma->c[1 + c]);
  store_chroma(image, form, x, row, image->width - x, chroma);
}

#endif
