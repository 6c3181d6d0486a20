/* SPDX-License-Identifier: MIT */
/* Part of sites.cl: at a row's end a mask leaves bytes out, which keeps the loop around it short.
 * Whole blocks go without one, as that is faster. */

typedef char MaskedBytes __attribute__((vector_size(64)));

typedef union __attribute__((packed)) {
  ulong of_8;
  uint4 of_16;
  uint8 of_32;
  uint16 of_64;
  ulong eights[3];
  uint4 sixteens[3];
} Block;

INLINE ulong mask_of(uint bytes) {
  return __builtin_ia32_bzhi_di(~0ul, bytes);
}

/* The first `size` bytes, a constant of 8, 16, 24, 32, 48 or 64, with zeros for those that do not
 * exist. */
INLINE uint16 load_up_to(__global const uchar *from, uint size, uint bytes) {
  __global const Block *whole = (__global const Block *)from;
  uint16 words = 0;
  if (RARELY(bytes < size))
    words = as_uint16(__builtin_ia32_loaddquqi512_mask(
        (const void *)(size_t)from, __builtin_astype(words, MaskedBytes), mask_of(bytes)));
  else if (size == 8)
    words.s01 = as_uint2(whole->of_8);
  else if (size == 16)
    words.s0123 = whole->of_16;
  else if (size == 24)
    words.lo = (uint8)(whole->of_16, as_uint2(whole->eights[2]), 0, 0);
  else if (size == 32)
    words.lo = whole->of_32;
  else if (size == 48)
    words = (uint16)(whole->of_32, whole->sixteens[2], (uint4)0);
  else
    words = whole->of_64;
  return words;
}

INLINE void store_up_to(uint16 words, __global uchar *to, uint size, uint bytes) {
  __global Block *whole = (__global Block *)to;
  if (RARELY(bytes < size))
    __builtin_ia32_storedquqi512_mask((void *)(size_t)to, __builtin_astype(words, MaskedBytes),
                                      mask_of(bytes));
  else if (size == 8)
    whole->of_8 = as_ulong(words.s01);
  else if (size <= 24)
    whole->of_16 = words.s0123;
  else if (size <= 48)
    whole->of_32 = words.lo;
  else
    whole->of_64 = words;
  if (size == 24 && bytes >= size)
    whole->eights[2] = as_ulong(words.s45);
  if (size == 48 && bytes >= size)
    whole->sixteens[2] = words.s89ab;
}

#if WIDTH == 16
#define first_lanes(v) (v)
#define sixteen_lanes(v) (v)
#else
#define first_lanes(v) (v).lo
#define sixteen_lanes(v) (uint16)(v, (uint8)0)
#endif

/* Each group of four 3-byte sites is three words. */
INLINE uint4 spread_triples(uint4 words) {
  return as_uint4(as_uchar16(words).s0122345567889abb);
}

INLINE uint3 join_triples(uint4 sites) {
  return as_uint4(as_uchar16(sites).s01245689acdeeeee).xyz;
}

INLINE Sites load_sites(__global const uchar *from, uint site_bytes, uint bytes) {
  uint16 words = load_up_to(from, min(WIDTH * site_bytes, 64u), bytes), low = words, high = 0;
  if (site_bytes == 1) {
    low = convert_uint16(as_uchar16(words.s0123));
  } else if (site_bytes == 2) {
    low = convert_uint16(as_ushort16(words.lo));
  } else if (site_bytes == 3) {
    low = (uint16)(spread_triples(words.s0123), spread_triples(words.s3456),
                   spread_triples(words.s6789), spread_triples(words.s9abc));
  } else if (site_bytes == 8) {
    uint16 rest = WIDTH == 16 ? load_up_to(from + 64, 64, max(bytes, 64u) - 64) : (uint16)0;
    low = evens_of(uint16, words, rest);
    high = odds_of(uint16, words, rest);
  }
  Sites sites = {first_lanes(low), first_lanes(high)};
  return sites;
}

INLINE void store_sites(Sites sites, __global uchar *to, uint site_bytes, uint bytes) {
  uint16 low = sixteen_lanes(sites.low), high = sixteen_lanes(sites.high), words = low;
  if (site_bytes == 1)
    words.s0123 = as_uint4(convert_uchar16(low));
  else if (site_bytes == 2)
    words.lo = as_uint8(convert_ushort16(low));
  else if (site_bytes == 3)
    words = (uint16)(join_triples(low.s0123), join_triples(low.s4567), join_triples(low.s89ab),
                     join_triples(low.scdef), (uint4)0);
  else if (site_bytes == 8)
    words = ((uint16)(low.lo, high.lo)).s08192a3b4c5d6e7f;
  store_up_to(words, to, min(WIDTH * site_bytes, 64u), bytes);
  if (WIDTH == 16 && site_bytes == 8)
    store_up_to(((uint16)(low.hi, high.hi)).s08192a3b4c5d6e7f, to + 64, 64, max(bytes, 64u) - 64);
}
