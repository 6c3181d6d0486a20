/* SPDX-License-Identifier: MIT */
/* When CUDA memory is chosen, whose context and GPU it gets, and what happens without sharing. */
#include "support.h"

#include <stdio.h>
#include <unistd.h>

static const Filter invert = {INVERT, .reference = ref_lut};

/* Makes a pad act as one of an NVIDIA element, which answers queries for its context. */
static GstPadProbeReturn answer(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer cuda) {
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
  const char *type = NULL;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT)
    gst_query_parse_context_type(query, &type);
  if (g_strcmp0(type, GST_CUDA_CONTEXT_TYPE) != 0)
    return GST_PAD_PROBE_OK;
  g_autoptr(GstContext) context = gst_context_new_cuda_context(cuda);
  gst_query_set_context(query, context);
  return GST_PAD_PROBE_HANDLED;
}

static void act_as_nvidia(GstPad *pad, GstObject *cuda) {
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_QUERY_BOTH, answer, cuda, NULL);
}

static GstSample *pull_inverted(Pipeline *pipeline, const TestImage *input) {
  GstSample *sample = pipeline_pull_sample(pipeline, "out");
  g_autoptr(TestImage) output = sample_image(sample);
  filter_assert_output(&invert, input, output);
  return sample;
}

static GstObject *cuda_context_of(GstSample *sample) {
  fail_unless(sample_is_in_cuda(sample));
  return ((GstCudaMemory *)sample_memory(sample))->context;
}

GST_START_TEST(a_sink_that_takes_anything_gets_no_cuda_memory) {
  g_autoptr(TestImage) input = small_frame(0);
  g_autoptr(Pipeline) pipeline = pipeline_around(INVERT);
  push_in_cuda(pipeline, suite_cuda_context(), input);
  g_autoptr(GstSample) sample = pull_inverted(pipeline, input);
  fail_if(sample_is_in_cuda(sample));
}
GST_END_TEST

GST_START_TEST(an_encoder_gets_frames_in_its_own_context) {
  g_autoptr(TestImage) input = small_frame(0);
  g_autoptr(Pipeline) pipeline = pipeline_around("clconvertscale name=first ! " INVERT " ! queue");
  act_as_nvidia(pipeline_pad(pipeline, "out", "sink"), suite_cuda_context());
  pipeline_push(pipeline, input);
  g_autoptr(GstSample) sample = pull_inverted(pipeline, input);
  fail_unless(cuda_context_of(sample) == suite_cuda_context());
  g_autoptr(GstCaps) between = gst_pad_get_current_caps(pipeline_pad(pipeline, "first", "src"));
  fail_if(gst_caps_features_contains(gst_caps_get_features(between, 0),
                                     GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
}
GST_END_TEST

GST_START_TEST(output_is_in_the_context_of_the_decoder_or_the_application) {
  g_autoptr(TestImage) input = small_frame(0);
  g_autoptr(Pipeline) pipeline = pipeline_around(INVERT " ! " IN_CUDA);
  g_autoptr(GstContext) given = gst_context_new_cuda_context(suite_cuda_context());
  if (__i__)
    gst_element_set_context(pipeline->bin, given);
  else
    act_as_nvidia(pipeline_pad(pipeline, "in", "src"), suite_cuda_context());
  push_in_cuda(pipeline, suite_cuda_context(), input);
  g_autoptr(GstSample) sample = pull_inverted(pipeline, input);
  fail_unless(cuda_context_of(sample) == suite_cuda_context());
}
GST_END_TEST

/* As NVIDIA's decoders ask. They choose CUDA memory if it is in the answer. */
static gboolean is_offered_cuda(const char *launch) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", launch);
  g_autoptr(GstCaps) own = gst_caps_from_string(IN_HOST ",format=NV12; " IN_CUDA ",format=NV12");
  g_autoptr(GstCaps) cuda = gst_caps_from_string(IN_CUDA);
  g_autoptr(GstCaps) allowed = gst_pad_peer_query_caps(pipeline_pad(pipeline, "in", "src"), own);
  fail_if(gst_caps_is_empty(allowed));
  return gst_caps_can_intersect(allowed, cuda);
}

GST_START_TEST(a_decoder_is_offered_cuda_memory_unless_its_buffers_go_on) {
  fail_unless(is_offered_cuda(INVERT));
  fail_unless(is_offered_cuda("clstats ! " INVERT));
  fail_if(is_offered_cuda("clstats"));
  fail_if(is_offered_cuda("clstats ! videoconvert ! " IN_HOST));
}
GST_END_TEST

/* It reads the log from stderr, since GStreamer leaks a list for each log function that is added.
 */
static void assert_host_route(GstCLContext *context, GstObject *cuda, const char *reason) {
  FILE *log = tmpfile();
  int usual = dup(STDERR_FILENO);
  dup2(fileno(log), STDERR_FILENO);
  gst_debug_set_threshold_for_name("climporter", GST_LEVEL_WARNING);
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! " INVERT " ! " IN_CUDA " ! " APP_SINK);
  act_as_nvidia(pipeline_pad(pipeline, "in", "src"), cuda);
  pipeline_use_context(pipeline, context);
  pipeline_play(pipeline);
  for (guint i = 0; i < 3; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    push_in_cuda(pipeline, cuda, input);
    g_autoptr(GstSample) sample = pull_inverted(pipeline, input);
    fail_unless(cuda_context_of(sample) == cuda);
  }
  dup2(usual, STDERR_FILENO);
  close(usual);
  rewind(log);
  int explanations = 0;
  for (char line[1024]; fgets(line, sizeof line, log);) {
    explanations += strstr(line, "climporter") != NULL;
    fail_unless(!strstr(line, "climporter") || strstr(line, reason), "%s", line);
  }
  fclose(log);
  fail_unless_equals_int(explanations, 1);
}

GST_START_TEST(frames_go_through_the_host_if_the_driver_cannot_share) {
  GstObject *cuda = suite_cuda_context();
  g_autoptr(GstCLContext) context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  test_shim_fail("clCreateBufferWithProperties", 1, TEST_FAULT_FROM_THEN, CL_INVALID_VALUE);
  assert_host_route(context, cuda, "clCreateBufferWithProperties");
}
GST_END_TEST

GST_START_TEST(a_failure_to_allocate_is_an_error) {
  g_autoptr(TestImage) input = small_frame(0);
  GstObject *cuda = suite_cuda_context();
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! " INVERT " ! " IN_CUDA " ! " APP_SINK);
  /* The first call is the trial, and the next two are for the input and the output. */
  test_shim_fail("clCreateBufferWithProperties", __i__, TEST_FAULT_ONCE, CL_OUT_OF_RESOURCES);
  pipeline_play(pipeline);
  push_in_cuda(pipeline, cuda, input);
  pipeline_expect_error(pipeline, "clCreateBufferWithProperties");
}
GST_END_TEST

/* The stand-in has two GPUs, and the suite's is its second. */
static GstObject *context_on_the_other_gpu(void) {
  suite_cuda_context();
  return gst_cuda_context_new(0);
}

GST_START_TEST(frames_of_another_gpu_than_the_chosen_one_go_through_the_host) {
  g_autoptr(GstObject) cuda = context_on_the_other_gpu();
  g_autoptr(GstCLContext) context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  assert_host_route(context, cuda, "device=auto");
}
GST_END_TEST

GST_START_TEST(cuda_frames_choose_their_gpu) {
  g_autoptr(GstObject) cuda = context_on_the_other_gpu();
  g_autoptr(TestImage) input = small_frame(0);
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! clconvertscale device=auto ! " INVERT
                                    " device=auto ! " IN_CUDA " ! " APP_SINK);
  act_as_nvidia(pipeline_pad(pipeline, "in", "src"), cuda);
  pipeline_play(pipeline);
  for (guint i = 0; i < 2; i++) {
    test_shim_reset(input->info.size);
    push_in_cuda(pipeline, cuda, input);
    g_autoptr(GstSample) sample = pull_inverted(pipeline, input);
    fail_unless(cuda_context_of(sample) == cuda);
  }
  fail_unless_equals_int(test_shim_uploads() + test_shim_downloads(), 0);
}
GST_END_TEST

GST_START_TEST(a_decoder_is_not_offered_cuda_memory) {
  fail_if(is_offered_cuda(INVERT));
}
GST_END_TEST

GST_START_TEST(asking_for_cuda_memory_is_an_error) {
  g_autoptr(TestImage) input = small_frame(0);
  g_autoptr(Pipeline) pipeline = pipeline_around(INVERT " ! " IN_CUDA);
  pipeline_push(pipeline, input);
  pipeline_expect_error(pipeline, "memory:CUDAMemory");
}
GST_END_TEST

static Suite *with_cuda(void) {
  Suite *suite = suite_create("cuda-negotiating");
  TCase *tcase = add_pipeline_case(suite, "negotiating");
  tcase_add_test(tcase, a_sink_that_takes_anything_gets_no_cuda_memory);
  tcase_add_test(tcase, an_encoder_gets_frames_in_its_own_context);
  tcase_add_loop_test(tcase, output_is_in_the_context_of_the_decoder_or_the_application, 0, 2);
  tcase_add_test(tcase, a_decoder_is_offered_cuda_memory_unless_its_buffers_go_on);
  tcase_add_test(tcase, frames_go_through_the_host_if_the_driver_cannot_share);
  tcase_add_loop_test(tcase, a_failure_to_allocate_is_an_error, 2, 4);
  if (is_stand_in()) {
    tcase_add_test(tcase, frames_of_another_gpu_than_the_chosen_one_go_through_the_host);
    tcase_add_test(tcase, cuda_frames_choose_their_gpu);
  }
  return suite;
}

static Suite *without_cuda(void) {
  Suite *suite = suite_create("cuda-negotiating");
  TCase *tcase = add_pipeline_case(suite, "no driver");
  tcase_add_test(tcase, a_decoder_is_not_offered_cuda_memory);
  tcase_add_test(tcase, asking_for_cuda_memory_is_an_error);
  return suite;
}

int main(int argc, char **argv) {
  return run_cuda_suite(argc, argv, with_cuda, without_cuda);
}
