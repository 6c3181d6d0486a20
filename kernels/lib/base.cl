/* SPDX-License-Identifier: MIT */
/* What every kernel needs. The host defines GROUP and TUNE_CPU: see common/runtime/kernel.h. */
#ifndef BASE_CL
#define BASE_CL

/* A fused multiply-add rounds differently, and only some devices have one. */
#pragma OPENCL FP_CONTRACT OFF

/* Intel's CPU driver vectorises across a group even of one item, which can take it 25 times as long
 * to compile. */
#if TUNE_CPU && defined(cl_intel_vec_len_hint)
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), intel_vec_len_hint(1)))
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif
#define INLINE static inline __attribute__((always_inline))

/* Each AVX2 form has a portable one beside it, which -DCLP_PORTABLE selects. */
#if TUNE_CPU && defined(__AVX2__) && !defined(CLP_PORTABLE)
#define HAVE_AVX2 1
#else
#define HAVE_AVX2 0
#endif

#if HAVE_AVX2 && defined(__AVX512BW__)
#define HAVE_AVX512 1
#else
#define HAVE_AVX512 0
#endif

/* Hints for a CPU, which does not fetch ahead across pages by itself. */
#if HAVE_AVX2
#define FETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#define RARELY(condition) __builtin_expect(condition, 0)
/* An aligned store that passes the caches by. A kernel that uses it ends with END_STREAMING(). */
#define STREAM(value, address) __builtin_nontemporal_store(value, address)
#define END_STREAMING() __builtin_ia32_sfence()
#else
#define FETCH(address)
#define RARELY(condition) (condition)
#endif
#define FETCH_AHEAD(address) FETCH((size_t)(address) + 2048)

/* The typed address of a ClpAddress or ClpPlane. */
#define AT(type, base, offset) ((__global type *)((__global uchar *)(base) + (offset)))

/* Private arrays stay in registers only if every index is a constant.
 *
 * In a loop that unrolls, do not fill a struct and then copy it whole, by assigning or passing it.
 * Mesa 25.0 overlooks that the copy reads it, and drops the stores of all turns but the last. */
#define UNROLLED_FOR(i, count) FULLY_UNROLLED for (uint i = 0; i < (count); i++)

/* Asked only to "unroll", LLVM does so by fours where the count is a function's parameter, and then
 * never again. */
#if defined(__clang__) && !defined(__NV_CL_C_VERSION)
#pragma clang diagnostic ignored "-Wpass-failed"
#define FULLY_UNROLLED _Pragma("clang loop unroll(full)")
#else
#define FULLY_UNROLLED _Pragma("unroll")
#endif

/* For a long body, which takes the compiler as much longer as it is repeated. It takes no
 * arguments, since OpenCL C has no variadic macros, and NVIDIA's compiler holds to that. */
#define ROLLED_FOR _Pragma("nounroll") for

/* Neighbouring work-items take neighbouring indices, so that a GPU's accesses coalesce. */
#define FOR_EACH_IN_GRID(i, count)                                                                 \
  for (uint i = get_global_id(0); i < (count); i += get_global_size(0))

/* A group of one needs no barrier, and PoCL compiles plainer loops for a kernel without any. */
INLINE void group_barrier(void) {
#if GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/* For a large private array. Mesa 25.0 compiles `= {0}` word by word, which can take a minute. */
INLINE void clear_words(uint *words, uint count) {
  for (uint i = 0; i < count; i++)
    words[i] = 0;
}

INLINE uint lane_of(uint4 values, uint lane) {
  return lane == 0 ? values.x : lane == 1 ? values.y : lane == 2 ? values.z : values.w;
}

/* Where share number `part` of `parts` equal ones starts among `count` things. */
INLINE uint share_start(uint count, uint part, uint parts) {
  return (uint)((ulong)count * part / parts);
}

/* Each work-item takes a run of indices, as suits a CPU. */
#define FOR_EACH_IN_SHARE(i, count)                                                                \
  for (int i = share_start(count, get_global_id(0), get_global_size(0)),                           \
           end_##i = share_start(count, get_global_id(0) + 1, get_global_size(0));                 \
       i < end_##i; i++)

/* numerator / denominator, to nearest with ties to even. */
INLINE ulong divide_rounded(ulong numerator, ulong denominator) {
  ulong quotient = numerator / denominator;
  ulong twice_rest = 2 * (numerator - quotient * denominator);
  return quotient + (twice_rest + (quotient & 1) > denominator);
}

/* value / 2^bits, to nearest with ties to even. */
INLINE ulong shift_rounded(ulong value, uint bits) {
  return (value + ((ulong)1 << (bits - 1)) - 1 + ((value >> bits) & 1)) >> bits;
}

/* For 0 <= value < 2^23. The addition does the rounding, where PoCL's rint() is a slow call. */
INLINE uint round_to_even(float value) {
  return as_uint(value + 0x1p23f) - as_uint(0x1p23f);
}

/* As clp_rescale(). */
INLINE uint rescale(uint level, uint from_max, uint to_max) {
  return from_max == to_max ? level : (level * to_max + from_max / 2) / from_max;
}

#endif
