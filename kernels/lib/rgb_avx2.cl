/* SPDX-License-Identifier: MIT */
/* Writes OUT_FORM, which is packed RGB of 8 bits, from 16-bit arithmetic and through the tables
 * after the step. Only under HAVE_AVX2. The kernel ends with END_STREAMING(). */
#include "lib/rows_avx2.cl"

#define BLOCK 32 /* pixels */
#define PIXEL_BYTES LANES_OF(OUT_FORM)

/* A frame this large leaves the caches anyway, so its lines need not be read before they are
 * written. */
#define STREAMED_BYTES (12 << 20)

typedef struct {
  Bytes order; /* from R, G, B and 255 to the output's lanes */
  bool streams;
  ByteTables after;
} RgbWriter;

INLINE void open_rgb_writer(RgbWriter *writer, const Image *out, const Tables *tables) {
  uchar order[16];
  ROLLED_FOR (uint i = 0; i < 16; i++)
    order[i] = i / 4 * 4 + ALPHA;
  ROLLED_FOR (uint i = 0; i < 12; i++)
    order[i / 3 * PIXEL_BYTES + out->lane[i % 3]] = i / 3 * 4 + i % 3;
  writer->order = in_both_halves(*(LooseHalf *)order);
  writer->streams = PIXEL_BYTES == 4 && !TABLE_OF_GRAY &&
                    ((size_t)out->plane[0] | out->stride[0]) % 32 == 0 &&
                    (size_t)out->stride[0] * out->height >= STREAMED_BYTES;
  if (TABLES_AFTER)
    load_byte_tables(&writer->after, tables->after);
}

/* Component `c` of a block, from its even pixels and its odd ones, which may be out of range. */
INLINE Bytes finish_levels(const RgbWriter *writer, uint c, const short16 *levels) {
  Bytes bytes = shuffle_row(pack_shorts(levels[0], levels[1]),
                            in_both_halves(as_uint4((uchar16)(ZIP_8(0, 8)))));
  return TABLES_AFTER && !TABLE_OF_GRAY ? through(&writer->after, c, bytes) : bytes;
}

/* Pixels of three bytes spoil the four bytes that follow the block. */
INLINE void store_rgb(const RgbWriter *writer, const Bytes *rgb, bool streams, uchar *to) {
  short16 red_green[2], blue_alpha[2], zipped[4];
  uint8 fours[4];
  zip_bytes(rgb[0], rgb[1], red_green);
  zip_bytes(rgb[2], (Bytes)255, blue_alpha);
  UNROLLED_FOR (i, 2)
    zip_shorts(red_green[i], blue_alpha[i], &zipped[2 * i]);
  UNROLLED_FOR (i, 4)
    fours[i] = AS_UINTS(shuffle_row(AS_BYTES(zipped[i]), writer->order));
  UNROLLED_FOR (i, 4) {
    uint8 first = fours[i % 2 * 2], second = fours[i % 2 * 2 + 1];
    uint8 eight = i < 2 ? (uint8)(first.lo, second.lo) : (uint8)(first.hi, second.hi);
    if (PIXEL_BYTES == 3) {
      *(LooseHalf *)(to + 24 * i) = eight.lo;
      *(LooseHalf *)(to + 24 * i + 12) = eight.hi;
    } else if (streams) {
      STREAM(eight, (uint8 *)to + i);
    } else {
      ((Bytes *)to)[i] = AS_BYTES(eight);
    }
  }
}

/* The pixels of a row whose blocks spoil nothing beyond it. */
INLINE int stored_in_place(int width) {
  return max(width - (PIXEL_BYTES == 3 ? 2 : 0), 0) / BLOCK * BLOCK;
}

INLINE void finish_row(const Image *out, const Tables *tables, int y) {
  int width = out->width;
  /* A table of the gray value needs whole pixels, which are still in the cache. */
  ROLLED_FOR (int x = 0; TABLE_OF_GRAY && x < width; x += WIDTH) {
    Levels pixel;
    load_block(out, OUT_FORM, 1, x, y, width - x, &pixel);
    write_block(out, OUT_FORM, tables, 1, x, y, &pixel, &pixel);
  }
}
