/* SPDX-License-Identifier: MIT */
/* Part of warp.cl: 8-bit gray or luma whose levels stay, in 16-bit arithmetic. A *wide block* is
 * two blocks, and follows a course through a window as in warp_avx512.cl.
 *
 * Of two neighbours, one is always in an even column and the other in an odd one, and so with rows.
 * So each of a pixel's four taps is one permute of two rows' 16-bit words. */

#define WIDE_BLOCK (2 * WIDTH)

typedef short Lanes __attribute__((vector_size(64), aligned(1)));
typedef char X86WideBytes __attribute__((vector_size(64)));

#define AS_LANES(vector) __builtin_astype(vector, Lanes)
#define IN_ALL_LANES(value) AS_LANES((Uints)((value)*0x10001u))

/* Levels have this many bits of fraction while they are mixed. */
#define SPARE_BITS 6

/* A row of windows is a curve, which the processor does not fetch ahead along by itself. */
#define ROWS_AHEAD 20
#define INTO_SECOND_CACHE 2

/* Along one axis: the pairs of samples that hold each pixel's even and odd tap. */
typedef struct {
  Lanes even_pair, odd_pair; /* in the low bits */
  Lanes odd_share;           /* of 2^15 */
  int start;
} Taps;

/* Half a position plus 128 is a float whose upper half ends with the whole part, and whose lower
 * half is the fraction. */
INLINE void count_in_pairs(Course *course) {
  UNROLLED_FOR (i, 3)
    course->terms[i] = multiply_add(course->terms[i], 0.5f, i ? 0.0f : 128.0f);
}

INLINE void find_taps(const Course *course, int n, Taps *taps) {
  Uints evens = as_uints(positions_on(course, n, to_reals(LANE_NUMBERS)));
  Uints odds = as_uints(positions_on(course, n, to_reals(LANE_NUMBERS) + 0.5f));
  Lanes fraction = AS_LANES((evens & 0xffffu) | odds << 16), is_past_odd = fraction >> 15;
  taps->odd_pair = AS_LANES(evens >> 16 | (odds & 0xffff0000u));
  taps->even_pair = taps->odd_pair - is_past_odd;
  taps->odd_share = fraction ^ is_past_odd;
  taps->start = ((const int *)&course->start)[n];
}

INLINE Lanes mix_lanes(Lanes even, Lanes odd, Lanes odd_share) {
  return even + __builtin_ia32_pmulhrsw512(odd - even, odd_share);
}

INLINE Lanes byte_of_pairs(Lanes first_row, Lanes second_row, Lanes places, uint byte) {
  return __builtin_ia32_pmaddubsw512(
      __builtin_astype(__builtin_ia32_vpermi2varhi512(first_row, places, second_row), X86WideBytes),
      __builtin_astype(IN_ALL_LANES(1u << (SPARE_BITS + 8 * byte)), X86WideBytes));
}

/* In the row at `from` where `pair` is 0, and two rows further down where it is 1. */
INLINE Lanes mix_across(__global const uchar *from, size_t stride, Lanes pair, const Taps *across) {
  Lanes first = *(__global const Lanes *)from,
        second = *(__global const Lanes *)(from + 2 * stride);
  return mix_lanes(byte_of_pairs(first, second, (pair << 5) + across->even_pair, 0),
                   byte_of_pairs(first, second, (pair << 5) + across->odd_pair, 1),
                   across->odd_share);
}

INLINE Uints warp_wide_block(const Plane *plane, const Course *courses, int n) {
  Taps across, down;
  find_taps(&courses[0], n, &across);
  find_taps(&courses[1], n, &down);
  const size_t stride = plane->stride;
  __global const uchar *from = plane->first + down.start * stride + across.start;
  __builtin_prefetch((const void *)(size_t)(from + ROWS_AHEAD * stride), 0, INTO_SECOND_CACHE);
  Lanes mixed =
      mix_lanes(mix_across(from, stride, down.even_pair, &across),
                mix_across(from + stride, stride, down.odd_pair, &across), down.odd_share);
  return __builtin_astype(__builtin_ia32_pmulhrsw512(mixed, IN_ALL_LANES(1u << (15 - SPARE_BITS))),
                          Uints);
}

/* Makes those of RUN wide blocks that are whole and keep to a window, and gives a bit for each. */
INLINE uint warp_wide_blocks(const Job *job, const Warp *warp, int x, int y) {
  Run run;
  Plane plane;
  find_courses(job, warp, PIXELS, x, 2, y, true, &run);
  open_plane(job, 0, y, &plane);
  UNROLLED_FOR (axis, 2)
    count_in_pairs(&run.courses[PIXELS][axis]);
  const uint made = run.in_windows & ((1u << min((job->out->width - x) / WIDE_BLOCK, RUN)) - 1);
  ROLLED_FOR (uint rest = made; rest; rest &= rest - 1) {
    int n = __builtin_ctz(rest);
    Uints both = warp_wide_block(&plane, run.courses[PIXELS], n);
    __global uchar *to = site_in(job->out, OUT_FORM, 0, x + n * WIDE_BLOCK, y);
    if (TABLES_AFTER)
      both = level_after(job->tables, 0, both & 0xffffu) | level_after(job->tables, 0, both >> 16)
                                                               << 16;
    *(__global WindowBytes *)to = __builtin_convertvector(AS_LANES(both), WindowBytes);
  }
  return made;
}
