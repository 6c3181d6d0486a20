/* SPDX-License-Identifier: MIT */
/* A wide Gaussian leaves nothing that a coarse grid cannot hold. So a sheet is shrunk to *nodes*
 * about half a sigma apart, blurred there, and enlarged again. Shrinking and enlarging use a spline
 * whose own blur is known, and the Gaussian in the middle adds the rest. The first and last nodes
 * lie on the first and last samples, so mirroring the nodes is the same as mirroring the sheet.
 *
 * The spline can be a level off, which sharpening would multiply. That takes a *bell* in its place:
 * a narrow Gaussian, with three times the taps, which is right to a few thousandths of a level. */
#include <math.h>

#include "common/ops/local/gaussian.h"

#define NODES_PER_SIGMA 2
#define WIDEST_GPU_SPACING 16 /* fewer nodes would leave most of a GPU idle */
#define SPLINE_VARIANCE 0.25
#define BELL_DEVIATION 0.9 /* in nodes */
#define BELL_REACH 5       /* in deviations, for the Gaussian in the middle too */
#define ROW_FLOATS 64      /* a row of floats is whole packs of any tuning */

/* As in kernels/local/wide.cl and wide_lines.cl. */
#define CPU_RUN_ROWS 32
#define GPU_RUN_ROWS 2
#define CPU_LINES_AT_ONCE 8

typedef struct {
  cl_uint first[CLP_MAX_PLANES], pitch[CLP_MAX_PLANES];
  cl_int count[CLP_MAX_PLANES];
  cl_float spacing[CLP_MAX_PLANES];
} NodeRowsArg;

typedef struct {
  cl_uint first, place, line;
  cl_int places;
} Lines;

typedef struct {
  Lines from, to;
  cl_int lines, lanes;
  cl_float unit, cut;
  cl_uint first_group;
} LinesArg;

typedef enum {
  SHRINK_ACROSS,
  BLUR_ACROSS,
  BLUR_DOWN,
  ENLARGE_ACROSS,
  N_STAGES
} Stage;

typedef struct {
  ClpSheetsArg sheets;
  NodeRowsArg rows;
  LinesArg lines[N_STAGES][CLP_MAX_COLOURS];
  size_t n_floats;
  double widest_spacing;
  gboolean has_bells;
} Plan;

typedef struct {
  int nodes;
  float spacing; /* in samples */
  float sigma;   /* of the Gaussian in the middle, in nodes */
} Axis;

static Axis axis_of(const Plan *plan, int samples, double sigma) {
  double wanted = MIN(sigma / NODES_PER_SIGMA, plan->widest_spacing);
  int gaps = MIN((int)ceil((samples - 1) / wanted), samples - 1);
  double spacing = gaps ? (samples - 1.0) / gaps : 1;
  double variance = plan->has_bells ? BELL_DEVIATION * BELL_DEVIATION : SPLINE_VARIANCE;
  return (Axis){gaps + 1, (float)spacing,
                (float)sqrt(sigma * sigma / (spacing * spacing) - 2 * variance)};
}

static void plan_sheet(Plan *plan, guint p, guint sample_bytes, double sigma, double reach) {
  const ClpSheetArg *sheet = &plan->sheets.of[p];
  int lanes = sheet->step / (int)sample_bytes, width = sheet->bytes / sheet->step;
  Axis x = axis_of(plan, width, sigma / (1 + sheet->halved_x));
  Axis y = axis_of(plan, sheet->rows, sigma / (1 + sheet->halved_y));
  guint pitch = clp_divide_up(width * lanes, ROW_FLOATS) * ROW_FLOATS,
        small_pitch = x.nodes * lanes;
  guint small_size = clp_divide_up(small_pitch * y.nodes, ROW_FLOATS) * ROW_FLOATS;
  guint rows = plan->n_floats, small = rows + pitch * y.nodes, other = small + small_size;
  plan->n_floats = other + small_size;
  plan->rows.first[p] = rows;
  plan->rows.pitch[p] = pitch;
  plan->rows.count[p] = y.nodes;
  plan->rows.spacing[p] = y.spacing;

  Lines wide = {rows, lanes, pitch, width}, narrow = {small, lanes, small_pitch, x.nodes};
  Lines blurred = {other, lanes, small_pitch, x.nodes};
  Lines columns = {other, small_pitch, 1, y.nodes}, result = {small, small_pitch, 1, y.nodes};
  float unit = plan->has_bells ? BELL_DEVIATION : 1, cut = plan->has_bells ? BELL_REACH : 0;
  plan->lines[SHRINK_ACROSS][p] =
      (LinesArg){wide, narrow, y.nodes, lanes, unit * x.spacing, .cut = cut};
  plan->lines[BLUR_ACROSS][p] =
      (LinesArg){narrow, blurred, y.nodes, lanes, x.sigma, .cut = (float)reach};
  plan->lines[BLUR_DOWN][p] =
      (LinesArg){columns, result, (cl_int)small_pitch, 1, y.sigma, .cut = (float)reach};
  plan->lines[ENLARGE_ACROSS][p] = (LinesArg){narrow, wide, y.nodes, lanes, unit, .cut = cut};
}

static gboolean resample_lines(const ClpPass *pass, LinesArg lines[CLP_MAX_COLOURS], cl_mem floats,
                               GError **error) {
  ClpKernel *kernel = clp_kernel_get(pass, "local/wide_lines.cl", "resample_lines", NULL, error);
  if (!kernel)
    return FALSE;
  guint groups = 0;
  for (guint p = 0; p < CLP_MAX_COLOURS; p++) {
    guint items = pass->context->tuning == CLP_TUNING_CPU
                      ? clp_divide_up(lines[p].lines, CPU_LINES_AT_ONCE)
                      : (guint)(lines[p].lines * lines[p].to.places * lines[p].lanes);
    lines[p].first_group = groups;
    groups += clp_divide_up(items, clp_kernel_group_size(kernel));
  }
  const ClpArg args[] = {{CLP_MAX_COLOURS * sizeof *lines, lines}, CLP_ARG(cl_mem, floats)};
  return clp_kernel_launch(pass, kernel, groups, args, G_N_ELEMENTS(args), error);
}

/* A band is one row of nodes if it `shrinks`, and else a few rows of the sheet. */
static gboolean run_on_rows(const ClpPass *pass, const ClpSheets *sheets, const Plan *plan,
                            cl_mem floats, gboolean shrinks, ClpSharpening sharpening,
                            GError **error) {
  guint bands[CLP_MAX_PLANES];
  guint band_rows = pass->context->tuning == CLP_TUNING_CPU ? CPU_RUN_ROWS : GPU_RUN_ROWS;
  for (guint p = 0; p < CLP_MAX_PLANES; p++)
    bands[p] =
        shrinks ? (guint)plan->rows.count[p] : clp_divide_up(plan->sheets.of[p].rows, band_rows);
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "SHARPENS", plan->has_bells);
  CLP_CALL_ADD(&call, plan->rows);
  clp_call_add_mem(&call, floats);
  if (!shrinks)
    CLP_CALL_ADD(&call, sharpening);
  return clp_run_in_bands(pass, "local/wide.cl", shrinks ? "shrink_rows" : "enlarge_rows", sheets,
                          bands, &call, error);
}

static gboolean blur_on_nodes(const ClpPass *pass, const ClpSheets *sheets, double sigma,
                              double reach, const ClpSharpening *sharpening, GError **error) {
  Plan plan = {.rows.spacing = {1, 1, 1, 1},
               .widest_spacing =
                   pass->context->tuning == CLP_TUNING_GPU ? WIDEST_GPU_SPACING : INFINITY,
               .has_bells = sharpening != NULL};
  clp_sheets_describe(sheets, &plan.sheets);
  for (guint p = 0; p < sheets->in.layout.n_planes; p++)
    if (plan.sheets.of[p].role == CLP_SHEET_FILTERED)
      plan_sheet(&plan, p, sheets->in.layout.sample.bytes, sigma, reach);
  g_autoptr(ClpBuffer) floats =
      clp_buffer_new_work(pass->context, plan.n_floats * sizeof(cl_float), error);
  if (!floats)
    return FALSE;

  ClpSharpening how = sharpening ? *sharpening : (ClpSharpening){0};
  gboolean ok = run_on_rows(pass, sheets, &plan, floats->mem, TRUE, how, error);
  for (guint stage = 0; ok && stage < N_STAGES; stage++)
    ok = resample_lines(pass, plan.lines[stage], floats->mem, error);
  return ok && run_on_rows(pass, sheets, &plan, floats->mem, FALSE, how, error);
}

gboolean clp_wide_gaussian(const ClpPass *pass, const ClpSheets *sheets, double sigma, double reach,
                           GError **error) {
  return blur_on_nodes(pass, sheets, sigma, reach, NULL, error);
}

gboolean clp_wide_sharpen(const ClpPass *pass, const ClpSheets *sheets, double sigma,
                          const ClpSharpening *sharpening, GError **error) {
  return blur_on_nodes(pass, sheets, sigma, BELL_REACH, sharpening, error);
}
