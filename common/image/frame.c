/* SPDX-License-Identifier: MIT */
#include "common/image/frame.h"

#define GPU_ITEMS_PER_UNIT 2048
#define FEWEST_CONTIGUOUS_PIXELS (1 << 20)

/* cv::cvtColor's weights of R, G and B. */
static const guint gray_weights[] = {9798, 19235, 3735};

static guint shift_up(guint value, guint shift) {
  return (value + (1U << shift) - 1) >> shift;
}

ClpRaster clp_frame_component(const ClpFrame *frame, guint component, const ClpRect *roi) {
  const ClpComponent *place = &frame->layout.component[component];
  ClpRect area = roi ? *roi : (ClpRect){.width = frame->width, .height = frame->height};
  guint left = area.x >> place->x_shift, top = area.y >> place->y_shift;
  ClpRaster raster = {
      .plane = frame->plane[place->plane],
      .width = shift_up(area.x + area.width, place->x_shift) - left,
      .height = shift_up(area.y + area.height, place->y_shift) - top,
      .lanes = place->step,
      .sample = frame->layout.sample,
  };
  raster.plane.offset +=
      top * raster.plane.stride + (size_t)left * raster.lanes * raster.sample.bytes;
  return raster;
}

ClpRaster clp_frame_plane(const ClpFrame *frame, guint plane) {
  /* The last component of a plane is its most sparse one. */
  guint component = frame->layout.n_colours - 1;
  while (component > 0 && frame->layout.component[component].plane != plane)
    component--;
  return clp_frame_component(frame, component, NULL);
}

cl_uint4 clp_layout_luma_weights(const ClpLayout *layout) {
  cl_uint4 weights = {{0}};
  if (layout->model != CLP_MODEL_RGB)
    weights.s[layout->component[0].lane] = 1 << 15;
  else
    for (guint c = 0; c < CLP_MAX_COLOURS; c++)
      weights.s[layout->component[c].lane] = gray_weights[c];
  return weights;
}

void clp_options_add_raster(ClpOptions *options, const char *prefix, const ClpRaster *raster) {
  clp_options_add_prefixed(options, prefix, "LANES", raster->lanes);
  clp_options_add_prefixed(options, prefix, "BYTES", raster->sample.bytes);
  clp_options_add_prefixed(options, prefix, "DEPTH", raster->sample.depth);
  clp_options_add_prefixed(options, prefix, "SHIFT", raster->sample.shift);
  clp_options_add_prefixed(options, prefix, "SWAP", raster->sample.big_endian);
}

gboolean clp_walk_is_contiguous(ClpContext *context, const ClpRaster *raster) {
  size_t pixels = (size_t)raster->width * raster->height;
  return context->tuning == CLP_TUNING_GPU && raster->lanes * raster->sample.bytes == 1 &&
         raster->plane.stride == raster->width && (raster->plane.offset | pixels) % 16 == 0 &&
         pixels >= FEWEST_CONTIGUOUS_PIXELS;
}

guint clp_walk_groups(ClpContext *context, const ClpKernel *kernel, const ClpRaster *raster) {
  guint64 bytes = (guint64)raster->width * raster->height * raster->lanes * raster->sample.bytes;
  /* A CPU thread is only worth waking for a long span, and a few spans each even out the cores. */
  if (context->tuning == CLP_TUNING_CPU)
    return clp_kernel_groups(kernel, bytes / (64 << 10), 8);
  return clp_kernel_groups(kernel, bytes / 16,
                           MAX(GPU_ITEMS_PER_UNIT / clp_kernel_group_size(kernel), 1));
}
