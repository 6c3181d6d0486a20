/* SPDX-License-Identifier: MIT */
/* Remapping, perspective warps and lens correction. Each also converts between the formats of
 * `src` and `dst`, in the same pass. These share no byte, and a 4:2:0 ROI starts at even
 * coordinates. No call needs scratch or allocates device memory.
 *
 * Coordinates count from a frame's ROI, and the centre of its first pixel is (0, 0), as in OpenCV
 * and NPP.
 *
 * Thread safety: any thread. */
#pragma once

#include <clprim/convert.h>

G_BEGIN_DECLS

/* NULL in a call is all zeros. */
typedef struct {
  ClpScaleMethod method; /* CLP_SCALE_BILINEAR, CLP_SCALE_NEAREST or CLP_SCALE_CATROM */
  double border[4];      /* what lies outside `src`: R, G, B and alpha, from 0 to 1 */
  guint64 reserved[4];   /* must be 0 */
} ClpWarp;

/* A camera, as cv::calibrateCamera() or cv::fisheye::calibrate() describes it. */
typedef struct {
  double matrix[9]; /* by rows: fx, skew, cx, 0, fy, cy, 0, 0, 1 */
  /* k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x and tau y; of a fisheye, k1 to k4. */
  double distortion[14];
  gboolean fisheye;
  guint64 reserved[4]; /* must be 0 */
} ClpLens;

/* The maps have a float for each pixel of the ROI of `dst`, which says where in `src` it comes
 * from. If `map_y` is NULL, `map_x` has pairs of x and y. NaN gives the border. */
gboolean clp_remap(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                   const ClpPlane *map_x, const ClpPlane *map_y, const ClpWarp *params,
                   GError **error);

/* `matrix`, by rows, takes a point of `src` to its place in `dst`. */
gboolean clp_warp_perspective(ClpContext *context, const ClpVideoFrame *src,
                              const ClpVideoFrame *dst, const double matrix[9],
                              const ClpWarp *params, GError **error);

/* `dst` gets what a camera with `new_matrix` and no distortion would see. NULL is the lens's own
 * matrix. Beyond where the distortion's polynomial turns back, there is border. */
gboolean clp_undistort(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                       const ClpLens *lens, const double new_matrix[9], const ClpWarp *params,
                       GError **error);

G_END_DECLS
