/* SPDX-License-Identifier: MIT */
/* Converts, scales and turns. Each component is filtered from its own samples straight to the
 * places of the output's, with the weights of common/ops/geometry/axis.h.
 *
 * *Across* and *down* are the input's directions, which are the output's y and x if the host
 * defines TRANSPOSED. A sum starts from its first sample and adds weighted differences from that,
 * so that a flat colour stays exactly flat. */
#if !TUNE_CPU
#define WIDTH 1
#endif

#include "lib/base.cl"

/* If the host defines RECOLOURED_FORM, resample_avx2.cl makes each row of RGB into 4:4:4 of that
 * form as it reads it. To the rest, that is the input. */
#define RECOLOURS (HAVE_AVX2 && RECOLOURED_FORM)
#if RECOLOURS
enum {
  STORED_FORM = IN_FORM
};
#undef IN_FORM
#undef PIXELS_MIX
#undef CHROMA_MIXES
#define IN_FORM RECOLOURED_FORM
#define PIXELS_MIX 0
#define CHROMA_MIXES 0
#define KEEPS_LEVELS 1
#endif

#include "geometry/finish.cl"

#define COLUMNS COLUMNS_OF(OUT_FORM)
#define ROWS ROWS_OF(OUT_FORM)

#define ACROSS 0
#define DOWN 1

INLINE const Axis *axis_of(const Job *job, uint grid, uint c, uint direction) {
  return &job->numbers->axes[grid][!is_per_pixel(IN_FORM, c)][direction];
}

/* The number of the first sample, and then the weights. Borders borrow the picture's nearest. */
INLINE __global const uint *taps_at(const Job *job, const Axis *axis, int position) {
  return job->plan + axis->start +
         (min(max(position, axis->first), axis->last) - axis->first) *
             (TUNE_CPU || axis->tap_step == 1 ? axis->taps + 1 : 1);
}

INLINE int samples_in_row(const Job *job, uint c) {
  return (is_per_pixel(IN_FORM, c) ? job->in->width : (job->in->width + 1) / 2) *
         STEP_OF(IN_FORM, c);
}

INLINE int rows_of(const Job *job, uint c) {
  return is_per_pixel(IN_FORM, c) ? job->in->height : job->in->chroma_rows;
}

/* The rows that one output row is filtered from. */
typedef struct {
  __global const uchar *first;
  __global const float *weights;
  uint count;
  size_t step;
} Rows;

INLINE void find_rows(const Job *job, uint grid, uint c, int position, Rows *rows) {
  const Axis *axis = axis_of(job, grid, c, DOWN);
  __global const uint *taps = taps_at(job, axis, position);
  uint by_fields = job->numbers->by_fields, top = taps[0];

  rows->first = row_in(job->in, PLANE_OF(IN_FORM, c), top);
  rows->weights = (__global const float *)taps + 1;
  rows->count = min(axis->taps, ((rows_of(job, c) - 1 - top) >> by_fields) + 1);
  rows->step = (size_t)job->in->stride[PLANE_OF(IN_FORM, c)] << by_fields;
}

INLINE uint lane_in(const Job *job, uint c) {
  return STEP_OF(IN_FORM, c) == 1 ? 0 : job->in->lane[c];
}

/* The table, or null, for sample `index` of a row of the plane that `leader` is in. */
INLINE __global const ushort *table_of_sample(const Job *job, uint grid, uint leader, uint index) {
  __global const ushort *table = 0;
  UNROLLED_FOR (c, TABLES_BEFORE ? 3 : 0)
    if (goes_with(grid, leader, c) && index % STEP_OF(IN_FORM, c) == lane_in(job, c))
      table = job->tables->before[c];
  return table;
}

/* The outputs from `first` to `last` need the samples from `x` up to `y` of a row. */
INLINE int2 span_of(const Job *job, uint grid, uint c, int first, int last) {
  const Axis *axis = axis_of(job, grid, c, ACROSS);
  int one = taps_at(job, axis, first)[0], other = taps_at(job, axis, last)[0];
  return (int2)(min(one, other), max(one, other) + (int)axis->taps) * (int)STEP_OF(IN_FORM, c);
}

/* Whether a rectangle of the output's pixels has any that is no border, or any such chroma. */
INLINE bool shows_picture(const Job *job, int x, int y, int width, int height) {
  int4 picture = job->numbers->picture[PIXELS];
  return !BORDERED || (x <= picture.z && x + width > picture.x && y <= picture.w + 2 &&
                       y + height > picture.y - 2);
}

#if HAVE_AVX2 && PLANNED_BYTES
#include "geometry/resample_avx2.cl"
#elif TUNE_CPU
#include "geometry/resample_cpu.cl"
#else
#include "geometry/resample_gpu.cl"
#endif
