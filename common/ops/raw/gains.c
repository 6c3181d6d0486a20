/* SPDX-License-Identifier: MIT */
#include "common/ops/raw/gains.h"

#include "common/fusion/step.h"
#include "common/image/colour.h"

#define MEASURED_WORDS 5 /* as Measured in kernels/raw/gains.cl */

/* All groups add to the same few words, one after another, so a GPU gets few and large ones. */
#define GPU_GROUP 1024
#define GPU_GROUPS_PER_UNIT 1

/* As in kernels/raw/gray_world.cl. */
typedef struct {
  cl_float4 to_rgb[3];
  cl_float smoothing;
  cl_uint red_place;
} Params;

ClpBuffer *clp_gray_world(const ClpPass *pass, const ClpFrame *frame, const ClpMosaic *mosaic,
                          ClpRect roi, ClpBuffer *previous, double smoothing, GError **error) {
  g_autoptr(ClpBuffer) result =
      clp_buffer_new_work(pass->context, MEASURED_WORDS * sizeof(cl_uint), error);
  if (!result)
    return NULL;
  ClpFrame part = clp_frame_part(frame, clp_rect_on_chroma(&frame->layout, roi));
  Params params = {.smoothing = (float)smoothing};
  if (mosaic) {
    float span = (float)(mosaic->white - mosaic->black);
    params.to_rgb[0] = (cl_float4){{1 / span, 0, 0, -(float)mosaic->black / span}};
    params.red_place = clp_pattern_at(mosaic->pattern, roi.x, roi.y);
  } else {
    clp_affine_to_floats(clp_colour_to_rgb(&frame->layout), params.to_rgb);
  }
  ClpCall call;
  clp_call_start(&call);
  call.options.gpu_group_size = GPU_GROUP;
  clp_options_add(&call.options, "IS_MOSAIC", mosaic != NULL);
  clp_call_add_frame(&call, "IN_", &part);
  CLP_CALL_ADD(&call, params);
  clp_call_add_mem(&call, clp_buffer_address(previous).mem);
  clp_call_add_mem(&call, result->mem);
  clp_call_add_mem(&call, pass->context->tally);
  if (!clp_call_add_tables(&call, &(ClpStepTables){0}, error))
    return NULL;
  ClpKernel *kernel = clp_kernel_get(pass, "raw/gray_world.cl", "gray_world", &call.options, error);
  if (!kernel)
    return NULL;
  guint groups = clp_block_groups(pass->context, kernel, &part);
  if (pass->context->tuning == CLP_TUNING_GPU)
    groups = MIN(groups, clp_kernel_groups(kernel, G_MAXUINT32, GPU_GROUPS_PER_UNIT));
  return clp_kernel_launch_tallying(pass, kernel, groups, call.args, call.n_args, error)
             ? g_steal_pointer(&result)
             : NULL;
}
