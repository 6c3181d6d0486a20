/* SPDX-License-Identifier: MIT */
/* A warp with a conversion, as a step. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"
#include "common/ops/geometry/projection.h"

typedef struct {
  ClpWarp how;
  ClpRect from; /* the part of the input that is the picture, and that positions count from */
  ClpProjection projection;
  /* Unless the first has no memory, these stand in for the projection: x and y, as floats that are
   * `map_step` apart. The output is then not 4:2:2. */
  ClpPlane maps[2];
  guint map_step;
} ClpWarping;

/* For frames with the layout and size of these, whose planes are not looked at. It takes
 * microseconds, and no value of the projection needs another kernel. Colours are converted as by
 * clp_converter_plan(), with tone mapping. */
ClpStep *clp_warp_step_new(ClpContext *context, const ClpFrame *in, const ClpFrame *out,
                           const ClpWarping *warping, GError **error);
