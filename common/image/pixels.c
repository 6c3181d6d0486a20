/* SPDX-License-Identifier: MIT */
#include "common/image/pixels.h"

/* A CPU thread is only worth waking for this many pixels, and a few shares each even out the cores.
 */
#define PIXELS_PER_CPU_GROUP 16384
#define CPU_GROUPS_PER_UNIT 16
#define PIXELS_PER_GPU_ITEM 4
#define GPU_GROUPS_PER_UNIT 8

void clp_call_start(ClpCall *call) {
  call->options.gpu_group_size = call->options.count = call->n_args = call->n_formats = 0;
}

guint clp_layout_form(const ClpLayout *layout) {
  const ClpComponent *chroma = &layout->component[1];
  return layout->sample.bytes | layout->component[0].step << 3 | layout->n_planes << 6 |
         chroma->x_shift << 9 | chroma->y_shift << 10 | layout->sample.big_endian << 11;
}

void clp_options_add_form(ClpOptions *options, const char *prefix, const ClpLayout *layout) {
  clp_options_add_prefixed(options, prefix, "FORM", clp_layout_form(layout));
  clp_options_add_prefixed(options, prefix, "PLANES", layout->n_planes);
}

void clp_call_add_mem(ClpCall *call, cl_mem mem) {
  g_assert(call->n_args < CLP_MAX_CALL_ARGS);
  call->mems[call->n_args] = mem;
  call->args[call->n_args] = (ClpArg){sizeof(cl_mem), &call->mems[call->n_args]};
  call->n_args++;
}

void clp_call_add_frame(ClpCall *call, const char *prefix, const ClpFrame *frame) {
  const ClpLayout *layout = &frame->layout;
  if (prefix)
    clp_options_add_form(&call->options, prefix, layout);
  ClpFormatArg *format = &call->formats[call->n_formats++];
  *format = (ClpFormatArg){
      .lane[CLP_ALPHA] = 0 + 1 + 2 + 3,
      .width = frame->width,
      .height = frame->height,
      .chroma_rows = clp_frame_chroma_rows(frame),
      .maximum = clp_layout_max(layout),
      .shift = layout->sample.shift,
      .interlaced = layout->interlaced != 0,
  };
  /* Alpha or padding is in whichever lane the colours leave. */
  for (guint c = 0; c < layout->n_colours; c++) {
    format->lane[c] = layout->component[c].lane;
    format->lane[CLP_ALPHA] -= format->lane[c];
  }
  CLP_CALL_ADD(call, *format);
  for (guint p = 0; p < layout->n_planes; p++) {
    const ClpPlane *plane = &frame->plane[layout->component[p].plane];
    format->offset[p] = plane->offset;
    format->stride[p] = plane->stride;
    clp_call_add_mem(call, plane->mem);
  }
}

guint clp_block_groups(const ClpContext *context, const ClpKernel *kernel, const ClpFrame *frame) {
  guint64 pixels = (guint64)frame->width * frame->height;
  if (context->tuning == CLP_TUNING_CPU)
    return clp_kernel_groups(kernel, MIN(pixels / PIXELS_PER_CPU_GROUP, frame->height / 2),
                             CPU_GROUPS_PER_UNIT);
  const ClpComponent *chroma = &frame->layout.component[1];
  return clp_kernel_groups(kernel,
                           (pixels >> chroma->x_shift >> chroma->y_shift) / PIXELS_PER_GPU_ITEM,
                           GPU_GROUPS_PER_UNIT);
}

gboolean clp_call_run_on_blocks(const ClpPass *pass, const ClpCall *call, const char *file,
                                const char *name, const ClpFrame *frame, GError **error) {
  ClpKernel *kernel = clp_kernel_get(pass, file, name, &call->options, error);
  return kernel && clp_kernel_launch(pass, kernel, clp_block_groups(pass->context, kernel, frame),
                                     call->args, call->n_args, error);
}
