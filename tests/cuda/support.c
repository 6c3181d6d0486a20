/* SPDX-License-Identifier: MIT */
#include "support.h"

#include "common/runtime/cuda-memory.h"

#include <dlfcn.h>

#define SKIP_STATUS 77

static GstObject *cuda_context;

gboolean is_stand_in(void) {
  return g_getenv("CLFILTERS_TEST_CUDA") != NULL;
}

static void use_stand_in(void) {
  /* Later requests for libcuda.so.1 find the library that is loaded already. */
  if (!dlopen(g_getenv("CLFILTERS_TEST_CUDA"), RTLD_NOW))
    g_error("%s", dlerror());
  g_setenv("POCL_DEVICES", "pthread pthread", TRUE);
  g_setenv("CLPRIM_MEMORY", "copy", TRUE);
  g_setenv("GST_CL_DEVICE", "cpu", TRUE);
  test_shim_pose_as_nvidia();
}

int run_cuda_suite(int argc, char **argv, Suite *(*with_cuda)(void), Suite *(*without_cuda)(void)) {
  if (is_stand_in())
    use_stand_in();
  gboolean has_cuda = clp_cuda_driver(NULL) != NULL;
  if (!has_cuda && !without_cuda) {
    g_print("SKIP: there is no NVIDIA GPU\n");
    return SKIP_STATUS;
  }
  int status = test_run_suite(argc, argv, has_cuda ? with_cuda : without_cuda);
  gst_clear_object(&cuda_context);
  return status;
}

GstObject *suite_cuda_context(void) {
  g_autoptr(GError) error = NULL;
  if (cuda_context)
    return cuda_context;
  int number = clp_cuda_number_of(gst_cl_context_get_clprim(suite_context())->device, &error);
  fail_unless(number >= 0, "%s", error ? error->message : "");
  fail_unless(gst_cuda_load_library());
  gst_cuda_memory_init_once();
  cuda_context = gst_cuda_context_new(number);
  fail_unless(cuda_context != NULL);
  return cuda_context;
}

static GstBuffer *new_cuda_buffer(GstObject *context, const GstVideoInfo *info) {
  GstBufferPool *pool = start_pool(gst_cuda_buffer_pool_new(context), info, 0);
  GstBuffer *buffer;
  fail_unless(gst_buffer_pool_acquire_buffer(pool, &buffer, NULL) == GST_FLOW_OK);
  stop_pool(pool);
  return buffer;
}

void push_in_cuda(Pipeline *pipeline, GstObject *context, const TestImage *image) {
  g_autoptr(GstBuffer) packed = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
  GstBuffer *buffer = new_cuda_buffer(context, &image->info);
  GstVideoFrame from, to;
  fail_unless(gst_video_frame_map(&from, &image->info, packed, GST_MAP_READ));
  fail_unless(gst_video_frame_map(&to, &image->info, buffer, GST_MAP_WRITE));
  fail_unless(gst_video_frame_copy(&to, &from));
  gst_video_frame_unmap(&to);
  gst_video_frame_unmap(&from);

  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&image->info);
  gst_caps_set_features_simple(caps,
                               gst_caps_features_from_string(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
  gst_app_src_set_caps(GST_APP_SRC(pipeline_element(pipeline, "in")), caps);
  pipeline_push_buffer(pipeline, NULL, buffer);
}

gboolean sample_is_in_cuda(GstSample *sample) {
  gboolean caps_say_so = gst_caps_features_contains(
      gst_caps_get_features(gst_sample_get_caps(sample), 0), GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY);
  fail_unless(caps_say_so == gst_memory_is_type(sample_memory(sample), GST_CUDA_MEMORY_TYPE_NAME));
  return caps_say_so;
}

size_t free_cuda_memory(void) {
  int (*get_info)(size_t *, size_t *);
  *(void **)&get_info = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemGetInfo_v2");
  void *context = gst_cuda_context_get_handle(suite_cuda_context());
  size_t free, total;
  fail_unless(CLP_CUDA(NULL, cuCtxPushCurrent_v2, (context)) && get_info(&free, &total) == 0 &&
              CLP_CUDA(NULL, cuCtxPopCurrent_v2, (&context)));
  return free;
}
