/* SPDX-License-Identifier: MIT */
/* OpenCV's two models of a lens. A *ray* is named by where it meets the plane one focal length in
 * front of the camera, and the lens bends it to another point of that plane. Plain values. */
#pragma once

#include <clprim/warp.h>

#include "common/ops/geometry/homography.h"

#define CLP_LENS_COEFFICIENTS 14
#define CLP_FISHEYE_COEFFICIENTS 4

typedef struct {
  double k[12]; /* as in ClpLens, without the sensor's tilt */
  /* The radius of the outermost ray. Beyond it the polynomial turns back, and would show the
   * picture a second time. */
  double reach;
  gboolean fisheye, bends;
} ClpDistortion;

/* What is wrong with a camera matrix, or NULL. */
const char *clp_camera_matrix_fault(const double matrix[9]);

/* Whether there are more coefficients than a fisheye has. */
gboolean clp_lens_exceeds_fisheye(const ClpLens *lens);

ClpDistortion clp_lens_distortion(const ClpLens *lens);

/* From a bent ray to its pixel. As OpenCV's maps do, it leaves the skew out. */
ClpHomography clp_lens_sensor(const ClpLens *lens);

/* As cv::getOptimalNewCameraMatrix(), for a picture of this size. */
ClpHomography clp_lens_fitted_matrix(const ClpLens *lens, guint width, guint height, double alpha);

ClpPoint clp_distortion_apply(const ClpDistortion *distortion, ClpPoint ray);

/* The ray that is bent to `bent`, or if there is none, the outermost one in its direction. */
ClpPoint clp_distortion_undo(const ClpDistortion *distortion, ClpPoint bent);
