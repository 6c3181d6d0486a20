/* SPDX-License-Identifier: MIT */
/* Borders are mirrored. That equals ignoring what lies outside, since a shape that covers a
 * mirrored sample also covers the sample itself. It also holds for the second half of an opening,
 * so both halves can run in one launch. */
#include <math.h>
#include <string.h>

#include "common/ops/local/columns.h"
#include "common/ops/local/filters.h"

/* Of a shape other than a rectangle. */
#define LARGEST_RADIUS (CLP_MAX_MASK_SIZE / 2)

/* As in kernels/local/morphology_cpu.cl. */
#define LARGEST_STREAMED_TWICE 5
#define STREAMED_BAND_ROWS 64

/* As in kernels/local/morphology.cl. */
typedef enum {
  KEEP_RESULT,
  RESULT_MINUS_OTHER,
  OTHER_MINUS_RESULT,
} Ending;

typedef struct {
  /* How far each column reaches up and down, from the centre outwards. It is by the number of
   * directions in which the sheet is halved. */
  cl_uchar heights[3][LARGEST_RADIUS + 1];
  cl_uint dilates_first;
  cl_uint ending;
} MorphologyArg;

/* As Square in kernels/local/morphology_cpu.cl. */
typedef struct {
  cl_int radius;
  cl_uint inverts, ending;
} SquareArg;

static void draw_shape(ClpShape shape, guint radius_x, guint radius_y, cl_uchar *heights) {
  for (guint y = 0; y <= radius_y; y++) {
    double share = radius_y ? sqrt(1 - (double)y * y / (radius_y * radius_y)) : 1;
    guint reach = shape == CLP_SHAPE_ELLIPSE ? (guint)lrint(radius_x * share) : y ? 0 : radius_x;
    memset(heights, (int)y, reach + 1);
  }
}

/* One erosion or dilation, or with two `rounds` one after the other. */
static ClpWalk walk_of(const ClpMorphology *params, guint rounds) {
  /* The second layer needs rows above and below only if a later stage goes down it. */
  gboolean goes_down_once = rounds == 1;
  ClpWalk walk = {"local/morphology.cl",
                  "morphology",
                  .rounds = rounds,
                  .full_layers = 2 - goes_down_once,
                  .inner_layers = goes_down_once,
                  .unrolls = params->shape == CLP_SHAPE_RECT && params->size <= 5,
                  .has_windows = rounds == 1};
  clp_walk_set_radius(&walk, params->size / 2);
  return walk;
}

static gboolean streams(const ClpContext *context, const ClpMorphology *params) {
  return context->tuning == CLP_TUNING_CPU && params->shape == CLP_SHAPE_RECT;
}

static gboolean does_both_at_once(const ClpContext *context, const ClpMorphology *params,
                                  const ClpSheets *sheets) {
  if (streams(context, params))
    return params->size <= LARGEST_STREAMED_TWICE;
  ClpWalk both = walk_of(params, 2);
  return params->size / 2 <= CLP_TALLEST_IN_TILES && clp_walk_suits_tiles(context, &both, sheets);
}

static gboolean stream(const ClpPass *pass, const ClpSheets *sheets, SquareArg arg, guint rounds,
                       GError **error) {
  guint bands[CLP_MAX_PLANES];
  for (guint p = 0; p < sheets->in.layout.n_planes; p++)
    bands[p] = clp_divide_up(clp_frame_plane(&sheets->in, p).height, STREAMED_BAND_ROWS);
  ClpCall call;
  clp_call_start(&call);
  CLP_CALL_ADD(&call, arg);
  return clp_run_in_bands(pass, "local/morphology_cpu.cl",
                          rounds == 2 ? "small_square_twice" : "square_once", sheets, bands, &call,
                          error);
}

static gboolean launch(const ClpPass *pass, const ClpSheets *sheets, const ClpMorphology *params,
                       guint rounds, gboolean dilates_first, Ending ending, GError **error) {
  if (streams(pass->context, params)) {
    SquareArg square = {(cl_int)params->size / 2, dilates_first ? 0 : G_MAXUINT32, ending};
    return stream(pass, sheets, square, rounds, error);
  }
  ClpWalk walk = walk_of(params, rounds);
  MorphologyArg arg = {.dilates_first = dilates_first, .ending = ending};
  gboolean is_rect = params->shape == CLP_SHAPE_RECT;
  for (guint halvings = 0; !is_rect && halvings < 3; halvings++)
    draw_shape(params->shape, walk.radius_x[halvings > 0], walk.radius_y[halvings > 1],
               arg.heights[halvings]);
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "IS_RECT", is_rect);
  CLP_CALL_ADD(&call, arg);
  ClpColumnFilter filter = dilates_first ? CLP_COLUMN_HIGHEST : CLP_COLUMN_LOWEST;
  return is_rect ? clp_walk_rectangle(pass, &walk, filter, sheets, &call, error)
                 : clp_walk_tiles(pass, &walk, sheets, &call, error);
}

static gboolean morphology(const ClpPass *pass, G_GNUC_UNUSED const ClpSubject *subject,
                           const ClpSheets *given, gconstpointer data, GError **error) {
  const ClpMorphology *params = data;
  ClpMorphologyOperation operation = params->operation;
  gboolean dilates_first =
      operation == CLP_DILATE || operation == CLP_CLOSE || operation == CLP_BLACK_HAT;
  if (operation == CLP_ERODE || operation == CLP_DILATE)
    return launch(pass, given, params, 1, dilates_first, KEEP_RESULT, error);

  Ending ending = operation == CLP_OPEN || operation == CLP_CLOSE ? KEEP_RESULT
                  : operation == CLP_TOP_HAT                      ? OTHER_MINUS_RESULT
                                                                  : RESULT_MINUS_OTHER;
  ClpSheets whole = *given, first, second;
  if (operation == CLP_TOP_HAT || operation == CLP_BLACK_HAT) {
    whole.other = &given->in;
    memcpy(whole.of_other, given->before, sizeof whole.of_other);
  }
  if (operation != CLP_GRADIENT && does_both_at_once(pass->context, params, &whole))
    return launch(pass, &whole, params, 2, dilates_first, ending, error);

  g_autoptr(ClpBuffer) between = clp_sheets_part(pass->context, &whole, &first, &second, error);
  if (operation == CLP_GRADIENT) {
    second = whole;
    second.other = &first.out;
  }
  return between && launch(pass, &first, params, 1, dilates_first, KEEP_RESULT, error) &&
         launch(pass, &second, params, 1, !dilates_first, ending, error);
}

static guint radius_of(gconstpointer params) {
  return ((const ClpMorphology *)params)->size / 2;
}

ClpStep *clp_morphology_step(const ClpSubject *subject, const ClpMorphology *params) {
  static const ClpNeighbourhood filter = {morphology, .params_size = sizeof *params,
                                          .radius = radius_of};
  return clp_neighbourhood_step(&filter, subject, params);
}
