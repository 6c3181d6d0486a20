/* SPDX-License-Identifier: MIT */
/* A grid too large for the device, which is PoCL held to 1 GiB and so to buffers of 256 MiB. */
#include <clprim/clprim.h>

#include "test-support.h"

static cl_ulong largest_buffer(void) {
  g_autoptr(ClpContext) context = clp_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  cl_ulong size = 0;
  fail_unless(context &&
              clGetDeviceInfo(clp_context_get_device(context)->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE,
                              sizeof size, &size, NULL) == CL_SUCCESS);
  return size;
}

GST_START_TEST(too_large_a_grid_is_an_error_with_a_cure) {
  static const char *const settings[] = {"tiles-x=64 tiles-y=64",
                                         "tiles-x=64 tiles-y=17 smoothing=0.5"};
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 64, 64, TEST_CONTENT_NARROW, 1);
  g_autoptr(TestRunner) runner = test_runner_new("clclahe");
  g_autofree char *device = NULL;
  g_object_get(runner->element, "device-name", &device, NULL);
  if (largest_buffer() > 256 << 20) {
    g_print("SKIP: the buffers of %s cannot be held to 256 MiB\n", device);
    return;
  }
  test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));

  test_runner_set(runner, "%s", settings[__i__]);
  fail_unless_equals_int(
      gst_harness_push(runner->harness, test_image_to_buffer(image, TEST_LAYOUT_DEFAULT)),
      GST_FLOW_ERROR);
  g_autofree char *error = test_runner_take_error(runner);
  fail_unless(error && strstr(error, "Use fewer tiles or fewer bits"), "the error is %s", error);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clahe-memory");
  tcase_add_loop_test(test_add_case(suite, "clahe-memory"),
                      too_large_a_grid_is_an_error_with_a_cure, 0, 2);
  return suite;
}

int main(int argc, char **argv) {
  g_setenv("POCL_MEMORY_LIMIT", "1", TRUE);
  return test_run_suite(argc, argv, make_suite);
}
