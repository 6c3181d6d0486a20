/* SPDX-License-Identifier: MIT */
/* Takes a frame's channels out into planes of their own, and puts changed ones back. `planes` is
 * gray or has three. The host defines OF_GRAY if the one channel is the gray value of RGB. */
#include "lib/colour.cl"

#define COLUMNS COLUMNS_OF(IN_FORM)
#define TAKES_ALL (!IS_GRAY(PLANES_FORM))

/* Each row of chroma goes with the first row of pixels that it covers. */
INLINE bool brings_chroma(const Image *in, int y) {
  return IS_SUBSAMPLED(IN_FORM) &&
         (ROWS_OF(IN_FORM) == 1 || row_under(in, chroma_row_of(in, IN_FORM, y), 0) == y);
}

#ifdef KERNEL_split_channels
KERNEL void split_channels(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(planes, PLANES_PLANES)) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(planes, PLANES_PLANES);
  FOR_EACH_BLOCK (x, y, COLUMNS, in.width, in.height) {
    Levels pixels[COLUMNS], chroma;
    uint count = in.width - x;
    load_block(&in, IN_FORM, COLUMNS, x, y, count, pixels);
    if (OF_GRAY)
      pixels[0].c[0] = gray_of(&pixels[0]);
    store_block(&planes, PLANES_FORM, COLUMNS, x, y, count, pixels, &chroma);
    if (TAKES_ALL && brings_chroma(&in, y)) {
      load_chroma(&in, IN_FORM, x, chroma_row_of(&in, IN_FORM, y), count, &chroma);
      store_chroma(&planes, PLANES_FORM, x, chroma_row_of(&in, IN_FORM, y), count, &chroma);
    }
  }
}
#else
KERNEL void join_channels(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(planes, PLANES_PLANES),
                          IMAGE_PARAMS(out, OUT_PLANES), uint colourless) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(planes, PLANES_PLANES);
  OPEN_IMAGE(out, OUT_PLANES);
  FOR_EACH_BLOCK (x, y, COLUMNS, in.width, in.height) {
    Levels pixels[COLUMNS], changed[COLUMNS], chroma;
    uint count = in.width - x;
    int row = chroma_row_of(&in, IN_FORM, y);
    load_block(&in, IN_FORM, COLUMNS, x, y, count, pixels);
    load_block(&planes, PLANES_FORM, COLUMNS, x, y, count, changed);
    UNROLLED_FOR (i, COLUMNS) {
      if (OF_GRAY)
        change_gray(&pixels[i], changed[i].c[0], colourless, out.maximum);
      UNROLLED_FOR (c, OF_GRAY ? 0 : TAKES_ALL ? 3 : 1)
        pixels[i].c[c] = changed[i].c[c];
    }
    chroma.c[1] = chroma.c[2] = out.maximum / 2 + 1;
    if (brings_chroma(&in, y)) {
      if (TAKES_ALL)
        load_chroma(&planes, PLANES_FORM, x, row, count, &chroma);
      else if (!colourless)
        load_chroma(&in, IN_FORM, x, row, count, &chroma);
      store_chroma(&out, OUT_FORM, x, row, count, &chroma);
    }
    store_block(&out, OUT_FORM, COLUMNS, x, y, count, pixels, &chroma);
  }
}
#endif
