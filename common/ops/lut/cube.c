/* SPDX-License-Identifier: MIT */
/* The public face of LUT files and the grading kernel. */
#include <math.h>

#include "common/image/arguments.h"
#include "common/ops/lut/grade.h"
#include "common/ops/lut/read.h"
#include "common/runtime/status.h"

struct ClpCube {
  ClpContext *context; /* which the grades keep alive */
  ClpGrade *for_8_bits, *for_16_bits;
};

static void clear_cube(gpointer box) {
  ClpCube *cube = box;
  g_clear_pointer(&cube->for_8_bits, clp_grade_free);
  g_clear_pointer(&cube->for_16_bits, clp_grade_free);
}

ClpCube *clp_cube_ref(ClpCube *cube) {
  return g_atomic_rc_box_acquire(cube);
}

void clp_cube_unref(ClpCube *cube) {
  g_atomic_rc_box_release_full(cube, clear_cube);
}

static ClpCube *cube_from_data(ClpContext *context, ClpLutData *data, GError **error) {
  g_autoptr(ClpNodes) nodes = clp_nodes_new(context, data, error);
  if (!nodes)
    return NULL;
  ClpLook look = {.data = data};
  g_autoptr(ClpCube) cube = g_atomic_rc_box_new0(ClpCube);
  cube->context = context;
  const ClpLayout *bytes = clp_format_layout(CLP_FORMAT_RGBA8),
                  *words = clp_format_layout(CLP_FORMAT_RGBA16);
  cube->for_8_bits = clp_grade_new(context, &look, nodes, bytes, bytes, error);
  if (cube->for_8_bits)
    cube->for_16_bits = clp_grade_new(context, &look, nodes, words, words, error);
  return cube->for_16_bits ? g_steal_pointer(&cube) : NULL;
}

static gboolean validate_points(guint size, const float *rgb, GError **error) {
  if (size < 2 || size > CLP_LUT_MAX_3D_SIZE)
    return clp_reject(error, "size is %u. Use 2 to %d.", size, CLP_LUT_MAX_3D_SIZE);
  if (!rgb)
    return clp_reject(error, "rgb is NULL. Pass 3 * size^3 values.");
  for (gsize i = 0; i < 3 * clp_cubed(size); i++)
    if (!isfinite(rgb[i]))
      return clp_reject(error, "rgb[%zu] is not a finite number.", i);
  return TRUE;
}

ClpCube *clp_cube_new(ClpContext *context, guint size, const float *rgb, GError **error) {
  if (!clp_validate_context(context, error) || !validate_points(size, rgb, error))
    return NULL;
  ClpLutData borrowed = {.cube = {.size = size, .rows = (float *)rgb, .max = {1, 1, 1}}};
  return cube_from_data(context, &borrowed, error);
}

ClpCube *clp_cube_new_from_file(ClpContext *context, const char *path, char ***warnings,
                                GError **error) {
  if (warnings)
    *warnings = NULL;
  if (!clp_validate_context(context, error) ||
      (!path && !clp_reject(error, "path is NULL. Name a LUT file.")))
    return NULL;
  g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(ClpLutData) data = clp_lut_load(path, CLP_PNG_LAYOUT_AUTO, messages, error);
  ClpCube *cube = data ? cube_from_data(context, data, error) : NULL;
  if (cube && warnings) {
    g_ptr_array_add(messages, NULL);
    *warnings = (char **)g_ptr_array_steal(messages, NULL);
  }
  return cube;
}

gboolean clp_apply_cube(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                        ClpCube *cube, ClpInterpolation interpolation, GError **error) {
  ClpFrame in, out;
  if (!clp_validate_image_pair(context, src, dst, TRUE, &in, &out, error))
    return FALSE;
  if (in.layout.model != CLP_MODEL_RGB)
    return clp_reject(error, "src is gray. Use a colour format, or a ClpTable.");
  if (!cube)
    return clp_reject(error, "cube is NULL. Pass a ClpCube.");
  if (cube->context != context)
    return clp_reject(error, "cube belongs to another ClpContext. Make it in this one.");
  if ((guint)interpolation > CLP_INTERPOLATION_NEAREST)
    return clp_reject(error, "interpolation is not a ClpInterpolation.");
  const ClpGrade *grade = in.layout.sample.bytes == 1 ? cube->for_8_bits : cube->for_16_bits;
  return clp_grade_apply(CLP_PASS(context), grade, interpolation, 1, &in, &out, error);
}
