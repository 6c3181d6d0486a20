/* SPDX-License-Identifier: MIT */
/* The neighbourhood filters, as steps. Their parameters must be in range, and their `channels`
 * field is not looked at. Thread safety: any thread. */
#pragma once

#include <clprim/filter.h>

#include "common/ops/local/neighbourhood.h"

ClpStep *clp_blur_step(const ClpSubject *subject, const ClpBlur *params);
ClpStep *clp_sharpen_step(const ClpSubject *subject, const ClpSharpen *params);
ClpStep *clp_morphology_step(const ClpSubject *subject, const ClpMorphology *params);
ClpStep *clp_edges_step(const ClpSubject *subject, const ClpEdges *params);

/* The step borrows the weights. */
ClpStep *clp_convolution_step(const ClpSubject *subject, const ClpConvolution *params);

static inline guint clp_largest_blur(ClpBlurMethod method) {
  return method == CLP_BLUR_MEDIAN || method == CLP_BLUR_BILATERAL ? CLP_MAX_RANK_SIZE
                                                                   : CLP_MAX_RECT_SIZE;
}

static inline guint clp_largest_shape(ClpShape shape) {
  return shape == CLP_SHAPE_RECT ? CLP_MAX_RECT_SIZE : CLP_MAX_MASK_SIZE;
}
