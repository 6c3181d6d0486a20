/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/lens.h"

#include <math.h>

#define REACH_STEPS 256
#define FALLING_STEPS 4 /* a rational model may have a narrow blip, which is no turning back */
#define MOST_ROUNDS 40
#define CLOSE_ENOUGH 1e-9

#define FITTED_POINTS 9 /* along each side */
#define OPENCV_ROUNDS 5
#define OPENCV_LEEWAY 0.005 /* of a ray's radius */
#define WIDEST_FISHEYE 5.67 /* the tangent of 80 degrees: a flat picture cannot show 90 */

const char *clp_camera_matrix_fault(const double matrix[9]) {
  ClpHomography all = clp_homography_of(matrix);
  if (!clp_homography_is_finite(&all))
    return "has a number that is not finite";
  if (matrix[0] == 0 || matrix[4] == 0)
    return "has a focal length of zero";
  if (matrix[0] < 0 || matrix[4] < 0)
    return "has a negative focal length";
  if (matrix[2] == 0 && matrix[5] == 0 && matrix[6] != 0 && matrix[7] != 0)
    return "is transposed, as MATLAB's is";
  if (matrix[3] != 0 || matrix[6] != 0 || matrix[7] != 0 || matrix[8] != 1)
    return "is not of the form fx, skew, cx; 0, fy, cy; 0, 0, 1";
  return NULL;
}

static gboolean has_coefficients(const ClpLens *lens, guint first, guint end) {
  gboolean any = FALSE;
  for (guint i = first; i < end; i++)
    any |= lens->distortion[i] != 0;
  return any;
}

gboolean clp_lens_exceeds_fisheye(const ClpLens *lens) {
  return has_coefficients(lens, CLP_FISHEYE_COEFFICIENTS, CLP_LENS_COEFFICIENTS);
}

/* What a ray's radius is multiplied by. */
static double gain_at(const ClpDistortion *distortion, double radius) {
  const double *k = distortion->k;
  if (distortion->fisheye) {
    double angle = atan(radius), a2 = angle * angle;
    return (radius > 0 ? angle / radius : 1) *
           (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  }
  double r2 = radius * radius;
  return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
}

static double bent_radius(const ClpDistortion *distortion, double radius) {
  return radius * gain_at(distortion, radius);
}

/* The tangential and thin-prism terms. */
static ClpPoint shift_at(const ClpDistortion *distortion, ClpPoint ray) {
  const double *k = distortion->k;
  double r2 = ray.x * ray.x + ray.y * ray.y, along = 2 * (k[3] * ray.x + k[2] * ray.y);
  return distortion->fisheye ? (ClpPoint){0, 0}
                             : (ClpPoint){ray.x * along + r2 * (k[3] + k[8] + k[9] * r2),
                                          ray.y * along + r2 * (k[2] + k[10] + k[11] * r2)};
}

ClpPoint clp_distortion_apply(const ClpDistortion *distortion, ClpPoint ray) {
  double gain = gain_at(distortion, hypot(ray.x, ray.y));
  ClpPoint shift = shift_at(distortion, ray);
  return (ClpPoint){ray.x * gain + shift.x, ray.y * gain + shift.y};
}

/* From 0 to nearly a right angle, in steps that are fine near the axis. */
static double radius_at_step(int step) {
  return (double)MAX(step, 0) / (REACH_STEPS - step);
}

static double peak_between(const ClpDistortion *distortion, double low, double high) {
  for (guint i = 0; i < MOST_ROUNDS; i++) {
    double third = (high - low) / 3;
    if (bent_radius(distortion, low + third) < bent_radius(distortion, high - third))
      low += third;
    else
      high -= third;
  }
  return high;
}

static double find_reach(const ClpDistortion *distortion) {
  double last = 0;
  for (int step = 1, falling = 0; step < REACH_STEPS; step++) {
    double bent = bent_radius(distortion, radius_at_step(step));
    falling = bent > last && bent > 0 ? 0 : falling + 1;
    if (falling == FALLING_STEPS)
      return peak_between(distortion, radius_at_step(step - falling - 1),
                          radius_at_step(step - falling + 1));
    last = bent;
  }
  return radius_at_step(REACH_STEPS - 1);
}

ClpDistortion clp_lens_distortion(const ClpLens *lens) {
  ClpDistortion distortion = {
      .fisheye = lens->fisheye,
      .bends = lens->fisheye || has_coefficients(lens, 0, G_N_ELEMENTS(distortion.k)),
  };
  for (guint i = 0; i < G_N_ELEMENTS(distortion.k); i++)
    distortion.k[i] = lens->distortion[i];
  distortion.reach = distortion.bends ? find_reach(&distortion) : INFINITY;
  return distortion;
}

ClpHomography clp_lens_sensor(const ClpLens *lens) {
  const double *m = lens->matrix;
  double cos_x = cos(lens->distortion[12]), sin_x = sin(lens->distortion[12]);
  double cos_y = cos(lens->distortion[13]), sin_y = sin(lens->distortion[13]);
  ClpHomography tilt = {
      {cos_x, 0, 0, -sin_x * sin_y, cos_y, 0, sin_y, -cos_y * sin_x, cos_y * cos_x}};
  return clp_homography_then(tilt, clp_homography_scaling(m[0], m[4], m[2], m[5]));
}

/* Newton's method, which halves the interval instead wherever it would leave it. */
static double unbent_radius(const ClpDistortion *distortion, double bent) {
  const double nudge = 1e-7;
  double low = 0, high = distortion->reach, radius = MIN(bent, high);
  for (guint i = 0; i < MOST_ROUNDS; i++) {
    double excess = bent_radius(distortion, radius) - bent;
    if (fabs(excess) < CLOSE_ENOUGH)
      break;
    *(excess < 0 ? &low : &high) = radius;
    double rise = bent_radius(distortion, radius + nudge) - bent - excess;
    double next = rise > 0 ? radius - excess * nudge / rise : high;
    radius = next > low && next < high ? next : (low + high) / 2;
  }
  return radius;
}

ClpPoint clp_distortion_undo(const ClpDistortion *distortion, ClpPoint bent) {
  ClpPoint ray = bent, shift = {0, 0};
  for (guint i = 0; distortion->bends && i < MOST_ROUNDS; i++) {
    ClpPoint radial = {bent.x - shift.x, bent.y - shift.y}, before = shift;
    double radius = hypot(radial.x, radial.y);
    double gain = radius > 0 ? unbent_radius(distortion, radius) / radius : 1;
    ray = (ClpPoint){radial.x * gain, radial.y * gain};
    shift = shift_at(distortion, ray);
    if (hypot(shift.x - before.x, shift.y - before.y) < CLOSE_ENOUGH)
      break;
  }
  return ray;
}

static ClpPoint within(ClpPoint centre, double radius, ClpPoint point) {
  double distance = hypot(point.x - centre.x, point.y - centre.y);
  if (!(distance > radius))
    return isnan(distance) ? centre : point;
  return isinf(distance) ? centre
                         : (ClpPoint){centre.x + (point.x - centre.x) * radius / distance,
                                      centre.y + (point.y - centre.y) * radius / distance};
}

/* OpenCV stops after a few rounds. People reuse the matrix that it gives, so ours is the same,
 * but for a lens so strong that those rounds end far from the truth. */
static ClpPoint undo_as_opencv(const ClpDistortion *distortion, ClpPoint bent) {
  ClpPoint exact = clp_distortion_undo(distortion, bent), ray = bent;
  if (distortion->fisheye)
    return within((ClpPoint){0, 0}, WIDEST_FISHEYE, exact);
  for (guint i = 0; i < OPENCV_ROUNDS; i++) {
    double gain = gain_at(distortion, hypot(ray.x, ray.y));
    ClpPoint shift = shift_at(distortion, ray);
    if (!(gain > 0))
      return exact;
    ray = (ClpPoint){(bent.x - shift.x) / gain, (bent.y - shift.y) / gain};
  }
  return within(exact, OPENCV_LEEWAY * hypot(exact.x, exact.y), ray);
}

typedef struct {
  double low, high;
} Span;

/* The focal length and centre along an axis, between those that show either span. */
static void fit_axis(Span inner, Span outer, guint length, double alpha, double *focal,
                     double *centre) {
  if (!(inner.high > inner.low)) /* such as of a single column */
    return;
  double tight = (length - 1) / (inner.high - inner.low);
  double wide = (length - 1) / (outer.high - outer.low);
  *focal = tight * (1 - alpha) + wide * alpha;
  *centre = -tight * inner.low * (1 - alpha) - wide * outer.low * alpha;
}

static void note_position(double position, guint index, Span *inner, Span *outer) {
  *outer = (Span){MIN(outer->low, position), MAX(outer->high, position)};
  if (index == 0)
    inner->low = MAX(inner->low, position);
  if (index == FITTED_POINTS - 1)
    inner->high = MIN(inner->high, position);
}

ClpHomography clp_lens_fitted_matrix(const ClpLens *lens, guint width, guint height, double alpha) {
  const guint last = FITTED_POINTS - 1;
  ClpDistortion distortion = clp_lens_distortion(lens);
  ClpHomography from_pixel = clp_homography_inverse(clp_lens_sensor(lens));
  Span inner[2] = {{-INFINITY, INFINITY}, {-INFINITY, INFINITY}};
  Span outer[2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
  for (guint y = 0; y <= last; y++) {
    for (guint x = 0; x <= last; x += y % last ? last : 1) {
      ClpPoint pixel = {x * (width - 1.0) / last, y * (height - 1.0) / last};
      ClpPoint ray = undo_as_opencv(&distortion, clp_homography_apply(&from_pixel, pixel));
      note_position(ray.x, x, &inner[0], &outer[0]);
      note_position(ray.y, y, &inner[1], &outer[1]);
    }
  }
  const double *own = lens->matrix;
  ClpHomography fitted = clp_homography_scaling(own[0], own[4], own[2], own[5]);
  fit_axis(inner[0], outer[0], width, alpha, &fitted.m[0], &fitted.m[2]);
  fit_axis(inner[1], outer[1], height, alpha, &fitted.m[4], &fitted.m[5]);
  return fitted;
}
