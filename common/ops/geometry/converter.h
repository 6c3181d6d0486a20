/* SPDX-License-Identifier: MIT */
/* Conversion, cropping, scaling and turning, as a step. Thread safety: any thread. */
#pragma once

#include <clprim/convert.h>

#include "common/fusion/step.h"

typedef struct {
  ClpConvert how;
  ClpRect from;           /* the part of the input that is shown; no side is 0 */
  ClpRect to;             /* where in the output, after the turn; no side is 0 */
  double border[4];       /* the rest of the output: R, G, B and alpha, from 0 to 1 */
  gboolean tone_maps;     /* HDR and wide gamut are fitted into SDR, not clipped */
  double mean[3], std[3]; /* of R, G and B, for floats only */
} ClpConversion;

/* For frames with the layout and size of these, whose planes are not looked at. It holds for one
 * value of `interlaced`, which both have, and waits for no queued work. Transfer and primaries
 * change only from HDR or BT.2020, and only if `out` is SDR. */
ClpConverter *clp_converter_plan(ClpContext *context, const ClpFrame *in, const ClpFrame *out,
                                 const ClpConversion *conversion, GError **error);

/* It belongs to the converter. */
ClpStep *clp_converter_step(ClpConverter *converter);

static inline gboolean clp_turn_transposes(ClpTurn turn) {
  return turn == CLP_TURN_CLOCKWISE || turn == CLP_TURN_ANTICLOCKWISE || turn >= CLP_TURN_TRANSPOSE;
}
