/* SPDX-License-Identifier: MIT */
/* clbalance beside videobalance, and as a GstColorBalance. */
#include "reference.h"
#include "test-support.h"

#include <gst/video/colorbalance.h>
#include <math.h>

GST_START_TEST(yuv_comes_out_as_from_videobalance) {
  static const char *const settings[] = {
      "brightness=0.2 contrast=1.4 saturation=0.5", "brightness=-1 contrast=2 saturation=2",
      "hue=0.3 saturation=1.7 contrast=0.6", "hue=-1 brightness=0.37", "contrast=0 saturation=0"};
  if (!test_has_element("videobalance"))
    return;
  g_autoptr(TestImage) input = test_image_generate(
      __i__ ? GST_VIDEO_FORMAT_YUY2 : GST_VIDEO_FORMAT_NV12, 128, 64, TEST_CONTENT_NOISE, 1);
  for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
    g_autofree char *ours = g_strconcat("clbalance ", settings[i], NULL);
    g_autofree char *theirs = g_strconcat("videobalance ", settings[i], NULL);
    g_autoptr(TestImage) actual = test_run_image(ours, input);
    g_autoptr(TestImage) expected = test_run_image(theirs, input);
    test_assert_image_near(actual, expected, 1, settings[i]);
  }
}
GST_END_TEST

GST_START_TEST(defaults_pass_the_buffer_on) {
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 16, 8, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestRunner) runner = test_runner_new("clbalance");
  g_autoptr(GstBuffer) input = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, gst_buffer_ref(input));
  fail_unless(output == input);
}
GST_END_TEST

/* The left half has a cast, and the right half is blown out. */
GST_START_TEST(a_cast_goes_and_highlights_stay_white) {
  static const int cast[] = {160, 120, 60};
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_RGBA, 32, 8);
  g_autoptr(TestImage) expected = test_image_copy(input);
  for (int i = 0; i < 3 * 32 * 8; i++) {
    const gboolean is_blown = i / 3 % 32 >= 16;
    input->components[i % 3].samples[i / 3] = is_blown ? 255 : cast[i % 3];
    expected->components[i % 3].samples[i / 3] = is_blown ? 255 : 120;
  }
  g_autoptr(TestRunner) runner = test_runner_new("clbalance white-balance=auto");
  g_autoptr(TestImage) actual = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  test_assert_image_equal(actual, expected, "white-balance=auto");
  for (int level = 0; level <= 255; level += 255) {
    double red, blue;
    test_image_fill_level(input, level);
    test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
    g_object_get(runner->element, "current-red-gain", &red, "current-blue-gain", &blue, NULL);
    fail_unless(fabs(red - 0.75) < 1e-4 && fabs(blue - 2) < 1e-4, "%g and %g", red, blue);
  }
}
GST_END_TEST

static GstColorBalanceChannel *channel_of(GstColorBalance *balance, const char *label) {
  const GList *link = gst_color_balance_list_channels(balance);
  while (link && !g_str_equal(GST_COLOR_BALANCE_CHANNEL(link->data)->label, label))
    link = link->next;
  fail_unless(link != NULL, "there is no channel %s", label);
  return link->data;
}

static void note_value(G_GNUC_UNUSED GstColorBalance *balance,
                       G_GNUC_UNUSED GstColorBalanceChannel *channel, gint value, gint *noted) {
  *noted = value;
}

GST_START_TEST(channels_are_videobalances) {
  static const char *const labels[] = {"HUE", "SATURATION", "BRIGHTNESS", "CONTRAST"};
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make("clbalance", NULL));
  GstColorBalance *balance = GST_COLOR_BALANCE(element);
  GstColorBalanceChannel *channel = channel_of(balance, labels[__i__]);
  g_autofree char *name = g_ascii_strdown(labels[__i__], -1);
  const double neutral = __i__ % 2;
  double value;
  gint noted = 0;
  g_signal_connect(element, "value-changed", G_CALLBACK(note_value), &noted);
  fail_unless(channel->min_value == -1000 && channel->max_value == 1000);
  gst_color_balance_set_value(balance, channel, -250);
  g_object_get(element, name, &value, NULL);
  fail_unless(value == neutral - 0.25 && noted == -250);
  g_object_set(element, name, neutral + 0.5, NULL);
  fail_unless(gst_color_balance_get_value(balance, channel) == 500 && noted == 500);
}
GST_END_TEST

/* playsink is the part of playbin that looks for a colour balance in the video sink. */
GST_START_TEST(playsink_finds_it) {
  if (!test_has_element("playsink"))
    return;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc ! video/x-raw,format=NV12 ! play.video_raw_sink playsink name=play", NULL);
  g_autoptr(GstElement) play = gst_bin_get_by_name(GST_BIN(pipeline), "play");
  GstElement *sink = gst_parse_bin_from_description("clbalance name=ours ! fakesink", TRUE, NULL);
  g_autoptr(GstElement) ours = gst_bin_get_by_name(GST_BIN(sink), "ours");
  g_object_set(play, "video-sink", sink, NULL);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  fail_unless_equals_int(gst_element_get_state(pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
                         GST_STATE_CHANGE_SUCCESS);
  GstColorBalance *balance = GST_COLOR_BALANCE(play);
  gst_color_balance_set_value(balance, channel_of(balance, "SATURATION"), 500);
  double saturation;
  g_object_get(ours, "saturation", &saturation, NULL);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  fail_unless(fabs(saturation - 1.5) < 0.002, "the saturation is %g", saturation);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("balance");
  TCase *tcase = test_add_case(suite, "balance");
  test_runners_share_context();
  tcase_add_loop_test(tcase, yuv_comes_out_as_from_videobalance, 0, test_is_thorough() ? 2 : 1);
  tcase_add_test(tcase, defaults_pass_the_buffer_on);
  tcase_add_test(tcase, a_cast_goes_and_highlights_stay_white);
  tcase_add_loop_test(tcase, channels_are_videobalances, 0, 4);
  if (!test_is_small())
    tcase_add_test(tcase, playsink_finds_it);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
