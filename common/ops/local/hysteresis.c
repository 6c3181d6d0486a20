/* SPDX-License-Identifier: MIT */
#include "common/ops/local/hysteresis.h"

#include "common/ops/measure/label.h"

/* As in kernels/local/hysteresis_gpu.cl. */
#define WORD_BITS 32
#define BLOCK 16

static gboolean launch(const ClpPass *pass, const char *name, const ClpCall *call, guint items,
                       GError **error) {
  ClpKernel *kernel = clp_kernel_get(pass, "local/hysteresis_gpu.cl", name, &call->options, error);
  return kernel &&
         clp_kernel_launch(pass, kernel, clp_divide_up(items, clp_kernel_group_size(kernel)),
                           call->args, call->n_args, error);
}

gboolean clp_hysteresis_of_cells(const ClpPass *pass, const ClpPlane *cells, const ClpFrame *out,
                                 GError **error) {
  g_autoptr(ClpBuffer) storage =
      clp_buffer_new_work(pass->context, clp_hysteresis_size(out->width, out->height), error);
  if (!storage)
    return FALSE;
  ClpMask mask = {clp_buffer_address(storage).mem, out->width, out->height, .diagonal = TRUE};
  cl_ulong offset = cells->offset;
  cl_uint stride = cells->stride;
  cl_uint2 levels = {{out->layout.black, out->layout.white}};
  ClpMaskCall flooding, joining, painting;
  clp_mask_call_start(&flooding, &mask);
  clp_call_add_mem(&flooding.call, cells->mem);
  CLP_CALL_ADD(&flooding.call, offset);
  CLP_CALL_ADD(&flooding.call, stride);
  clp_mask_call_start(&joining, &mask);
  clp_mask_call_start(&painting, &mask);
  clp_call_add_frame(&painting.call, "OUT_", out);
  CLP_CALL_ADD(&painting.call, levels);

  guint columns = clp_divide_up(out->width, WORD_BITS), words = columns * out->height;
  guint blocks = columns * (WORD_BITS / BLOCK) * clp_divide_up(out->height, BLOCK);
  return launch(pass, "flood_blocks", &flooding.call, blocks, error) &&
         launch(pass, "join_undecided", &joining.call, words, error) &&
         launch(pass, "paint_lines", &painting.call, words, error);
}
