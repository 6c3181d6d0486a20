/* SPDX-License-Identifier: MIT */
/* Between v210 and 4:2:2 in three planes. v210 has UYVY's samples at 10 bits, three to a word, so a
 * work-item takes six pixels, which are four words. The host defines PACKS to write v210. */
#define WIDTH 1
#include "lib/pixels.cl"

KERNEL void v210(IMAGE_PARAMS(planes, PLANES_PLANES), __global uchar *packed, ulong offset,
                 ulong stride) {
  OPEN_IMAGE(planes, PLANES_PLANES);
  FOR_EACH_BLOCK (x, y, 6, planes.width, planes.height) {
    __global uchar *words = packed + offset + y * stride + x / 6 * 16;
    UNROLLED_FOR (w, 4) {
      Sites word = {PACKS ? 0 : load_sites(words + 4 * w, 4, 4).low, 0};
      UNROLLED_FOR (i, 3) {
        uint n = 3 * w + i, c = n % 2 ? 0 : n % 4 ? 2 : 1, column = x + (c ? n / 4 * 2 : n / 2);
        __global ushort *sample =
            (__global ushort *)site_in(&planes, PLANES_FORM, c, column >> (c > 0), y);
        if (column < planes.width && PACKS)
          word.low |= (uint)*sample << 10 * i;
        else if (column < planes.width)
          *sample = word.low >> 10 * i & 1023;
      }
      if (PACKS)
        store_sites(word, words + 4 * w, 4, 4);
    }
  }
}
