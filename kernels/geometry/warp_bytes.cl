/* SPDX-License-Identifier: MIT */
/* Part of warp.cl: 8-bit gray or luma whose levels stay, in 16-bit arithmetic. A *wide block* is
 * two blocks, and follows a course through a window as in warp_windows.cl. */

#define WIDE_BLOCK (2 * WIDTH)

typedef short Lanes __attribute__((vector_size(2 * WIDE_BLOCK), aligned(1)));
typedef char LaneBytes __attribute__((vector_size(2 * WIDE_BLOCK)));
typedef uchar BlockBytes __attribute__((ext_vector_type(WIDE_BLOCK), aligned(1)));

#define AS_LANES(vector) __builtin_astype(vector, Lanes)
#define AS_LANE_BYTES(vector) __builtin_astype(vector, LaneBytes)
#define IN_ALL_LANES(value) AS_LANES((Uints)((value)*0x10001u))

#if WIDTH == 16
#define times_share __builtin_ia32_pmulhrsw512
#define add_byte_products __builtin_ia32_pmaddubsw512
#else
#define times_share __builtin_ia32_pmulhrsw256
#define add_byte_products __builtin_ia32_pmaddubsw256
#endif

/* Levels have this many bits of fraction while they are mixed. */
#define SPARE_BITS 6

/* A row of windows is a curve, which the processor does not fetch ahead along by itself. */
#define ROWS_AHEAD 20
#define INTO_SECOND_CACHE 2

/* `share` is of 2^15. */
INLINE Lanes mix_lanes(Lanes first, Lanes second, Lanes share) {
  return first + times_share(second - first, share);
}

INLINE Lanes level_in_pairs(Lanes pairs, uint byte) {
  return add_byte_products(AS_LANE_BYTES(pairs),
                           AS_LANE_BYTES(IN_ALL_LANES(1u << (SPARE_BITS + 8 * byte))));
}

/* Positions along one axis. */
typedef struct {
  Lanes whole; /* in the low 7 bits */
  Lanes fraction;
} Positions;

/* A position plus 128 is a float whose upper half ends with the whole part, and whose lower half is
 * the fraction. */
INLINE void raise_course(Course *course, float unit) {
  UNROLLED_FOR (i, 3)
    course->terms[i] = multiply_add(course->terms[i], 1 / unit, i ? 0.0f : 128.0f);
}

INLINE void find_positions(const Course *course, int n, Positions *positions) {
  Uints evens = as_uints(positions_on(course, n, to_reals(LANE_NUMBERS)));
  Uints odds = as_uints(positions_on(course, n, to_reals(LANE_NUMBERS) + 0.5f));
  positions->whole = AS_LANES(evens >> 16 | (odds & 0xffff0000u));
  positions->fraction = AS_LANES((evens & 0xffffu) | odds << 16);
}

#if WIDTH == 16
#include "geometry/warp_bytes_avx512.cl"
#else
#include "geometry/warp_bytes_avx2.cl"
#endif

INLINE Uints warp_wide_block(const Plane *plane, const Course *courses, int n) {
  Positions across, down;
  find_positions(&courses[0], n, &across);
  find_positions(&courses[1], n, &down);
  const size_t stride = plane->stride;
  __global const uchar *from = plane->first + ((const int *)&courses[1].start)[n] * stride +
                               ((const int *)&courses[0].start)[n];
  __builtin_prefetch((const void *)(size_t)(from + ROWS_AHEAD * stride), 0, INTO_SECOND_CACHE);
  Lanes mixed = mix_window(from, stride, &across, &down);
  return __builtin_astype(times_share(mixed, IN_ALL_LANES(1u << (15 - SPARE_BITS))), Uints);
}

/* Makes those of RUN wide blocks that are whole and keep to a window, and gives a bit for each. */
INLINE uint warp_wide_blocks(const Job *job, const Warp *warp, int x, int y) {
  Run run;
  Plane plane;
  find_courses(job, warp, PIXELS, x, 2, y, true, &run);
  open_plane(job, 0, y, &plane);
  UNROLLED_FOR (axis, 2)
    raise_course(&run.courses[PIXELS][axis], POSITION_UNIT);
  const uint made = run.in_windows & ((1u << min((job->out->width - x) / WIDE_BLOCK, RUN)) - 1);
  ROLLED_FOR (uint rest = made; rest; rest &= rest - 1) {
    int n = __builtin_ctz(rest);
    Uints both = warp_wide_block(&plane, run.courses[PIXELS], n);
    __global uchar *to = site_in(job->out, OUT_FORM, 0, x + n * WIDE_BLOCK, y);
    if (TABLES_AFTER)
      both = level_after(job->tables, 0, both & 0xffffu) | level_after(job->tables, 0, both >> 16)
                                                               << 16;
    *(__global BlockBytes *)to = __builtin_convertvector(AS_LANES(both), BlockBytes);
  }
  return made;
}
