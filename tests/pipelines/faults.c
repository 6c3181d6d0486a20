/* SPDX-License-Identifier: MIT */
/* Makes the OpenCL calls of a pipeline fail in turn. Each run must give the right frames, or one
 * clear error and no wrong frame; leave no OpenCL object behind; and let the pipeline start again.
 *
 * Of a function that is called often, a few calls are picked. CLFILTERS_TEST_EVERY_CALL=1 picks
 * them all, which takes many minutes. */
#include "pipeline.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define N_FRAMES 3
#define UNMAPPABLE "unmappable"

typedef struct {
  Pipeline *pipeline;
  gboolean from_source; /* no cached program may be used */
  GPtrArray *sums;      /* of the frames that reached the sink in this run */
  GPtrArray *right_sums;
  guint n_errors;
} Trial;

static GstPadProbeReturn add_sum(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Trial *trial = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ)) {
    g_ptr_array_add(trial->sums, g_strdup(UNMAPPABLE));
    return GST_PAD_PROBE_OK;
  }
  g_ptr_array_add(trial->sums, g_compute_checksum_for_data(G_CHECKSUM_MD5, map.data, map.size));
  gst_buffer_unmap(buffer, &map);
  return GST_PAD_PROBE_OK;
}

static void begin(Trial *trial) {
  test_shim_reset(G_MAXSIZE);
  if (trial->from_source) {
    test_shim_rename_platforms("A driver whose binaries are cached");
    test_shim_refuse_binaries();
  }
  g_ptr_array_set_size(trial->sums, 0);
}

/* From NULL to the end or an error, and back. Gives the OpenCL elements' errors. */
static char **run(Trial *trial, gboolean *ended) {
  Pipeline *pipeline = trial->pipeline;
  *ended = gst_element_set_state(pipeline->bin, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE &&
           pipeline_wait_for_end(pipeline);
  gst_element_set_state(pipeline->bin, GST_STATE_NULL);
  pipeline->ended = FALSE;
  g_strfreev(pipeline_take_texts(pipeline->warnings));
  return pipeline_take_texts(pipeline->errors);
}

static void judge_frames(const Trial *trial, gboolean ended, const char *label) {
  fail_unless(!ended || trial->sums->len == N_FRAMES, "%s: frames are missing", label);
  for (guint i = 0; i < trial->sums->len; i++)
    fail_unless(g_str_equal(trial->sums->pdata[i], trial->right_sums->pdata[i]) ||
                    (!ended && g_str_equal(trial->sums->pdata[i], UNMAPPABLE)),
                "%s: frame %u is %s", label, i, (char *)trial->sums->pdata[i]);
}

static void run_clean(Trial *trial, const char *label) {
  gboolean ended;
  begin(trial);
  g_auto(GStrv) errors = run(trial, &ended);
  fail_unless(ended && !errors[0], "%s, %s: %s", trial->pipeline->launch, label, errors[0]);
  if (!trial->right_sums)
    trial->right_sums = g_ptr_array_copy(trial->sums, (GCopyFunc)(GCallback)g_strdup, NULL);
  judge_frames(trial, TRUE, label);
}

static cl_int status_for(const char *function, TestFault fault) {
  if (fault == TEST_FAULT_EVENT || fault == TEST_FAULT_DEVICE_LOST)
    return CL_OUT_OF_RESOURCES;
  if (g_str_equal(function, "clBuildProgram"))
    return CL_BUILD_PROGRAM_FAILURE;
  return g_str_equal(function, "clCreateBuffer") ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                                 : CL_OUT_OF_HOST_MEMORY;
}

static void run_faulty(Trial *trial, const char *function, guint nth, TestFault fault) {
  static const char *const kinds[] = {"once", "from then on", "with the device", "later"};
  g_autofree char *label = g_strdup_printf("%s: call %u of %s fails %s", trial->pipeline->launch,
                                           nth, function, kinds[fault]);
  gboolean ended;
  GST_INFO("%s", label);
  begin(trial);
  test_shim_fail(function, nth, fault, status_for(function, fault));
  g_auto(GStrv) errors = run(trial, &ended);
  g_autofree char *texts = g_strjoinv("\n", errors);

  /* On either side of a queue, two elements may each find that their own kernel does not build. */
  gboolean two_builds = fault == TEST_FAULT_FROM_THEN && g_str_equal(function, "clBuildProgram") &&
                        strstr(trial->pipeline->launch, "queue") && g_strv_length(errors) == 2;
  fail_unless(two_builds || g_strv_length(errors) == (ended ? 0 : 1), "%s: %u errors: %s", label,
              g_strv_length(errors), texts);
  fail_unless(ended || (test_shim_has_struck() && strstr(texts, "CL_")), "%s: %s", label, texts);
  judge_frames(trial, ended, label);
  fail_unless(test_shim_live_references() == 0, "%s: %d references are left", label,
              test_shim_live_references());
  trial->n_errors += !ended;
}

/* Fails up to `picks` of the `count` calls, evenly spread. */
static void fail_calls(Trial *trial, const char *function, guint count, guint picks,
                       TestFault fault) {
  if (fault == TEST_FAULT_EVENT && !g_str_has_prefix(function, "clEnqueue"))
    return;
  /* Nothing comes of a failed release, and there are very many. */
  if (g_str_has_prefix(function, "clRelease"))
    picks = fault == TEST_FAULT_ONCE ? MIN(picks, 1) : 0;
  else if (g_getenv("CLFILTERS_TEST_EVERY_CALL"))
    picks = count;
  picks = MIN(picks, count);
  for (guint i = 1; i <= picks; i++)
    run_faulty(trial, function,
               picks == 1 ? (count + 1) / 2 : 1 + (i - 1) * (count - 1) / (picks - 1), fault);
}

typedef struct {
  const char *functions; /* a regular expression */
  guint picks[4];        /* by TestFault */
  gboolean from_source;
} Plan;

/* `launch` starts with the caps that it takes. */
static void sweep(const char *launch, const Plan *plan) {
  if (!test_has_element("videotestsrc"))
    return;
  g_autoptr(Pipeline) pipeline = pipeline_new_alone(
      MOVING_SOURCE " num-buffers=%d ! %s ! fakesink name=sink", N_FRAMES, launch);
  g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
  Trial trial = {.pipeline = pipeline, .from_source = plan->from_source, .sums = sums};
  gst_pad_add_probe(pipeline_pad(pipeline, "sink", "sink"), GST_PAD_PROBE_TYPE_BUFFER, add_sum,
                    &trial, NULL);
  /* The first run may fill the kernel cache, with calls that later runs do not make. */
  run_clean(&trial, "the first run");
  run_clean(&trial, "the second run");

  g_auto(GStrv) functions = test_shim_called_functions();
  g_autofree guint *counts = g_new(guint, g_strv_length(functions));
  for (guint f = 0; functions[f]; f++)
    counts[f] = test_shim_calls(functions[f]);
  for (guint f = 0; functions[f]; f++) {
    if (!g_regex_match_simple(plan->functions, functions[f], 0, 0))
      continue;
    for (TestFault fault = 0; fault <= TEST_FAULT_EVENT; fault++)
      fail_calls(&trial, functions[f], counts[f], plan->picks[fault], fault);
  }
  run_clean(&trial, "the last run");
  fail_unless(trial.n_errors > 0, "%s never failed", launch);
  g_ptr_array_unref(trial.right_sums);
}

GST_START_TEST(every_function_fails_under_a_chain) {
  static const char *const lines[] = {
      SMALL_CAPS " ! clhisteq ! queue ! clthreshold mode=to-zero",
      SMALL_CAPS " ! " NO_POOL " ! cllut points=0:9,255:200 ! " ON_DEVICE,
  };
  sweep(lines[__i__], &(Plan){".", {4, 1, 1, 3}, FALSE});
}
GST_END_TEST

/* The calls that differ from one element to the next. */
static const Plan element_plan = {
    "^cl(CreateBuffer|CreateKernel|Enqueue(NDRange|Fill|Read|Write))", {3, 0, 0, 1}, FALSE};

GST_START_TEST(calls_fail_under_each_element) {
  g_autofree char *line = subject_line(&players[__i__], GST_VIDEO_FORMAT_NV12, 96, 64);
  Plan plan = element_plan;
  if (!test_is_thorough())
    plan.picks[TEST_FAULT_ONCE] = 1;
  sweep(line, &plan);
}
GST_END_TEST

GST_START_TEST(calls_fail_under_a_3d_table) {
  static const char cube[] = "LUT_3D_SIZE 2\n0 0 .2\n1 0 0\n0 .8 0\n1 1 0\n"
                             "0 0 1\n.7 0 1\n0 1 1\n1 1 .9\n";
  g_autofree char *path = NULL;
  close(g_file_open_tmp("clfilters-XXXXXX.cube", &path, NULL));
  fail_unless(g_file_set_contents(path, cube, -1, NULL));
  g_autofree char *launch = g_strdup_printf(SMALL_CAPS " ! cllut location=\"%s\"", path);
  sweep(launch, &element_plan);
  g_remove(path);
}
GST_END_TEST

GST_START_TEST(compiling_from_source_fails) {
  sweep(SMALL_CAPS " ! clthreshold mode=trunc",
        &(Plan){"^cl(Create|Build|Get)Program", {2, 1, 0, 0}, TRUE});
}
GST_END_TEST

/* The second has no frame left to notice it at, and the first has already reported the cause. */
GST_START_TEST(each_pipeline_on_a_failed_context_reports_it) {
  g_autoptr(GstCLContext) context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  g_autoptr(TestImage) input = small_frame(1);
  Pipeline *pipelines[2];
  for (guint i = 0; i < 2; i++) {
    pipelines[i] =
        pipeline_new_alone(APP_SOURCE " ! cllut ! queue ! %s ! " APP_SINK, fixed_threshold.launch);
    pipeline_use_context(pipelines[i], context);
    pipeline_play(pipelines[i]);
    pipeline_check(pipelines[i], &fixed_threshold, input);
  }
  test_shim_fail("clEnqueueNDRangeKernel", 1, TEST_FAULT_EVENT, CL_OUT_OF_RESOURCES);
  pipeline_push(pipelines[0], input);
  for (guint i = 0; i < 2; i++) {
    pipeline_expect_error(pipelines[i], "CL_");
    /* The failed context is passed over at a restart. */
    pipeline_play(pipelines[i]);
    pipeline_check(pipelines[i], &fixed_threshold, input);
    pipeline_free(pipelines[i]);
  }
}
GST_END_TEST

/* Plays one frame. The result is in ordinary memory, so it outlasts the device. */
static GstSample *first_output(Pipeline *pipeline, const Subject *subject, const TestImage *input) {
  pipeline_play(pipeline);
  pipeline_push(pipeline, input);
  g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
  if (subject_is_filter(subject)) {
    g_autoptr(TestImage) output = sample_image(sample);
    filter_assert_output(subject, input, output);
  }
  return sample_in_plain_memory(gst_sample_get_buffer(sample), gst_sample_get_caps(sample));
}

GST_START_TEST(ready_is_far_enough_back_for_a_restart) {
  const Subject *subject = &players[__i__];
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! cllut ! %s ! " APP_SINK, subject->launch);
  g_autoptr(TestImage) input = test_image_generate(subject_format(subject, GST_VIDEO_FORMAT_NV12),
                                                   96, 64, TEST_CONTENT_PHOTO, 1);
  g_autoptr(GstSample) before = first_output(pipeline, subject, input);
  test_shim_fail("clEnqueueNDRangeKernel", 1, TEST_FAULT_DEVICE_LOST, CL_OUT_OF_RESOURCES);
  pipeline_push(pipeline, input);
  fail_if(pipeline_wait_for_end(pipeline));
  gst_element_set_state(pipeline->bin, GST_STATE_READY);
  g_auto(GStrv) errors = pipeline_take_texts(pipeline->errors);
  fail_unless(errors[0] && strstr(errors[0], "start again"), "%s", errors[0]);

  test_shim_reset(G_MAXSIZE);
  pipeline_set_state(pipeline, GST_STATE_READY);
  g_autoptr(GstSample) after = first_output(pipeline, subject, input);
  assert_same_sample(after, before, subject->launch);
  fail_unless_equals_int(test_shim_calls("clCreateContext"), 1);
}
GST_END_TEST

static Suite *faults_suite(void) {
  Suite *suite = suite_create("faults");
  TCase *tcase = add_pipeline_case(suite, "faults");
  tcase_add_loop_test(tcase, every_function_fails_under_a_chain, 0, 2);
  tcase_add_loop_test(tcase, calls_fail_under_each_element, 0, n_players);
  tcase_add_test(tcase, calls_fail_under_a_3d_table);
  tcase_add_test(tcase, compiling_from_source_fails);
  tcase_add_test(tcase, each_pipeline_on_a_failed_context_reports_it);
  tcase_add_loop_test(tcase, ready_is_far_enough_back_for_a_restart, 0, n_players);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, faults_suite);
}
