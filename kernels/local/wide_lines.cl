/* SPDX-License-Identifier: MIT */
/* The middle of a wide Gaussian blur: shrinks, blurs or enlarges the lines of small arrays of
 * floats. See common/ops/local/wide.c. */
#define WIDTH (TUNE_CPU ? 8 : 1)
#include "lib/mirror.cl"
#include "lib/vectors.cl"

#include "local/nodes.cl"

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
  float unit; /* input places in the spline's step, or in the Gaussian's deviation */
  float cut;  /* the deviations at which the Gaussian ends, or 0 for the spline */
  uint first_group;
} Resampling;

typedef struct {
  Resampling of[3];
} Resamplings;

/* The Gaussian's last place counts by how much of it lies within the cut. */
INLINE float weight_at(const Resampling *how, float places, float scale, float reach) {
  float distance = places * scale, room = reach - (places < 0 ? -places : places);
  return how->cut == 0 ? spline(distance) : bell(distance) * (room < 1 ? room : 1);
}

/* One place of WIDTH lines, which share their weights and start at `from` and `to`. */
INLINE void resample_place(const Resampling *how, __global float *floats, Uints from, Uints to,
                           int place, int lane) {
  float centre, scale = 1 / how->unit, total = 0;
  int whole = place_among(place, how->to.places, how->from.places, &centre);
  float reach = how->cut == 0 ? SPLINE_REACH * how->unit : how->cut * how->unit + 0.5f;
  Reals sums = 0;
  int first = centre - reach;
  ROLLED_FOR (int i = first + (first < centre - reach); i < centre + reach; i++) {
    float weight = weight_at(how, i - centre, scale, reach);
    __global const float *at =
        floats + mirrored(whole + i, how->from.places) * (size_t)how->from.place + lane;
    total += weight;
    sums += weight * gather(at, from);
  }
  sums *= 1 / total;
  UNROLLED_FOR (i, WIDTH)
    floats[place * (size_t)how->to.place + lane + ((const uint *)&to)[i]] =
        ((const float *)&sums)[i];
}

/* Past the last line, that one is done again. */
INLINE Uints starts_of(const Lines *lines, int first, int count) {
  return lines->first + as_uints(min(first + LANE_NUMBERS, (Ints)(count - 1))) * lines->line;
}

/* A CPU's work-item takes all the places. */
KERNEL void resample_lines(Resamplings all, __global float *floats) {
  uint group = get_group_id(0);
  const Resampling *how =
      &all.of[(group >= all.of[1].first_group) + (group >= all.of[2].first_group)];
  uint item = (group - how->first_group) * GROUP + get_local_id(0);
  uint samples = TUNE_CPU ? 1 : how->to.places * how->lanes, line = item / samples * WIDTH;
  Uints from = starts_of(&how->from, line, how->lines), to = starts_of(&how->to, line, how->lines);
#if TUNE_CPU
  for (int place = 0; place < how->to.places; place++)
    for (int lane = 0; lane < how->lanes; lane++)
      resample_place(how, floats, from, to, place, lane);
#else
  if (line < how->lines)
    resample_place(how, floats, from, to, item % samples / how->lanes, item % how->lanes);
#endif
}
