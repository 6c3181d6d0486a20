/* SPDX-License-Identifier: MIT */
/* A tensor as a frame that a converter writes. Plain values. */
#pragma once

#include <clprim/tensor.h>

#include "common/ops/geometry/converter.h"

size_t clp_tensor_size(const ClpTensor *tensor);

/* The tensor that starts at `at`. */
ClpFrame clp_tensor_frame(const ClpTensor *tensor, ClpAddress at);

/* `visible` is the part of the input to use, whose pixels are `pixel_aspect` times as wide as high.
 */
ClpConversion clp_tensor_conversion(const ClpTensor *tensor, ClpRect visible, double pixel_aspect,
                                    ClpPlacement *placement);
