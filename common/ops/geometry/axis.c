/* SPDX-License-Identifier: MIT */
/* Positions are in pixels of the whole frame, with the centre of pixel 0 at 0.5. */
#include "common/ops/geometry/axis.h"

#include <math.h>
#include <string.h>

#define NEGLIGIBLE 1e-9

/* The samples of a grid, or of one of its fields: number first + i * step is at origin + i * pitch.
 */
typedef struct {
  int first, step, count;
  double origin, pitch;
} Samples;

/* One output sample's weights while they are being added up. */
typedef struct {
  const ClpAxisShape *shape;
  int field; /* the input's, or -1 */
  double *weights;
  int lowest, highest;
} Sum;

typedef void (*TapFunc)(Sum *sum, int sample, double weight);

static int sample_covering(const ClpGrid *grid, gboolean by_fields, int pixel) {
  if (!grid->subsampled)
    return pixel;
  return by_fields ? pixel / 4 * 2 + pixel % 2 : pixel / 2;
}

void clp_grid_extent(const ClpGrid *grid, gboolean by_fields, int *first, int *last) {
  int start = (int)grid->start, end = start + (int)grid->length - 1;
  *first = MIN(sample_covering(grid, by_fields, start),
               sample_covering(grid, by_fields, MIN(start + 1, end)));
  *last = MAX(sample_covering(grid, by_fields, end),
              sample_covering(grid, by_fields, MAX(end - 1, start)));
}

static double position_of(const ClpGrid *grid, int sample) {
  return !grid->subsampled ? sample + 0.5 : grid->cosited ? 2 * sample + 0.5 : 2 * sample + 1;
}

static Samples samples_of(const ClpGrid *grid, int field) {
  int start = (int)grid->start, end = start + (int)grid->length - 1, step = field < 0 ? 1 : 2;
  if (field >= 0 && end > start) {
    start += (start ^ field) & 1;
    end -= (end ^ field) & 1;
  }
  int first = sample_covering(grid, field >= 0, start),
      last = sample_covering(grid, field >= 0, end);
  return (Samples){first, step, (last - first) / step + 1, position_of(grid, first),
                   step << (grid->subsampled != 0)};
}

static ClpGrid pixels_of(ClpGrid grid) {
  grid.subsampled = FALSE;
  return grid;
}

static double sinc(double x) {
  return x == 0 ? 1 : sin(G_PI * x) / (G_PI * x);
}

/* `distance` is in input samples, and so is `footprint`, the width of an output sample. */
static double weight_at(ClpScaleMethod method, double distance, double footprint) {
  double x = fabs(distance) / MAX(footprint, 1);
  switch (method) {
  case CLP_SCALE_AREA:
    return MAX(MIN(distance + 0.5, footprint / 2) - MAX(distance - 0.5, -footprint / 2), 0);
  case CLP_SCALE_BILINEAR2:
    return MAX(1 - x, 0);
  case CLP_SCALE_CATROM:
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
  case CLP_SCALE_LANCZOS:
    return x < 3 ? sinc(x) * sinc(x / 3) : 0;
  default:
    return MAX(1 - fabs(distance), 0);
  }
}

static double reach_of(ClpScaleMethod method, double footprint) {
  if (method == CLP_SCALE_AREA)
    return footprint / 2 + 0.5;
  if (method == CLP_SCALE_BILINEAR)
    return 1;
  return MAX(footprint, 1) * (method == CLP_SCALE_LANCZOS ? 3 : method == CLP_SCALE_CATROM ? 2 : 1);
}

/* Shares `weight` out among the samples around `position`. `footprint` is in pixels. */
static void filter(Sum *sum, ClpScaleMethod method, Samples samples, double position,
                   double footprint, double weight, TapFunc tap) {
  double centre = (position - samples.origin) / samples.pitch;
  if (method == CLP_SCALE_NEAREST) {
    int nearest = (int)floor(centre + 0.5 + NEGLIGIBLE);
    tap(sum, samples.first + CLAMP(nearest, 0, samples.count - 1) * samples.step, weight);
    return;
  }
  footprint /= samples.pitch;
  /* OpenCV repeats the edge. Pillow leaves out what is beyond it, and so must have a centre inside.
   */
  gboolean repeats = method == CLP_SCALE_BILINEAR || method == CLP_SCALE_AREA;
  if (!repeats)
    centre = CLAMP(centre, -0.5, samples.count - 0.5);
  double reach = reach_of(method, footprint), total = 0;
  int low = (int)ceil(centre - reach), high = (int)floor(centre + reach);
  if (!repeats) {
    low = MAX(low, 0);
    high = MIN(high, samples.count - 1);
  }
  for (int i = low; i <= high; i++)
    total += weight_at(method, i - centre, footprint);
  for (int i = low; i <= high; i++) {
    double share = weight_at(method, i - centre, footprint) / total;
    if (fabs(share) > NEGLIGIBLE)
      tap(sum, samples.first + CLAMP(i, 0, samples.count - 1) * samples.step, weight * share);
  }
}

static void add_input_sample(Sum *sum, int sample, double weight) {
  sum->weights[sample] += weight;
  sum->lowest = MIN(sum->lowest, sample);
  sum->highest = MAX(sum->highest, sample);
}

static void add_input_pixel(Sum *sum, int pixel, double weight) {
  const ClpAxisShape *shape = sum->shape;
  if (shape->in.subsampled && shape->chroma_resampler == CLP_RESAMPLE_LINEAR)
    filter(sum, CLP_SCALE_BILINEAR, samples_of(&shape->in, sum->field), pixel + 0.5, 1, weight,
           add_input_sample);
  else
    add_input_sample(sum, sample_covering(&shape->in, shape->by_fields, pixel), weight);
}

/* Filters the samples of `grid` for an output sample at `position` that is `pixels` wide. */
static void add_scaled(Sum *sum, const ClpGrid *grid, double position, guint pixels, double weight,
                       TapFunc tap) {
  const ClpAxisShape *shape = sum->shape;
  double along = (position - shape->out.start) * shape->in.length / shape->out.length;
  double footprint =
      (double)(pixels << (shape->by_fields != 0)) * shape->in.length / shape->out.length;
  filter(sum, shape->method, samples_of(grid, sum->field),
         shape->in.start + (shape->reversed ? shape->in.length - along : along), footprint, weight,
         tap);
}

static void add_output_pixel(Sum *sum, int pixel, double weight) {
  ClpGrid pixels = pixels_of(sum->shape->in);
  add_scaled(sum, &pixels, pixel + 0.5, 1, weight, add_input_pixel);
}

static void add_output_sample(Sum *sum, int sample) {
  const ClpAxisShape *shape = sum->shape;
  const ClpGrid *in = &shape->in, *out = &shape->out;
  int field = shape->by_fields ? sample % 2 : -1;
  /* A field comes from the one that would land on it without scaling. Only parities matter here. */
  guint landing = field + out->start + in->start + (shape->reversed ? in->length - 1 : 0);
  sum->field = field < 0 ? -1 : (int)(landing % 2);

  ClpGrid pixels = pixels_of(*out);
  if (!out->subsampled) {
    add_output_pixel(sum, sample, 1);
  } else if (in->subsampled) {
    add_scaled(sum, in, position_of(out, sample), 2, 1, add_input_sample);
  } else if (shape->chroma_resampler == CLP_RESAMPLE_LINEAR) {
    filter(sum, CLP_SCALE_AREA, samples_of(&pixels, field), position_of(out, sample),
           field < 0 ? 2 : 4, 1, add_output_pixel);
  } else {
    filter(sum, CLP_SCALE_NEAREST, samples_of(&pixels, field), 2 * sample - MAX(field, 0) + 0.5, 1,
           1, add_output_pixel);
  }
}

/* The weights that count, from sample `first` on, among those of every output sample. */
typedef struct {
  int first;
  guint start, count;
} Run;

static Run take_run(Sum *sum, int step, GArray *weights) {
  Run run = {sum->lowest, weights->len, (sum->highest - sum->lowest) / step + 1};
  for (int sample = sum->lowest; sample <= sum->highest; sample += step) {
    float weight = (float)sum->weights[sample];
    g_array_append_val(weights, weight);
    sum->weights[sample] = 0;
  }
  return run;
}

/* A tile finds its samples from those of its two ends, so no run may start before the one on its
 * left, as one does that follows a run whose outer weights were zero. Gives the taps that all need.
 */
static guint start_in_order(const ClpAxisShape *shape, const Run *runs, int count, int *starts) {
  guint taps = 0;
  for (int n = 0, lowest = G_MAXINT; n < count; n++) {
    int i = shape->reversed ? n : count - 1 - n;
    starts[i] = lowest = shape->by_fields ? runs[i].first : MIN(lowest, runs[i].first);
    taps = MAX(taps, runs[i].first - starts[i] + runs[i].count);
  }
  for (int i = 0; i < count && !shape->by_fields; i++)
    starts[i] = MIN(starts[i], (int)(shape->in.samples - taps));
  return taps;
}

ClpAxis clp_axis_plan(const ClpAxisShape *shape, GArray *plan) {
  ClpAxis axis = {.start = plan->len};
  clp_grid_extent(&shape->out, shape->by_fields, &axis.first, &axis.last);
  int count = axis.last - axis.first + 1;
  g_autofree double *scratch = g_new0(double, shape->in.samples);
  g_autofree Run *runs = g_new(Run, count);
  g_autofree int *starts = g_new(int, count);
  g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(float));
  for (int i = 0; i < count; i++) {
    Sum sum = {shape, .weights = scratch, .lowest = G_MAXINT};
    add_output_sample(&sum, axis.first + i);
    runs[i] = take_run(&sum, shape->by_fields ? 2 : 1, weights);
  }
  axis.taps = start_in_order(shape, runs, count, starts);

  g_array_set_size(plan, axis.start + count * (axis.taps + 1));
  guint32 *entry = &g_array_index(plan, guint32, axis.start);
  memset(entry, 0, (plan->len - axis.start) * sizeof *entry);
  axis.tap_step = shape->interleaves ? count : 1;
  for (int i = 0; i < count; i++, entry += shape->interleaves ? 1 : axis.taps + 1) {
    entry[0] = starts[i];
    for (gsize tap = 0; tap < runs[i].count; tap++)
      memcpy(entry + (1 + runs[i].first - starts[i] + tap) * axis.tap_step,
             &g_array_index(weights, float, runs[i].start + tap), sizeof(float));
  }
  return axis;
}

float clp_axis_largest_weight(const ClpAxis *axis, const GArray *plan) {
  float largest = 0;
  for (guint i = 0; i < (axis->last - axis->first + 1) * axis->taps; i++)
    largest = MAX(largest, g_array_index(plan, float, axis->start + i + i / axis->taps + 1));
  return largest;
}
