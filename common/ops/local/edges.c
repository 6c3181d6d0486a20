/* SPDX-License-Identifier: MIT */
#include "common/ops/local/filters.h"

/* As Edges in kernels/local/edges.cl. */
typedef struct {
  cl_float corner, side; /* the weights of a gradient's rows */
  cl_float gain;
  cl_float black, white;
} EdgesArg;

static gboolean edges(const ClpPass *pass, const ClpSubject *subject, const ClpSheets *sheets,
                      gconstpointer data, GError **error) {
  const ClpEdges *params = data;
  gboolean is_scharr = params->method == CLP_EDGES_SCHARR;
  EdgesArg arg = {is_scharr ? 3 : 1, is_scharr ? 10 : 2, (cl_float)params->gain,
                  (cl_float)subject->layout.black, (cl_float)subject->layout.white};
  ClpWalk walk = {"local/edges.cl", "edges",           {1, 1},         {1, 1},
                  .full_layers = 1, .inner_layers = 1, .unrolls = TRUE};
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "LAPLACIAN", params->method == CLP_EDGES_LAPLACIAN);
  CLP_CALL_ADD(&call, arg);
  return clp_walk_tiles(pass, &walk, sheets, &call, error);
}

ClpStep *clp_edges_step(const ClpSubject *subject, const ClpEdges *params) {
  static const ClpNeighbourhood filter = {edges, sizeof *params, TRUE};
  return clp_neighbourhood_step(&filter, subject, params);
}
