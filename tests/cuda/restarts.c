/* SPDX-License-Identifier: MIT */
/* Restarts and size changes leave nothing behind, on the GPU or among the file descriptors. */
#include "support.h"

#define ROUNDS 200
#define SETTLING_ROUNDS 10
#define SIZES 5
/* Drivers keep and free a few blocks of their own. A leak would be 2 MiB or more in each round. */
#define SLACK_BYTES (is_stand_in() ? 0 : 32 << 20)

static int count_file_descriptors(void) {
  g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
  int count = 0;
  while (g_dir_read_name(folder))
    count++;
  return count;
}

static void assert_flat(Pipeline *pipeline, void (*play)(Pipeline *pipeline, int round)) {
  int descriptors = 0;
  size_t free = 0, ours = 0;
  for (int round = 0; round < SETTLING_ROUNDS + ROUNDS; round++) {
    if (round == SETTLING_ROUNDS) {
      descriptors = count_file_descriptors();
      free = free_cuda_memory();
      ours = test_shim_live_bytes();
    }
    play(pipeline, round);
  }
  g_print("file descriptors: %d, then %d; free on the GPU: %zu MiB, then %zu\n", descriptors,
          count_file_descriptors(), free >> 20, free_cuda_memory() >> 20);
  fail_unless_equals_int(count_file_descriptors(), descriptors);
  fail_unless_equals_uint64(test_shim_live_bytes(), ours);
  fail_unless(free_cuda_memory() + SLACK_BYTES >= free);
}

static void change_size(Pipeline *pipeline, int round) {
  g_autoptr(TestImage) input = test_image_generate(GST_VIDEO_FORMAT_NV12, 96 + 32 * (round % SIZES),
                                                   64, TEST_CONTENT_NOISE, round);
  push_in_cuda(pipeline, suite_cuda_context(), input);
  g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
  filter_assert_output(&main_chain, input, output);
}

static void restart(Pipeline *pipeline, int round) {
  pipeline_play(pipeline);
  change_size(pipeline, round);
  pipeline_set_state(pipeline, round % 2 ? GST_STATE_NULL : GST_STATE_READY);
}

GST_START_TEST(nothing_is_left_behind) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! " IN_CUDA, main_chain.launch);
  g_autoptr(GstContext) context = gst_context_new_cuda_context(suite_cuda_context());
  gst_element_set_context(pipeline->bin, context);
  assert_flat(pipeline, __i__ ? restart : change_size);
}
GST_END_TEST

static void decode_anew(Pipeline *pipeline, int round) {
  g_autoptr(GstCaps) caps =
      gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT, 320 + 64 * (round % SIZES), NULL);
  g_object_set(pipeline_element(pipeline, "size"), "caps", caps, NULL);
  pipeline_play(pipeline);
  g_autoptr(GPtrArray) frames = pipeline_pull_all(pipeline);
  fail_unless_equals_int(frames->len, 2);
  pipeline_set_state(pipeline, GST_STATE_NULL);
}

GST_START_TEST(nothing_is_left_behind_a_decoder) {
  if (!test_has_element("nvh264dec") || !test_has_element("x264enc"))
    return;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      MOVING_SOURCE
      " num-buffers=2 ! video/x-raw,format=I420,height=240 ! capsfilter name=size ! "
      "x264enc speed-preset=ultrafast threads=1 ! h264parse ! nvh264dec ! %s ! " IN_CUDA
      " ! " APP_SINK,
      main_chain.launch);
  /* A context of its own would take the decoder a third of a second in each round. */
  g_autoptr(GstContext) context = gst_context_new_cuda_context(suite_cuda_context());
  gst_element_set_context(pipeline->bin, context);
  assert_flat(pipeline, decode_anew);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("cuda-restarts");
  TCase *tcase = add_pipeline_case(suite, "restarts");
  tcase_add_loop_test(tcase, nothing_is_left_behind, 0, 2);
  if (!is_stand_in())
    tcase_add_test(tcase, nothing_is_left_behind_a_decoder);
  return suite;
}

int main(int argc, char **argv) {
  return run_cuda_suite(argc, argv, make_suite, NULL);
}
