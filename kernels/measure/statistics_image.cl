/* SPDX-License-Identifier: MIT */
/* The summaries of a raster's lanes. If the host defines LOCATES, they say where the extremes first
 * occur. That costs nothing for each pixel: after a run of pixels, a work-item *marks* its extremes
 * so far with the run's place, in the bits below the level. The least and the greatest mark then
 * tell where to start a short search. */
#include "measure/summary.cl"

#define PLACE_BITS (32 - IN_DEPTH)
#define PLACE_MASK (UINT_MAX >> IN_DEPTH)

typedef struct {
  Totals *lane;
  uint2 *marks;
} State;

#include "lib/walk.cl"

/* A place is a pixel's number on a CPU, and a block's on a GPU, less as many bits as do not fit. */
INLINE uint dropped_bits(Rasters all) {
  all = join_rows(all);
#if !TUNE_CPU
  all.width = (all.width + BLOCK - 1) / BLOCK;
#endif
  return 32 - clz(all.width * all.height >> PLACE_BITS);
}

/* A work-item's places rise, so a mark stays until the level is beaten. */
INLINE void mark(const State *state, uint place) {
  UNROLLED_FOR (lane, LOCATES ? IN_LANES : 0) {
    uint2 *marks = &state->marks[lane];
    marks->x = min(marks->x, state->lane[lane].min << PLACE_BITS | place);
    marks->y = max(marks->y, state->lane[lane].max << PLACE_BITS | (PLACE_MASK - place));
  }
}

/* The number of the first pixel from `place` on that has `level`. */
INLINE uint find_level(Rasters all, uint lane, uint level, uint place) {
  uint start = place << dropped_bits(all);
  all = join_rows(all);
#if !TUNE_CPU
  start = first_pixel_of(all, start);
#endif
  for (uint y = start / all.width, x = start % all.width; y < all.height; y++, x = 0)
    for (__global const uchar *row = all.in + y * all.in_stride; x < all.width; x++)
      if (level_of(read_sample(row, (size_t)x * IN_LANES + lane, IN_BYTES)) == level)
        return y * all.width + x;
  return 0;
}

/* A GPU's work-item gets at most 65536 pixels, which saves it most additions in 64 bits. */
INLINE ulong add_narrow(ulong total, uint term, bool fits) {
  return !TUNE_CPU && fits ? (uint)total + term : total + term;
}

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  UNROLLED_FOR (lane, IN_LANES) {
    uint level = level_of(in[lane]);
    Totals *totals = &state->lane[lane];
    totals->sum = add_narrow(totals->sum, level, true);
    totals->squares = add_narrow(totals->squares, level * level, IN_DEPTH == 8);
    totals->min = min(totals->min, level);
    totals->max = max(totals->max, level);
  }
}

#if TUNE_CPU

/* A vector's even and odd samples are taken apart, which leaves each the room for its square. */
#if IN_BYTES == 1
typedef ushort Pair;
typedef ushort16 Pairs;
typedef uint Quad;
typedef uint8 Quads;
#define as_quads as_uint8
#else
typedef uint Pair;
typedef uint8 Pairs;
typedef ulong Quad;
typedef ulong4 Quads;
#define as_quads as_ulong4
#endif

#define SAMPLE_BITS (8 * IN_BYTES)
#define VECTOR_SAMPLES (32 / IN_BYTES)
#define PERIOD (IN_LANES == 3 ? 3 : 1) /* vectors until the lanes line up again */
#define STEP_PIXELS (PERIOD * VECTOR_SAMPLES / IN_LANES)
#define MAX_STEPS 256 /* before a sum of bytes overflows */

typedef struct __attribute__((packed)) {
  Pairs pairs;
} Unaligned;

typedef struct {
  Pairs min, max, sum;
  Quads both_squares, upper_squares; /* of two neighbours: the first wraps, the second undoes it */
} Running;

INLINE void add_vector(Running *running, Pairs stored) {
  Pairs levels = stored;
#if IN_SWAP
  levels = stored * 0x10001u >> 8 & 0xffff; /* Oclgrind cannot run what two shifts compile to */
#endif
  levels >>= IN_SHIFT;
  if (IN_DEPTH + IN_SHIFT < SAMPLE_BITS)
    levels = levels < (Pair)IN_MAX ? levels : (Pairs)IN_MAX;
  running->min = levels < running->min ? levels : running->min;
  running->max = levels > running->max ? levels : running->max;
  running->sum += levels;
  Quads squares = as_quads(levels * levels);
  running->both_squares += squares;
  running->upper_squares += squares >> 2 * SAMPLE_BITS;
}

/* `first` is the number of the sample in the first element. */
INLINE void fold(const State *state, const Running *running, uint first) {
  union {
    Pairs all;
    Pair at[VECTOR_SAMPLES / 2];
  } low = {running->min}, high = {running->max}, sum = {running->sum};
  union {
    Quads all;
    Quad at[VECTOR_SAMPLES / 4];
  } lower = {running->both_squares - (running->upper_squares << 2 * SAMPLE_BITS)},
    upper = {running->upper_squares};
  UNROLLED_FOR (start, IN_LANES) {
    uint lane = (first + 2 * start) % IN_LANES;
#if IN_LANES == 3
    /* Unrolled, this crashes LLVM 15's SLP vectorizer, and with it the process. */
#pragma nounroll
#else
#pragma unroll
#endif
    for (uint i = start; i < VECTOR_SAMPLES / 2; i += IN_LANES) {
      Totals part = {sum.at[i], i % 2 ? upper.at[i / 2] : lower.at[i / 2], 0, 0, low.at[i],
                     high.at[i]};
      merge(&state->lane[lane], &part);
    }
  }
}

INLINE void add_steps(const State *state, __global const Unaligned *vectors, uint steps) {
  UNROLLED_FOR (phase, PERIOD) {
    Running even = {(Pairs)IN_MAX, (Pairs)0, (Pairs)0, (Quads)0, (Quads)0};
    Running odd = {(Pairs)IN_MAX, (Pairs)0, (Pairs)0, (Quads)0, (Quads)0};
    for (size_t step = 0; step < steps; step++) {
      Pairs pairs = vectors[step * PERIOD + phase].pairs;
      add_vector(&even, pairs & (Pair)((1 << SAMPLE_BITS) - 1));
      add_vector(&odd, pairs >> SAMPLE_BITS);
    }
    fold(state, &even, phase * VECTOR_SAMPLES);
    fold(state, &odd, phase * VECTOR_SAMPLES + 1);
  }
}

INLINE void add_pixels(const State *state, Rasters all) {
  uint dropped = dropped_bits(all);
  Rasters span;
  for (Share share = my_share(all); take_span(&share, &span);) {
    while (span.width >= STEP_PIXELS) {
      uint steps = min(span.width / STEP_PIXELS, (uint)MAX_STEPS);
      add_steps(state, (__global const Unaligned *)span.in, steps);
      mark(state, (share.next - span.width) >> dropped);
      span = span_at(span, steps * STEP_PIXELS, 0, span.width - steps * STEP_PIXELS);
    }
    visit_one_by_one(state, span);
    mark(state, (share.next - max(span.width, 1u)) >> dropped);
  }
}

#else

INLINE void add_pixels(const State *state, Rasters all) {
  uint dropped = dropped_bits(all);
  Walk started = start_walk(all);
  Block block = started.block;
  for (uint index = get_global_id(0); block.span.width > 0; index += get_global_size(0)) {
    Block next = fetch_block(started.all, index + get_global_size(0));
    visit_block(state, &block);
    mark(state, index >> dropped);
    block = next;
  }
}

#endif

INLINE void write_summary(__global Summary *out, Rasters all, uint lane, Totals totals) {
  uint2 marks = {totals.min, totals.max};
  totals.min >>= LOCATES ? PLACE_BITS : 0;
  totals.max >>= LOCATES ? PLACE_BITS : 0;
  *out = summary_of(totals, all.width * all.height, TYPE_UINT32);
  if (LOCATES) {
    out->first_at[0] = find_level(all, lane, totals.min, marks.x & PLACE_MASK);
    out->first_at[1] = find_level(all, lane, totals.max, ~marks.y & PLACE_MASK);
  }
}

/* `results` says which summary of `out` each lane gives. */
KERNEL void image_statistics(__global const uchar *in, ulong in_offset, ulong in_stride, uint width,
                             uint height, uint4 results, __global uint *tally, __global uchar *out,
                             ulong out_offset) {
  __local Totals shared[GROUP];
  __local uint is_last;
  Totals totals[IN_LANES];
  uint2 marks[IN_LANES];
  UNROLLED_FOR (lane, IN_LANES) {
    clear_totals(&totals[lane]);
    marks[lane] = (uint2)(UINT_MAX, 0);
  }
  State state = {totals, marks};
  Rasters all = {in + in_offset, 0, 0, in_stride, 0, 0, width, height};
  if (has_share(tally))
    add_pixels(&state, all);
  UNROLLED_FOR (lane, LOCATES ? IN_LANES : 0) {
    totals[lane].min = marks[lane].x;
    totals[lane].max = marks[lane].y;
  }
  UNROLLED_FOR (lane, IN_LANES)
    merge_group(shared, &totals[lane]);
  UNROLLED_FOR (lane, IN_LANES)
    if (get_local_id(0) == 0 && lane_of(results, lane) != NO_RESULT)
      add_to_tally(channel_in(tally, lane), &totals[lane]);
  if (!is_last_group(tally, &is_last))
    return;
  __global Summary *summaries = AT(Summary, out, out_offset);
  for (uint lane = get_local_id(0); lane < IN_LANES; lane += GROUP)
    if (lane_of(results, lane) != NO_RESULT)
      write_summary(summaries + lane_of(results, lane), all, lane,
                    take_from_tally(channel_in(tally, lane)));
}
