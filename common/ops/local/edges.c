/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "common/ops/local/filters.h"
#include "common/ops/local/hysteresis.h"
#include "common/ops/measure/label.h"

#define STRONGEST_GRADIENT (8 * 255)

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

/* One plane of `frame`, as gray. */
static ClpFrame gray_plane(const ClpFrame *frame, guint component) {
  ClpRaster raster = clp_frame_component(frame, component, NULL);
  ClpFrame gray = {
      clp_layout_planar(&frame->layout, 1), raster.width, raster.height, {raster.plane}};
  gray.layout.sample = raster.sample;
  return gray;
}

static cl_float threshold_in(const ClpSheets *sheets, double threshold) {
  return (cl_float)floor(MIN(threshold, STRONGEST_GRADIENT) * clp_sheets_unit(sheets));
}

static gboolean canny(const ClpPass *pass, const ClpSubject *subject, const ClpSheets *sheets,
                      gconstpointer data, GError **error) {
  const ClpEdges *params = data;
  gboolean on_cpu = pass->context->tuning == CLP_TUNING_CPU;
  ClpFrame maps = sheets->out;
  /* A GPU's cells take 8 bytes for each 32 pixels, of subsampled chroma too. */
  maps.width = on_cpu ? maps.width : 16 * clp_divide_up(maps.width, 64);
  maps.layout = clp_layout_planar(&maps.layout, sheets->n_filtered);
  g_autoptr(ClpBuffer) storage = clp_frame_allocate(pass->context, &maps, error);
  if (!storage)
    return FALSE;
  /* Planes that are not filtered go straight to the output. */
  ClpSheets ridges = *sheets;
  for (guint c = 0; c < sheets->n_filtered; c++)
    ridges.out.plane[ridges.out.layout.component[c].plane] = maps.plane[c];

  cl_float a = threshold_in(sheets, params->low_threshold),
           b = threshold_in(sheets, params->high_threshold);
  cl_float2 thresholds = {{MIN(a, b), MAX(a, b)}};
  ClpWalk walk = {on_cpu ? "local/canny.cl" : "local/canny_gpu.cl",
                  "canny",
                  {1, 1},
                  {1, 1},
                  .rounds = 2,
                  .replicates = TRUE,
                  .full_layers =
                      on_cpu ? 1 + sizeof(cl_float) / sheets->in.layout.sample.bytes : 1};
  ClpCall call;
  clp_call_start(&call);
  CLP_CALL_ADD(&call, thresholds);
  gboolean ok = clp_walk_tiles(pass, &walk, &ridges, &call, error);
  for (guint c = 0; ok && c < sheets->n_filtered; c++) {
    ClpFrame map = gray_plane(&ridges.out, c), lines = gray_plane(&sheets->out, c);
    lines.layout.black = subject->layout.black;
    lines.layout.white = subject->layout.white;
    ok = on_cpu ? clp_hysteresis(pass, &map, 0, 1, &lines, NULL, error)
                : clp_hysteresis_of_cells(pass, &map.plane[0], &lines, error);
  }
  return ok;
}

ClpStep *clp_edges_step(const ClpSubject *subject, const ClpEdges *params) {
  static const ClpNeighbourhood strength = {edges, sizeof *params, .colourless = TRUE};
  static const ClpNeighbourhood lines = {canny, sizeof *params, .colourless = TRUE,
                                         .ends_in_planes = TRUE};
  return clp_neighbourhood_step(params->method == CLP_EDGES_CANNY ? &lines : &strength, subject,
                                params);
}
