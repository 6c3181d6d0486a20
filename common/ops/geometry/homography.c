/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/homography.h"

#include <float.h>
#include <math.h>

ClpHomography clp_homography_of(const double matrix[9]) {
  ClpHomography homography;
  for (guint i = 0; i < 9; i++)
    homography.m[i] = matrix[i];
  return homography;
}

ClpHomography clp_homography_scaling(double scale_x, double scale_y, double shift_x,
                                     double shift_y) {
  return (ClpHomography){{scale_x, 0, shift_x, 0, scale_y, shift_y, 0, 0, 1}};
}

ClpHomography clp_homography_from_square(const ClpPoint corners[4]) {
  ClpPoint a = corners[0], b = corners[1], c = corners[2], d = corners[3];
  ClpPoint excess = {a.x - b.x + c.x - d.x, a.y - b.y + c.y - d.y}; /* over a parallelogram */
  double area = (b.x - c.x) * (d.y - c.y) - (d.x - c.x) * (b.y - c.y);
  double g = (excess.x * (d.y - c.y) - (d.x - c.x) * excess.y) / area;
  double h = ((b.x - c.x) * excess.y - excess.x * (b.y - c.y)) / area;
  return (ClpHomography){{b.x - a.x + g * b.x, d.x - a.x + h * d.x, a.x, b.y - a.y + g * b.y,
                          d.y - a.y + h * d.y, a.y, g, h, 1}};
}

ClpHomography clp_homography_then(ClpHomography first, ClpHomography second) {
  ClpHomography both = {{0}};
  for (guint i = 0; i < 9; i++)
    for (guint k = 0; k < 3; k++)
      both.m[i] += second.m[i / 3 * 3 + k] * first.m[k * 3 + i % 3];
  return both;
}

static double cofactor(const double *m, guint row, guint column) {
  guint below = (row + 1) % 3 * 3, above = (row + 2) % 3 * 3;
  guint right = (column + 1) % 3, left = (column + 2) % 3;
  return m[below + right] * m[above + left] - m[below + left] * m[above + right];
}

ClpHomography clp_homography_inverse(ClpHomography homography) {
  const double *m = homography.m;
  double determinant = 0, rounding = 0;
  for (guint i = 0; i < 3; i++) {
    determinant += m[i] * cofactor(m, 0, i);
    rounding += fabs(m[i] * cofactor(m, 0, i)) * 64 * DBL_EPSILON;
  }
  ClpHomography inverse;
  for (guint i = 0; i < 9; i++)
    inverse.m[i] = fabs(determinant) > rounding ? cofactor(m, i % 3, i / 3) / determinant : NAN;
  return inverse;
}

gboolean clp_homography_is_finite(const ClpHomography *homography) {
  gboolean finite = TRUE;
  for (guint i = 0; i < 9; i++)
    finite &= isfinite(homography->m[i]) != 0;
  return finite;
}

ClpRay clp_homography_ray(const ClpHomography *homography, ClpPoint point) {
  const double *m = homography->m;
  return (ClpRay){m[0] * point.x + m[1] * point.y + m[2], m[3] * point.x + m[4] * point.y + m[5],
                  m[6] * point.x + m[7] * point.y + m[8]};
}

ClpPoint clp_homography_apply(const ClpHomography *homography, ClpPoint point) {
  ClpRay ray = clp_homography_ray(homography, point);
  return (ClpPoint){ray.x / ray.w, ray.y / ray.w};
}
