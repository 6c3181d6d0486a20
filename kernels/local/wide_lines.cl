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

INLINE void resample_place(const Resampling *how, __global float *floats, int first_line, int place,
                           int lane) {
  float centre = place * how->ratio, scale = 1 / how->unit, sums[LINES] = {0}, total = 0;
  float reach = how->cut == 0 ? SPLINE_REACH * how->unit : how->cut * how->unit + 0.5f;
  int last = how->lines - 1 - first_line, first = centre - reach;
  __global const float *from =
      floats + how->from.first + first_line * (size_t)how->from.line + lane;
  for (int i = first + (first < centre - reach); i < centre + reach; i++) {
    float weight = weight_at(how, i - centre, scale, reach);
    __global const float *at = from + mirrored(i, how->from.places) * (size_t)how->from.place;
    total += weight;
    UNROLLED_FOR (line, LINES)
      sums[line] += weight * at[min((int)line, last) * (size_t)how->from.line];
  }
  __global float *to = floats + how->to.first + first_line * (size_t)how->to.line +
                       place * (size_t)how->to.place + lane;
  UNROLLED_FOR (line, LINES)
    if ((int)line <= last)
      to[line * (size_t)how->to.line] = sums[line] * (1 / total);
}

/* A CPU's work-item takes all the places. */
KERNEL void resample_lines(Resamplings all, __global float *floats) {
  uint group = get_group_id(0);
  const Resampling *how =
      &all.of[(group >= all.of[1].first_group) + (group >= all.of[2].first_group)];
  uint item = (group - how->first_group) * GROUP + get_local_id(0);
#if TUNE_CPU
  for (int place = 0; place < how->to.places; place++)
    for (int lane = 0; lane < how->lanes; lane++)
      resample_place(how, floats, item * LINES, place, lane);
#else
  uint samples = how->to.places * how->lanes, line = item / samples * LINES,
       sample = item % samples;
  if (line < how->lines)
    resample_place(how, floats, line, sample / how->lanes, sample % how->lanes);
#endif
}
