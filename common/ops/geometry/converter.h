/* SPDX-License-Identifier: MIT */
/* Conversion, cropping, scaling and turning, as a step. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"
#include "common/ops/geometry/conversion.h"

/* For frames with the layout and size of these, whose planes are not looked at. It holds for one
 * value of `interlaced`, which both have, and waits for no queued work. Transfer and primaries
 * change only from HDR or between gamuts, and only if `out` is SDR. */
ClpConverter *clp_converter_plan(ClpContext *context, const ClpFrame *in, const ClpFrame *out,
                                 const ClpConversion *conversion, GError **error);

/* It belongs to the converter. */
ClpStep *clp_converter_step(ClpConverter *converter);
