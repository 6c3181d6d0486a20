/* SPDX-License-Identifier: MIT */
/* Part of warp_windows.cl: picks a row's sites with AVX-512. */

#define WINDOW_WIDTH 32
#define WINDOW_ROWS 4

typedef ushort Shorts __attribute__((ext_vector_type(32), aligned(1)));
typedef uchar WindowBytes __attribute__((ext_vector_type(32), aligned(1)));
typedef short X86WideShorts __attribute__((vector_size(64)));
typedef int X86WideInts __attribute__((vector_size(64)));

#define AS_X86_INTS(vector) __builtin_astype(vector, X86WideInts)

/* The sites `across` from `from`, and those to their right. */
INLINE void pick_pairs(__global const uchar *from, uint size, Uints across, Uints *pair) {
  if (size <= 2) {
    Shorts row = size == 2 ? *(__global const Shorts *)from
                           : __builtin_convertvector(*(__global const WindowBytes *)from, Shorts);
    pair[0] =
        __builtin_astype(__builtin_ia32_permvarhi512(
                             __builtin_astype(row, X86WideShorts),
                             __builtin_astype((across << 16 | across) + 0x10000u, X86WideShorts)),
                         Uints);
    return;
  }
  Uints low = load_sites(from, size, WIDTH * size).low;
  Uints high = load_sites(from + WIDTH * size, size, WIDTH * size).low;
  UNROLLED_FOR (i, 2)
    pair[i] = __builtin_astype(
        __builtin_ia32_vpermi2vard512(AS_X86_INTS(low), AS_X86_INTS(across + i), AS_X86_INTS(high)),
        Uints);
}
