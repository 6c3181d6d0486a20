/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/grade.h"

#include <math.h>

#include "common/image/colour.h"
#include "common/image/pixels.h"

/* RGB from YUV is not whole levels, so its curves are tabulated this much more finely. */
#define YUV_ENTRIES_PER_LEVEL 64
#define NO_CURVE 0xffffffffU

/* No YUV gives R, G or B this far beyond 0 and 1. */
#define YUV_REACH 1.25

/* As in kernels/lut/grade.cl, which explains the fields. */
typedef struct {
  cl_float4 to_rgb[3], from_rgb[3], recode[3], trend[3];
  cl_float4 scale, offset, low, high, entries;
  cl_uint maximum, size, interpolation, curve_length, luma_curve;
  cl_float strength, overshoot;
} Params;

struct ClpGrade {
  ClpContext *context;
  ClpNodes *nodes;
  cl_mem curves;
  gboolean has_cube, is_wide;
  Params params; /* all that does not depend on the frame */
};

/* The look's mean change along the four edges of the RGB cube that run with each axis. */
static void set_trend(Params *params, const ClpLook *look, const ClpLayout *layout) {
  ClpLayout levels = clp_layout_as_rgb(layout);
  guint maximum = params->maximum;
  for (guint corner = 0; corner < 8; corner++) {
    double rgb[3];
    for (guint c = 0; c < 3; c++)
      rgb[c] = clp_look_apply_channel(look, c, &levels, (corner >> c & 1) * maximum);
    if (look->data)
      clp_lut_data_apply_cube(look->data, CLP_INTERPOLATION_TETRAHEDRAL, rgb);
    for (guint c = 0; c < 3; c++)
      for (guint axis = 0; axis < 3; axis++)
        params->trend[c].s[axis] += (float)CLAMP(rgb[c], 0, 1) / (corner >> axis & 1 ? 4 : -4);
  }
}

static void set_domain(Params *params, const ClpLutStage *cube, double full_scale) {
  params->size = cube->size;
  for (guint c = 0; c < 3; c++) {
    double scale = (cube->size - 1) / (cube->max[c] - cube->min[c]);
    params->scale.s[c] = clp_bounded(scale / full_scale);
    params->offset.s[c] = clp_bounded(-cube->min[c] * scale);
  }
}

/* YUV can be beyond 0 and 1, where a table may have rows too. */
static void set_bounds(ClpGrade *grade, const ClpLook *look) {
  Params *params = &grade->params;
  for (guint c = 0; c < 3; c++) {
    double low, high;
    clp_look_get_domain(look, c, &low, &high);
    grade->is_wide |= low < 0 || high > 1;
    params->low.s[c] = (float)MAX(low, -YUV_REACH);
    params->high.s[c] = (float)MIN(high, 1 + YUV_REACH);
    params->entries.s[c] =
        (float)(params->maximum * YUV_ENTRIES_PER_LEVEL) / (params->high.s[c] - params->low.s[c]);
  }
  params->overshoot = look->clamps ? 0 : 1;
  /* The identity cube would cut off what a 1D table gives beyond 0 and 1. */
  if (grade->is_wide && !grade->has_cube)
    params->size = 0;
}

/* The master curve belongs to R, G and B in an RGB frame, but to Y in a YUV one. */
static gboolean upload_curves(ClpGrade *grade, const ClpLook *look, const ClpLayout *layout,
                              GError **error) {
  gboolean yuv = layout->model == CLP_MODEL_YUV;
  ClpLayout rgb = clp_layout_as_rgb(layout);
  Params *params = &grade->params;
  guint maximum = params->maximum, per_level = yuv ? YUV_ENTRIES_PER_LEVEL : 1;
  gboolean has_master = look->master && !clp_curve_is_identity(look->master);
  if (clp_look_has_channel_stages(look) || (has_master && !yuv))
    params->curve_length = maximum * per_level + 1;
  params->luma_curve = has_master && yuv ? 3 * params->curve_length : NO_CURVE;
  guint luma_length = has_master && yuv ? maximum + 1 : 0;
  gsize length = 3 * params->curve_length + luma_length;
  if (length == 0)
    return TRUE;

  g_autofree float *curves = g_new(float, length);
  float *next = curves;
  for (guint c = 0; c < 3; c++) {
    for (guint i = 0; i < params->curve_length; i++) {
      double level = yuv ? (params->low.s[c] + (double)i / params->entries.s[c]) * maximum
                         : clp_look_apply_master(look, layout, i);
      double value = clp_look_apply_channel(look, c, &rgb, level);
      *next++ = params->size ? (float)clp_lut_stage_locate(clp_nodes_cube(look->data), c, value)
                             : clp_bounded(value);
    }
  }
  for (guint level = 0; level < luma_length; level++)
    *next++ = (float)clp_look_apply_master(look, layout, level);
  grade->curves = clp_upload_constant(grade->context, curves, length * sizeof(float), error);
  return grade->curves != NULL;
}

ClpGrade *clp_grade_new(ClpContext *context, const ClpLook *look, ClpNodes *nodes,
                        const ClpLayout *layout, const ClpLayout *out, GError **error) {
  g_autoptr(ClpGrade) grade = g_new0(ClpGrade, 1);
  grade->context = clp_context_ref(context);
  grade->nodes = clp_nodes_ref(nodes);
  grade->has_cube = clp_look_has_cube(look);

  Params *params = &grade->params;
  gboolean yuv = layout->model == CLP_MODEL_YUV;
  params->maximum = clp_layout_max(layout);
  set_domain(params, clp_nodes_cube(look->data), yuv ? 1 : params->maximum);
  if (yuv) {
    clp_affine_to_floats(clp_colour_to_rgb(layout), params->to_rgb);
    clp_affine_to_floats(clp_colour_from_rgb(out), params->from_rgb);
    clp_affine_to_floats(clp_colour_between(layout, out), params->recode);
    set_bounds(grade, look);
    if (!look->clamps)
      set_trend(params, look, layout);
  }
  return upload_curves(grade, look, layout, error) ? g_steal_pointer(&grade) : NULL;
}

void clp_grade_free(ClpGrade *grade) {
  g_clear_pointer(&grade->curves, clReleaseMemObject);
  clp_nodes_unref(grade->nodes);
  clp_context_unref(grade->context);
  g_free(grade);
}

static gboolean launch(const ClpPass *pass, const ClpGrade *grade, const Params *params,
                       gboolean in_image, const ClpFrame *in, const ClpFrame *out, GError **error) {
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "YUV", in->layout.model == CLP_MODEL_YUV);
  clp_options_add(&call.options, "WIDE", grade->is_wide);
  clp_options_add(&call.options, "IMAGE_NODES", in_image);
  clp_options_add(&call.options, "SHORT_NODES",
                  grade->nodes->has_short_form && in->layout.sample.bytes == 1);
  clp_call_add_frame(&call, "IN_", in);
  clp_call_add_frame(&call, NULL, out);
  clp_call_add_mem(&call, in_image ? grade->nodes->image : grade->nodes->mem);
  clp_call_add_mem(&call, grade->curves);
  CLP_CALL_ADD(&call, *params);
  return clp_call_run_on_blocks(pass, &call, "lut/grade.cl", "grade", in, error);
}

/* A rehearsal also builds the form that is not in use, since the interpolation may change. */
gboolean clp_grade_apply(const ClpPass *pass, const ClpGrade *grade, ClpInterpolation interpolation,
                         double strength, const ClpFrame *in, const ClpFrame *out, GError **error) {
  Params params = grade->params;
  params.interpolation = grade->has_cube ? interpolation : CLP_INTERPOLATION_TETRAHEDRAL;
  params.strength = (float)strength;
  gboolean suits_image = grade->has_cube && grade->nodes->image && in->layout.sample.bytes == 1;
  gboolean in_image = suits_image && interpolation == CLP_INTERPOLATION_TRILINEAR;
  return launch(pass, grade, &params, in_image, in, out, error) &&
         (!suits_image || !pass->builds_only ||
          launch(pass, grade, &params, !in_image, in, out, error));
}
