/* SPDX-License-Identifier: MIT */
#include "common/ops/measure/totals.h"

#define GPU_IMAGE_GROUPS_PER_UNIT 4
#define CPU_GROUPS_PER_UNIT 16
/* Half of what kernels/measure/statistics_image.cl allows, as short rows share out unevenly. */
#define GPU_PIXELS_PER_ITEM 32768

guint clp_frame_lanes(const ClpFrame *frame, const ClpRect *roi, ClpLanes passes[CLP_MAX_COLOURS]) {
  const ClpComponent *component = frame->layout.component;
  guint count = 0;
  for (guint c = 0; c < frame->layout.n_colours; c++) {
    if (c == 0 || component[c].plane != component[c - 1].plane ||
        component[c].step != component[c - 1].step)
      passes[count++] =
          (ClpLanes){clp_frame_component(frame, c, roi),
                     {{CLP_NO_COMPONENT, CLP_NO_COMPONENT, CLP_NO_COMPONENT, CLP_NO_COMPONENT}}};
    passes[count - 1].component.s[component[c].lane] = c;
  }
  return count;
}

guint clp_totals_groups(ClpContext *context, const ClpKernel *kernel, guint64 bytes,
                        guint per_gpu_unit) {
  if (context->tuning == CLP_TUNING_CPU)
    return clp_kernel_groups(kernel, bytes / (128 << 10), CPU_GROUPS_PER_UNIT);
  return clp_kernel_groups(kernel, bytes / 32, per_gpu_unit);
}

guint clp_raster_totals_groups(ClpContext *context, const ClpKernel *kernel,
                               const ClpRaster *raster) {
  guint64 pixels = (guint64)raster->width * raster->height;
  guint groups = clp_totals_groups(context, kernel, pixels * raster->lanes * raster->sample.bytes,
                                   GPU_IMAGE_GROUPS_PER_UNIT);
  if (context->tuning == CLP_TUNING_CPU)
    return groups;
  return MAX(groups, pixels / GPU_PIXELS_PER_ITEM / clp_kernel_group_size(kernel) + 1);
}
