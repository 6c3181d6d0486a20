/* SPDX-License-Identifier: MIT */
#include "common/fusion/brightness.h"

#include "common/image/colour.h"

/* As in kernels/fusion/brightness.cl. */
typedef struct {
  cl_float4 differences;
  cl_float black, span, neutral;
} Params;

typedef struct {
  ClpStep step;
  ClpTable *table;
} Brightening;

static Params params_of(const ClpLayout *layout) {
  ClpLevelScale scale = clp_level_scale(layout);
  Params params = {
      .black = (float)scale.zero[0], .span = (float)scale.span[0], .neutral = (float)scale.zero[1]};
  if (layout->model == CLP_MODEL_YUV)
    params.differences = clp_colour_differences(layout->kr, layout->kb);
  for (guint i = 0; i < 4; i++)
    params.differences.s[i] *= (float)(scale.span[0] / scale.span[1]);
  return params;
}

/* The new luma comes from `table`, or if that is NULL from `luma`. */
static gboolean brighten(const ClpPass *pass, const ClpFrame *in, ClpTable *table,
                         const ClpFrame *luma, const ClpStepTables *tables, const ClpFrame *out,
                         GError **error) {
  Params params = params_of(&out->layout);
  ClpAddress address = {0};
  if (table && !clp_table_get_address(table, &address, error))
    return FALSE;
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "YUV", in->layout.model == CLP_MODEL_YUV);
  clp_options_add(&call.options, "FROM_PLANE", !table);
  clp_call_add_frame(&call, "IN_", in);
  clp_call_add_frame(&call, NULL, out);
  CLP_CALL_ADD(&call, params);
  if (table)
    clp_call_add_mem(&call, address.mem);
  else
    clp_call_add_frame(&call, "PLANE_", luma);
  return clp_call_add_tables(&call, tables, error) &&
         clp_call_run_on_blocks(pass, &call, "fusion/brightness.cl", "brightness", in, error);
}

gboolean clp_brightness_join(const ClpPass *pass, const ClpFrame *in, const ClpFrame *luma,
                             const ClpFrame *out, GError **error) {
  return brighten(pass, in, NULL, luma, &(ClpStepTables){0}, out, error);
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  return brighten(pass, in, ((const Brightening *)step)->table, NULL, tables, out, error);
}

static void clear(ClpStep *step) {
  clp_table_unref(((Brightening *)step)->table);
}

ClpStep *clp_brightness_step_new(ClpTable *table) {
  Brightening *brightening = g_atomic_rc_box_new0(Brightening);
  *brightening = (Brightening){{.render = render, .clear = clear}, clp_table_ref(table)};
  return &brightening->step;
}
