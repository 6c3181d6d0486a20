/* SPDX-License-Identifier: MIT */
/* Curves through points. A curve is immutable, so any thread may evaluate it. */
#pragma once

#include <clprim/curve.h>

#define CLP_CURVE_MAX_LEVEL 65535

typedef struct {
  double in, out;
} ClpCurvePoint;

typedef struct ClpCurve ClpCurve;

/* Takes points in any order, but not two with the same `in`. No points make the identity. */
ClpCurve *clp_curve_new(const ClpCurvePoint *points, guint count, GError **error);

/* Reads "in:out,in:out,...". NULL or blank text is the identity. An error quotes the bad part. */
ClpCurve *clp_curve_parse(const char *text, GError **error);

ClpCurve *clp_curve_ref(ClpCurve *curve);
void clp_curve_unref(ClpCurve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpCurve, clp_curve_unref)

gboolean clp_curve_is_identity(const ClpCurve *curve);

/* The highest `in` and the highest `out` among its points. */
ClpCurvePoint clp_curve_reach(const ClpCurve *curve);

/* The curve is flat beyond its ends. */
double clp_curve_evaluate(const ClpCurve *curve, ClpCurveShape shape, double in);
