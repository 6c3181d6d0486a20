/* SPDX-License-Identifier: MIT */
/* How often frames cross between host and device, and that a running pipeline allocates nothing. */
#include "pipeline.h"

#include "gst/cl/memory-private.h"

#define N_FRAMES 6
#define STEADY_FRAMES 60

typedef enum {
  ALREADY_ON_DEVICE,
  IN_OUR_POOL,
  IN_OTHER_MEMORY,
} Origin;

static void expect_transfers(const Pipeline *pipeline, Origin origin, gboolean ends_on_host) {
  gboolean uploads = device_has_own_memory() ? origin != ALREADY_ON_DEVICE
                                             : device_maps_memory() && origin == IN_OTHER_MEMORY;
  gboolean downloads = device_has_own_memory() && ends_on_host;
  fail_unless(test_shim_uploads() == (uploads ? N_FRAMES : 0) &&
                  test_shim_downloads() == (downloads ? N_FRAMES : 0),
              "%s: %u uploads and %u downloads for %d frames", pipeline->launch,
              test_shim_uploads(), test_shim_downloads(), N_FRAMES);
}

/* Frames come from ordinary memory, or from the pool that the line offers. */
static void count_transfers(const char *launch, const Filter *filter, gboolean pooled) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", launch);
  g_autoptr(TestImage) first = small_frame(0);
  pipeline_check(pipeline, filter, first);
  GstBufferPool *pool = pooled ? pipeline_offered_pool(pipeline, &first->info, 0) : NULL;

  test_shim_reset(first->info.size / 2);
  for (guint i = 1; i <= N_FRAMES; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    if (pool)
      pipeline_push_pooled(pipeline, pool, input);
    else
      pipeline_push(pipeline, input);
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(filter, input, output);
  }
  expect_transfers(pipeline, pooled ? IN_OUR_POOL : IN_OTHER_MEMORY, !filter->passes_through);
  stop_pool(pool);
}

GST_START_TEST(an_element_moves_a_frame_once_each_way) {
  count_transfers(filters[__i__].launch, &filters[__i__], FALSE);
  count_transfers(filters[__i__].launch, &filters[__i__], TRUE);
}
GST_END_TEST

GST_START_TEST(a_chain_moves_a_frame_once_each_way) {
  static const char *const links[] = {"!", "! queue !", "! identity !", "! tee !",
                                      "! video/x-raw !"};
  g_auto(GStrv) elements = g_strsplit(main_chain.launch, "!", -1);
  for (int fuse = 0; fuse < 2; fuse++) {
    g_setenv("GST_CL_FUSE", fuse ? "1" : "0", TRUE);
    for (guint i = 0; i < G_N_ELEMENTS(links); i++) {
      g_autofree char *launch = g_strjoinv(links[i], elements);
      count_transfers(launch, &main_chain, FALSE);
      count_transfers(launch, &main_chain, TRUE);
    }
  }
  g_unsetenv("GST_CL_FUSE");
}
GST_END_TEST

GST_START_TEST(an_element_amid_others_adds_no_transfer) {
  g_autofree char *launch =
      g_strdup_printf("cllut ! queue ! %s ! queue ! cllut", filters[__i__].launch);
  Filter filter = filters[__i__];
  filter.passes_through = FALSE;
  count_transfers(launch, &filter, FALSE);
}
GST_END_TEST

GST_START_TEST(frames_on_the_device_stay_there) {
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) maker = pipeline_around("cllut ! " ON_DEVICE);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! " ON_DEVICE, filter->launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_push(maker, input);
  g_autoptr(GstSample) on_device = pipeline_pull_sample(maker, "out");
  g_autoptr(GstSample) output = NULL;

  test_shim_reset(input->info.size / 2);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_clear_pointer(&output, gst_sample_unref);
    gst_app_src_push_sample(GST_APP_SRC(pipeline_element(pipeline, "in")), on_device);
    output = pipeline_pull_sample(pipeline, "out");
  }
  pipeline_finish(pipeline);
  expect_transfers(pipeline, ALREADY_ON_DEVICE, FALSE);
  g_autoptr(TestImage) image = sample_image(output);
  filter_assert_output(filter, input, image);
}
GST_END_TEST

GST_START_TEST(frames_on_the_device_share_their_markers) {
  if (!device_has_own_memory())
    return;
  g_autoptr(Pipeline) maker = pipeline_around("cllut ! " ON_DEVICE);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! " ON_DEVICE, main_chain.launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_push(maker, input);
  g_autoptr(GstSample) on_device = pipeline_pull_sample(maker, "out");
  for (guint i = 0; i < 1 + 32; i++) {
    gst_app_src_push_sample(GST_APP_SRC(pipeline_element(pipeline, "in")), on_device);
    gst_sample_unref(pipeline_pull_sample(pipeline, "out"));
    if (i == 0)
      test_shim_reset(input->info.size / 2);
  }
  fail_unless_equals_int(test_shim_calls("clEnqueueMarkerWithWaitList"), 32 / 8);
}
GST_END_TEST

/* Such frames go up in strips, the last of which is short. */
GST_START_TEST(large_frames_in_other_memory_arrive_whole) {
  g_autoptr(Pipeline) pipeline = pipeline_around("cllut");
  TestImage *inputs[4];
  for (guint i = 0; i < G_N_ELEMENTS(inputs); i++) {
    inputs[i] = test_image_generate(GST_VIDEO_FORMAT_NV12, 1922, 1082, TEST_CONTENT_NOISE, i);
    pipeline_push(pipeline, inputs[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS(inputs); i++) {
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    test_assert_image_equal(output, inputs[i], "a large frame");
    test_image_free(inputs[i]);
  }
}
GST_END_TEST

GST_START_TEST(two_host_branches_share_one_download) {
  g_autoptr(Pipeline) pipeline = pipeline_new(APP_SOURCE " ! %s ! tee name=t ! queue ! " APP_SINK
                                                         " t. ! queue ! " APP_SINK_NAMED("other"),
                                              main_chain.launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_play(pipeline);
  test_shim_reset(input->info.size / 2);
  for (guint i = 0; i < N_FRAMES; i++) {
    pipeline_check(pipeline, &main_chain, input);
    g_autoptr(TestImage) other = pipeline_pull(pipeline, "other");
    filter_assert_output(&main_chain, input, other);
  }
  expect_transfers(pipeline, IN_OTHER_MEMORY, TRUE);
}
GST_END_TEST

/* A sink reads the source's frames too, before, while or after the kernels do. */
GST_START_TEST(a_branch_that_reads_the_input_adds_no_transfer) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      APP_SOURCE " ! tee name=t ! queue ! " APP_SINK_NAMED("other") " t. ! queue ! %s ! " APP_SINK,
      main_chain.launch);
  g_autoptr(GstAllocator) allocator = gst_cl_allocator_new(suite_context());
  pipeline_play(pipeline);
  for (guint i = 0; i <= N_FRAMES; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    GstBuffer *buffer = gst_buffer_new_allocate(allocator, input->info.size, NULL);
    GstMapInfo reading;
    if (i == 1)
      test_shim_reset(input->info.size / 2);
    fill_buffer(buffer, input);
    g_autoptr(GstMemory) memory = gst_buffer_get_memory(buffer, 0);
    fail_unless(i % 2 || gst_memory_map(memory, &reading, GST_MAP_READ));
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(TestImage) other = pipeline_pull(pipeline, "other");
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    test_assert_image_equal(other, input, "the other branch");
    filter_assert_output(&main_chain, input, output);
    if (i % 2 == 0)
      gst_memory_unmap(memory, &reading);
  }
  expect_transfers(pipeline, IN_OUR_POOL, TRUE);
}
GST_END_TEST

/* The next frame goes in only when the last is out, so the demand for memory repeats. */
static void run_in_step(Pipeline *pipeline, GstBufferPool *pool, guint n_frames) {
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    if (pool)
      pipeline_push_pooled(pipeline, pool, input);
    else
      pipeline_push(pipeline, input);
    test_image_free(pipeline_pull(pipeline, "out"));
  }
}

GST_START_TEST(no_allocation_per_frame) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", filters[__i__].launch);
  g_autoptr(TestImage) first = small_frame(0);
  run_in_step(pipeline, NULL, 10);
  GstBufferPool *pool = pipeline_offered_pool(pipeline, &first->info, 2);
  run_in_step(pipeline, pool, 10);

  test_shim_reset(G_MAXSIZE);
  run_in_step(pipeline, pool, STEADY_FRAMES);
  stop_pool(pool);
  /* A CPU device wraps each frame of ordinary memory, which allocates nothing but is a call. */
  if (device_has_own_memory() || device_maps_memory())
    run_in_step(pipeline, NULL, STEADY_FRAMES);
  /* The scheduler may yet keep one more frame alive than it did before. */
  fail_unless(test_shim_calls("clCreateBuffer") <= 2, "%s made %u buffers", pipeline->launch,
              test_shim_calls("clCreateBuffer"));
  fail_unless_equals_int(test_shim_calls("clBuildProgram") + test_shim_calls("clCreateKernel"), 0);
  fail_unless_equals_int(test_shim_calls("clFinish"), 0);
}
GST_END_TEST

GST_START_TEST(steady_use_is_under_ten_frames) {
  static const char *const ends[] = {"", "! " ON_DEVICE};
  if (!test_has_element("videotestsrc"))
    return;
  /* fakesink maps nothing, so only the elements themselves limit what is queued. */
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone("videotestsrc num-buffers=24 pattern=black ! "
                         "video/x-raw,format=GRAY8,width=1280,height=720 ! %s %s ! fakesink",
                         main_chain.launch, ends[__i__]);
  size_t before = test_shim_live_bytes();
  pipeline_play(pipeline);
  pipeline_finish(pipeline);
  double frames = (double)(test_shim_live_bytes() - before) / (1280 * 720);
  fail_unless(frames >= 1 && frames <= 10, "%s holds %.1f frames", pipeline->launch, frames);
}
GST_END_TEST

static Suite *transfers_suite(void) {
  Suite *suite = suite_create("transfers");
  TCase *tcase = add_pipeline_case(suite, "transfers");
  tcase_add_loop_test(tcase, an_element_moves_a_frame_once_each_way, 0, n_filters);
  tcase_add_test(tcase, a_chain_moves_a_frame_once_each_way);
  tcase_add_loop_test(tcase, an_element_amid_others_adds_no_transfer, 0, n_filters);
  tcase_add_loop_test(tcase, frames_on_the_device_stay_there, 0, n_filters);
  tcase_add_test(tcase, frames_on_the_device_share_their_markers);
  tcase_add_test(tcase, large_frames_in_other_memory_arrive_whole);
  tcase_add_test(tcase, two_host_branches_share_one_download);
  tcase_add_test(tcase, a_branch_that_reads_the_input_adds_no_transfer);
  tcase_add_loop_test(tcase, no_allocation_per_frame, 0, n_filters);
  tcase_add_loop_test(tcase, steady_use_is_under_ten_frames, 0, 2);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, transfers_suite);
}
