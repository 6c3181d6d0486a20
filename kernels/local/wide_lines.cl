/* SPDX-License-Identifier: MIT */
/* The middle of a wide Gaussian blur: shrinks, blurs or enlarges the lines of small arrays of
 * floats. See common/ops/local/wide.c. */
#include "lib/mirror.cl"

#include "local/spline.cl"

/* A work-item makes one place of this many lines, which share their weights. */
#define LINES 8

/* Lines of floats. */
typedef struct {
  uint first;
  uint place, line; /* from one to the next */
  int places;
} Lines;

/* As LinesArg. */
typedef struct {
  Lines from, to;
  int lines, lanes;
  float ratio; /* input places for each output place */
  float unit;  /* input places in the spline's step, or in the Gaussian's deviation */
  float cut;   /* the deviations at which the Gaussian ends, or 0 for the spline */
  uint first_group;
} Resampling;

typedef struct {
  Resampling of[3];
} Resamplings;

/* The Gaussian's last place counts by how much of it lies within the cut. */
INLINE float weight_at(const Resampling *how, float places, float scale, float reach) {
  float distance = places * scale, room = reach - (places < 0 ? -places : places);
  return how->cut == 0 ? spline(distance)
                       : native_exp(-0.5f * distance * distance) * (room < 1 ? room : 1);
}

/* `from` and `to` have where each of the LINES starts. */
INLINE void resample_place(const Resampling *how, __global float *floats, const uint *from,
                           const uint *to, int place, int lane) {
  float centre = place * how->ratio, scale = 1 / how->unit, total = 0;
  float reach = how->cut == 0 ? SPLINE_REACH * how->unit : how->cut * how->unit + 0.5f;
  float8 sums = 0;
  int first = centre - reach;
  ROLLED_FOR (int i = first + (first < centre - reach); i < centre + reach; i++) {
    float weight = weight_at(how, i - centre, scale, reach);
    __global const float *at =
        floats + mirrored(i, how->from.places) * (size_t)how->from.place + lane;
    total += weight;
    sums += weight * (float8)(at[from[0]], at[from[1]], at[from[2]], at[from[3]], at[from[4]],
                              at[from[5]], at[from[6]], at[from[7]]);
  }
  sums *= 1 / total;
  __global float *at = floats + place * (size_t)how->to.place + lane;
  at[to[0]] = sums.s0, at[to[1]] = sums.s1, at[to[2]] = sums.s2, at[to[3]] = sums.s3;
  at[to[4]] = sums.s4, at[to[5]] = sums.s5, at[to[6]] = sums.s6, at[to[7]] = sums.s7;
}

/* Past the last line, that one is done again. */
INLINE void find_lines(const Lines *lines, int first, int count, uint *starts) {
  UNROLLED_FOR (i, LINES)
    starts[i] = lines->first + min(first + (int)i, count - 1) * lines->line;
}

/* A CPU's work-item takes all the places. */
KERNEL void resample_lines(Resamplings all, __global float *floats) {
  uint group = get_group_id(0);
  const Resampling *how =
      &all.of[(group >= all.of[1].first_group) + (group >= all.of[2].first_group)];
  uint item = (group - how->first_group) * GROUP + get_local_id(0);
  uint samples = TUNE_CPU ? 1 : how->to.places * how->lanes, line = item / samples * LINES;
  uint from[LINES], to[LINES];
  find_lines(&how->from, line, how->lines, from);
  find_lines(&how->to, line, how->lines, to);
#if TUNE_CPU
  for (int place = 0; place < how->to.places; place++)
    for (int lane = 0; lane < how->lanes; lane++)
      resample_place(how, floats, from, to, place, lane);
#else
  if (line < how->lines)
    resample_place(how, floats, from, to, item % samples / how->lanes, item % how->lanes);
#endif
}
