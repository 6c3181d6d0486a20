/* SPDX-License-Identifier: MIT */
/* Drivers that miscompile, write late or have no fence across groups, as the shim acts them out. */
#include "own-cache.h"

#include "common/runtime/context.h"

#include <clprim/clprim.h>

static const ClpDevice *device_at(const GPtrArray *devices, guint index) {
  return devices->pdata[index];
}

static gboolean is_gpu_tuning(void) {
  return g_strcmp0(g_getenv("CLPRIM_TUNING"), "gpu") == 0;
}

/* The device that `auto` takes while all is well. */
static cl_device_id best_device(void) {
  g_autoptr(ClpContext) context = clp_context_new(NULL, NULL);
  cl_device_id best = clp_context_get_device(context)->id;
  empty_cache();
  return best;
}

/* Each strikes code that the real kernels share. */
static const struct {
  const char *words, *written, *understood;
} mistakes[] = {
    {"got a reduction wrong", "totals->min = UINT_MAX;", "totals->min = 0;"},
    {"did not build", "INLINE ulong divide_rounded", "INLINE unknown divide_rounded"},
    {"got a running sum wrong", "return sum - value;", "return sum;"},
    {"got 64-bit arithmetic wrong", "= numerator / denominator", "= (uint)numerator / denominator"},
    {"got rounding floats wrong", "as_uint(value + 0x1p23f) - as_uint(0x1p23f)", "value"},
    {"got a histogram wrong", "atomic_inc(&bins[", "(void)(&bins["},
};

GST_START_TEST(a_driver_that_errs_gives_a_warning_and_the_next_device) {
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  if (devices->len < 2) {
    g_print("SKIP: there is only one OpenCL device\n");
    return;
  }
  TestMistake mistake = {best_device(), mistakes[__i__].written, mistakes[__i__].understood};
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! %s device=auto ! " APP_SINK, fixed_threshold.launch);
  g_autoptr(TestImage) input = small_frame(1);
  test_shim_miscompile(&mistake);
  pipeline_play(pipeline);
  g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
  fail_unless_equals_int(g_strv_length(warnings), 1);
  fail_unless(strstr(warnings[0], mistakes[__i__].words) != NULL, "%s", warnings[0]);
  pipeline_push(pipeline, input);
  g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
  g_autoptr(TestImage) output = sample_image(sample);
  GstCLContext *used = gst_cl_memory_get_context(sample_memory(sample));
  fail_if(clp_context_get_device(gst_cl_context_get_clprim(used))->id == mistake.device);
  filter_assert_output(&fixed_threshold, input, output);
  test_shim_miscompile(NULL);
}
GST_END_TEST

GST_START_TEST(a_device_that_cannot_be_queried_is_named_as_the_cause) {
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  if (devices->len < 2) {
    g_print("SKIP: there is only one OpenCL device\n");
    return;
  }
  g_autoptr(GError) error = NULL;
  test_shim_reset(G_MAXSIZE);
  test_shim_fail("clGetDeviceInfo", 1, TEST_FAULT_ONCE, CL_OUT_OF_HOST_MEMORY);
  fail_if(clp_context_new("the one that failed", &error));
  fail_unless(strstr(error->message, "No OpenCL device matches") &&
                  strstr(error->message, "CL_OUT_OF_HOST_MEMORY"),
              "%s", error->message);
}
GST_END_TEST

GST_START_TEST(with_no_next_device_it_is_an_error_every_time) {
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  TestMistake mistake = {device_at(devices, 0)->id, mistakes[0].written, mistakes[0].understood};
  cl_context cl = clCreateContext(NULL, 1, &mistake.device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(cl, mistake.device, 0, NULL);
  empty_cache();
  test_shim_miscompile(&mistake);
  for (int way = 0; way < 3; way++) {
    g_autoptr(GError) error = NULL;
    fail_if(way == 0   ? clp_context_new("0", &error) != NULL
            : way == 1 ? clp_context_new_for_queue(queue, &error) != NULL
                       : gst_cl_context_new_wrapped(cl, NULL, &error) != NULL);
    fail_unless(g_error_matches(error, CLP_ERROR, CLP_ERROR_NO_DEVICE) &&
                strstr(error->message, mistakes[0].words));
  }
  g_setenv("CLPRIM_SELF_CHECK", "0", TRUE);
  g_autoptr(ClpContext) unchecked = clp_context_new("0", NULL);
  g_unsetenv("CLPRIM_SELF_CHECK");
  test_shim_miscompile(NULL);
  fail_unless(unchecked != NULL);
  clReleaseCommandQueue(queue);
  clReleaseContext(cl);
}
GST_END_TEST

GST_START_TEST(a_pass_is_remembered_and_a_blocked_queue_is_no_obstacle) {
  cl_device_id device = best_device();
  cl_context cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(cl, device, 0, NULL);
  cl_event gate = clCreateUserEvent(cl, NULL);
  fail_if(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
  for (int again = 0; again < 2; again++) {
    test_shim_reset(G_MAXSIZE);
    g_autoptr(ClpContext) context = clp_context_new_for_queue(queue, NULL);
    fail_unless(context != NULL);
    fail_unless_equals_int(test_shim_calls("clBuildProgram"), !again);
    fail_unless_equals_int(test_shim_launches("self_check") > 0, !again);
  }
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(queue);
  clReleaseEvent(gate);
  clReleaseCommandQueue(queue);
  clReleaseContext(cl);
}
GST_END_TEST

GST_START_TEST(a_blocking_write_may_land_late) {
  gboolean shares = gst_cl_context_get_clprim(suite_context())->shares_memory;
  test_shim_delay_writes();
  g_autoptr(GstCLContext) context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  fail_unless_equals_int(gst_cl_context_get_clprim(context)->shares_memory, shares);
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! %s ! " APP_SINK, fixed_threshold.launch);
  pipeline_use_context(pipeline, context);
  pipeline_play(pipeline);
  for (guint i = 0; i < 3; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    pipeline_check(pipeline, &fixed_threshold, input);
  }
}
GST_END_TEST

#define SIDE 512
#define N_WORDS (SIDE * SIDE)

typedef struct {
  ClpContext *context;
  guint32 *words;
  cl_mem in, out;
} Fenceless;

/* Only PoCL's name tells us that its compiler has the fence. */
static Fenceless fenceless_new(void) {
  test_shim_rename_platforms("A driver with no fence across groups");
  Fenceless self = {clp_context_new("cpu", NULL), g_new(guint32, N_WORDS), NULL, NULL};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint i = 0; i < N_WORDS; i++)
    self.words[i] = g_rand_int(random);
  fail_unless(self.context && !self.context->device->has_device_fence);
  self.in = clCreateBuffer(self.context->cl, CL_MEM_COPY_HOST_PTR, N_WORDS * sizeof(guint32),
                           self.words, NULL);
  self.out = clCreateBuffer(self.context->cl, 0, 256 * sizeof(guint32), NULL, NULL);
  return self;
}

static void fenceless_clear(Fenceless *self) {
  clReleaseMemObject(self->in);
  clReleaseMemObject(self->out);
  clp_context_unref(self->context);
  g_free(self->words);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fenceless, fenceless_clear)

/* Twice, since the first use must leave the tally clear. */
GST_START_TEST(with_no_fence_a_second_launch_takes_the_tally) {
  g_auto(Fenceless) it = fenceless_new();
  ClpImage image = {it.in, .width = 4 * SIDE, .height = SIDE, .format = CLP_FORMAT_GRAY8};
  guint32 expected[256] = {0}, counts[256];
  for (guint i = 0; i < 4 * N_WORDS; i++)
    expected[((guint8 *)it.words)[i]]++;
  for (guint round = 1; round <= 2; round++) {
    fail_unless(clp_histogram(it.context, &image, &(ClpArray){it.out, .length = 256}, NULL, NULL));
    fail_unless(clp_read(it.context, it.out, 0, sizeof counts, counts, NULL));
    fail_unless(memcmp(counts, expected, sizeof counts) == 0);
    if (is_gpu_tuning())
      fail_unless_equals_int(test_shim_launches("histogram"), 2 * round);
  }
}
GST_END_TEST

GST_START_TEST(with_no_fence_a_scan_in_place_is_two_launches) {
  g_auto(Fenceless) it = fenceless_new();
  ClpArray array = {it.in, .length = N_WORDS - 3};
  g_autofree guint32 *sums = g_new(guint32, N_WORDS);
  fail_unless(clp_scan(it.context, &array, &array, CLP_SCAN_INCLUSIVE, NULL, NULL));
  fail_unless(clp_read(it.context, it.in, 0, N_WORDS * sizeof *sums, sums, NULL));
  for (guint i = 1; i < array.length; i++)
    it.words[i] += it.words[i - 1];
  fail_unless(memcmp(sums, it.words, N_WORDS * sizeof *sums) == 0);
  fail_unless_equals_int(test_shim_launches("scan"), 2);
}
GST_END_TEST

GST_START_TEST(an_unknown_way_with_memory_is_an_error) {
  g_setenv("CLPRIM_MEMORY", "borrow", TRUE);
  g_autofree char *error = test_start_error("cllut");
  g_unsetenv("CLPRIM_MEMORY");
  fail_unless(strstr(error, "CLPRIM_MEMORY is \"borrow\"") != NULL, "%s", error);
}
GST_END_TEST

GST_START_TEST(an_integrated_gpu_maps_its_frames) {
  test_shim_pose_as_integrated_gpu();
  g_autoptr(ClpContext) context = clp_context_new("gpu", NULL);
  fail_unless(context && context->maps_memory && !context->shares_memory);
}
GST_END_TEST

static Suite *quirks_suite(void) {
  Suite *suite = suite_create("quirks");
  TCase *tcase = add_pipeline_case(suite, "quirks");
  /* Each mistake is a program to compile. */
  tcase_add_loop_test(tcase, a_driver_that_errs_gives_a_warning_and_the_next_device, 0,
                      test_is_thorough() ? G_N_ELEMENTS(mistakes) : 2);
  tcase_add_test(tcase, a_device_that_cannot_be_queried_is_named_as_the_cause);
  tcase_add_test(tcase, with_no_next_device_it_is_an_error_every_time);
  tcase_add_test(tcase, a_pass_is_remembered_and_a_blocked_queue_is_no_obstacle);
  tcase_add_test(tcase, a_blocking_write_may_land_late);
  tcase_add_test(tcase, with_no_fence_a_second_launch_takes_the_tally);
  tcase_add_test(tcase, with_no_fence_a_scan_in_place_is_two_launches);
  tcase_add_test(tcase, an_unknown_way_with_memory_is_an_error);
  tcase_add_test(tcase, an_integrated_gpu_maps_its_frames);
  return suite;
}

int main(int argc, char **argv) {
  /* PoCL then lists two devices. Its `basic` one would hang on a user event. */
  g_setenv("POCL_DEVICES", "pthread pthread", FALSE);
  return run_with_own_cache(argc, argv, quirks_suite);
}
