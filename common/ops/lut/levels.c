/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "common/image/arguments.h"
#include "common/ops/lut/curve.h"
#include "common/runtime/status.h"

/* Every 16-bit level, and one beyond to close the last step. */
#define MAX_COUNT 65537

static gboolean validate_levels(guint bits, const ClpLevels *params, GError **error) {
  if (bits != 8 && bits != 16)
    return clp_reject(error, "bits is %u. Use 8 or 16.", bits);
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpLevels.");
  if (!clp_validate_reserved("params", params->reserved, error))
    return FALSE;
  if (!params->levels || !params->values)
    return clp_reject(error, "params->%s is NULL. Pass count numbers.",
                      params->levels ? "values" : "levels");
  if (params->count < 1 || params->count > MAX_COUNT)
    return clp_reject(error, "params->count is %u. Use 1 to %d.", params->count, MAX_COUNT);
  if ((guint)params->shape > CLP_CURVE_CUBIC)
    return clp_reject(error, "params->shape is not a ClpCurveShape.");
  if ((guint)params->outside > CLP_OUTSIDE_PASS)
    return clp_reject(error, "params->outside is not a ClpOutside.");
  return TRUE;
}

ClpTable *clp_table_new_from_levels(ClpContext *context, guint bits, const ClpLevels *params,
                                    GError **error) {
  if (!clp_validate_context(context, error) || !validate_levels(bits, params, error))
    return NULL;
  ClpCurvePoint *points = g_new(ClpCurvePoint, params->count);
  gint32 lowest = G_MAXINT32, highest = G_MININT32;
  for (guint i = 0; i < params->count; i++) {
    points[i] = (ClpCurvePoint){params->levels[i], params->values[i]};
    lowest = MIN(lowest, params->levels[i]);
    highest = MAX(highest, params->levels[i]);
  }
  g_autoptr(ClpCurve) curve = clp_curve_new(points, params->count, error);
  g_free(points);
  if (!curve) {
    g_prefix_error(error, "params->levels: ");
    return NULL;
  }

  int maximum = (1 << bits) - 1;
  g_autofree guint16 *values = g_new(guint16, maximum + 1);
  for (int level = 0; level <= maximum; level++) {
    gboolean passes = params->outside == CLP_OUTSIDE_PASS && (level < lowest || level >= highest);
    double value = passes ? level : clp_curve_evaluate(curve, params->shape, level);
    values[level] = (guint16)rint(CLAMP(value, 0, maximum));
  }
  return clp_table_new(context, bits, values, error);
}
