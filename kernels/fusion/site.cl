/* SPDX-License-Identifier: MIT */
/* For kernels that take all the pixels that share a chroma sample at once. Both of their frames
 * have the form IN_FORM. */
#include "lib/base.cl"

#if HAVE_AVX512
#define WIDTH 16
#endif

#include "lib/tables.cl"

#define COLUMNS COLUMNS_OF(IN_FORM)
#define ROWS ROWS_OF(IN_FORM)
#define SITE_PIXELS (COLUMNS * ROWS)

/* Four vectors of bytes fit in one, which shuffles look up several times faster than loads. */
#define SHUFFLES (HAVE_AVX2 && BYTES_OF(IN_FORM) == 1)
#if SHUFFLES
#include "lib/bytes_avx2.cl"
#endif

typedef struct {
#if SHUFFLES
  ByteTable bytes;
#endif
  __global const ushort *table; /* may be null, and is then not to be used */
} Lookup;

INLINE void open_lookup(Lookup *lookup, __global const ushort *table) {
  lookup->table = table;
#if SHUFFLES
  uchar values[256];
  for (uint level = 0; level < 256; level++)
    values[level] = table ? table[level] : 0;
  load_byte_table(&lookup->bytes, values);
#endif
}

/* Changes component `c` of a site's pixels. */
INLINE void look_up_site(const Lookup *lookup, Levels *pixels, uint c) {
#if SHUFFLES
  Uints packed = 0;
  UNROLLED_FOR (i, SITE_PIXELS)
    packed |= pixels[i].c[c] << 8 * i;
#if WIDTH == 16
  packed = look_up_64_bytes(&lookup->bytes, packed);
#else
  packed = __builtin_astype(look_up_bytes(&lookup->bytes, AS_BYTES(packed)), Uints);
#endif
  UNROLLED_FOR (i, SITE_PIXELS)
    pixels[i].c[c] = packed >> 8 * i & 255;
#else
  UNROLLED_FOR (i, SITE_PIXELS)
    pixels[i].c[c] = gather_levels(lookup->table, pixels[i].c[c]);
#endif
}

/* The neighbours' tables, with those of the first component taken out to go the faster way. */
typedef struct {
  Lookup first_before, first_after;
  Tables rest;
} Neighbours;

INLINE void open_neighbours(Neighbours *neighbours, Tables *tables) {
  if (TABLES_BEFORE)
    open_lookup(&neighbours->first_before, tables->before[0]);
  if (TABLES_AFTER)
    open_lookup(&neighbours->first_after, TABLE_OF_GRAY ? 0 : tables->after[0]);
  UNROLLED_FOR (c, 3) {
    neighbours->rest.before[c] = c > 0 ? tables->before[c] : 0;
    neighbours->rest.after[c] = c > 0 || TABLE_OF_GRAY ? tables->after[c] : 0;
  }
  neighbours->rest.gray = tables->gray;
  neighbours->rest.colourless = tables->colourless;
}

INLINE int row_of_site(const Image *image, int row, uint which) {
  return ROWS == 2 ? row_under(image, row, which) : row;
}

/* The pixels of a block of sites, row after row. `chroma` gets the second and third component. */
INLINE void read_site(const Image *in, const Neighbours *neighbours, int x, int row, Levels *pixels,
                      Levels *chroma) {
  UNROLLED_FOR (which, ROWS)
    read_block(in, IN_FORM, &neighbours->rest, COLUMNS, x, row_of_site(in, row, which),
               pixels + which * COLUMNS);
  if (TABLES_BEFORE && neighbours->first_before.table)
    look_up_site(&neighbours->first_before, pixels, 0);
  if (IS_SUBSAMPLED(IN_FORM))
    read_chroma(in, IN_FORM, &neighbours->rest, x, row, chroma);
  else
    UNROLLED_FOR (c, 2)
      chroma->c[1 + c] = pixels[0].c[1 + c];
}

INLINE void write_site(const Image *out, const Neighbours *neighbours, int x, int row,
                       Levels *pixels, Levels *chroma) {
  UNROLLED_FOR (c, IS_SUBSAMPLED(IN_FORM) ? 0 : 2)
    pixels[0].c[1 + c] = chroma->c[1 + c];
  if (TABLES_AFTER && neighbours->first_after.table)
    look_up_site(&neighbours->first_after, pixels, 0);
  UNROLLED_FOR (which, ROWS)
    write_block(out, IN_FORM, &neighbours->rest, COLUMNS, x, row_of_site(out, row, which),
                pixels + which * COLUMNS, chroma);
  write_chroma(out, IN_FORM, &neighbours->rest, x, row, chroma);
}

/* The same pixels, from planes that have a sample for each. */
INLINE void load_site(const Image *planes, uint form, int x, int row, Levels *pixels) {
  UNROLLED_FOR (which, ROWS)
    load_block(planes, form, COLUMNS, x, row_of_site(planes, row, which), planes->width - x,
               pixels + which * COLUMNS);
}
