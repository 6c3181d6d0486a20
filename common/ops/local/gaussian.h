/* SPDX-License-Identifier: MIT */
/* Gaussian blurs of sheets. `sigma` is in luma pixels. Thread safety: any thread. */
#pragma once

#include "common/ops/local/sheets.h"

/* As Sharpening in kernels/local/sharpen.cl. The threshold is in the sheets' levels. */
typedef struct {
  cl_float amount, threshold;
} ClpSharpening;

/* `2 * radius + 1` weights that sum to 1. */
void clp_gaussian_weights(double sigma, guint radius, double *weights);

/* With OpenCV's size and weights up to a sigma of 16, and as the next one above that. */
gboolean clp_gaussian(const ClpPass *pass, const ClpSheets *sheets, double sigma, GError **error);

/* These take a time that does not grow with `sigma`, which is above 3.4. The first is cut off at
 * `reach` sigmas. The second sharpens with a whole Gaussian. */
gboolean clp_wide_gaussian(const ClpPass *pass, const ClpSheets *sheets, double sigma, double reach,
                           GError **error);
gboolean clp_wide_sharpen(const ClpPass *pass, const ClpSheets *sheets, double sigma,
                          const ClpSharpening *sharpening, GError **error);
