/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl, for IN_SHORTS: a component's samples side by side in the widest vector of
 * 16-bit integers. Levels and their differences are in STEPS. */
#include "temporal/history.cl"

#define STEPS 128
#define SHORTS (2 * WIDTH)

typedef short Shorts __attribute__((ext_vector_type(SHORTS), aligned(2)));
typedef ushort Ushorts __attribute__((ext_vector_type(SHORTS)));
typedef uchar SomeBytes __attribute__((ext_vector_type(SHORTS), aligned(1)));
typedef short X86Shorts __attribute__((vector_size(2 * SHORTS)));
typedef float X86Floats __attribute__((vector_size(2 * SHORTS)));

#define as_shorts(vector) __builtin_astype(vector, Shorts)
#define as_ushorts(vector) __builtin_astype(vector, Ushorts)
#define as_x86(vector) __builtin_astype(vector, X86Shorts)

#define FOUR_FROM(i) (i), (i) + 1, (i) + 2, (i) + 3
#define SIXTEEN_FROM(i) FOUR_FROM(i), FOUR_FROM((i) + 4), FOUR_FROM((i) + 8), FOUR_FROM((i) + 12)
#define HALVED(i) (i) / 2, ((i) + 1) / 2, ((i) + 2) / 2, ((i) + 3) / 2

#if WIDTH == 16
#define X86(name, a, b) __builtin_ia32_##name##512(as_x86(a), as_x86(b))
#define LANES_FROM(i) SIXTEEN_FROM(i), SIXTEEN_FROM((i) + 16)
#define WORDS_HALVED(i) HALVED(i), HALVED((i) + 4), HALVED((i) + 8), HALVED((i) + 12)
#define estimate_root(values) __builtin_ia32_rsqrt14ps512_mask(values, values, 0xffff)
#else
#define X86(name, a, b) __builtin_ia32_##name##256(as_x86(a), as_x86(b))
#define LANES_FROM(i) SIXTEEN_FROM(i)
#define WORDS_HALVED(i) HALVED(i), HALVED((i) + 4)
#define estimate_root __builtin_ia32_rsqrtps256
#endif

/* `now`, with the last `count` lanes of `before` pushed in at its start. */
#define delayed(before, now, count)                                                                \
  __builtin_shufflevector(before, now, LANES_FROM(SHORTS - (count)))

/* From cell_shorts(), a lane for each sample from number `first` on, which is even. */
#define for_samples(cells, first)                                                                  \
  as_ushorts(__builtin_shufflevector(cells, cells, WORDS_HALVED((first) / 2)))

/* Values of 0 and more, one for each cell, limited to `most`. */
INLINE Uints cell_shorts(Reals values, float most) {
  Uints whole = as_uints(to_ints(lesser(values, most)));
  return whole | whole << 16;
}

/* To 12 bits. */
INLINE Reals reciprocal_root(Reals values) {
  return __builtin_astype(estimate_root(__builtin_astype(values, X86Floats)), Reals);
}

INLINE Ints sum_pairs_of_products(Shorts a, Shorts b) {
  return __builtin_astype(X86(pmaddwd, a, b), Ints);
}

/* (|difference| * factor / 2^16)^2, with the bracket limited to `most`. */
INLINE Ushorts scaled_square(Shorts difference, Ushorts factor, ushort most) {
#if __clang_major__ >= 14
  Shorts size = __builtin_elementwise_abs(difference);
#else
  Shorts size = difference < (short)0 ? -difference : difference;
#endif
  Ushorts scaled = as_ushorts(X86(pmulhuw, size, factor));
  scaled = scaled < most ? scaled : (Ushorts)most;
  return scaled * scaled;
}

INLINE Ushorts excess(Ushorts a, Ushorts b) {
  return a > b ? a - b : (Ushorts)(ushort)0;
}

INLINE __global short *row_of_means(const Share *share, uint c, int y) {
  return (__global short *)means_at(share, c, 0, y);
}

/* These two are rare, and would take long to compile at every use. */
static __attribute__((noinline)) void load_row_end(__global const uchar *row, uint size, int x,
                                                   int width, ushort *sites) {
  ROLLED_FOR (int i = 0; i < SHORTS; i++) {
    __global const uchar *site = row + min(x + i, width - 1) * size;
    sites[i] = site[0] | (size == 2 ? site[1] << 8 : 0);
  }
}

static __attribute__((noinline)) void store_row_end(__global uchar *to, uint size, int count,
                                                    const ushort *levels) {
  ROLLED_FOR (int i = 0; i < count; i++)
    to[i * size] = levels[i];
}

/* Component `c` from sample `x` on. The row's last sample stands in for those beyond it. */
INLINE Shorts load_shorts(const Image *in, const Share *share, uint c, int x, int y, bool at_edge) {
  const uint size = SITE_BYTES(c);
  __global const uchar *row = site_in(in, IN_FORM, c, 0, min(y, share->height - 1));
  Ushorts sites;
  if (at_edge && x + SHORTS > share->width) {
    Shorts part;
    load_row_end(row, size, x, share->width, (ushort *)&part);
    sites = as_ushorts(part);
  } else if (size == 1) {
    sites = __builtin_convertvector(*(__global const SomeBytes *)(row + x), Ushorts);
  } else {
    sites = as_ushorts(*(__global const Shorts *)(row + 2 * x));
  }
  if (size == 2)
    sites = sites >> (ushort)(8 * in->lane[c]) & (ushort)255;
  return as_shorts(sites * (ushort)STEPS);
}

/* Where two components share their sites, the second must be stored after the first. */
INLINE void store_shorts(const Image *out, const Share *share, uint c, int x, int y, bool at_edge,
                         Shorts values) {
  const uint size = SITE_BYTES(c), lane = size == 2 ? out->lane[c] : 0;
  __global uchar *to = site_in(out, IN_FORM, c, x, y);
  Shorts levels = as_shorts(X86(pmulhrsw, values, (Shorts)(short)(32768 / STEPS)));
  if (at_edge && x + SHORTS > share->width) {
    Shorts part = levels;
    store_row_end(to + lane, size, share->width - x, (const ushort *)&part);
  } else if (size == 1) {
    *(__global SomeBytes *)to = __builtin_convertvector(levels, SomeBytes);
  } else {
    levels <<= (short)(8 * lane);
    *(__global Shorts *)to = c == 1 ? levels : levels | *(__global const Shorts *)to;
  }
}
