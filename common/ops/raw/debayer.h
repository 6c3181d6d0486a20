/* SPDX-License-Identifier: MIT */
/* From a Bayer mosaic to any format, as a step. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"
#include "common/ops/raw/gains.h"

#define CLP_MAX_MATRIX_ENTRY 1000

/* In the order that they apply. */
typedef struct {
  ClpMosaic mosaic;
  ClpGains gains;
  double gain;
  ClpDemosaic method;
  const double *matrix; /* nine, by rows; NULL for none */
  ClpCameraCurve curve;
} ClpDevelopment;

/* For output with the layout and size of `out`, whose planes are not looked at. */
ClpStep *clp_debayer_step_new(ClpContext *context, const ClpDevelopment *development,
                              const ClpFrame *out, GError **error);
