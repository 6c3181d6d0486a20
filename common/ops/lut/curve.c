/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/ops/lut/words.h"
#include <clprim/error.h>

typedef struct {
  double in, out;
  double slope; /* of the cubic */
} Knot;

struct ClpCurve {
  guint count;
  Knot knots[];
};

static int compare_knots(const void *a, const void *b) {
  double left = ((const Knot *)a)->in;
  double right = ((const Knot *)b)->in;
  return (left > right) - (left < right);
}

static double width_after(const Knot *knot) {
  return knot[1].in - knot[0].in;
}

static double secant_after(const Knot *knot) {
  return (knot[1].out - knot[0].out) / width_after(knot);
}

/* A weighted harmonic mean of the two secants (Fritsch and Butland) cannot overshoot. */
static double inner_slope(const Knot *before, const Knot *knot) {
  double left = secant_after(before);
  double right = secant_after(knot);
  if (left * right <= 0)
    return 0;
  double left_weight = 2 * width_after(knot) + width_after(before);
  double right_weight = width_after(knot) + 2 * width_after(before);
  return (left_weight + right_weight) / (left_weight / left + right_weight / right);
}

/* The slope of the parabola through the three outer points, limited to keep the shape. */
static double end_slope(const Knot *outer, const Knot *inner) {
  double near = secant_after(outer);
  double far = secant_after(inner);
  double share = width_after(outer) / (width_after(outer) + width_after(inner));
  double slope = near + share * (near - far);
  if (slope * near <= 0)
    return 0;
  return fabs(slope) > 3 * fabs(near) ? 3 * near : slope;
}

static void find_slopes(Knot *knots, guint count) {
  if (count == 2)
    knots[0].slope = knots[1].slope = secant_after(knots);
  if (count <= 2)
    return;
  knots[0].slope = end_slope(&knots[0], &knots[1]);
  for (guint i = 1; i < count - 1; i++)
    knots[i].slope = inner_slope(&knots[i - 1], &knots[i]);
  knots[count - 1].slope = end_slope(&knots[count - 2], &knots[count - 3]);
}

ClpCurve *clp_curve_new(const ClpCurvePoint *points, guint count, GError **error) {
  g_autoptr(ClpCurve) curve = g_atomic_rc_box_alloc0(sizeof(ClpCurve) + count * sizeof(Knot));
  Knot *knots = curve->knots;
  curve->count = count;
  for (guint i = 0; i < count; i++)
    knots[i] = (Knot){.in = points[i].in, .out = points[i].out};
  qsort(knots, count, sizeof(Knot), compare_knots);
  for (guint i = 1; i < count; i++) {
    if (knots[i - 1].in == knots[i].in) {
      g_set_error(error, CLP_ERROR, CLP_ERROR_ARGUMENT,
                  "\"%.0f:%.0f\" and \"%.0f:%.0f\" have the same input level; keep one of them",
                  knots[i - 1].in, knots[i - 1].out, knots[i].in, knots[i].out);
      return NULL;
    }
  }
  find_slopes(knots, count);
  return g_steal_pointer(&curve);
}

static gboolean parse_level(char *text, double *level) {
  guint64 value = 0;
  gboolean ok =
      g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, CLP_CURVE_MAX_LEVEL, &value, NULL);
  *level = (double)value;
  return ok;
}

static gboolean parse_point(const char *text, ClpCurvePoint *point) {
  g_auto(GStrv) levels = g_strsplit(text, ":", 2);
  return g_strv_length(levels) == 2 && parse_level(levels[0], &point->in) &&
         parse_level(levels[1], &point->out);
}

ClpCurve *clp_curve_parse(const char *text, GError **error) {
  g_autofree char *stripped = g_strstrip(g_strdup(text ? text : ""));
  g_auto(GStrv) parts = g_strsplit(stripped, ",", -1);
  guint count = g_strv_length(parts);
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(ClpCurvePoint));
  for (guint i = 0; i < count; i++) {
    ClpCurvePoint point;
    if (!parse_point(parts[i], &point)) {
      g_autofree char *quoted = clp_quote(g_strstrip(parts[i]));
      g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                  "point %u, %s, is not in:out with whole levels from 0 to %d; "
                  "write points as in 0:0,64:100,255:255",
                  i + 1, quoted, CLP_CURVE_MAX_LEVEL);
      return NULL;
    }
    g_array_append_val(points, point);
  }
  return clp_curve_new((ClpCurvePoint *)points->data, count, error);
}

ClpCurve *clp_curve_ref(ClpCurve *curve) {
  return g_atomic_rc_box_acquire(curve);
}

void clp_curve_unref(ClpCurve *curve) {
  g_atomic_rc_box_release(curve);
}

gboolean clp_curve_is_identity(const ClpCurve *curve) {
  return curve->count == 0;
}

ClpCurvePoint clp_curve_reach(const ClpCurve *curve) {
  ClpCurvePoint reach = {0};
  for (guint i = 0; i < curve->count; i++)
    reach = (ClpCurvePoint){curve->knots[i].in, MAX(reach.out, curve->knots[i].out)};
  return reach;
}

/* The last knot at or before `in`, which lies between the ends. */
static const Knot *find_knot(const ClpCurve *curve, double in) {
  guint low = 0;
  guint high = curve->count - 1;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    if (curve->knots[middle].in <= in)
      low = middle;
    else
      high = middle;
  }
  return &curve->knots[low];
}

double clp_curve_evaluate(const ClpCurve *curve, ClpCurveShape shape, double in) {
  if (curve->count == 0)
    return in;
  if (in <= curve->knots[0].in)
    return curve->knots[0].out;
  if (in >= curve->knots[curve->count - 1].in)
    return curve->knots[curve->count - 1].out;

  const Knot *knot = find_knot(curve, in);
  if (shape == CLP_CURVE_STEP)
    return knot->out;
  /* Dividing last keeps a result of exactly one half exact, so that ties round as documented. */
  double along = in - knot->in;
  double line = knot->out + along * (knot[1].out - knot->out) / width_after(knot);
  if (shape == CLP_CURVE_LINEAR)
    return line;
  double t = along / width_after(knot);
  double secant = secant_after(knot);
  return line + along * (1 - t) * ((knot->slope - secant) * (1 - t) - (knot[1].slope - secant) * t);
}
