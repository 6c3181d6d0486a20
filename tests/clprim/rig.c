/* SPDX-License-Identifier: MIT */
#include "rig.h"

#include <string.h>

cl_context rig_cl;
ClpContext *rig_context;
_Thread_local GError *rig_error;

/* Uploads bypass the context's queue, which a test may have blocked. */
static cl_command_queue side_queue;

void rig_assert_ok(gboolean ok, const char *call) {
  fail_unless(ok && !rig_error, "%s: %s", call, rig_error ? rig_error->message : "no GError");
}

Mirror *mirror_new(size_t size) {
  static gint seed;
  g_autoptr(GRand) random = g_rand_new_with_seed(g_atomic_int_add(&seed, 1));
  guint32 *words = g_new(guint32, size / 4 + 1);
  for (size_t i = 0; i <= size / 4; i++)
    words[i] = g_rand_int(random);

  cl_int status;
  Mirror *mirror = g_new(Mirror, 1);
  *mirror = (Mirror){clCreateBuffer(rig_cl, CL_MEM_COPY_HOST_PTR, size, words, &status), size,
                     (guint8 *)words};
  ASSERT_CL(status);
  return mirror;
}

void mirror_free(Mirror *mirror) {
  clReleaseMemObject(mirror->mem);
  g_free(mirror->host);
  g_free(mirror);
}

void mirror_upload(const Mirror *mirror) {
  ASSERT_CL(clEnqueueWriteBuffer(side_queue, mirror->mem, CL_TRUE, 0, mirror->size, mirror->host, 0,
                                 NULL, NULL));
  ASSERT_CL(clFinish(side_queue));
}

void *mirror_download(const Mirror *mirror) {
  void *bytes = g_malloc(mirror->size);
  ASSERT_OK(clp_read(rig_context, mirror->mem, 0, mirror->size, bytes, &rig_error));
  return bytes;
}

void mirror_assert_same(const Mirror *mirror) {
  g_autofree guint8 *actual = mirror_download(mirror);
  for (size_t i = 0; i < mirror->size; i++)
    if (actual[i] != mirror->host[i])
      ck_abort_msg("byte %zu of %zu is %u, not %u", i, mirror->size, actual[i], mirror->host[i]);
}

Mirror *rig_scratch_new(ClpLimits limits) {
  size_t size = clp_scratch_size(rig_context, &limits, &rig_error);
  ASSERT_OK(size);
  return mirror_new(size);
}

guint rig_bits(ClpFormat format) {
  return format == CLP_FORMAT_GRAY16 || format == CLP_FORMAT_RGBA16 ? 16 : 8;
}

guint rig_lanes(ClpFormat format) {
  if (format == CLP_FORMAT_GRAY8 || format == CLP_FORMAT_GRAY16)
    return 1;
  return format == CLP_FORMAT_RGB8 || format == CLP_FORMAT_BGR8 ? 3 : 4;
}

guint rig_colours(ClpFormat format) {
  return MIN(rig_lanes(format), 3);
}

Mirror *rig_image_new(ClpImage *image, ClpFormat format, guint width, guint height, guint padding) {
  size_t sample = rig_bits(format) / 8;
  size_t row = sample * rig_lanes(format) * (width + 2 * padding), stride = row + padding * sample;
  *image = (ClpImage){.offset = padding * sample,
                      .stride = padding ? stride : 0,
                      .width = width + 2 * padding,
                      .height = height + 2 * padding,
                      .format = format,
                      .roi = {padding, padding, width, height}};
  Mirror *mirror = mirror_new(image->offset + stride * (image->height - 1) + row);
  image->mem = mirror->mem;
  return mirror;
}

guint rig_count_samples(const ClpImage *image) {
  return image->roi.width * image->roi.height * rig_lanes(image->format);
}

static guint8 *sample_at(const Mirror *mirror, const ClpImage *image, guint index) {
  size_t sample = rig_bits(image->format) / 8, lanes = rig_lanes(image->format);
  size_t stride = image->stride ? image->stride : image->width * lanes * sample;
  size_t per_row = image->roi.width * lanes;
  return mirror->host + image->offset + (image->roi.y + index / per_row) * stride +
         (image->roi.x * lanes + index % per_row) * sample;
}

guint rig_get(const Mirror *mirror, const ClpImage *image, guint index) {
  const guint8 *at = sample_at(mirror, image, index);
  return rig_bits(image->format) == 8 ? at[0] : at[0] | (guint)at[1] << 8;
}

void rig_set(Mirror *mirror, const ClpImage *image, guint index, guint value) {
  guint8 *at = sample_at(mirror, image, index);
  at[0] = (guint8)value;
  if (rig_bits(image->format) == 16)
    at[1] = (guint8)(value >> 8);
}

static cl_device_id choose_device(void) {
  g_autoptr(ClpContext) chosen = clp_context_new(g_getenv("GST_CL_DEVICE"), &rig_error);
  if (!chosen)
    g_error("%s", rig_error->message);
  g_print("libclprim's device: %s\n", clp_context_get_device(chosen)->name);
  return clp_context_get_device(chosen)->id;
}

int rig_run_suite(int argc, char **argv, Suite *(*make_suite)(void)) {
  cl_device_id device = choose_device();
  rig_cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  side_queue = clCreateCommandQueue(rig_cl, device, 0, NULL);
  cl_command_queue queue = clCreateCommandQueue(rig_cl, device, 0, NULL);
  rig_context = clp_context_new_for_queue(queue, &rig_error);
  if (!rig_context)
    g_error("%s", rig_error->message);
  clReleaseCommandQueue(queue);

  int status = test_run_suite(argc, argv, make_suite);
  clp_context_unref(rig_context);
  clReleaseCommandQueue(side_queue);
  clReleaseContext(rig_cl);
  return status;
}
