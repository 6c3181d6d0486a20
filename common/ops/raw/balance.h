/* SPDX-License-Identifier: MIT */
/* White balance and a colour matrix on colour video. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"
#include "common/image/colour.h"
#include "common/ops/raw/gains.h"

/* As videobalance's properties. */
typedef struct {
  double brightness, contrast, hue, saturation;
} ClpBalance;

/* From the levels of `layout` to those of `out`, which differs only for gray. RGB and gray are
 * adjusted as BT.601 video would be. */
ClpAffine clp_balance_matrix(const ClpLayout *layout, const ClpLayout *out,
                             const ClpBalance *balance);

/* If no component depends on another, gives `matrix` as a table for each. The caller unrefs them.
 */
gboolean clp_matrix_as_tables(ClpContext *context, const ClpLayout *layout, const ClpLayout *out,
                              const ClpAffine *matrix, ClpTable *tables[CLP_MAX_COLOURS]);

/* The gains, and then `matrix`, which is between the levels of `layout`. Not for gray. */
ClpStep *clp_balance_step_new(const ClpLayout *layout, const ClpGains *gains,
                              const ClpAffine *matrix);
