/* SPDX-License-Identifier: MIT */
/* Projective maps of the plane. Plain values. */
#pragma once

#include <glib.h>

typedef struct {
  double x, y;
} ClpPoint;

/* A point whose x and y are still to be divided by w. */
typedef struct {
  double x, y, w;
} ClpRay;

typedef struct {
  double m[9]; /* by rows */
} ClpHomography;

ClpHomography clp_homography_of(const double matrix[9]);
ClpHomography clp_homography_scaling(double scale_x, double scale_y, double shift_x,
                                     double shift_y);

/* Takes the corners of the unit square, clockwise from (0, 0), to those of a convex shape. */
ClpHomography clp_homography_from_square(const ClpPoint corners[4]);

ClpHomography clp_homography_then(ClpHomography first, ClpHomography second);

/* It is not finite if there is none. */
ClpHomography clp_homography_inverse(ClpHomography homography);
gboolean clp_homography_is_finite(const ClpHomography *homography);

ClpRay clp_homography_ray(const ClpHomography *homography, ClpPoint point);
ClpPoint clp_homography_apply(const ClpHomography *homography, ClpPoint point);
