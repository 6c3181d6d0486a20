/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/tensor.h"

#include <math.h>

static guint count_channels(const ClpTensor *tensor) {
  return tensor->order == CLP_TENSOR_GRAY ? 1 : 3;
}

static guint element_size(const ClpTensor *tensor) {
  return tensor->type == CLP_TENSOR_FLOAT32 ? 4 : tensor->type == CLP_TENSOR_FLOAT16 ? 2 : 1;
}

/* Where R, G or B is among the channels. */
static guint channel_of(const ClpTensor *tensor, guint colour) {
  return tensor->order == CLP_TENSOR_BGR ? 2 - colour : colour;
}

size_t clp_tensor_size(const ClpTensor *tensor) {
  return (size_t)tensor->width * tensor->height * count_channels(tensor) * element_size(tensor);
}

ClpFrame clp_tensor_frame(const ClpTensor *tensor, ClpAddress at) {
  guint channels = count_channels(tensor), step = tensor->layout == CLP_TENSOR_NHWC ? channels : 1;
  ClpFrame frame = {*clp_format_layout(channels == 1 ? CLP_FORMAT_GRAY8 : CLP_FORMAT_RGB8),
                    tensor->width,
                    tensor->height,
                    {{0}}};
  ClpLayout *layout = &frame.layout;
  layout->sample.bytes = element_size(tensor);
  layout->sample.is_float = tensor->type != CLP_TENSOR_UINT8;
  layout->n_planes = channels / step;
  layout->transfer = CLP_TRANSFER_SRGB;
  clp_layout_set_matrix(layout, CLP_MATRIX_BT601);
  size_t stride = (size_t)tensor->width * step * layout->sample.bytes;
  for (guint c = 0; c < channels; c++) {
    guint channel = channel_of(tensor, c);
    layout->component[c] =
        (ClpComponent){.plane = channel / step, .lane = channel % step, .step = step};
    frame.plane[channel / step] =
        (ClpPlane){at.mem, at.offset + channel / step * stride * tensor->height, stride};
  }
  return frame;
}

/* The largest rectangle of this shape in the middle of `room`. */
static ClpRect centred_in(ClpRect room, double width_over_height) {
  guint width = (guint)CLAMP(rint(room.height * width_over_height), 1, room.width);
  guint height = (guint)CLAMP(rint(room.width / width_over_height), 1, room.height);
  return (ClpRect){room.x + (room.width - width) / 2, room.y + (room.height - height) / 2, width,
                   height};
}

ClpConversion clp_tensor_conversion(const ClpTensor *tensor, ClpRect visible, double pixel_aspect,
                                    ClpPlacement *placement) {
  ClpConversion conversion = {
      .how.method = tensor->method,
      .from = visible,
      .to = {.width = tensor->width, .height = tensor->height},
      .tone_maps = TRUE,
  };
  if (tensor->fit == CLP_FIT_LETTERBOX)
    conversion.to = centred_in(conversion.to, visible.width * pixel_aspect / visible.height);
  else if (tensor->fit == CLP_FIT_CROP)
    conversion.from = centred_in(visible, tensor->width / pixel_aspect / tensor->height);
  for (guint c = 0; c < 3; c++) {
    conversion.border[c] = tensor->pad_value / 255;
    conversion.mean[c] = tensor->mean[channel_of(tensor, c)];
    conversion.std[c] = tensor->std[channel_of(tensor, c)];
  }
  ClpRect from = conversion.from, to = conversion.to;
  double scale_x = (double)to.width / from.width, scale_y = (double)to.height / from.height;
  *placement = (ClpPlacement){scale_x, scale_y, to.x - from.x * scale_x, to.y - from.y * scale_y};
  return conversion;
}
