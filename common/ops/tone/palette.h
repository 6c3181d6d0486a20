/* SPDX-License-Identifier: MIT */
/* False colour. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"

typedef enum {
  CLP_PALETTE_INFERNO,
  CLP_PALETTE_MAGMA,
  CLP_PALETTE_PLASMA,
  CLP_PALETTE_VIRIDIS,
  CLP_PALETTE_TURBO,
  CLP_PALETTE_IRON,
  CLP_PALETTE_WHITE_HOT,
  CLP_PALETTE_BLACK_HOT,
} ClpPalette;

/* Colours the luma of `in`. `out` is 8-bit RGB, or 4:2:0. */
ClpStep *clp_palette_step_new(ClpContext *context, ClpPalette palette, const ClpLayout *in,
                              const ClpLayout *out, GError **error);
