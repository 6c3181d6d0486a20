/* SPDX-License-Identifier: MIT */
#include "common/fusion/rgb.h"

#include "common/image/colour.h"

/* As in kernels/fusion/rgb.cl. */
typedef struct {
  cl_float4 to_rgb[3], from_rgb[3];
} Params;

typedef struct {
  ClpStep step;
  ClpTable *tables[CLP_MAX_COLOURS];
} Mapping;

static Params params_of(const ClpLayout *yuv) {
  ClpLayout rgb = clp_layout_as_rgb(yuv);
  Params params;
  clp_affine_to_floats(clp_colour_between(yuv, &rgb), params.to_rgb);
  clp_affine_to_floats(clp_colour_between(&rgb, yuv), params.from_rgb);
  return params;
}

ClpBuffer *clp_rgb_prepare(ClpContext *context, const ClpFrame *frame, ClpFrame *planes,
                           GError **error) {
  *planes = (ClpFrame){clp_layout_as_rgb(&frame->layout), frame->width, frame->height, {{0}}};
  return clp_frame_allocate(context, planes, error);
}

/* Splits, or with an `out` joins. */
static gboolean move_planes(const ClpPass *pass, const ClpFrame *in, const ClpFrame *planes,
                            const ClpFrame *out, GError **error) {
  Params params = params_of(&in->layout);
  ClpCall call;
  clp_call_start(&call);
  clp_call_add_frame(&call, "IN_", in);
  clp_call_add_frame(&call, "PLANES_", planes);
  CLP_CALL_ADD(&call, params);
  if (out)
    clp_call_add_frame(&call, NULL, out);
  return clp_call_add_tables(&call, &(ClpStepTables){0}, error) &&
         clp_call_run_on_blocks(pass, &call, "fusion/rgb.cl", out ? "join_rgb" : "split_rgb", in,
                                error);
}

ClpBuffer *clp_rgb_split(const ClpPass *pass, const ClpFrame *frame, ClpFrame *planes,
                         GError **error) {
  g_autoptr(ClpBuffer) storage = clp_rgb_prepare(pass->context, frame, planes, error);
  return storage && move_planes(pass, frame, planes, NULL, error) ? g_steal_pointer(&storage)
                                                                  : NULL;
}

gboolean clp_rgb_join(const ClpPass *pass, const ClpFrame *in, const ClpFrame *planes,
                      const ClpFrame *out, GError **error) {
  return move_planes(pass, in, planes, out, error);
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  Params params = params_of(&out->layout);
  ClpCall call;
  clp_call_start(&call);
  clp_call_add_frame(&call, "IN_", in);
  clp_call_add_frame(&call, NULL, out);
  CLP_CALL_ADD(&call, params);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    ClpAddress address;
    if (!clp_table_get_address(((const Mapping *)step)->tables[c], &address, error))
      return FALSE;
    clp_call_add_mem(&call, address.mem);
  }
  return clp_call_add_tables(&call, tables, error) &&
         clp_call_run_on_blocks(pass, &call, "fusion/rgb.cl", "map_rgb", in, error);
}

static void clear(ClpStep *step) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    clp_table_unref(((Mapping *)step)->tables[c]);
}

ClpStep *clp_rgb_step_new(ClpTable *const tables[CLP_MAX_COLOURS]) {
  Mapping *mapping = g_atomic_rc_box_new0(Mapping);
  mapping->step = (ClpStep){.render = render, .clear = clear};
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    mapping->tables[c] = clp_table_ref(tables[c]);
  return &mapping->step;
}
