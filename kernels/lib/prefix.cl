/* SPDX-License-Identifier: MIT */
/* Running sums of 32-bit values: of floats if FLOATS is 1, else of integers, which wrap. */
#ifndef PREFIX_CL
#define PREFIX_CL

#include "lib/group.cl"

#if FLOATS
typedef float Value;
typedef float4 Value4;
typedef float8 Value8;
#define as_value as_float
#else
typedef uint Value;
typedef uint4 Value4;
typedef uint8 Value8;
#define as_value as_uint
#endif

#if defined(__NV_CL_C_VERSION) && GROUP >= 32 && !defined(CLP_PORTABLE)
#define HAVE_WARPS 1
#else
#define HAVE_WARPS 0
#endif

#if TUNE_CPU

typedef struct __attribute__((packed)) {
  Value8 values;
} Unaligned8;

/* Inclusive. Only the last step crosses the halves, which is the slow kind of shuffle. */
INLINE Value8 running_sums(Value8 v) {
  const Value zero = 0;
  v += (Value8)(zero, v.s012, zero, v.s456);
  v += (Value8)(zero, zero, v.s01, zero, zero, v.s45);
  return v + (Value8)((Value4)zero, v.s3333);
}

/* How many of `count` values lie before the first place that is aligned for eight. */
INLINE uint values_until_aligned(__global const Value *to, uint count) {
  return min((uint)(-(size_t)to % sizeof(Value8) / sizeof(Value)), count);
}

#elif HAVE_WARPS

#define WARPS (GROUP / 32)
#define GROUP_SUMS WARPS

INLINE uint my_lane(void) {
  return get_local_id(0) % 32;
}

INLINE Value from_lane(Value value, uint lane) {
  uint bits;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;"
               : "=r"(bits)
               : "r"(as_uint(value)), "r"(lane));
  return as_value(bits);
}

/* 0 for the first `distance` lanes. */
INLINE Value from_earlier_lane(Value value, uint distance) {
  uint bits;
  asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;"
               : "=r"(bits)
               : "r"(as_uint(value)), "r"(distance));
  return my_lane() >= distance ? as_value(bits) : 0;
}

/* Inclusive. */
INLINE Value warp_running_sum(Value value) {
  UNROLLED_FOR (step, 5)
    value += from_earlier_lane(value, 1 << step);
  return value;
}

/* The sum over the warps before this one, each of which has its own `sum` in its last lane. */
INLINE Value sum_before_warp(__local Value *shared, Value sum, Value *total) {
  uint warp = get_local_id(0) / 32;
  if (my_lane() == 31)
    shared[warp] = sum;
  group_barrier();
  Value before = 0;
  *total = 0;
  UNROLLED_FOR (i, WARPS) {
    before = i == warp ? *total : before;
    *total += shared[i];
  }
  return before;
}

INLINE Value sum_before_item(__local Value *shared, Value value, Value *total) {
  Value sum = warp_running_sum(value);
  return from_earlier_lane(sum, 1) + sum_before_warp(shared, sum, total);
}

#else

#define GROUP_SUMS GROUP

/* The sum over the work-items before this one; `*total` gets the sum over all. `shared` has
 * GROUP_SUMS entries, and is in use until the next barrier. */
INLINE Value sum_before_item(__local Value *shared, Value value, Value *total) {
  ADD_EARLIER_ITEMS(shared, value);
  uint item = get_local_id(0);
  *total = shared[GROUP - 1];
  return item > 0 ? shared[item - 1] : 0;
}

#endif

#if !TUNE_CPU

/* Turns GROUP * `run` values into their exclusive or inclusive running sums, and gives the total.
 * Each work-item takes `run` neighbours. */
INLINE Value scan_in_local(__local Value *values, uint run, bool inclusive, __local Value *shared) {
  __local Value *mine = values + get_local_id(0) * run;
  Value sum = 0, total;
  group_barrier();
  UNROLLED_FOR (i, run)
    sum += mine[i];
  sum = sum_before_item(shared, sum, &total);
  UNROLLED_FOR (i, run) {
    Value next = sum + mine[i];
    mine[i] = inclusive ? next : sum;
    sum = next;
  }
  group_barrier();
  return total;
}

#endif

#endif
