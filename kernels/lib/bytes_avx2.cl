/* SPDX-License-Identifier: MIT */
/* Vectors of 32 bytes, and looking them up in a table. Only under HAVE_AVX2. */
#include "lib/base.cl"

typedef uchar Bytes __attribute__((ext_vector_type(32), aligned(1)));
typedef uchar AlignedBytes __attribute__((ext_vector_type(32)));
typedef char X86Bytes __attribute__((vector_size(32)));

#define AS_BYTES(vector) __builtin_astype(vector, AlignedBytes)
#define AS_X86(vector) __builtin_astype(vector, X86Bytes)

/* `set` where the mask's top bit is set. */
INLINE Bytes blend(Bytes unset, Bytes set, Bytes mask) {
  return AS_BYTES(__builtin_ia32_pblendvb256(AS_X86(unset), AS_X86(set), AS_X86(mask)));
}

INLINE Bytes shuffle_row(Bytes row, Bytes index) {
  return AS_BYTES(__builtin_ia32_pshufb256(AS_X86(row), AS_X86(index)));
}

/* A packaged PoCL compiles for one of a few processors, none of which has VBMI. So the host says
 * whether this one has, and the instruction is written out. */
#if defined(__AVX512VBMI__) || (HAVE_AVX512 && HOST_HAS_VBMI)

typedef char X86Quarter __attribute__((vector_size(64), aligned(1)));

typedef struct {
  X86Quarter quarters[4];
} ByteTable;

/* A permutation looks up 128 entries. */
INLINE uint16 look_up_64_bytes(const ByteTable *table, uint16 levels) {
  typedef char Wide __attribute__((ext_vector_type(64)));
  Wide index = __builtin_astype(levels, Wide), found[2] = {index, index};
  UNROLLED_FOR (i, 2)
    __asm__("vpermi2b %2, %1, %0"
            : "+v"(found[i])
            : "v"(table->quarters[2 * i]), "v"(table->quarters[2 * i + 1]));
  return __builtin_astype(index < (char)0 ? found[1] : found[0], uint16);
}

INLINE Bytes look_up_bytes(const ByteTable *table, Bytes levels) {
  return AS_BYTES(look_up_64_bytes(table, (uint16)(__builtin_astype(levels, uint8), (uint8)0)).lo);
}

INLINE void load_byte_table(ByteTable *table, const uchar *values) {
  UNROLLED_FOR (i, 4)
    table->quarters[i] = ((const X86Quarter *)values)[i];
}

#else

typedef struct {
  Bytes rows[16];
} ByteTable;

/* A shuffle looks up 16 entries, and gives 0 for a negative index. Each row is stored XORed with
 * the one before, so XORing the shuffles of index, index - 16, ... leaves the wanted row. */
INLINE Bytes look_up_bytes(const ByteTable *table, Bytes levels) {
  Bytes index = levels & (uchar)127, low = (uchar)0, high = (uchar)0;
  UNROLLED_FOR (row, 8) {
    low ^= shuffle_row(table->rows[row], index);
    high ^= shuffle_row(table->rows[8 + row], index);
    index -= (uchar)16;
  }
  return blend(low, high, levels);
}

INLINE uint16 look_up_64_bytes(const ByteTable *table, uint16 levels) {
  return (uint16)(__builtin_astype(look_up_bytes(table, AS_BYTES(levels.lo)), uint8),
                  __builtin_astype(look_up_bytes(table, AS_BYTES(levels.hi)), uint8));
}

INLINE void load_byte_table(ByteTable *table, const uchar *values) {
  for (uint row = 0; row < 16; row++) {
    uint4 entries = as_uint4(vload16(row, values));
    if (row % 8)
      entries ^= as_uint4(vload16(row - 1, values));
    table->rows[row] = AS_BYTES((uint8)(entries, entries));
  }
}

#endif
