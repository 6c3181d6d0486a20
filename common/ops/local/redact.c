/* SPDX-License-Identifier: MIT */
#include "common/ops/local/redact.h"

#include "common/image/colour.h"
#include "common/image/pixels.h"
#include "common/image/video.h"

#define FILE_NAME "local/redact.cl"
#define SMALLEST_BUFFER (16 << 10)
#define MOST_CELLS (1U << 26)
#define AVERAGING_GROUP_SIZE 64
#define AVERAGING_GROUPS_PER_UNIT 32

/* As Plan in redact.cl. */
typedef struct {
  cl_float4 colour;
  cl_uint method, n_patches, n_cells;
  cl_uint whole_gain;
  cl_float gain_fraction;
} PlanArg;

static cl_float4 levels_of_colour(const ClpLayout *layout, guint32 argb) {
  const double rgb[] = {(argb >> 16 & 0xff) / 255.0, (argb >> 8 & 0xff) / 255.0,
                        (argb & 0xff) / 255.0};
  ClpAffine from_rgb = clp_colour_from_rgb(layout);
  double maximum = clp_layout_max(layout);
  cl_float4 levels = {{0}};
  for (guint c = 0; c < layout->n_colours; c++)
    levels.s[c] = (float)clp_affine_apply(&from_rgb, c, rgb);
  levels.s[CLP_ALPHA] = (float)(layout->has_alpha ? maximum * (argb >> 24) / 255 : maximum);
  return levels;
}

static void start_call(ClpCall *call, const PlanArg *plan, const ClpBuffer *words,
                       const ClpBuffer *means, const ClpFrame *in) {
  clp_call_start(call);
  CLP_CALL_ADD(call, *plan);
  clp_call_add_mem(call, words->mem);
  clp_call_add_mem(call, means->mem);
  clp_call_add_frame(call, "IN_", in);
}

static gboolean average(const ClpPass *pass, ClpCall *call, guint n_cells, GError **error) {
  call->options.gpu_group_size = AVERAGING_GROUP_SIZE;
  ClpKernel *kernel = clp_kernel_get(pass, FILE_NAME, "average", &call->options, error);
  if (!kernel)
    return FALSE;
  guint64 items = (guint64)n_cells * clp_kernel_group_size(kernel);
  return clp_kernel_launch(pass, kernel,
                           clp_kernel_groups(kernel, items, AVERAGING_GROUPS_PER_UNIT), call->args,
                           call->n_args, error);
}

/* Sizes are powers of two, so that frames with different areas share their buffers. */
static ClpBuffer *new_buffer(ClpContext *context, size_t size, GError **error) {
  return clp_buffer_new_work(context, (size_t)1 << g_bit_storage(MAX(size, SMALLEST_BUFFER) - 1),
                             error);
}

static gboolean upload(ClpContext *context, ClpRedactor *redactor, GBytes *words, GError **error) {
  if (redactor->words && g_bytes_equal(redactor->words, words))
    return TRUE;
  clp_redactor_clear(redactor);
  redactor->uploaded = new_buffer(context, g_bytes_get_size(words), error);
  if (!redactor->uploaded || !clp_buffer_fill(redactor->uploaded, words, error))
    return FALSE;
  redactor->words = g_bytes_ref(words);
  return TRUE;
}

void clp_redactor_clear(ClpRedactor *redactor) {
  g_clear_pointer(&redactor->words, g_bytes_unref);
  g_clear_pointer(&redactor->uploaded, clp_buffer_unref);
}

gboolean clp_redact_frame(const ClpPass *pass, ClpRedactor *redactor, const ClpFrame *in,
                          const ClpFrame *out, const ClpRedaction *redaction, GError **error) {
  ClpPatches patches = clp_patches_plan(in, redaction);
  g_autoptr(GBytes) contents = patches.words;
  if (patches.n_cells > MOST_CELLS)
    return clp_reject(error,
                      "The areas to hide have %" G_GUINT64_FORMAT " cells, and the limit is %u. "
                      "Use fewer cells, or fill them.",
                      patches.n_cells, MOST_CELLS);
  guint in_max = clp_layout_max(&in->layout), out_max = clp_layout_max(&out->layout);
  PlanArg plan = {
      .colour = levels_of_colour(&in->layout, redaction->how.colour),
      .method = redaction->how.method,
      .n_patches = patches.n_patches,
      .n_cells = redaction->how.method == CLP_REDACT_FILL ? 0 : (cl_uint)patches.n_cells,
      .whole_gain = out_max / in_max,
      .gain_fraction = (float)(out_max % in_max) / (float)in_max,
  };
  if (!upload(pass->context, redactor, contents, error))
    return FALSE;
  g_autoptr(ClpBuffer) means = new_buffer(pass->context, plan.n_cells * sizeof(cl_float4), error);
  if (!means)
    return FALSE;

  ClpCall call;
  start_call(&call, &plan, redactor->uploaded, means, in);
  if ((plan.n_cells || pass->builds_only) && !average(pass, &call, plan.n_cells, error))
    return FALSE;
  start_call(&call, &plan, redactor->uploaded, means, in);
  clp_call_add_frame(&call, "OUT_", out);
  return clp_call_run_on_blocks(pass, &call, FILE_NAME, "hide", in, error);
}

static gboolean validate_params(const ClpRedact *params, GError **error) {
  if ((guint)params->method > CLP_REDACT_FILL)
    return clp_reject(error, "params->method is %d. Use a ClpRedactMethod.", (int)params->method);
  if (params->cells > CLP_REDACT_MAX_CELLS)
    return clp_reject(error, "params->cells is %u. Use at most %d.", params->cells,
                      CLP_REDACT_MAX_CELLS);
  if (!(params->margin >= 0 && params->margin <= CLP_REDACT_MAX_MARGIN))
    return clp_reject(error, "params->margin is %g. Use 0 to %d.", params->margin,
                      CLP_REDACT_MAX_MARGIN);
  return clp_validate_reserved("params", params->reserved, error);
}

gboolean clp_redact(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                    const ClpArea *areas, guint n_areas, const ClpRedact *params, GError **error) {
  ClpRedaction redaction = {params ? *params : (ClpRedact){0}, areas, n_areas, 0};
  ClpFrame in, out;
  g_auto(ClpRedactor) redactor = {0};
  if (n_areas && !areas)
    return clp_reject(error, "areas is NULL. Pass %u of them.", n_areas);
  return clp_validate_video_pair(context, src, dst, &in, &out, error) &&
         validate_params(&redaction.how, error) &&
         clp_redact_frame(CLP_PASS(context), &redactor, &in, &out, &redaction, error);
}
