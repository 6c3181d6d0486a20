/* SPDX-License-Identifier: MIT */
/* Applies a look that plain tables cannot, to RGB or YUV frames.
 *
 * Thread safety: nothing here changes once it is made, and making it waits for no queued work. */
#pragma once

#include "common/ops/lut/look.h"
#include "common/ops/lut/nodes.h"

typedef struct ClpGrade ClpGrade;

/* Prepares `look`, apart from its interpolation and strength, for frames with the model, depth and
 * colorimetry of `layout`, which become those of `out`. Only the matrix and range of YUV may
 * differ. It keeps a reference to `nodes`, which come from the look's data. */
ClpGrade *clp_grade_new(ClpContext *context, const ClpLook *look, ClpNodes *nodes,
                        const ClpLayout *layout, const ClpLayout *out, GError **error);
void clp_grade_free(ClpGrade *grade);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpGrade, clp_grade_free)

/* RGB frames may be the same pixels. */
gboolean clp_grade_apply(const ClpPass *pass, const ClpGrade *grade, ClpInterpolation interpolation,
                         double strength, const ClpFrame *in, const ClpFrame *out, GError **error);
