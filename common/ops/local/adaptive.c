/* SPDX-License-Identifier: MIT */
#include "common/ops/local/adaptive.h"

#include "common/ops/local/per-channel.h"

/* As in kernels/local/adaptive.cl. */
#define MARGIN 128
#define SPAN 1024
#define BAND 12
typedef struct {
  ClpRule rule;
  cl_int radius, area, offset;
  cl_uint in_max;
  cl_float inverse_area, k, inverse_half_range;
} Params;

/* A CPU work-item adds up a square's worth of rows before it writes any. */
#define FEWEST_CPU_ROWS 128

static Params params_of(const ClpAdaptive *adaptive, guint depth) {
  int side = (int)adaptive->block_size | 1;
  guint max = (1U << depth) - 1;
  return (Params){
      .rule = adaptive->rule,
      .radius = side / 2,
      .area = side * side,
      .offset = adaptive->offset,
      .in_max = max,
      .inverse_area = (float)(1.0 / (side * side)),
      .k = (float)adaptive->k,
      .inverse_half_range = (float)(2.0 / max),
  };
}

static ClpKernel *get_kernel(const ClpPass *pass, const char *name, const ClpRaster *in,
                             const ClpRaster *out, gboolean sauvola, GError **error) {
  ClpOptions options = clp_gray_options(in, out);
  clp_options_add(&options, "SAUVOLA", sauvola);
  gboolean rescales = out && out->sample.depth != in->sample.depth;
  clp_options_add(&options, "RESCALES_FROM", rescales ? (1U << in->sample.depth) - 1 : 0);
  return clp_kernel_get(pass, "local/adaptive.cl", name, &options, error);
}

/* The groups of the kernel, and its scratch: rows of `pitch` sums. */
typedef struct {
  guint groups, pitch;
  size_t scratch_size;
} Plan;

static Plan plan_for(ClpContext *context, const ClpRaster *in, gboolean sauvola) {
  size_t square_size = in->sample.bytes * sizeof(cl_uint);
  guint pitch = clp_divide_up(in->width + 2 * MARGIN, SPAN) * SPAN;
  if (context->tuning == CLP_TUNING_CPU) {
    guint items = CLAMP(in->height / FEWEST_CPU_ROWS, 1, 2 * context->device->compute_units);
    return (Plan){items, pitch,
                  (sizeof(cl_uint) + (sauvola ? square_size : 0)) * pitch * items * 2};
  }
  guint bands = clp_divide_up(in->height + 2 * MARGIN, BAND);
  return (Plan){clp_divide_up(in->width, SPAN - 2 * MARGIN) * clp_divide_up(in->height, BAND),
                pitch, square_size * (sauvola ? 2 : 1) * pitch * bands};
}

gboolean clp_threshold_adaptive(const ClpPass *pass, const ClpRaster *in, const ClpRaster *out,
                                const ClpAdaptive *adaptive, GError **error) {
  Params params = params_of(adaptive, in->sample.depth);
  Plan plan = plan_for(pass->context, in, adaptive->sauvola);
  ClpKernel *kernel = get_kernel(pass, "adaptive", in, out, adaptive->sauvola, error);
  g_autoptr(ClpBuffer) scratch =
      kernel ? clp_buffer_new_work(pass->context, plan.scratch_size, error) : NULL;
  if (!scratch)
    return FALSE;

  if (pass->context->tuning == CLP_TUNING_GPU) {
    ClpKernel *summing = get_kernel(pass, "sum_bands", in, NULL, adaptive->sauvola, error);
    guint in_square = 2 * params.radius / BAND;
    size_t bands = clp_divide_up(in->height, BAND) - 1 + in_square;
    const ClpArg args[] = {CLP_ARG_GRAY(*in), CLP_ARG(cl_mem, scratch->mem),
                           CLP_ARG(cl_uint, plan.pitch), CLP_ARG_STRUCT(params)};
    if (!summing || (in_square > 0 && !clp_kernel_launch(pass, summing, bands * (plan.pitch / SPAN),
                                                         args, G_N_ELEMENTS(args), error)))
      return FALSE;
  }
  const ClpArg args[] = {CLP_ARG_GRAY(*in), CLP_ARG(cl_mem, scratch->mem),
                         CLP_ARG(cl_uint, plan.pitch), CLP_ARG_STRUCT(params),
                         CLP_ARG_PLANE(out->plane)};
  return clp_kernel_launch(pass, kernel, plan.groups, args, G_N_ELEMENTS(args), error);
}
