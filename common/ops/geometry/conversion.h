/* SPDX-License-Identifier: MIT */
/* What a converter is asked to do. Plain values. */
#pragma once

#include <clprim/convert.h>

#include "common/image/frame.h"

typedef struct {
  ClpConvert how;
  ClpRect from;           /* the part of the input that is shown; no side is 0 */
  ClpRect to;             /* where in the output, after the turn; no side is 0 */
  double border[4];       /* the rest of the output: R, G, B and alpha, from 0 to 1 */
  gboolean tone_maps;     /* HDR and wide gamut are fitted into SDR, not clipped */
  double mean[3], std[3]; /* of R, G and B, for floats only */
} ClpConversion;

static inline gboolean clp_turn_transposes(ClpTurn turn) {
  return turn == CLP_TURN_CLOCKWISE || turn == CLP_TURN_ANTICLOCKWISE || turn >= CLP_TURN_TRANSPOSE;
}
