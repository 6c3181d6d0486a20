/* SPDX-License-Identifier: MIT */
/* Where each point of a warp's output comes from. The centre of the first pixel is at (0, 0).
 * Plain values. */
#pragma once

#include "common/ops/geometry/lens.h"

typedef struct {
  ClpHomography to_ray; /* from the output */
  ClpDistortion distortion;
  ClpHomography to_pixel; /* from a bent ray to the input */
  double least_depth;     /* 0, to show nothing whose w puts it behind the viewer, or -INFINITY */
  double magnification;   /* about the most output pixels to one of the input, and at least 1 */
} ClpProjection;

typedef struct {
  guint width, height;
  double pixel_aspect;
} ClpPictureShape;

/* What is shown of the undistorted picture. */
typedef struct {
  double alpha;            /* of clp_lens_fitted_matrix(), or below 0 to keep the lens's matrix */
  const ClpPoint *corners; /* four that fill the output, or NULL. The picture's first is (0, 0) */
  double degrees;          /* clockwise, about the output's centre */
} ClpView;

/* Parses "x,y;x,y;x,y;x,y" into the corners of a convex shape. */
gboolean clp_corners_parse(const char *text, ClpPoint corners[4], GError **error);

/* `to_ray` may be any finite homography. */
ClpProjection clp_projection_through(const ClpLens *lens, ClpHomography to_ray);

ClpProjection clp_projection_of_view(const ClpLens *lens, const ClpView *view, ClpPictureShape in,
                                     ClpPictureShape out);

ClpPoint clp_projection_source(const ClpProjection *projection, ClpPoint output);

/* Turns the rectangle of the input between two corners into the least that holds all that an output
 * of this size shows of it. FALSE if that is nothing. */
gboolean clp_projection_cover(const ClpProjection *projection, guint width, guint height,
                              ClpPoint *low, ClpPoint *high);

/* Whether it is nearer to a quarter turn than to none or a half. */
gboolean clp_angle_is_sideways(double degrees);
