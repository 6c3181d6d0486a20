/* SPDX-License-Identifier: MIT */
/* Part of warp_windows.cl: picks a row's sites with AVX2. */
#include "lib/bytes_avx2.cl"

#define WINDOW_WIDTH 16
#define WINDOW_ROWS 3

typedef struct __attribute__((packed)) {
  uint4 words;
} LooseHalf;

/* Byte `i` of 16 for each index `i`, and 0 where the index has its top bit set. */
INLINE Uints pick_in_16(__global const uchar *from, Uints indices) {
  uint4 words = ((__global const LooseHalf *)from)->words;
  return __builtin_astype(shuffle_row(AS_BYTES((Uints)(words, words)), AS_BYTES(indices)), Uints);
}

/* The same among 32 bytes, for indices with 0x70 added. */
INLINE Uints pick_in_32(__global const uchar *from, Uints indices) {
  return pick_in_16(from, indices) | pick_in_16(from + 16, indices ^ 0x80808080u);
}

INLINE Uints pick_words(Uints words, Uints indices) {
  return as_uints(__builtin_ia32_permvarsi256(as_ints(words), as_ints(indices)));
}

/* The sites `across` from `from`, and those to their right. Small ones share a word. */
INLINE void pick_pairs(__global const uchar *from, uint size, Uints across, Uints *pair) {
  if (size == 1) {
    pair[0] = pick_in_16(from, (across << 16 | across) + 0x80018000u);
  } else if (size == 2) {
    pair[0] = pick_in_32(from, across * 0x02020202u + 0x73727170u);
  } else {
    Uints low = load_sites(from, size, WIDTH * size).low;
    Uints high = load_sites(from + WIDTH * size, size, WIDTH * size).low;
    UNROLLED_FOR (i, 2)
      pair[i] = as_ints(across) > (int)(WIDTH - 1 - i) ? pick_words(high, across + i)
                                                       : pick_words(low, across + i);
  }
}
