/* SPDX-License-Identifier: MIT */
#include "common/ops/local/gaussian.h"

#include <math.h>

#include "common/ops/local/tiles.h"

#define WIDEST_DIRECT_SIGMA 16
#define LARGEST_RADIUS (4 * WIDEST_DIRECT_SIGMA)
#define LARGEST_UNROLLED_RADIUS 10

/* As Weights in kernels/local/gaussian.cl. */
typedef struct {
  cl_ushort of[2][LARGEST_RADIUS + 1];
} GaussianArg;

void clp_gaussian_weights(double sigma, guint radius, double *weights) {
  double total = weights[radius] = 1;
  for (guint i = 1; i <= radius; i++) {
    weights[radius - i] = weights[radius + i] = exp(-0.5 * i * i / (sigma * sigma));
    total += 2 * weights[radius + i];
  }
  for (guint i = 0; i <= 2 * radius; i++)
    weights[i] /= total;
}

/* Rounds the weights from the outside in, and carries each error to the next. OpenCV does the same,
 * and at 8 bits any other rounding is more than a level away from it on some pictures. Gives the
 * radius of those that are not 0. */
static guint round_weights(double sigma, double reach, guint one, cl_ushort *rounded) {
  guint radius = (guint)lrint(2 * reach * sigma + 1) / 2, used = 0;
  double weights[2 * LARGEST_RADIUS + 1], carried = 0;
  clp_gaussian_weights(sigma, radius, weights);
  rounded[0] = (cl_ushort)one; /* it wraps only if it is alone, and is then not used */
  for (guint i = radius; i > 0; i--) {
    carried += weights[radius + i] * one;
    rounded[i] = (cl_ushort)lrint(carried);
    carried -= rounded[i];
    rounded[0] -= 2 * rounded[i];
    used = MAX(used, rounded[i] ? i : 0);
  }
  return used;
}

gboolean clp_gaussian(const ClpPass *pass, const ClpSheets *sheets, double sigma, GError **error) {
  guint bytes = sheets->in.layout.sample.bytes;
  double reach = bytes == 1 ? 3 : 4;
  if (sigma > WIDEST_DIRECT_SIGMA)
    return clp_wide_gaussian(pass, sheets, sigma, reach, error);
  ClpWalk walk = {"local/gaussian.cl", "gaussian", .full_layers = 1, .inner_layers = 1};
  GaussianArg weights = {0};
  for (guint halved = 0; halved < 2; halved++)
    walk.radius_x[halved] = walk.radius_y[halved] =
        round_weights(sigma / (1 + halved), reach, 1U << 8 * bytes, weights.of[halved]);
  /* A last weight of 0 lets two radii share a GPU's program. */
  guint radius = walk.radius_x[0];
  walk.unrolls = radius <= LARGEST_UNROLLED_RADIUS;
  walk.has_windows = radius <= 2;
  if (pass->context->tuning == CLP_TUNING_GPU && walk.unrolls && radius > 2)
    walk.radius_x[0] = walk.radius_y[0] = radius + radius % 2;
  ClpCall call;
  clp_call_start(&call);
  CLP_CALL_ADD(&call, weights);
  return clp_walk_separably(pass, &walk, sheets, &call, error);
}
