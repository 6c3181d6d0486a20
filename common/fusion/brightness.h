/* SPDX-License-Identifier: MIT */
/* A change of luma that scales the colour by the same gain, on RGB or YUV. The output has the
 * input's layout. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"

/* The new luma is the old one through `table`. */
ClpStep *clp_brightness_step_new(ClpTable *table);

/* The new luma is the gray frame `luma`. */
gboolean clp_brightness_join(const ClpPass *pass, const ClpFrame *in, const ClpFrame *luma,
                             const ClpFrame *out, GError **error);
