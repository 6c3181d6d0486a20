/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "common/ops/local/columns.h"
#include "common/ops/local/filters.h"
#include "common/ops/local/gaussian.h"

/* As Falloff in kernels/local/bilateral.cl. */
typedef struct {
  cl_float across[2], down[2];
  cl_float level;
} BilateralArg;

static gboolean box(const ClpPass *pass, const ClpSheets *sheets, guint radius, GError **error) {
  ClpWalk walk = {"local/box.cl", "box", .full_layers = 1, .inner_layers = 1,
                  .wants_more_items = TRUE};
  clp_walk_set_radius(&walk, radius);
  ClpCall call;
  clp_call_start(&call);
  return clp_walk_rectangle(pass, &walk, CLP_COLUMN_MEAN, sheets, &call, error);
}

static gboolean median(const ClpPass *pass, const ClpSheets *sheets, guint radius, GError **error) {
  ClpWalk walk = {"local/median.cl",         "median",          .replicates = TRUE,
                  .full_layers = 1,          .inner_layers = 1, .unrolls = radius <= 2,
                  .has_windows = radius == 1};
  clp_walk_set_radius(&walk, radius);
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "LARGEST_RADIUS", CLAMP(radius, 1, 3));
  return clp_walk_tiles(pass, &walk, sheets, &call, error);
}

/* The power of 2 that a Gaussian has at a distance of 1. A sigma of 0 leaves only the centre. */
static cl_float falloff_of(double sigma) {
  return (cl_float)(-0.5 / G_LN2 / MAX(sigma * sigma, 1e-4));
}

static gboolean bilateral(const ClpPass *pass, const ClpSheets *sheets, const ClpBlur *params,
                          GError **error) {
  gboolean on_cpu = pass->context->tuning == CLP_TUNING_CPU;
  ClpWalk walk = {"local/bilateral.cl",
                  "bilateral",
                  .full_layers = on_cpu ? 1 + sizeof(cl_float) / sheets->in.layout.sample.bytes : 1,
                  .inner_layers = !on_cpu,
                  .unrolls = params->size <= 5,
                  .wants_more_items = TRUE};
  clp_walk_set_radius(&walk, params->size / 2);
  cl_float whole = falloff_of(params->sigma), halved = falloff_of(params->sigma / 2);
  BilateralArg falloff = {
      {whole, halved}, {whole, halved}, falloff_of(params->sigma_color * clp_sheets_unit(sheets))};
  ClpCall call;
  clp_call_start(&call);
  CLP_CALL_ADD(&call, falloff);
  return clp_walk_tiles(pass, &walk, sheets, &call, error);
}

static gboolean blur(const ClpPass *pass, G_GNUC_UNUSED const ClpSubject *subject,
                     const ClpSheets *sheets, gconstpointer data, GError **error) {
  const ClpBlur *params = data;
  switch (params->method) {
  case CLP_BLUR_BOX:
    return box(pass, sheets, params->size / 2, error);
  case CLP_BLUR_MEDIAN:
    return median(pass, sheets, params->size / 2, error);
  case CLP_BLUR_BILATERAL:
    return bilateral(pass, sheets, params, error);
  default:
    return clp_gaussian(pass, sheets, params->sigma, error);
  }
}

static guint radius_of(gconstpointer data) {
  const ClpBlur *params = data;
  return params->method == CLP_BLUR_GAUSSIAN ? 0 : params->size / 2;
}

ClpStep *clp_blur_step(const ClpSubject *subject, const ClpBlur *params) {
  static const ClpNeighbourhood filter = {blur, .params_size = sizeof *params, .radius = radius_of};
  return clp_neighbourhood_step(&filter, subject, params);
}
