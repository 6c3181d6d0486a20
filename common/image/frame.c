/* SPDX-License-Identifier: MIT */
#include "common/image/frame.h"

#define GPU_ITEMS_PER_UNIT 2048
#define FEWEST_CONTIGUOUS_PIXELS (1 << 20)

#define ROW_ALIGNMENT 32

static guint shift_up(guint value, guint shift) {
  return (value + (1U << shift) - 1) >> shift;
}

guint clp_frame_chroma_rows(const ClpFrame *frame) {
  guint shift = frame->layout.component[1].y_shift;
  /* Each field pairs its own rows, so two rows left over have a row of chroma each. */
  return shift_up(frame->height, shift) +
         (shift && frame->layout.interlaced && frame->height % 4 == 2);
}

ClpRaster clp_frame_component(const ClpFrame *frame, guint component, const ClpRect *roi) {
  const ClpComponent *place = &frame->layout.component[component];
  ClpRect area = roi ? *roi : (ClpRect){.width = frame->width, .height = frame->height};
  guint left = area.x >> place->x_shift, top = area.y >> place->y_shift;
  gboolean ends_chroma = place->y_shift && area.y + area.height == frame->height;
  guint bottom =
      ends_chroma ? clp_frame_chroma_rows(frame) : shift_up(area.y + area.height, place->y_shift);
  ClpRaster raster = {
      .plane = frame->plane[place->plane],
      .width = shift_up(area.x + area.width, place->x_shift) - left,
      .height = bottom - top,
      .lanes = place->step,
      .sample = frame->layout.sample,
  };
  raster.plane.offset +=
      top * raster.plane.stride + (size_t)left * raster.lanes * raster.sample.bytes;
  return raster;
}

ClpRaster clp_frame_plane(const ClpFrame *frame, guint plane) {
  const ClpLayout *layout = &frame->layout;
  if (layout->is_v210) /* six pixels are four words */
    return (ClpRaster){frame->plane[0], (frame->width + 5) / 6, frame->height, 4, {.bytes = 4}};
  /* The last component of a plane is its most sparse one. */
  guint component = layout->n_colours + layout->has_alpha - 1;
  while (component > 0 && layout->component[component].plane != plane)
    component--;
  return clp_frame_component(frame, component, NULL);
}

ClpRect clp_rect_on_chroma(const ClpLayout *layout, ClpRect roi) {
  const ClpComponent *chroma = &layout->component[1];
  guint left = roi.x % (1U << chroma->x_shift);
  guint above = chroma->y_shift ? roi.y % (layout->interlaced ? 4 : 2) : 0;
  return (ClpRect){roi.x - left, roi.y - above, roi.width + left, roi.height + above};
}

ClpFrame clp_frame_part(const ClpFrame *frame, ClpRect roi) {
  ClpFrame part = *frame;
  part.width = roi.width;
  part.height = roi.height;
  for (guint c = 0; c < frame->layout.n_colours + frame->layout.has_alpha; c++)
    part.plane[frame->layout.component[c].plane] = clp_frame_component(frame, c, &roi).plane;
  return part;
}

ClpFrame clp_frame_luma(const ClpFrame *frame, ClpRect roi) {
  if (frame->layout.model == CLP_MODEL_RGB)
    return clp_frame_part(frame, roi);
  ClpFrame luma = {
      frame->layout, roi.width, roi.height, {clp_frame_component(frame, 0, &roi).plane}};
  luma.layout.model = CLP_MODEL_GRAY;
  luma.layout.n_planes = luma.layout.n_colours = 1;
  luma.layout.has_alpha = FALSE;
  luma.layout.component[0].plane = 0;
  luma.layout.component[1] = (ClpComponent){0};
  return luma;
}

ClpBuffer *clp_frame_allocate(ClpContext *context, ClpFrame *frame, GError **error) {
  size_t size = 0;
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    ClpRaster raster = clp_frame_plane(frame, p);
    size_t row = clp_raster_row_bytes(&raster);
    frame->plane[p] =
        (ClpPlane){NULL, size, (row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT};
    size += frame->plane[p].stride * raster.height;
  }
  ClpBuffer *buffer = clp_buffer_new_work(context, size, error);
  for (guint p = 0; p < frame->layout.n_planes; p++)
    frame->plane[p].mem = clp_buffer_address(buffer).mem;
  return buffer;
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
