/* SPDX-License-Identifier: MIT */
#include "common/image/format.h"

#include <string.h>

#define GRAY(bits)                                                                                 \
  {                                                                                                \
    .model = CLP_MODEL_GRAY, .sample = {.bytes = (bits) / 8, .depth = (bits)}, .n_planes = 1,      \
    .n_colours = 1, .component = {{.step = 1}}, .white = (1 << (bits)) - 1                         \
  }
#define PACKED(bits, lanes, red, blue)                                                             \
  {                                                                                                \
    .model = CLP_MODEL_RGB, .sample = {.bytes = (bits) / 8, .depth = (bits)}, .n_planes = 1,       \
    .n_colours = 3, .has_alpha = (lanes) == 4,                                                     \
    .component = {{.lane = (red), .step = (lanes)},                                                \
                  {.lane = 1, .step = (lanes)},                                                    \
                  {.lane = (blue), .step = (lanes)},                                               \
                  {.lane = 3, .step = (lanes)}},                                                   \
    .white = (1 << (bits)) - 1                                                                     \
  }
#define YUV420(planes)                                                                             \
  {                                                                                                \
    .model = CLP_MODEL_YUV, .sample = {.bytes = 1, .depth = 8}, .n_planes = (planes),              \
    .n_colours = 3,                                                                                \
    .component = {                                                                                 \
        {.step = 1}, {1, 0, 4 - (planes), 1, 1}, {(planes)-1, 3 - (planes), 4 - (planes), 1, 1}},  \
  }

const ClpLayout *clp_format_layout(ClpFormat format) {
  static const ClpLayout layouts[] = {
      [CLP_FORMAT_GRAY8] = GRAY(8),
      [CLP_FORMAT_GRAY16] = GRAY(16),
      [CLP_FORMAT_RGB8] = PACKED(8, 3, 0, 2),
      [CLP_FORMAT_BGR8] = PACKED(8, 3, 2, 0),
      [CLP_FORMAT_RGBA8] = PACKED(8, 4, 0, 2),
      [CLP_FORMAT_BGRA8] = PACKED(8, 4, 2, 0),
      [CLP_FORMAT_RGBA16] = PACKED(16, 4, 0, 2),
      [CLP_FORMAT_NV12] = YUV420(2),
      [CLP_FORMAT_I420] = YUV420(3),
  };
  return (guint)format < G_N_ELEMENTS(layouts) ? &layouts[format] : NULL;
}

void clp_layout_set_matrix(ClpLayout *layout, ClpMatrix matrix) {
  static const double weights[][2] = {
      [CLP_MATRIX_BT601] = {0.299, 0.114},
      [CLP_MATRIX_BT709] = {0.2126, 0.0722},
      [CLP_MATRIX_BT2020] = {0.2627, 0.0593},
  };
  layout->kr = weights[matrix][0];
  layout->kb = weights[matrix][1];
}

gboolean clp_layout_equal(const ClpLayout *a, const ClpLayout *b) {
  return memcmp(a, b, offsetof(ClpLayout, primaries) + sizeof a->primaries) == 0 &&
         a->kr == b->kr && a->kb == b->kb;
}

ClpLayout clp_layout_planar(const ClpLayout *layout, guint count) {
  ClpLayout planar = *layout;
  planar.model = count == 1 ? CLP_MODEL_GRAY : layout->model;
  planar.sample = (ClpSampleType){.bytes = layout->sample.bytes, .depth = layout->sample.depth};
  planar.n_planes = planar.n_colours = count;
  planar.has_alpha = planar.is_v210 = FALSE;
  for (guint c = 0; c < G_N_ELEMENTS(planar.component); c++) {
    const ClpComponent *was = &layout->component[c];
    planar.component[c] =
        c < count ? (ClpComponent){c, 0, 1, was->x_shift, was->y_shift} : (ClpComponent){0};
  }
  return planar;
}

ClpLayout clp_layout_as_rgb(const ClpLayout *layout) {
  ClpLayout rgb = clp_layout_planar(layout, CLP_MAX_COLOURS);
  rgb.model = CLP_MODEL_RGB;
  rgb.limited = FALSE;
  rgb.black = 0;
  rgb.white = clp_layout_max(layout);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    rgb.component[c].x_shift = rgb.component[c].y_shift = 0;
  return rgb;
}
