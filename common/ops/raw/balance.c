/* SPDX-License-Identifier: MIT */
#include "common/ops/raw/balance.h"

#include <math.h>

/* As in kernels/raw/balance.cl. */
typedef struct {
  cl_float4 matrix[3], to_rgb[3], from_rgb[3];
  cl_float2 gains;
  cl_float maximum;
} Params;

typedef struct {
  ClpStep step;
  Params params;
  ClpBuffer *measured;
} Balancing;

ClpAffine clp_balance_matrix(const ClpLayout *layout, const ClpLayout *out,
                             const ClpBalance *balance) {
  /* videobalance turns about 16 and 128, whatever the range. */
  double unit = (clp_layout_max(layout) + 1) / 256.0, black = 16 * unit, neutral = 128 * unit;
  double along = cos(balance->hue * G_PI) * balance->saturation;
  double across = sin(balance->hue * G_PI) * balance->saturation;
  ClpAffine adjustment = {{
      {balance->contrast, 0, 0, black * (1 - balance->contrast) + balance->brightness * 255 * unit},
      {0, along, across, neutral * (1 - along - across)},
      {0, -across, along, neutral * (1 - along + across)},
  }};
  if (layout->model == CLP_MODEL_YUV)
    return adjustment;
  ClpLayout yuv = *layout;
  yuv.model = CLP_MODEL_YUV;
  yuv.limited = TRUE;
  clp_layout_set_matrix(&yuv, CLP_MATRIX_BT601);
  return clp_affine_then(clp_affine_then(clp_colour_between(layout, &yuv), adjustment),
                         clp_colour_between(&yuv, out));
}

gboolean clp_matrix_as_tables(ClpContext *context, const ClpLayout *layout, const ClpLayout *out,
                              const ClpAffine *matrix, ClpTable *tables[CLP_MAX_COLOURS]) {
  for (guint c = 0; c < layout->n_colours; c++)
    if (fabs(matrix->row[c][(c + 1) % 3]) + fabs(matrix->row[c][(c + 2) % 3]) > 1e-7)
      return FALSE;
  guint maximum = clp_layout_max(layout);
  for (guint c = 0; c < layout->n_colours; c++) {
    guint16 *values = g_new(guint16, maximum + 1);
    for (guint level = 0; level <= maximum; level++)
      values[level] = (guint16)rint(
          CLAMP(matrix->row[c][c] * level + matrix->row[c][3], 0, clp_layout_max(out)));
    tables[c] = clp_table_take(context, layout->sample.depth, values);
  }
  return TRUE;
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  const Balancing *balancing = (const Balancing *)step;
  ClpCall call;
  clp_call_start(&call);
  clp_call_add_frame(&call, "IN_", in);
  clp_call_add_frame(&call, NULL, out);
  CLP_CALL_ADD(&call, balancing->params);
  clp_call_add_mem(&call, clp_buffer_address(balancing->measured).mem);
  return clp_call_add_tables(&call, tables, error) &&
         clp_call_run_on_blocks(pass, &call, "raw/balance.cl", "balance", in, error);
}

static void clear(ClpStep *step) {
  clp_buffer_unref(((Balancing *)step)->measured);
}

ClpStep *clp_balance_step_new(const ClpLayout *layout, const ClpGains *gains,
                              const ClpAffine *matrix) {
  Balancing *balancing = g_atomic_rc_box_new0(Balancing);
  *balancing = (Balancing){
      .step = {.render = render, .clear = clear},
      .params = {.gains = {{(float)gains->red, (float)gains->blue}},
                 .maximum = (float)clp_layout_max(layout)},
      .measured = gains->measured ? clp_buffer_ref(gains->measured) : NULL,
  };
  clp_affine_to_floats(*matrix, balancing->params.matrix);
  clp_affine_to_floats(clp_colour_to_rgb(layout), balancing->params.to_rgb);
  clp_affine_to_floats(clp_affine_then(clp_colour_from_rgb(layout), *matrix),
                       balancing->params.from_rgb);
  return &balancing->step;
}
