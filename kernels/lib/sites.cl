/* SPDX-License-Identifier: MIT */
/* Part of pixels.cl: moves WIDTH neighbouring sites between memory and a vector. A site is 1, 2, 3,
 * 4 or 8 bytes. Only the first `bytes` of the block exist, which is fewer than all at a row's end.
 */
#include "lib/vectors.cl"
#include "lib/words.cl"

typedef struct {
  Uints low, high; /* each site's bytes 0 to 3 and 4 to 7; beyond its size, anything */
} Sites;

#if WIDTH == 1

INLINE Sites load_sites(__global const uchar *from, uint site_bytes, uint bytes) {
  uint words[2] = {0, 0};
  UNROLLED_FOR (i, site_bytes)
    words[i / 4] |= (uint)from[i < bytes ? i : 0] << i % 4 * 8;
  Sites sites = {words[0], words[1]};
  return sites;
}

typedef struct __attribute__((packed)) {
  uint value;
} UnalignedWord;

INLINE void store_sites(Sites sites, __global uchar *to, uint site_bytes, uint bytes) {
  if (site_bytes % 4 == 0 && bytes >= site_bytes && (TUNE_CPU || (size_t)to % 4 == 0)) {
    UNROLLED_FOR (i, site_bytes / 4) {
      if (TUNE_CPU)
        ((__global UnalignedWord *)to)[i].value = i ? sites.high : sites.low;
      else
        ((__global uint *)to)[i] = i ? sites.high : sites.low;
    }
    return;
  }
  UNROLLED_FOR (i, site_bytes)
    if (i < bytes)
      to[i] = (i < 4 ? sites.low : sites.high) >> i % 4 * 8;
}

#elif HAVE_AVX512
#include "lib/sites_avx512.cl"
#elif TUNE_CPU

/* Packed, so that it may lie anywhere. */
typedef union __attribute__((packed)) {
  uchar bytes[64];
  uchar8 of_1;
  ushort8 of_2;
  struct __attribute__((packed)) {
    uchar16 first;
    uchar8 rest;
  } of_3;
  uint8 of_4;
  uint16 of_8;
} Block;

INLINE Sites load_sites(__global const uchar *from, uint site_bytes, uint bytes) {
  __global const Block *whole = (__global const Block *)from;
  Block part;
  bool is_whole = bytes >= 8 * site_bytes;
  if (!is_whole) {
    part.of_8 = 0;
    ROLLED_FOR (uint i = 0; i < bytes; i++)
      part.bytes[i] = from[i];
  }
  Sites sites = {(uint8)0, (uint8)0};
  if (site_bytes == 1) {
    sites.low = convert_uint8(is_whole ? whole->of_1 : part.of_1);
  } else if (site_bytes == 2) {
    sites.low = convert_uint8(is_whole ? whole->of_2 : part.of_2);
  } else if (site_bytes == 3) {
    uchar16 first = is_whole ? whole->of_3.first : part.of_3.first;
    uchar16 last = (uchar16)(first.s89abcdef, is_whole ? whole->of_3.rest : part.of_3.rest);
    sites.low = (uint8)(as_uint4(first.s0122345567889abb), as_uint4(last.s45667899abccdeff));
  } else if (site_bytes == 4) {
    sites.low = is_whole ? whole->of_4 : part.of_4;
  } else {
    uint16 words = is_whole ? whole->of_8 : part.of_8;
    sites.low = words.even;
    sites.high = words.odd;
  }
  return sites;
}

INLINE void store_sites(Sites sites, __global uchar *to, uint site_bytes, uint bytes) {
  __global Block *whole = (__global Block *)to;
  Block block;
  bool is_whole = bytes >= 8 * site_bytes;
  if (site_bytes == 1) {
    block.of_1 = convert_uchar8(sites.low);
    if (is_whole)
      whole->of_1 = block.of_1;
  } else if (site_bytes == 2) {
    block.of_2 = convert_ushort8(sites.low);
    if (is_whole)
      whole->of_2 = block.of_2;
  } else if (site_bytes == 3) {
    uchar16 a = as_uchar16(sites.low.lo), b = as_uchar16(sites.low.hi);
    block.of_3.first = (uchar16)(a.s0124, a.s5689, a.sacde, b.s0124);
    block.of_3.rest = b.s5689acde;
    if (is_whole) {
      whole->of_3.first = block.of_3.first;
      whole->of_3.rest = block.of_3.rest;
    }
  } else if (site_bytes == 4) {
    block.of_4 = sites.low;
    if (is_whole)
      whole->of_4 = block.of_4;
  } else {
    block.of_8 = ((uint16)(sites.low, sites.high)).s08192a3b4c5d6e7f;
    if (is_whole)
      whole->of_8 = block.of_8;
  }
  if (!is_whole)
    ROLLED_FOR (uint i = 0; i < bytes; i++)
      to[i] = block.bytes[i];
}

#else

/* Four sites of n bytes are n words, which move byte by byte only where they must. */
INLINE uint8 load_four(__global const uchar *from, uint count, uint bytes) {
  uint words[8] = {0};
  if (bytes >= 4 * count && (size_t)from % 4 == 0)
    load_words(words, count, from);
  else
    UNROLLED_FOR (i, 4 * count)
      words[i / 4] |= (uint)from[min(i, bytes - 1)] << (i % 4 * 8);
  return (uint8)(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
}

INLINE void store_four(uint8 all, __global uchar *to, uint count, uint bytes) {
  uint words[8] = {all.s0, all.s1, all.s2, all.s3, all.s4, all.s5, all.s6, all.s7};
  if (bytes >= 4 * count && (size_t)to % 4 == 0) {
    store_words(words, count, to);
    return;
  }
  UNROLLED_FOR (i, 4 * count)
    if (i < bytes)
      to[i] = (uchar)sample_in_words(words, i, 1);
}

INLINE Sites sites_of_words(uint8 w, uint site_bytes) {
  Sites sites = {w.lo, w.odd};
  if (site_bytes == 1)
    sites.low = w.s0000 >> (Uints)(0, 8, 16, 24);
  else if (site_bytes == 2)
    sites.low = w.s0011 >> (Uints)(0, 16, 0, 16);
  else if (site_bytes == 3)
    sites.low = (Uints)(w.s0, word_at(w.s0, w.s1, 24), word_at(w.s1, w.s2, 16), w.s2 >> 8);
  else if (site_bytes == 8)
    sites.low = w.even;
  return sites;
}

INLINE uint8 words_of_sites(Sites sites, uint site_bytes) {
  Uints s = site_bytes < 4 ? sites.low & ((1u << site_bytes % 4 * 8) - 1) : sites.low;
  uint8 w = (uint8)(s, sites.high);
  if (site_bytes == 1)
    w.s0 = s.x | s.y << 8 | s.z << 16 | s.w << 24;
  else if (site_bytes == 2)
    w.s01 = s.xz | s.yw << 16;
  else if (site_bytes == 3)
    w.s012 =
        (uint3)(word_at(s.x << 8, s.y, 8), word_at(s.y << 8, s.z, 16), word_at(s.z << 8, s.w, 24));
  else if (site_bytes == 8)
    w = w.s04152637;
  return w;
}

INLINE Sites load_sites(__global const uchar *from, uint site_bytes, uint bytes) {
  return sites_of_words(load_four(from, site_bytes, bytes), site_bytes);
}

INLINE void store_sites(Sites sites, __global uchar *to, uint site_bytes, uint bytes) {
  store_four(words_of_sites(sites, site_bytes), to, site_bytes, bytes);
}

#endif

/* Two blocks side by side. A GPU moves those of 3-byte sites in fewer and wider pieces. */
INLINE void load_two_blocks(__global const uchar *from, uint site_bytes, uint bytes, Sites *first,
                            Sites *second) {
  const uint block = WIDTH * site_bytes;
#if WIDTH == 4
  if (site_bytes == 3 && bytes >= 2 * block && (size_t)from % 4 == 0) {
    uint w[6];
    load_words(w, 6, from);
    *first = sites_of_words((uint8)(w[0], w[1], w[2], 0, (uint4)0), 3);
    *second = sites_of_words((uint8)(w[3], w[4], w[5], 0, (uint4)0), 3);
    return;
  }
#endif
  *second = *first = load_sites(from, site_bytes, bytes);
  if (bytes > block)
    *second = load_sites(from + block, site_bytes, bytes - block);
}

INLINE void store_two_blocks(Sites first, Sites second, __global uchar *to, uint site_bytes,
                             uint bytes) {
  const uint block = WIDTH * site_bytes;
#if WIDTH == 4
  if (site_bytes == 3 && bytes >= 2 * block && (size_t)to % 4 == 0) {
    uint8 a = words_of_sites(first, 3), b = words_of_sites(second, 3);
    uint words[6] = {a.s0, a.s1, a.s2, b.s0, b.s1, b.s2};
    store_words(words, 6, to);
    return;
  }
#endif
  store_sites(first, to, site_bytes, bytes);
  if (bytes > block)
    store_sites(second, to + block, site_bytes, bytes - block);
}
