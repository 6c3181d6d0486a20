/* SPDX-License-Identifier: MIT */
/* Motion against a model with a mean and a variance for each pixel. Each frame's exposure is
 * matched to the model first, and what then differs is closed up and labelled.
 *
 * Thread safety: one thread at a time for each model. */
#pragma once

#include <clprim/motion.h>

#include "common/ops/measure/blobs.h"

/* Start from {0}. */
typedef struct {
  ClpFrame like; /* the layout and size that it is for */
  guint64 frames;
  ClpBuffer *states, *exposure, *moved; /* see kernels/temporal/background.cl and moved.cl */
} ClpMotionModel;

void clp_motion_model_clear(ClpMotionModel *model);

/* The mask that motion in `frame` is labelled in, without its memory. */
ClpMask clp_motion_mask(const ClpFrame *frame, const ClpMotion *params);

/* Labels in `mask` what has moved within `visible`. A model of other frames starts anew. */
gboolean clp_motion_label(const ClpPass *pass, ClpMotionModel *model, const ClpFrame *frame,
                          ClpRect visible, const ClpMotion *params, const ClpMask *mask,
                          GError **error);
