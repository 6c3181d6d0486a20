/* SPDX-License-Identifier: MIT */
/* The buffer holds each point as a float4. For the GPU tuning, a short form of each follows: red
 * and green as floats whose lowest 11 bits are the top 22 of blue, good to 0.02 of an 8-bit level.
 */
#include "common/ops/lut/nodes.h"

#include <math.h>
#include <string.h>

#include "common/runtime/status.h"

const ClpLutStage *clp_nodes_cube(const ClpLutData *data) {
  static float rows[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1};
  static const ClpLutStage identity = {.size = 2, .rows = rows, .max = {1, 1, 1}};
  return data && data->cube.size > 0 ? &data->cube : &identity;
}

cl_mem clp_upload_constant(ClpContext *context, void *host, size_t size, GError **error) {
  cl_int status;
  cl_mem mem =
      clCreateBuffer(context->cl, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, host, &status);
  return clp_check(status, "clCreateBuffer", error) ? mem : NULL;
}

/* The bits of the float nearest to `value` among those whose lowest `width` bits are `tail`. */
static guint32 with_tail(float value, guint width, guint32 tail) {
  guint32 bits;
  memcpy(&bits, &value, sizeof bits);
  guint32 sign = bits & 1U << 31;
  guint32 magnitude = MAX((bits - sign) + (1U << (width - 1)), tail) - tail;
  return sign | magnitude >> width << width | tail;
}

static cl_uint2 shorten(const float *rgb) {
  guint32 blue = with_tail(rgb[2], 10, 0);
  return (cl_uint2){{with_tail(rgb[0], 11, blue >> 21), with_tail(rgb[1], 11, blue >> 10 & 0x7ff)}};
}

/* Large values of both signs could cancel, and leave their rounding errors in the picture. */
static gboolean bears_shortening(const ClpLutStage *cube) {
  for (gsize i = 0; i < 3 * clp_cubed(cube->size); i++)
    if (cube->rows[i] < -2)
      return FALSE;
  return TRUE;
}

/* An image holds 0 to 1, in 16 bits. NVIDIA places a position within its cell to 1/512, so in a
 * table with no steeper step than this, each axis adds at most a sixteenth of an 8-bit level. */
#define STEEPEST_IN_IMAGE (32.0 / 255)

static gboolean fits_image(const ClpLutStage *cube) {
  for (gsize i = 0; i < 3 * clp_cubed(cube->size); i++) {
    if (cube->rows[i] < 0 || cube->rows[i] > 1)
      return FALSE;
    for (gsize axis = 0, step = 3; axis < 3; axis++, step *= cube->size)
      if (i / step % cube->size > 0 &&
          fabsf(cube->rows[i] - cube->rows[i - step]) > STEEPEST_IN_IMAGE)
        return FALSE;
  }
  return TRUE;
}

/* OpenCL leaves the precision of blending open, so this is only for drivers whose own is known.
 * PoCL is among them for the tests' sake. */
static gboolean wants_image(const ClpContext *context, const ClpLutStage *cube) {
  return context->tuning == CLP_TUNING_GPU &&
         (context->device->is_nvidia || context->device->is_pocl) && fits_image(cube);
}

/* `room` has at least 8 bytes for each point. */
static cl_mem upload_image(ClpContext *context, const ClpLutStage *cube, void *room,
                           GError **error) {
  guint16 *texels = room;
  for (gsize i = 0; i < clp_cubed(cube->size); i++)
    for (guint c = 0; c < 3; c++)
      texels[4 * i + c] = (guint16)(cube->rows[3 * i + c] * G_MAXUINT16 + 0.5);
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                         .image_width = cube->size,
                         .image_height = cube->size,
                         .image_depth = cube->size};
  cl_int status;
  cl_mem image =
      clCreateImage(context->cl, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                    &(cl_image_format){CL_RGBA, CL_UNORM_INT16}, &shape, texels, &status);
  return clp_check(status, "clCreateImage", error) ? image : NULL;
}

static void release_mem(gpointer box) {
  ClpNodes *nodes = box;
  g_clear_pointer(&nodes->mem, clReleaseMemObject);
  g_clear_pointer(&nodes->image, clReleaseMemObject);
}

ClpNodes *clp_nodes_new(ClpContext *context, const ClpLutData *data, GError **error) {
  const ClpLutStage *cube = clp_nodes_cube(data);
  ClpNodes nodes = {.has_short_form = context->tuning == CLP_TUNING_GPU && bears_shortening(cube)};
  gsize count = clp_cubed(cube->size), short_count = nodes.has_short_form ? count : 0;
  gsize size = count * sizeof(cl_float4) + short_count * sizeof(cl_uint2);
  g_autofree float *host = g_try_malloc0(size);
  if (!host) {
    clp_check(CL_OUT_OF_HOST_MEMORY, "Copying the 3D table", error);
    return NULL;
  }
  for (gsize i = 0; i < count; i++)
    for (guint c = 0; c < 3; c++)
      host[4 * i + c] = clp_bounded(cube->rows[3 * i + c]);
  cl_uint2 *short_form = (cl_uint2 *)(host + 4 * count);
  for (gsize i = 0; i < short_count; i++)
    short_form[i] = shorten(host + 4 * i);
  nodes.mem = clp_upload_constant(context, host, size, error);
  if (nodes.mem && wants_image(context, cube) &&
      !(nodes.image = upload_image(context, cube, host, error)))
    release_mem(&nodes);
  return nodes.mem ? g_atomic_rc_box_dup(sizeof nodes, &nodes) : NULL;
}

ClpNodes *clp_nodes_ref(ClpNodes *nodes) {
  return g_atomic_rc_box_acquire(nodes);
}

void clp_nodes_unref(ClpNodes *nodes) {
  g_atomic_rc_box_release_full(nodes, release_mem);
}
