/* SPDX-License-Identifier: MIT */
/* A camera's calibration file. Every error names the file. Thread safety: a calibration never
 * changes, so any thread may use it. */
#pragma once

#include "common/ops/geometry/projection.h"

#define CLP_LARGEST_CALIBRATION (4 << 20)

typedef struct {
  char *name;
  ClpLens lens;
  guint width, height; /* of the pictures that it was made from; 0 if it does not say */
} ClpCalibration;

ClpCalibration *clp_calibration_load(const char *path, GError **error);
ClpCalibration *clp_calibration_parse(const char *name, const char *bytes, gsize size,
                                      GError **error);
void clp_calibration_free(ClpCalibration *calibration);

/* Gives the lens for the same view at another resolution. */
gboolean clp_calibration_scale(const ClpCalibration *calibration, ClpPictureShape picture,
                               ClpLens *lens, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpCalibration, clp_calibration_free)
