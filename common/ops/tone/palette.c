/* SPDX-License-Identifier: MIT */
#include "common/ops/tone/palette.h"

#include <math.h>

#include "common/ops/tone/palette-data.h"

#define NO_LANE 4

static const struct {
  guint index;
  guint8 rgb[3];
} iron[] = {
    {0, {0, 0, 0}},       {32, {32, 0, 128}},    {80, {160, 0, 152}},    {128, {224, 64, 32}},
    {176, {248, 144, 0}}, {224, {255, 224, 48}}, {255, {255, 255, 255}},
};

static double iron_colour(guint index, guint channel) {
  guint right = 1;
  while (iron[right].index < index)
    right++;
  double from = iron[right - 1].rgb[channel], to = iron[right].rgb[channel];
  return nearbyint(from + (to - from) * (index - iron[right - 1].index) /
                              (iron[right].index - iron[right - 1].index));
}

static double palette_colour(ClpPalette palette, guint index, guint channel) {
  switch (palette) {
  case CLP_PALETTE_IRON:
    return iron_colour(index, channel);
  case CLP_PALETTE_WHITE_HOT:
    return index;
  case CLP_PALETTE_BLACK_HOT:
    return 255 - index;
  default:
    return listed_palettes[palette][index] >> (16 - 8 * channel) & 0xff;
  }
}

static double to_yuv(const double rgb[3], const ClpLayout *layout, guint component) {
  double kr = layout->kr, kb = layout->kb;
  double luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  if (component == 0)
    return layout->black + luma * (layout->white - layout->black) / 255;
  double difference = component == 1 ? (rgb[2] - luma) / (1 - kb) : (rgb[0] - luma) / (1 - kr);
  return 128 + difference / 2 * (layout->black > 0 ? 224 : 255) / 255;
}

ClpTable *clp_table_new_palette(ClpContext *context, ClpPalette palette, const ClpLayout *layout,
                                guint component) {
  guint16 *values = g_new(guint16, 256);
  for (guint index = 0; index < 256; index++) {
    double rgb[3];
    for (guint channel = 0; channel < 3; channel++)
      rgb[channel] = palette_colour(palette, index, channel);
    double value = layout->model == CLP_MODEL_YUV ? to_yuv(rgb, layout, component) : rgb[component];
    values[index] = (guint16)nearbyint(CLAMP(value, 0, 255));
  }
  return clp_table_take(context, 8, values);
}

ClpTable *clp_table_new_palette_index(ClpContext *context, const ClpLayout *layout) {
  guint16 *values = g_new(guint16, clp_layout_max(layout) + 1);
  for (guint level = 0; level <= clp_layout_max(layout); level++) {
    guint above_black = CLAMP(level, layout->black, layout->white) - layout->black;
    values[level] = (guint16)nearbyint(above_black * 255.0 / (layout->white - layout->black));
  }
  return clp_table_take(context, layout->sample.depth, values);
}

static gboolean apply_to_rgb(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                             const ClpArg *tables, GError **error) {
  ClpRaster from = clp_frame_component(in, 0, NULL), to = clp_frame_plane(out, 0);
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", &from);
  clp_options_add_raster(&options, "OUT_", &to);
  ClpKernel *kernel = clp_kernel_get(pass, "tone/palette.cl", "palette_rgb", &options, error);

  const ClpComponent *place = out->layout.component;
  cl_uint4 weights = clp_layout_luma_weights(&in->layout);
  cl_uint4 lanes = {
      {place[0].lane, place[1].lane, place[2].lane, place[0].lane + place[2].lane > 2 ? 0 : 3}};
  gboolean keeps_alpha = in->layout.has_alpha && out->layout.has_alpha;
  const ClpArg args[] = {
      CLP_ARG_PLANE(from.plane),
      CLP_ARG(cl_uint, from.width),
      CLP_ARG(cl_uint, from.height),
      CLP_ARG_STRUCT(weights),
      tables[0],
      tables[1],
      tables[2],
      tables[3],
      CLP_ARG_PLANE(to.plane),
      CLP_ARG_STRUCT(lanes),
      CLP_ARG(cl_uint, keeps_alpha ? in->layout.component[CLP_ALPHA].lane : NO_LANE),
  };
  return kernel && clp_kernel_launch(pass, kernel, clp_walk_groups(pass->context, kernel, &to),
                                     args, G_N_ELEMENTS(args), error);
}

static gboolean apply_to_yuv(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                             const ClpArg *tables, GError **error) {
  ClpRaster from = clp_frame_component(in, 0, NULL);
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", &from);
  ClpKernel *kernel = clp_kernel_get(pass, "tone/palette.cl", "palette_yuv", &options, error);

  const ClpComponent *place = out->layout.component;
  ClpPlane u = out->plane[place[1].plane], v = out->plane[place[2].plane];
  u.offset += place[1].lane;
  v.offset += place[2].lane;
  cl_uint4 weights = clp_layout_luma_weights(&in->layout);
  const ClpArg args[] = {
      CLP_ARG_PLANE(from.plane),
      CLP_ARG(cl_uint, from.width),
      CLP_ARG(cl_uint, from.height),
      CLP_ARG_STRUCT(weights),
      tables[0],
      tables[1],
      tables[2],
      tables[3],
      CLP_ARG_PLANE(out->plane[0]),
      CLP_ARG_PLANE(u),
      CLP_ARG_PLANE(v),
      CLP_ARG(cl_uint, place[1].step),
  };
  return kernel && clp_kernel_launch(pass, kernel, clp_walk_groups(pass->context, kernel, &from),
                                     args, G_N_ELEMENTS(args), error);
}

gboolean clp_apply_palette(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                           ClpTable *index, ClpTable *const colours[CLP_MAX_COLOURS],
                           GError **error) {
  ClpAddress spans[1 + CLP_MAX_COLOURS];
  ClpArg tables[1 + CLP_MAX_COLOURS];
  for (guint i = 0; i < G_N_ELEMENTS(spans); i++) {
    if (!clp_table_get_address(i == 0 ? index : colours[i - 1], &spans[i], error))
      return FALSE;
    tables[i] = (ClpArg){sizeof(cl_mem), &spans[i].mem};
  }
  return out->layout.model == CLP_MODEL_RGB ? apply_to_rgb(pass, in, out, tables, error)
                                            : apply_to_yuv(pass, in, out, tables, error);
}
