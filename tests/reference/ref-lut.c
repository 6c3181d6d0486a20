/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <math.h>
#include <stdlib.h>

#define MAX_POINTS 32

typedef struct {
  double in, out;
} Point;

typedef struct {
  Point points[MAX_POINTS];
  int n_points;
  gboolean step, cubic;
} Curve;

static int compare_points(const void *a, const void *b) {
  return (int)(((const Point *)a)->in - ((const Point *)b)->in);
}

static Curve read_curve(const char *settings, const char *name) {
  g_autofree char *text = ref_text(settings, name, "");
  g_auto(GStrv) numbers = g_strsplit_set(text, ":,", 2 * MAX_POINTS);
  Curve curve = {
      .step = ref_is(settings, "curve", "step"),
      .cubic = ref_is(settings, "curve", "cubic"),
  };

  for (char **pair = numbers; pair[0] && pair[1]; pair += 2)
    curve.points[curve.n_points++] =
        (Point){g_ascii_strtod(pair[0], NULL), g_ascii_strtod(pair[1], NULL)};
  qsort(curve.points, curve.n_points, sizeof(Point), compare_points);
  return curve;
}

static double run_of(const Curve *curve, int segment) {
  return curve->points[segment + 1].in - curve->points[segment].in;
}

static double slope_of(const Curve *curve, int segment) {
  return (curve->points[segment + 1].out - curve->points[segment].out) / run_of(curve, segment);
}

/* A three-point estimate, held back where it would overshoot. */
static double end_tangent(const Curve *curve, int outer, int inner) {
  const double h0 = run_of(curve, outer), h1 = run_of(curve, inner);
  const double m0 = slope_of(curve, outer), m1 = slope_of(curve, inner);
  const double tangent = ((2 * h0 + h1) * m0 - h0 * m1) / (h0 + h1);

  if (tangent * m0 <= 0)
    return 0;
  return m0 * m1 <= 0 && fabs(tangent) > 3 * fabs(m0) ? 3 * m0 : tangent;
}

/* Fritsch and Butland's weighted harmonic mean. */
static double tangent_at(const Curve *curve, int i) {
  if (curve->n_points == 2)
    return slope_of(curve, 0);
  if (i == 0)
    return end_tangent(curve, 0, 1);
  if (i == curve->n_points - 1)
    return end_tangent(curve, i - 1, i - 2);

  const double before = slope_of(curve, i - 1), after = slope_of(curve, i);
  const double w0 = 2 * run_of(curve, i) + run_of(curve, i - 1);
  const double w1 = run_of(curve, i) + 2 * run_of(curve, i - 1);
  return before * after <= 0 ? 0 : (w0 + w1) / (w0 / before + w1 / after);
}

static double evaluate(const Curve *curve, double x) {
  int i = 0;
  while (i + 1 < curve->n_points && curve->points[i + 1].in <= x)
    i++;

  const Point left = curve->points[i];
  if (curve->step || x <= left.in || i + 1 == curve->n_points)
    return left.out;

  const Point right = curve->points[i + 1];
  const double run = right.in - left.in;
  if (!curve->cubic)
    return left.out + (right.out - left.out) * (x - left.in) / run;

  const double t = (x - left.in) / run, u = 1 - t;
  return u * u * ((1 + 2 * t) * left.out + t * run * tangent_at(curve, i)) +
         t * t * ((1 + 2 * u) * right.out - u * run * tangent_at(curve, i + 1));
}

static void fill_table(const RefJob *job, const Curve *common, const Curve *own, int *table) {
  const double strength = ref_number(job->settings, "strength", 1);
  const gboolean exact = strength == 1 && !common->cubic && own->n_points == 0;

  for (int s = 0; s <= job->input->maximum; s++) {
    const double unchanged = ref_pass_on(job, s);
    double value = common->n_points ? evaluate(common, s) : unchanged;
    value = fmin(value, job->output->maximum);
    if (own->n_points)
      value = fmin(evaluate(own, value), job->output->maximum);
    table[s] = exact ? (int)lrint(value)
                     : ref_round_inexact(job, strength * value + (1 - strength) * unchanged);
  }
}

void ref_lut(const RefJob *job) {
  static const char *const own_names[] = {"red-points", "green-points", "blue-points"};
  const int n_changed = GST_VIDEO_INFO_IS_RGB(&job->input->info) ? 3 : 1;
  const Curve common = read_curve(job->settings, "points");
  g_autofree int *table = ref_new_table(job);

  ref_identity(job);
  for (int c = 0; c < n_changed; c++) {
    const Curve own = read_curve(job->settings, own_names[c]);
    fill_table(job, &common, &own, table);
    ref_apply_table(&job->input->components[c], table, job->output->components[c].samples);
  }
}
