/* SPDX-License-Identifier: MIT */
/* False colour: an index picks one of 256 colours. It is the first component after its table, or if
 * the host defines OF_GRAY, the entry of `index` for the gray value of RGB. */
#include "lib/tables.cl"

#define COLUMNS                                                                                    \
  (COLUMNS_OF(IN_FORM) > COLUMNS_OF(OUT_FORM) ? COLUMNS_OF(IN_FORM) : COLUMNS_OF(OUT_FORM))
#define ROWS ROWS_OF(OUT_FORM)

/* With the first component between the others, U and V have room to be summed in one word. */
#define SHIFT_OF(c) ((c) == 0 ? 8 : (c) == 1 ? 0 : 16)
#define CHROMA_BITS 0xff00ffu

/* Tables are applied to the 256 colours where they can be, which leaves one look-up for a pixel. */
#define FOLDS_INDEX (BYTES_OF(IN_FORM) == 1 && !OF_GRAY)

INLINE void fold_tables(__global const uint *given, Tables *tables, __local uint *colours) {
  for (uint i = get_local_id(0); i < 256; i += GROUP) {
    uint colour = given[FOLDS_INDEX ? tables->before[0][i] : i], folded = 0;
    UNROLLED_FOR (c, 3) {
      uint level = colour >> SHIFT_OF(c) & 255;
      bool folds = TABLES_AFTER && !TABLE_OF_GRAY && is_per_pixel(OUT_FORM, c) && tables->after[c];
      folded |= (folds ? tables->after[c][level] : level) << SHIFT_OF(c);
    }
    colours[i] = folded;
  }
  group_barrier();
  if (FOLDS_INDEX)
    tables->before[0] = 0;
  UNROLLED_FOR (c, 3)
    if (!TABLE_OF_GRAY && is_per_pixel(OUT_FORM, c))
      tables->after[c] = 0;
}

/* From gray to four bytes, a pixel is one word of a table. A CPU's gathers are slower than that. */
#define COPIES_WORDS                                                                               \
  (TUNE_CPU && IS_GRAY(IN_FORM) && LANES_OF(OUT_FORM) == 4 && BYTES_OF(OUT_FORM) == 1 &&           \
   !TABLE_OF_GRAY)

typedef struct __attribute__((packed)) {
  uint value;
} Pixel;

INLINE void copy_words(const Image *in, __global const ushort *index, __local uint *colours,
                       const Image *out) {
  ROLLED_FOR (uint i = 0; i < 256; i++) {
    uint word = 255u << 8 * out->lane[ALPHA];
    UNROLLED_FOR (c, 3)
      word |= (colours[i] >> SHIFT_OF(c) & 255) << 8 * out->lane[c];
    colours[i] = word;
  }
  FOR_EACH_IN_SHARE (y, out->height) {
    __global const uchar *from = row_in(in, 0, y);
    __global Pixel *to = (__global Pixel *)row_in(out, 0, y);
    _Pragma("unroll 8") for (size_t x = 0; x < out->width; x++) {
      uint level = load_sample(in, IN_FORM, from + x * BYTES_OF(IN_FORM));
      to[x].value = colours[FOLDS_INDEX ? level : index[level]];
    }
  }
}

KERNEL void palette(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, OUT_PLANES),
                    __global const uint *packed_colours, __global const ushort *index,
                    uint keeps_alpha TABLE_PARAMS) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, OUT_PLANES);
  OPEN_TABLES;
  __local uint colours[256];
  fold_tables(packed_colours, &tables, colours);
  if (COPIES_WORDS) {
    copy_words(&in, tables.before[0], colours, &out);
    return;
  }
  FOR_EACH_BLOCK (x, row, COLUMNS, out.width, out.chroma_rows) {
    Uints sum = 0;
    Levels pixels[COLUMNS], chroma;
    UNROLLED_FOR (which, ROWS) {
      int y = ROWS == 2 ? row_under(&out, row, which) : row;
      read_block(&in, IN_FORM, &tables, COLUMNS, x, y, pixels);
      UNROLLED_FOR (i, COLUMNS) {
        Uints colour = gather_local(colours, OF_GRAY ? gather_levels(index, gray_of(&pixels[i]))
                                                     : pixels[i].c[0]);
        sum += colour & CHROMA_BITS;
        UNROLLED_FOR (c, 3)
          pixels[i].c[c] = colour >> SHIFT_OF(c) & 255;
        Uints alpha = pixels[i].c[ALPHA];
        if (BYTES_OF(IN_FORM) == 2)
          alpha = (alpha * 255 + in.maximum / 2) / in.maximum;
        pixels[i].c[ALPHA] = keeps_alpha ? alpha : (Uints)255;
      }
      write_block(&out, OUT_FORM, &tables, COLUMNS, x, y, pixels, &chroma);
    }
    /* The mean of four, with ties to even. */
    sum = (sum + 0x10001 + (sum >> 2 & 0x10001)) >> 2;
    UNROLLED_FOR (c, 2)
      chroma.c[1 + c] = sum >> SHIFT_OF(1 + c) & 255;
    write_chroma(&out, OUT_FORM, &tables, x, row, &chroma);
  }
}
