/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/grade.h"

#include <math.h>

/* RGB from YUV is not whole levels, so its curves are tabulated this much more finely. */
#define YUV_ENTRIES_PER_LEVEL 64
#define NO_CURVE 0xffffffffU

/* As in kernels/lut/grade.cl, which explains the fields. */
typedef struct {
  cl_float4 to_rgb[3], from_rgb[3], trend[3];
  cl_float4 scale, offset;
  cl_uint4 bit, luma_bit;
  cl_uint width, height, rows, interlaced, maximum;
  cl_uint size, interpolation, curve_length, luma_curve;
  cl_float strength;
} Params;

struct ClpGrade {
  ClpContext *context;
  ClpNodes *nodes;
  cl_mem curves;
  gboolean has_cube;
  Params params; /* all that does not depend on the frame */
};

static cl_float4 row_of(double first, double second, double third, double constant) {
  return (cl_float4){{(float)first, (float)second, (float)third, (float)constant}};
}

static void set_yuv_matrices(Params *params, const ClpLayout *layout) {
  double kr = layout->kr, kb = layout->kb, kg = 1 - kr - kb;
  double black = layout->black, luma_span = layout->white - layout->black;
  double neutral = 1 << (layout->sample.depth - 1);
  double chroma_span = layout->black > 0 ? luma_span * 224 / 219 : luma_span;
  double u_span = chroma_span / (2 * (1 - kb)), v_span = chroma_span / (2 * (1 - kr));

  params->from_rgb[0] = row_of(kr * luma_span, kg * luma_span, kb * luma_span, black);
  params->from_rgb[1] = row_of(-kr * u_span, -kg * u_span, (1 - kb) * u_span, neutral);
  params->from_rgb[2] = row_of((1 - kr) * v_span, -kg * v_span, -kb * v_span, neutral);
  double from_u[3] = {0, -kb / kg / u_span, 1 / u_span};
  double from_v[3] = {1 / v_span, -kr / kg / v_span, 0};
  for (guint c = 0; c < 3; c++)
    params->to_rgb[c] = row_of(1 / luma_span, from_u[c], from_v[c],
                               -black / luma_span - neutral * (from_u[c] + from_v[c]));
}

/* The look's mean change along the four edges of the RGB cube that run with each axis. */
static void set_trend(Params *params, const ClpLook *look) {
  guint maximum = params->maximum;
  for (guint corner = 0; corner < 8; corner++) {
    double rgb[3];
    for (guint c = 0; c < 3; c++)
      rgb[c] = clp_look_apply_channel(look, c, maximum, (corner >> c & 1) * maximum);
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

/* The master curve belongs to R, G and B in an RGB frame, but to Y in a YUV one. */
static gboolean upload_curves(ClpGrade *grade, const ClpLook *look, gboolean yuv, GError **error) {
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
      double level = yuv ? (double)i / per_level : clp_look_apply_master(look, maximum, i);
      double value = clp_look_apply_channel(look, c, maximum, level);
      *next++ = (float)clp_lut_stage_locate(clp_nodes_cube(look->data), c, value);
    }
  }
  for (guint level = 0; level < luma_length; level++)
    *next++ = (float)clp_look_apply_master(look, maximum, level);
  grade->curves = clp_upload_constant(grade->context, curves, length * sizeof(float), error);
  return grade->curves != NULL;
}

ClpGrade *clp_grade_new(ClpContext *context, const ClpLook *look, ClpNodes *nodes,
                        const ClpLayout *layout, GError **error) {
  g_autoptr(ClpGrade) grade = g_new0(ClpGrade, 1);
  grade->context = clp_context_ref(context);
  grade->nodes = clp_nodes_ref(nodes);
  grade->has_cube = clp_look_has_cube(look);

  Params *params = &grade->params;
  gboolean yuv = layout->model == CLP_MODEL_YUV;
  params->maximum = clp_layout_max(layout);
  set_domain(params, clp_nodes_cube(look->data), yuv ? 1 : params->maximum);
  if (yuv) {
    set_yuv_matrices(params, layout);
    set_trend(params, look);
  }
  return upload_curves(grade, look, yuv, error) ? g_steal_pointer(&grade) : NULL;
}

void clp_grade_free(ClpGrade *grade) {
  g_clear_pointer(&grade->curves, clReleaseMemObject);
  clp_nodes_unref(grade->nodes);
  clp_context_unref(grade->context);
  g_free(grade);
}

static guint columns_in_site(const ClpLayout *layout) {
  return 1U << layout->component[1].x_shift;
}

static ClpKernel *get_kernel(const ClpPass *pass, const ClpGrade *grade, const ClpLayout *layout,
                             GError **error) {
  guint columns = columns_in_site(layout);
  ClpOptions options = {0};
  clp_options_add(&options, "YUV", layout->model == CLP_MODEL_YUV);
  clp_options_add(&options, "PLANES", layout->n_planes);
  clp_options_add(&options, "BYTES", layout->sample.bytes);
  clp_options_add(&options, "COLUMNS", columns);
  clp_options_add(&options, "SITE_BYTES",
                  columns * layout->component[0].step * layout->sample.bytes);
  clp_options_add(&options, "SHORT_NODES",
                  grade->nodes->has_short_form && layout->sample.bytes == 1);
  return clp_kernel_get(pass, "lut/grade.cl", "grade", &options, error);
}

static void set_geometry(Params *params, const ClpFrame *frame) {
  const ClpLayout *layout = &frame->layout;
  guint sample_bits = 8 * layout->sample.bytes;
  guint spare_lane = 0 + 1 + 2 + 3; /* alpha or padding, in a pixel that has four lanes */
  for (guint c = 0; c < 3; c++) {
    params->bit.s[c] = layout->component[c].lane * sample_bits + layout->sample.shift;
    spare_lane -= layout->component[c].lane;
  }
  params->bit.s[3] = spare_lane * sample_bits;
  params->luma_bit.s[0] = params->bit.s[0];
  params->luma_bit.s[1] = params->bit.s[0] + layout->component[0].step * sample_bits;
  params->width = frame->width;
  params->height = frame->height;
  params->rows = 1U << layout->component[1].y_shift;
  params->interlaced = layout->interlaced && params->rows == 2;
}

static guint count_site_rows(const Params *params) {
  /* Each field pairs its own rows, so two rows left over are two sites. */
  if (params->interlaced && params->height % 4 == 2)
    return params->height / 2 + 1;
  return (params->height + params->rows - 1) / params->rows;
}

static guint count_groups(const ClpGrade *grade, const ClpKernel *kernel, const ClpFrame *frame,
                          guint site_rows) {
  guint64 sites = (guint64)site_rows * frame->width / columns_in_site(&frame->layout);
  if (grade->context->tuning == CLP_TUNING_CPU)
    return clp_kernel_groups(kernel, MIN(sites / 8192, site_rows), 16);
  return clp_kernel_groups(kernel, sites / 4, 8);
}

gboolean clp_grade_apply(const ClpPass *pass, const ClpGrade *grade, ClpInterpolation interpolation,
                         double strength, const ClpFrame *in, const ClpFrame *out, GError **error) {
  const ClpLayout *layout = &in->layout;
  ClpKernel *kernel = get_kernel(pass, grade, layout, error);
  if (!kernel)
    return FALSE;
  Params params = grade->params;
  set_geometry(&params, in);
  params.interpolation = grade->has_cube ? interpolation : CLP_INTERPOLATION_TETRAHEDRAL;
  params.strength = (float)strength;
  guint site_rows = count_site_rows(&params);
  guint u = layout->component[1].plane, v = layout->component[2].plane;
  ClpArg args[] = {
      CLP_ARG_PLANE(in->plane[0]),        CLP_ARG_PLANE(out->plane[0]),
      CLP_ARG_PLANE(in->plane[u]),        CLP_ARG_PLANE(out->plane[u]),
      CLP_ARG_PLANE(in->plane[v]),        CLP_ARG_PLANE(out->plane[v]),
      CLP_ARG(cl_mem, grade->nodes->mem), CLP_ARG(cl_mem, grade->curves),
      CLP_ARG(cl_uint, site_rows),        CLP_ARG_STRUCT(params),
  };
  return clp_kernel_launch(pass, kernel, count_groups(grade, kernel, in, site_rows), args,
                           G_N_ELEMENTS(args), error);
}
