/* SPDX-License-Identifier: MIT */
#include "common/ops/raw/debayer.h"

#include "common/ops/geometry/converter.h"
#include "common/ops/geometry/numbers.h"

/* As in kernels/raw/debayer_tiles.cl. */
#define GPU_TILE_WIDTH 64
#define GPU_TILE_HEIGHT 22

/* As in kernels/raw/debayer_gpu.cl. */
#define GPU_ITEMS_ACROSS 32
#define GPU_BLOCK_WIDTH 8

#define GPU_GROUP 128

/* As in kernels/raw/mosaic.cl. */
typedef struct {
  cl_float4 matrix[3];
  cl_float2 gains;
  cl_float gain, black, span;
  cl_uint keeps_bytes;
} Params;

typedef struct {
  ClpStep step;
  ClpBayerPattern pattern;
  ClpDemosaic method;
  ClpCameraCurve curve;
  gboolean has_matrix;
  Params params;
  ClpBuffer *measured;
  ClpConversionNumbers numbers;
  /* 4:2:0 chroma of two fields, or on the upper row, comes from more rows than a block has. The
   * kernel then writes deep RGB for this converter, which is otherwise NULL. */
  ClpConverter *converter;
} Debayering;

static ClpFrame as_rgb(const ClpFrame *frame, guint depth) {
  ClpFrame rgb = {frame->layout, frame->width, frame->height, {{0}}};
  rgb.layout.sample = (ClpSampleType){.bytes = 2, .depth = depth};
  rgb.layout = clp_layout_as_rgb(&rgb.layout);
  return rgb;
}

static guint count_groups(const ClpPass *pass, const Debayering *self, const ClpKernel *kernel,
                          const ClpFrame *in) {
  if (pass->context->tuning == CLP_TUNING_CPU)
    return clp_block_groups(pass->context, kernel, in);
  if (self->method == CLP_DEMOSAIC_DIRECTIONAL)
    return clp_divide_up(in->width, GPU_TILE_WIDTH) * clp_divide_up(in->height, GPU_TILE_HEIGHT);
  guint group = clp_kernel_group_size(kernel), across = MIN(group, GPU_ITEMS_ACROSS);
  return clp_divide_up(in->width, across * GPU_BLOCK_WIDTH) *
         clp_divide_up(in->height, group / across * 2);
}

static gboolean launch(const ClpPass *pass, const Debayering *self, gboolean in_shorts,
                       const ClpFrame *in, const ClpStepTables *tables, const ClpFrame *out,
                       GError **error) {
  ClpFrame rgb = as_rgb(in, 1);
  ClpCall call;
  clp_call_start(&call);
  call.options.gpu_group_size = GPU_GROUP;
  clp_options_add_kind(&call.options, &self->numbers.kind);
  clp_options_add_form(&call.options, "IN_", &rgb.layout);
  clp_options_add(&call.options, "RED_PLACE", self->pattern);
  clp_options_add(&call.options, "METHOD", self->method);
  clp_options_add(&call.options, "HAS_MATRIX", self->has_matrix);
  clp_options_add(&call.options, "CURVE", self->curve);
  clp_options_add(&call.options, "IN_SHORTS", in_shorts);
  clp_call_add_frame(&call, "MOSAIC_", in);
  clp_call_add_frame(&call, "OUT_", out);
  CLP_CALL_ADD(&call, self->numbers.arg);
  CLP_CALL_ADD(&call, self->params);
  clp_call_add_mem(&call, clp_buffer_address(self->measured).mem);
  if (!clp_call_add_tables(&call, tables, error))
    return FALSE;
  ClpKernel *kernel = clp_kernel_get(pass, "raw/debayer.cl", "debayer", &call.options, error);
  return kernel && clp_kernel_launch(pass, kernel, count_groups(pass, self, kernel, in), call.args,
                                     call.n_args, error);
}

static gboolean suits_shorts(const Debayering *self, const ClpLayout *in, const ClpLayout *out) {
  return self->method != CLP_DEMOSAIC_DIRECTIONAL && !self->has_matrix &&
         self->curve == CLP_CAMERA_LINEAR && in->sample.bytes == 1 && out->sample.bytes == 1 &&
         out->n_planes == 1 && out->component[0].step >= 3;
}

/* A CPU's kernel has both forms. A GPU would give the lean one the other's many registers, so it
 * has two kernels, and a rehearsal builds both in case a gain changes. */
static gboolean develop(const ClpPass *pass, const Debayering *self, const ClpFrame *in,
                        const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  gboolean suits = suits_shorts(self, &in->layout, &out->layout);
  if (!suits || pass->context->tuning == CLP_TUNING_CPU)
    return launch(pass, self, suits, in, tables, out, error);
  gboolean in_shorts = self->params.keeps_bytes != 0;
  return launch(pass, self, in_shorts, in, tables, out, error) &&
         (!pass->builds_only || launch(pass, self, !in_shorts, in, tables, out, error));
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  const Debayering *self = (const Debayering *)step;
  if (!self->converter)
    return develop(pass, self, in, tables, out, error);
  ClpFrame rgb = as_rgb(out, 16);
  ClpStep *rest = clp_converter_step(self->converter);
  g_autoptr(ClpBuffer) storage = clp_frame_allocate(pass->context, &rgb, error);
  return storage && develop(pass, self, in, &(ClpStepTables){0}, &rgb, error) &&
         rest->render(pass, rest, &rgb, tables, out, error);
}

static void clear(ClpStep *step) {
  Debayering *self = (Debayering *)step;
  clp_buffer_unref(self->measured);
  clp_converter_unref(self->converter);
}

static Params params_of(const ClpDevelopment *how, const ClpLayout *out) {
  const ClpMosaic *mosaic = &how->mosaic;
  Params params = {
      .gains = {{(float)how->gains.red, (float)how->gains.blue}},
      .gain = (float)how->gain,
      .black = (float)mosaic->black,
      .span = (float)(mosaic->white - mosaic->black),
      .keeps_bytes = mosaic->black == 0 && mosaic->white == 255 && !how->gains.measured &&
                     how->gains.red == 1 && how->gains.blue == 1 && how->gain == 1 && !out->limited,
  };
  for (guint i = 0; how->matrix && i < 9; i++)
    params.matrix[i / 3].s[i % 3] = (float)how->matrix[i];
  return params;
}

static gboolean changes_colours(const double *matrix) {
  gboolean changes = FALSE;
  for (guint i = 0; matrix && i < 9; i++)
    changes |= matrix[i] != (i / 3 == i % 3);
  return changes;
}

ClpStep *clp_debayer_step_new(ClpContext *context, const ClpDevelopment *development,
                              const ClpFrame *out, GError **error) {
  Debayering *self = g_atomic_rc_box_new0(Debayering);
  g_autoptr(ClpStep) step = &self->step;
  *self = (Debayering){
      .step = {.render = render, .clear = clear, .rereads = TRUE, .clamps = TRUE},
      .pattern = development->mosaic.pattern,
      .method = development->method,
      .curve = development->curve,
      .has_matrix = changes_colours(development->matrix),
      .params = params_of(development, &out->layout),
      .measured = development->gains.measured ? clp_buffer_ref(development->gains.measured) : NULL,
  };
  ClpRect all = {.width = out->width, .height = out->height};
  ClpConversion conversion = {.from = all, .to = all};
  ClpFrame values = as_rgb(out, 1), deep = as_rgb(out, 16);
  if (out->layout.component[1].y_shift && (out->layout.interlaced || out->layout.chroma_is_top)) {
    self->converter = clp_converter_plan(context, &deep, out, &conversion, error);
    if (!self->converter)
      return NULL;
    out = &deep;
  }
  /* Pixels stay where they are, so there is no plan. */
  self->numbers = clp_conversion_numbers(context->tuning, &values, out, &conversion, NULL);
  return g_steal_pointer(&step);
}
