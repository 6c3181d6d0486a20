/* SPDX-License-Identifier: MIT */
/* Part of warp.cl: fetches a plane's sites from wherever each lane says. */

/* The sites of some components, or those of one field of them. It spans less than 4 GiB. */
typedef struct {
  __global const uchar *first;
  uint stride, site_bytes;
  int width, rows;
} Plane;

/* Four neighbours: the upper left and right, and the lower left and right. */
typedef struct {
  Sites at[2][2];
} Square;

typedef union __attribute__((packed)) {
  ushort of_2;
  uint of_4;
  ulong of_8;
} Loose;

/* Up to 4 bytes. A GPU takes them at once only if they are `aligned`. */
INLINE uint load_bytes(__global const uchar *from, uint count, bool aligned) {
  if (count == 4 && (TUNE_CPU || aligned))
    return TUNE_CPU ? ((__global const Loose *)from)->of_4 : *(__global const uint *)from;
  if (count == 2 && (TUNE_CPU || aligned))
    return TUNE_CPU ? ((__global const Loose *)from)->of_2 : *(__global const ushort *)from;
  uint word = 0;
  UNROLLED_FOR (i, count)
    word |= (uint)from[i] << 8 * i;
  return word;
}

#define BYTES_AT(offset) load_bytes(first + (offset), count, aligned)

INLINE Uints gather_bytes(__global const uchar *first, Uints offsets, uint count, bool aligned) {
  return (Uints)EACH_LANE(BYTES_AT, offsets);
}

INLINE void gather_sites(__global const uchar *first, Uints offsets, uint site_bytes, bool aligned,
                         Sites *sites) {
  sites->low = gather_bytes(first, offsets, site_bytes < 4 ? site_bytes : 4, aligned);
  sites->high = site_bytes == 8 ? gather_bytes(first + 4, offsets, 4, aligned) : (Uints)0;
}

INLINE bool is_aligned(const Plane *plane) {
  return TUNE_CPU || plane->site_bytes % 2 ||
         ((size_t)plane->first | plane->stride) % (plane->site_bytes == 2 ? 2 : 4) == 0;
}

INLINE Uints offsets_of(const Plane *plane, Ints x, Ints y) {
  return as_uints(y) * plane->stride + as_uints(x) * plane->site_bytes;
}

#if HAVE_AVX2
typedef ulong Longs __attribute__((ext_vector_type(WIDTH)));
#endif
#define LONG_AT(offset) ((__global const Loose *)(first + (offset)))->of_8

/* Sites and those to their right. A CPU takes both in one load if it can. */
INLINE void gather_pairs(const Plane *plane, __global const uchar *first, Uints offsets,
                         bool aligned, Sites *pair) {
  const uint size = plane->site_bytes;
  pair[0].high = pair[1].high = 0;
  if (MAY_BE_NARROW && RARELY(plane->width < 2)) {
    gather_sites(first, offsets, size, false, &pair[0]);
    pair[1].low = pair[0].low;
    pair[1].high = pair[0].high;
  } else if (TUNE_CPU && size <= 2) {
    pair[0].low = gather_bytes(first, offsets, 2 * size, aligned);
    pair[1].low = pair[0].low >> 8 * size;
  } else if (TUNE_CPU && size == 3) {
    pair[0].low = gather_bytes(first, offsets, 4, aligned);
    pair[1].low = gather_bytes(first + 2, offsets, 4, aligned) >> 8;
#if HAVE_AVX2
  } else if (size == 4) {
    Longs both = (Longs)EACH_LANE(LONG_AT, offsets);
    pair[0].low = evens_of(Uints, as_uints(both.lo), as_uints(both.hi));
    pair[1].low = odds_of(Uints, as_uints(both.lo), as_uints(both.hi));
#endif
  } else {
    gather_sites(first, offsets, size, aligned, &pair[0]);
    gather_sites(first + size, offsets, size, aligned, &pair[1]);
  }
}

INLINE void gather_square(const Plane *plane, Ints x, Ints y, bool aligned, Square *square) {
  Uints offsets = offsets_of(plane, x, y);
  gather_pairs(plane, plane->first, offsets, aligned, square->at[0]);
  gather_pairs(plane, plane->first + (plane->rows > 1 ? plane->stride : 0), offsets, aligned,
               square->at[1]);
}

/* The squares whose upper left sites are at (x, y). They lie in the plane, unless it is only one
 * site wide or high. */
INLINE void fetch_square(const Plane *plane, const Ints *x, const Ints *y, Square *square) {
  FETCH(plane->first + (*(const int *)y + 4) * (size_t)plane->stride +
        *(const int *)x * plane->site_bytes);
  if (is_aligned(plane))
    gather_square(plane, *x, *y, true, square);
  else
    gather_square(plane, *x, *y, false, square);
}
