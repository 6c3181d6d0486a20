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

static const struct {
  GstVideoFormat format;
  const char *before, *settings;
} searches[] = {
    {GST_VIDEO_FORMAT_NV12, "identity", ""},
    {GST_VIDEO_FORMAT_GRAY16_BE, "identity", ""},
    {GST_VIDEO_FORMAT_BGR, "identity", "roi-x=5 roi-y=3"},
    {GST_VIDEO_FORMAT_GRAY16_BE, "identity", "bins=2"},
    {GST_VIDEO_FORMAT_BGR, "identity", "bins=2 roi-x=5 roi-y=3"},
    {GST_VIDEO_FORMAT_NV12, "cllut points=0:90,110:200,135:9,255:200", ""},
    {GST_VIDEO_FORMAT_GRAY16_BE, "cllevels auto=true", ""},
};

/* The frame is large enough to be shared out, and to drop bits of the places in 16 bits. */
GST_START_TEST(a_few_extreme_pixels_are_found_in_reading_order) {
  g_autoptr(TestRunner) runner =
      test_runner_new("%s ! clstats %s", searches[__i__].before, searches[__i__].settings);
  g_autoptr(GRand) random = g_rand_new_with_seed(__i__);
  for (int frame = 0; frame < (test_is_small() ? 2 : 8); frame++) {
    g_autoptr(TestImage) image = test_is_small()
                                     ? test_image_new(searches[__i__].format, 402, 6)
                                     : test_image_new(searches[__i__].format, 1302, 430);
    for (int c = 0; c < image->n_colours; c++) {
      guint16 *samples = image->components[c].samples;
      const int size = (int)test_component_size(&image->components[c]);
      for (int i = 0; i < size; i++)
        samples[i] = image->maximum / 2 + i % 3;
      samples[size - 1] = image->maximum / 2 - 5;
      for (int i = 0; i < frame; i++)
        samples[g_rand_int_range(random, 0, size)] = image->maximum / 2 + (i % 2 ? -9 : 9);
    }
    test_runner_set_info(runner, &image->info);
    g_autoptr(GstBuffer) output =
        test_runner_process_buffer(runner, test_image_to_buffer(image, frame % TEST_N_LAYOUTS));
    g_autoptr(TestImage) measured = test_runner_read(runner, output);
    ref_assert_stats(
        searches[__i__].settings, measured,
        gst_custom_meta_get_structure(gst_buffer_get_custom_meta(output, "GstCLStatsMeta")));
  }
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
  tcase_add_loop_test(tcase, a_few_extreme_pixels_are_found_in_reading_order, 0,
                      G_N_ELEMENTS(searches));
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
