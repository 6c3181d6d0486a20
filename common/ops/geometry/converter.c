/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/converter-private.h"

#include "common/ops/geometry/turn.h"

#define CPU_PIXELS_PER_GROUP 32768
#define CPU_GROUPS_PER_UNIT 6 /* few, since each filters the rows above its first one anew */

static guint resampling_groups(const ClpConverter *converter, const ClpKernel *kernel,
                               const ClpFrame *out) {
  const ClpConversionKind *kind = &converter->numbers.kind;
  if (converter->context->tuning == CLP_TUNING_CPU) {
    guint pixels = MAX(converter->from.width * converter->from.height, out->width * out->height);
    return clp_kernel_groups(kernel, pixels / CPU_PIXELS_PER_GROUP, CPU_GROUPS_PER_UNIT);
  }
  /* One for each tile of kernels/geometry/resample_gpu.cl. */
  guint group = clp_kernel_group_size(kernel);
  guint across = MIN(group, kind->transposed && kind->taps_alone ? 16 : 64);
  guint width = kind->transposed ? group / across : across;
  return clp_divide_up(out->width, width << out->layout.component[1].x_shift) *
         clp_divide_up(clp_frame_chroma_rows(out), group / width);
}

static gboolean convert(const ClpPass *pass, const ClpConverter *converter, const ClpFrame *in,
                        const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  const ClpConversionNumbers *numbers = &converter->numbers;
  if (converter->only_turn != CLP_TURN_NONE && !clp_step_has_tables(tables)) {
    ClpFrame part = clp_frame_part(in, converter->from);
    return clp_turn_planes(pass, &part, converter->only_turn, out, error);
  }
  ClpFrame shown = numbers->resamples ? *in : clp_frame_part(in, converter->from);
  ClpCall call;
  clp_call_start(&call);
  clp_options_add_kind(&call.options, &numbers->kind);
  clp_call_add_frame(&call, "IN_", &shown);
  clp_call_add_frame(&call, "OUT_", out);
  CLP_CALL_ADD(&call, numbers->arg);
  clp_call_add_mem(&call, clp_buffer_address(converter->plan).mem);
  if (!clp_call_add_tables(&call, tables, error))
    return FALSE;
  if (!numbers->resamples)
    return clp_call_run_on_blocks(pass, &call, "geometry/convert.cl", "convert",
                                  clp_layout_is_subsampled(&shown.layout) ? &shown : out, error);
  ClpKernel *kernel =
      clp_kernel_get(pass, "geometry/resample.cl", "resample", &call.options, error);
  return kernel && clp_kernel_launch(pass, kernel, resampling_groups(converter, kernel, out),
                                     call.args, call.n_args, error);
}

/* No kernel but its own can share out v210's words, so such a frame goes through three planes. */
static ClpFrame unpacked(const ClpFrame *frame) {
  ClpFrame planes = *frame;
  if (frame->layout.is_v210)
    planes.layout = clp_layout_planar(&frame->layout, CLP_MAX_COLOURS);
  return planes;
}

static gboolean move_v210(const ClpPass *pass, const ClpFrame *planes, const ClpFrame *packed,
                          gboolean packs, GError **error) {
  cl_ulong offset = packed->plane[0].offset, stride = packed->plane[0].stride;
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "PACKS", packs);
  clp_call_add_frame(&call, "PLANES_", planes);
  clp_call_add_mem(&call, packed->plane[0].mem);
  CLP_CALL_ADD(&call, offset);
  CLP_CALL_ADD(&call, stride);
  return clp_call_run_on_blocks(pass, &call, "geometry/v210.cl", "v210", planes, error);
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  ClpFrame from = unpacked(in), to = unpacked(out);
  g_autoptr(ClpBuffer) read =
      in->layout.is_v210 ? clp_frame_allocate(pass->context, &from, error) : NULL;
  g_autoptr(ClpBuffer) written = NULL;
  if (in->layout.is_v210 && (!read || !move_v210(pass, &from, in, FALSE, error)))
    return FALSE;
  if (out->layout.is_v210 && !(written = clp_frame_allocate(pass->context, &to, error)))
    return FALSE;
  return convert(pass, (const ClpConverter *)step, &from, tables, &to, error) &&
         (!written || move_v210(pass, &to, out, TRUE, error));
}

static void clear(ClpStep *step) {
  ClpConverter *converter = (ClpConverter *)step;
  clp_buffer_unref(converter->plan);
  clp_context_unref(converter->context);
}

ClpConverter *clp_converter_plan(ClpContext *context, const ClpFrame *in, const ClpFrame *out,
                                 const ClpConversion *conversion, GError **error) {
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(guint32));
  ClpFrame from = unpacked(in), to = unpacked(out);
  g_autoptr(ClpConverter) converter = g_atomic_rc_box_new0(ClpConverter);
  *converter = (ClpConverter){
      .step = {.render = render, .clear = clear},
      .context = clp_context_ref(context),
      .in = *in,
      .out = *out,
      .from = conversion->from,
      .roi = conversion->from,
      .numbers = clp_conversion_numbers(context->tuning, &from, &to, conversion, words),
  };
  if (clp_conversion_only_transposes(&from, &to, conversion))
    converter->only_turn = conversion->how.turn;
  converter->step.rereads = converter->numbers.rereads || converter->only_turn != CLP_TURN_NONE;
  return clp_plan_upload(context, words, &converter->plan, error) ? g_steal_pointer(&converter)
                                                                  : NULL;
}

ClpStep *clp_converter_step(ClpConverter *converter) {
  return &converter->step;
}

ClpConverter *clp_converter_ref(ClpConverter *converter) {
  return (ClpConverter *)clp_step_ref((ClpStep *)converter);
}

void clp_converter_unref(ClpConverter *converter) {
  clp_step_unref((ClpStep *)converter);
}
