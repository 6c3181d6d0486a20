/* SPDX-License-Identifier: MIT */
/* clstats' messages and regions. The conformance suite checks its meta on every format. */
#include "reference.h"
#include "test-support.h"

/* Checks the frame's meta, and its message if there is one. */
static gboolean check_frame(TestRunner *runner, const char *settings, GstVideoFormat format) {
  g_autoptr(TestImage) image =
      test_image_generate(format, 27, 13, TEST_CONTENT_NOISE, runner->n_frames);
  GstBuffer *input = test_image_to_buffer(image, runner->n_frames % TEST_N_LAYOUTS);
  const GstClockTime pts = runner->n_frames * GST_SECOND + 7;
  guint64 timestamp = 0;

  GST_BUFFER_PTS(input) = pts;
  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
  GstCustomMeta *meta = gst_buffer_get_custom_meta(output, "GstCLStatsMeta");
  fail_unless(meta != NULL);
  ref_assert_stats(settings, image, gst_custom_meta_get_structure(meta));
  fail_unless(
      gst_structure_get_uint64(gst_custom_meta_get_structure(meta), "timestamp", &timestamp));
  fail_unless_equals_uint64(timestamp, pts);

  g_autoptr(GstMessage) message = test_runner_take_message(runner, GST_MESSAGE_ELEMENT);
  if (!message)
    return FALSE;
  fail_unless(gst_message_has_name(message, "clstats"));
  ref_assert_stats(settings, image, gst_message_get_structure(message));
  fail_unless(
      gst_structure_get_uint64(gst_message_get_structure(message), "timestamp", &timestamp));
  fail_unless_equals_uint64(timestamp, pts);
  return TRUE;
}

static const struct {
  const char *settings, *posted;
} schedules[] = {
    {"bins=4", "yyy"},
    {"interval=3", "ynnynny"},
    {"post-messages=false", "nnn"},
};

GST_START_TEST(messages_follow_the_interval) {
  const char *settings = schedules[__i__].settings;
  g_autoptr(TestRunner) runner = test_runner_new("clstats %s", settings);
  for (const char *posted = schedules[__i__].posted; *posted; posted++)
    fail_unless_equals_int(check_frame(runner, settings, GST_VIDEO_FORMAT_NV12), *posted == 'y');
}
GST_END_TEST

GST_START_TEST(region_covers_the_chroma_it_touches) {
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_UYVY,
                                           GST_VIDEO_FORMAT_BGR, GST_VIDEO_FORMAT_P010_10LE};
  static const char *const regions[] = {
      "bins=5 roi-x=3 roi-y=1 roi-width=8 roi-height=4",
      "bins=0 roi-x=26 roi-y=12 roi-width=0 roi-height=0",
      "bins=1 roi-x=9 roi-y=4 roi-width=999 roi-height=999",
  };
  g_autoptr(TestRunner) runner = test_runner_new("clstats");

  for (guint i = 0; i < G_N_ELEMENTS(regions); i++) {
    test_runner_set(runner, "%s", regions[i]);
    fail_unless(check_frame(runner, regions[i], formats[__i__]));
  }
}
GST_END_TEST

GST_START_TEST(region_outside_warns_once_and_measures_everything) {
  g_autoptr(TestRunner) runner = test_runner_new("clstats roi-x=27 roi-height=2");
  for (int frame = 0; frame < 3; frame++)
    fail_unless(check_frame(runner, "", GST_VIDEO_FORMAT_NV12));
  g_autofree char *warning = test_runner_take_warning(runner);
  fail_unless(warning != NULL, "there is no warning");
}
GST_END_TEST

GST_START_TEST(meta_describes_the_frame_at_the_last_clstats) {
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 27, 13, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestRunner) runner =
      test_runner_new("clstats ! cllut points=0:50,255:99 ! clstats bins=3 ! cllut");

  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) output =
      test_runner_process_buffer(runner, test_image_to_buffer(image, TEST_LAYOUT_DEFAULT));
  g_autoptr(TestImage) changed = test_runner_read(runner, output);
  GstCustomMeta *meta = gst_buffer_get_custom_meta(output, "GstCLStatsMeta");
  fail_unless(meta != NULL);
  ref_assert_output(ref_lut, "points=0:50,255:99", image, changed);
  ref_assert_stats("bins=3", changed, gst_custom_meta_get_structure(meta));
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("stats");
  TCase *tcase = test_add_case(suite, "stats");

  test_runners_share_context();
  tcase_add_loop_test(tcase, messages_follow_the_interval, 0, G_N_ELEMENTS(schedules));
  tcase_add_loop_test(tcase, region_covers_the_chroma_it_touches, 0, test_is_small() ? 1 : 4);
  tcase_add_test(tcase, region_outside_warns_once_and_measures_everything);
  tcase_add_test(tcase, meta_describes_the_frame_at_the_last_clstats);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
