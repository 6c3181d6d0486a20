/* SPDX-License-Identifier: MIT */
/* Tables drawn through a few levels and their values. Thread safety: any thread. */
#pragma once

#include <clprim/table.h>

G_BEGIN_DECLS

/* What lies between two levels. */
typedef enum {
  CLP_CURVE_LINEAR,
  CLP_CURVE_STEP,  /* the lower level's value */
  CLP_CURVE_CUBIC, /* monotone, so it never overshoots the values */
} ClpCurveShape;

/* What a sample below the lowest level, or at or above the highest one, becomes. */
typedef enum {
  CLP_OUTSIDE_HOLD, /* that level's value */
  CLP_OUTSIDE_PASS, /* itself, as in NPP; so end on level 256 to cover all 8-bit samples */
} ClpOutside;

typedef struct {
  const gint32 *levels; /* in any order, but all different */
  const gint32 *values;
  guint count; /* of each, 1 to 65537 */
  ClpCurveShape shape;
  ClpOutside outside;
  guint64 reserved[4]; /* leave at 0 */
} ClpLevels;

/* A table for samples of `bits` bits, 8 or 16. Levels and values may lie beyond the samples' range:
 * the curve is drawn through them as given, then clamped and rounded to nearest, ties to even. */
ClpTable *clp_table_new_from_levels(ClpContext *context, guint bits, const ClpLevels *params,
                                    GError **error);

G_END_DECLS
