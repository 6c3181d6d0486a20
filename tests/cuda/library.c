/* SPDX-License-Identifier: MIT */
/* libclprim's buffers that OpenCL and CUDA both see. */
#include "support.h"

#include "common/runtime/cuda-driver.h"

enum {
  WIDTH = 301,
  HEIGHT = 200,
  SIZE = WIDTH * HEIGHT
};

static ClpContext *clprim(void) {
  return gst_cl_context_get_clprim(suite_context());
}

GST_START_TEST(each_side_sees_the_writes_of_the_other) {
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpCudaBuffer) from = clp_cuda_buffer_new(clprim(), SIZE, &error);
  g_autoptr(ClpCudaBuffer) to = clp_cuda_buffer_new(clprim(), SIZE, NULL);
  fail_unless(from && to, "%s", error ? error->message : "");
  guint number;
  g_object_get(suite_cuda_context(), "cuda-device-id", &number, NULL);
  fail_unless_equals_int(from->cuda_device, number);
  void *cuda = gst_cuda_context_get_handle(suite_cuda_context());
  fail_unless(CLP_CUDA(NULL, cuCtxPushCurrent_v2, (cuda)));

  static guint8 written[SIZE], read[SIZE];
  for (guint round = 0; round < 20; round++) {
    for (guint i = 0; i < SIZE; i++)
      written[i] = (guint8)(i * 7 + round);
    fail_unless(clEnqueueWriteBuffer(clp_context_get_queue(clprim()), from->mem, CL_FALSE, 0, SIZE,
                                     written, 0, NULL, NULL) == CL_SUCCESS);
    fail_unless(clp_cuda_hand_over(clprim(), NULL));
    fail_unless(CLP_CUDA(NULL, cuMemcpyDtoDAsync_v2,
                         ((gsize)to->pointer, (gsize)from->pointer, SIZE, NULL)));
    fail_unless(clp_cuda_take_back(clprim(), NULL, NULL));
    fail_unless(clp_read(clprim(), to->mem, 0, SIZE, read, NULL));
    fail_unless(memcmp(read, written, SIZE) == 0, "round %u", round);
  }
  fail_unless(CLP_CUDA(NULL, cuCtxPopCurrent_v2, (&cuda)));
}
GST_END_TEST

static void assert_refused(size_t size, int code, const char *words) {
  g_autoptr(GError) error = NULL;
  fail_unless(clp_cuda_buffer_new(clprim(), size, &error) == NULL);
  fail_unless(g_error_matches(error, CLP_ERROR, code) && strstr(error->message, words), "%s",
              error->message);
}

GST_START_TEST(bad_arguments_are_refused) {
  assert_refused(0, CLP_ERROR_ARGUMENT, "size is 0");
  assert_refused(G_MAXSIZE, CLP_ERROR_ARGUMENT, "size is");
  g_autoptr(GError) error = NULL;
  fail_if(clp_cuda_take_back(clprim(), NULL, &error));
  fail_unless(strstr(error->message, "CUDA_ERROR_INVALID_CONTEXT") != NULL, "%s", error->message);
}
GST_END_TEST

GST_START_TEST(another_device_is_refused) {
  assert_refused(SIZE, CLP_ERROR_NO_DEVICE, "is not an NVIDIA GPU");
  fail_if(clp_cuda_take_back(clprim(), NULL, NULL));
}
GST_END_TEST

static Suite *with_cuda(void) {
  Suite *suite = suite_create("cuda-library");
  TCase *tcase = add_pipeline_case(suite, "library");
  tcase_add_test(tcase, each_side_sees_the_writes_of_the_other);
  tcase_add_test(tcase, bad_arguments_are_refused);
  return suite;
}

static Suite *without_cuda(void) {
  Suite *suite = suite_create("cuda-library");
  tcase_add_test(add_pipeline_case(suite, "no driver"), another_device_is_refused);
  return suite;
}

int main(int argc, char **argv) {
  return run_cuda_suite(argc, argv, with_cuda, without_cuda);
}
