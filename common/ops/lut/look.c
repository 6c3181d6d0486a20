/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/look.h"

#include <math.h>

#include "common/image/colour.h"

ClpLook clp_look_copy(const ClpLook *look) {
  ClpLook copy = *look;
  copy.master = look->master ? clp_curve_ref(look->master) : NULL;
  for (guint c = 0; c < 3; c++)
    copy.channel[c] = look->channel[c] ? clp_curve_ref(look->channel[c]) : NULL;
  copy.data = look->data ? clp_lut_data_ref(look->data) : NULL;
  return copy;
}

void clp_look_clear(ClpLook *copy) {
  g_clear_pointer(&copy->master, clp_curve_unref);
  for (guint c = 0; c < 3; c++)
    g_clear_pointer(&copy->channel[c], clp_curve_unref);
  g_clear_pointer(&copy->data, clp_lut_data_unref);
}

static gboolean is_curved(const ClpCurve *curve) {
  return curve && !clp_curve_is_identity(curve);
}

gboolean clp_look_has_cube(const ClpLook *look) {
  return look->data && look->data->cube.size > 0;
}

gboolean clp_look_has_channel_stages(const ClpLook *look) {
  return is_curved(look->channel[0]) || is_curved(look->channel[1]) ||
         is_curved(look->channel[2]) || (look->data && look->data->shaper.size > 0);
}

gboolean clp_look_is_separable(const ClpLook *look, const ClpLayout *in, const ClpLayout *out) {
  if (in->model != CLP_MODEL_YUV)
    return in->model == CLP_MODEL_GRAY || !clp_look_has_cube(look);
  return !clp_look_has_cube(look) && !clp_look_has_channel_stages(look) && in->kr == out->kr &&
         in->kb == out->kb && in->limited == out->limited;
}

void clp_look_get_domain(const ClpLook *look, guint channel, double *low, double *high) {
  *low = 0;
  *high = 1;
  if (!look->data || is_curved(look->channel[channel]))
    return;
  const ClpLutStage *first = look->data->shaper.size > 0 ? &look->data->shaper : &look->data->cube;
  *low = MIN(first->min[channel], 0);
  *high = MAX(first->max[channel], 1);
}

/* A curve takes input levels and gives output levels, but `level` is on the output's scale. */
static double apply_curve(const ClpLook *look, const ClpCurve *curve, const ClpLayout *in,
                          const ClpLayout *out, double level) {
  if (!is_curved(curve))
    return level;
  guint in_max = clp_layout_max(in), out_max = clp_layout_max(out);
  double at =
      (in_max == out_max ? level : level * in_max / out_max) / clp_level_unit(in, look->level_bits);
  /* Rescaling, or the curve before, must not leave a whole level a hair short of its step. */
  if (fabs(at - rint(at)) < 1e-7)
    at = rint(at);
  double result =
      clp_curve_evaluate(curve, look->shape, at) * clp_level_unit(out, look->level_bits);
  return CLAMP(result, 0, out_max);
}

double clp_look_apply_master(const ClpLook *look, const ClpLayout *layout, double level) {
  return apply_curve(look, look->master, layout, layout, level);
}

double clp_look_apply_channel(const ClpLook *look, guint channel, const ClpLayout *rgb,
                              double level) {
  double value = apply_curve(look, look->channel[channel], rgb, rgb, level) / clp_layout_max(rgb);
  return look->data ? clp_lut_data_apply_shaper(look->data, channel, value) : value;
}

/* Takes and gives levels up to `maximum`. */
static void apply_file(const ClpLook *look, guint maximum, double rgb[3]) {
  for (guint c = 0; c < 3; c++)
    rgb[c] = clp_lut_data_apply_shaper(look->data, c, rgb[c] / maximum);
  clp_lut_data_apply_cube(look->data, look->interpolation, rgb);
  for (guint c = 0; c < 3; c++)
    rgb[c] = CLAMP(rgb[c], 0, 1) * maximum;
}

static double gray_result(const ClpLook *look, const ClpLayout *in, const ClpLayout *out,
                          double level) {
  double rgb[3];
  for (guint c = 0; c < 3; c++)
    rgb[c] = apply_curve(look, look->channel[c], in, out, level);
  if (look->data)
    apply_file(look, clp_layout_max(out), rgb);
  const guint *weights = clp_gray_weights;
  return rgb[1] + (weights[0] * (rgb[0] - rgb[1]) + weights[2] * (rgb[2] - rgb[1])) / (1 << 15);
}

static double channel_result(const ClpLook *look, guint channel, const ClpLayout *rgb,
                             double level) {
  if (!look->data)
    return apply_curve(look, look->channel[channel], rgb, rgb, level);
  double value = clp_look_apply_channel(look, channel, rgb, level);
  return CLAMP(value, 0, 1) * clp_layout_max(rgb);
}

void clp_look_fill_table(const ClpLook *look, const ClpLayout *in, const ClpLayout *out,
                         guint component, guint16 *values) {
  guint in_max = clp_layout_max(in), out_max = clp_layout_max(out);
  gboolean has_rgb_stages = look->data || clp_look_has_channel_stages(look);
  for (guint level = 0; level <= in_max; level++) {
    double was = in_max == out_max ? level : (double)level * out_max / in_max;
    double is = apply_curve(look, look->master, in, out, was);
    if (has_rgb_stages)
      is = in->model == CLP_MODEL_GRAY ? gray_result(look, in, out, is)
                                       : channel_result(look, component, out, is);
    values[level] = (guint16)rint(look->strength == 1 ? is : was + look->strength * (is - was));
  }
}
