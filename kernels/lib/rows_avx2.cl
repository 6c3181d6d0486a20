/* SPDX-License-Identifier: MIT */
/* Rows of bytes in vectors, and arithmetic on them in 16 bits. Only under HAVE_AVX2, where a
 * pointer to any kind of memory is the same thing. */
#include "lib/bytes_avx2.cl"
#include "lib/tables.cl"

typedef short X86Shorts __attribute__((vector_size(32)));
typedef int X86Ints __attribute__((vector_size(32)));
typedef float X86Floats __attribute__((vector_size(32)));
typedef short16 LooseShorts __attribute__((aligned(2)));
typedef uint4 LooseHalf __attribute__((aligned(1)));

#define AS_SHORTS(vector) __builtin_astype(vector, short16)
#define AS_UINTS(vector) __builtin_astype(vector, uint8)
#define AS_X86_SHORTS(vector) __builtin_astype(vector, X86Shorts)
#define ANYWHERE(pointer) ((uchar *)(size_t)(pointer))

/* a * b / 2^15, rounded. */
INLINE short16 multiply_high(short16 a, short16 b) {
  return AS_SHORTS(__builtin_ia32_pmulhrsw256(AS_X86_SHORTS(a), AS_X86_SHORTS(b)));
}

/* Each word is two shorts, and gives the sum of their products. */
INLINE int8 multiply_pairs(uint8 a, uint8 b) {
  return __builtin_astype(__builtin_ia32_pmaddwd256(AS_X86_SHORTS(a), AS_X86_SHORTS(b)), int8);
}

/* Each short is two unsigned bytes of `a`, and gives the sum of their products with signed ones. */
INLINE short16 multiply_byte_pairs(Bytes a, uint8 b) {
  return AS_SHORTS(__builtin_ia32_pmaddubsw256(AS_X86(a), AS_X86(b)));
}

INLINE short16 add_saturating(short16 a, short16 b) {
#if __clang_major__ >= 15
  return __builtin_elementwise_add_sat(a, b);
#else
  return AS_SHORTS(__builtin_ia32_paddsw256(AS_X86_SHORTS(a), AS_X86_SHORTS(b)));
#endif
}

INLINE int8 nearest_ints(float8 values) {
  return __builtin_astype(__builtin_ia32_cvtps2dq256(__builtin_astype(values, X86Floats)), int8);
}

/* These four work in each half of the vectors apart. The packs saturate, and give a's before b's.
 */
INLINE short16 pack_ints(int8 a, int8 b) {
  return AS_SHORTS(
      __builtin_ia32_packssdw256(__builtin_astype(a, X86Ints), __builtin_astype(b, X86Ints)));
}

INLINE Bytes pack_shorts(short16 a, short16 b) {
  return AS_BYTES(__builtin_ia32_packuswb256(AS_X86_SHORTS(a), AS_X86_SHORTS(b)));
}

#define ZIP_2(i, n) (i), (i) + (n), (i) + 1, (i) + 1 + (n)
#define ZIP_4(i, n) ZIP_2(i, n), ZIP_2((i) + 2, n)
#define ZIP_8(i, n) ZIP_4(i, n), ZIP_4((i) + 4, n)

INLINE void zip_bytes(Bytes a, Bytes b, short16 *zipped) {
  zipped[0] = AS_SHORTS(__builtin_shufflevector(a, b, ZIP_8(0, 32), ZIP_8(16, 32)));
  zipped[1] = AS_SHORTS(__builtin_shufflevector(a, b, ZIP_8(8, 32), ZIP_8(24, 32)));
}

INLINE void zip_shorts(short16 a, short16 b, short16 *zipped) {
  zipped[0] = __builtin_shufflevector(a, b, ZIP_4(0, 16), ZIP_4(8, 16));
  zipped[1] = __builtin_shufflevector(a, b, ZIP_4(4, 16), ZIP_4(12, 16));
}

/* The same 16 bytes in both halves. */
INLINE Bytes in_both_halves(uint4 words) {
  return AS_BYTES((uint8)(words, words));
}

INLINE Bytes load_halves(const uchar *low, const uchar *high) {
  return AS_BYTES((uint8)(*(const LooseHalf *)low, *(const LooseHalf *)high));
}

/* For a row's end. One copy of it keeps the loops around it small. */
static __attribute__((noinline)) void copy_bytes(uchar *to, const uchar *from, uint count) {
  ROLLED_FOR (uint i = 0; i < count; i++)
    to[i] = from[i];
}

/* `from` if it has `wanted` bytes, or else `spare` with a copy of the `count` that it has. */
INLINE const uchar *whole_or_copy(const uchar *from, int count, int wanted, uchar *spare) {
  if (!RARELY(count < wanted))
    return from;
  copy_bytes(spare, from, count);
  return spare;
}

/* Three of tables.cl's tables, for levels of 8 bits. */
typedef struct {
  ByteTable of[3];
  bool is_set[3];
} ByteTables;

INLINE void load_byte_tables(ByteTables *bytes, __global const ushort *const *tables) {
  ROLLED_FOR (uint c = 0; c < 3; c++) {
    uchar values[256];
    bytes->is_set[c] = tables[c] != 0;
    for (uint i = 0; i < 256; i++)
      values[i] = tables[c] ? tables[c][i] : i;
    load_byte_table(&bytes->of[c], values);
  }
}

INLINE Bytes through(const ByteTables *tables, uint c, Bytes levels) {
  return tables->is_set[c] ? look_up_bytes(&tables->of[c], levels) : levels;
}
