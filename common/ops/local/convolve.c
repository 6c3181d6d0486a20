/* SPDX-License-Identifier: MIT */
/* Convolution with the caller's weights, and the unsharp mask, which shares its kernel. */
#include <math.h>

#include "common/ops/local/filters.h"
#include "common/ops/local/gaussian.h"

#define LARGEST_UNROLLED_RADIUS 4

/* As Separable in kernels/local/convolve.cl. */
typedef struct {
  cl_float across[2][CLP_MAX_MASK_SIZE], down[2][CLP_MAX_MASK_SIZE];
  cl_float offset;
  cl_uint sharpens;
  ClpSharpening sharpening;
} SeparableArg;

/* `walk` has only its radii. */
static gboolean separable(const ClpPass *pass, ClpWalk walk, const ClpSheets *sheets,
                          const SeparableArg *arg, GError **error) {
  walk.file = "local/convolve.cl";
  walk.name = "convolve_separable";
  walk.full_layers = 1;
  walk.inner_layers = sizeof(cl_float) / sheets->in.layout.sample.bytes;
  walk.unrolls = walk.radius_x[0] <= LARGEST_UNROLLED_RADIUS;
  ClpCall call;
  clp_call_start(&call);
  CLP_CALL_ADD(&call, *arg);
  return clp_walk_tiles(pass, &walk, sheets, &call, error);
}

/* In sigmas. What lies beyond 4 is at most 0.032 levels of 255, and beyond 4.5 a tenth of that. */
static double reach_for(double amount) {
  return amount > 20 ? 4.5 : 4;
}

static gboolean sharpen(const ClpPass *pass, G_GNUC_UNUSED const ClpSubject *subject,
                        const ClpSheets *sheets, gconstpointer data, GError **error) {
  const ClpSharpen *params = data;
  SeparableArg arg = {
      .sharpens = TRUE,
      .sharpening = {(cl_float)params->amount,
                     (cl_float)(params->threshold * clp_sheets_unit(sheets))},
  };
  double reach = reach_for(params->amount);
  if (lrint(reach * params->sigma) > CLP_MAX_MASK_SIZE / 2)
    return clp_wide_sharpen(pass, sheets, params->sigma, &arg.sharpening, error);
  ClpWalk walk = {0};
  for (guint halved = 0; halved < 2; halved++) {
    double sigma = params->sigma / (1 + halved), weights[CLP_MAX_MASK_SIZE];
    guint radius = walk.radius_x[halved] = walk.radius_y[halved] = lrint(reach * sigma);
    clp_gaussian_weights(sigma, radius, weights);
    for (guint i = 0; i <= 2 * radius; i++)
      arg.across[halved][i] = arg.down[halved][i] = (cl_float)weights[i];
  }
  return separable(pass, walk, sheets, &arg, error);
}

ClpStep *clp_sharpen_step(const ClpSubject *subject, const ClpSharpen *params) {
  static const ClpNeighbourhood filter = {sharpen, .params_size = sizeof *params};
  return clp_neighbourhood_step(&filter, subject, params);
}

static gboolean general(const ClpPass *pass, ClpWalk walk, const ClpSheets *sheets,
                        const ClpConvolution *params, cl_float offset, GError **error) {
  gsize width = params->width | 1, height = params->height | 1;
  float *padded = g_new0(float, width *height);
  for (gsize y = 0; y < params->height; y++)
    for (gsize x = 0; x < params->width; x++)
      padded[y * width + x] = params->weights[y * params->width + x];
  g_autoptr(GBytes) contents = g_bytes_new_take(padded, width * height * sizeof *padded);
  g_autoptr(ClpBuffer) weights = clp_buffer_new_filled(pass->context, contents, error);
  if (!weights)
    return FALSE;
  walk.file = "local/convolve.cl";
  walk.name = "convolve";
  walk.full_layers = walk.inner_layers = 1;
  ClpCall call;
  clp_call_start(&call);
  clp_call_add_mem(&call, weights->mem);
  CLP_CALL_ADD(&call, offset);
  return clp_walk_tiles(pass, &walk, sheets, &call, error);
}

/* An even side gets a last weight of 0. */
static gboolean convolve(const ClpPass *pass, G_GNUC_UNUSED const ClpSubject *subject,
                         const ClpSheets *sheets, gconstpointer data, GError **error) {
  const ClpConvolution *params = data;
  ClpWalk walk = {.radius_x = {params->width / 2, params->width / 2},
                  .radius_y = {params->height / 2, params->height / 2}};
  SeparableArg arg = {.offset = (cl_float)(params->offset * clp_sheets_unit(sheets))};
  if (params->weights)
    return general(pass, walk, sheets, params, arg.offset, error);
  for (guint i = 0; i < params->width; i++)
    arg.across[0][i] = arg.across[1][i] = params->across[i];
  for (guint i = 0; i < params->height; i++)
    arg.down[0][i] = arg.down[1][i] = params->down[i];
  return separable(pass, walk, sheets, &arg, error);
}

ClpStep *clp_convolution_step(const ClpSubject *subject, const ClpConvolution *params) {
  static const ClpNeighbourhood filter = {convolve, .params_size = sizeof *params};
  return clp_neighbourhood_step(&filter, subject, params);
}
