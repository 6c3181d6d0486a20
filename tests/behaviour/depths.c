/* SPDX-License-Identifier: MIT */
/* level-bits and bits. */
#include "reference.h"
#include "test-support.h"

#define FORMAT(name) GST_VIDEO_FORMAT_##name

static TestImage *run_to(const char *launch, const TestImage *image, GstVideoFormat format) {
  g_autoptr(TestRunner) runner = test_runner_new("%s", launch);
  runner->output_format = format;
  return test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
}

/* Each line with level-bits=8, and the same in the format's own levels. */
static const struct {
  GstVideoFormat format;
  const char *scaled, *native;
} pairs[] = {
    {FORMAT(I420_10LE), "cllut points=0:0,64:100,255:255", "cllut points=0:0,256:400,1020:1020"},
    {FORMAT(I420_10LE), "cllut points=16:235,235:16 curve=step",
     "cllut points=64:940,940:64 curve=step"},
    {FORMAT(I420_10LE), "cllut red-points=0:85,170:255", "cllut red-points=0:341,682:1023"},
    {FORMAT(GRAY16_LE), "cllut points=0:0,64:100,255:255",
     "cllut points=0:0,16448:25700,65535:65535"},
    {FORMAT(I420_10LE), "cllevels black=30 white=200 max-gain=1",
     "cllevels black=120 white=800 max-gain=0.25"},
    {FORMAT(I420_10LE), "cllevels black=85 white=170 channels=rgb",
     "cllevels black=341 white=682 channels=rgb"},
    {FORMAT(I420_10LE), "clhisteq max-gain=1", "clhisteq max-gain=0.25"},
    {FORMAT(I420_10LE),
     "clthreshold mode=range threshold=90 upper-threshold=255 high-value=235 low-value=30",
     "clthreshold mode=range threshold=360 low-value=120"},
    {FORMAT(GRAY16_LE), "clthreshold method=mean", "clthreshold method=mean offset=1285"},
    {FORMAT(GRAY8), "cllut points=0:0,64:100,255:255", "cllut points=0:0,64:100,255:255"},
};

GST_START_TEST(levels_scale_to_the_format) {
  g_autoptr(TestImage) image =
      test_image_generate(pairs[__i__].format, 96, 48, TEST_CONTENT_NOISE, 1);
  g_autofree char *launch = g_strconcat(pairs[__i__].scaled, " level-bits=8", NULL);
  g_autoptr(TestImage) actual = test_run_image(launch, image);
  g_autoptr(TestImage) expected = test_run_image(pairs[__i__].native, image);
  test_assert_image_near(actual, expected, g_str_has_prefix(launch, "cllut"), launch);
  fail_if(test_image_equal(actual, image));
}
GST_END_TEST

GST_START_TEST(levels_are_reported_as_they_are_written) {
  g_autoptr(TestImage) image = test_image_new(FORMAT(GRAY16_LE), 2, 1);
  *test_image_at(image, 0, 0, 0) = 40 * 257;
  *test_image_at(image, 0, 1, 0) = 200 * 257;
  g_autoptr(TestRunner) runner = test_runner_new("cllevels auto=true level-bits=8");
  test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
  int black, white;
  g_object_get(runner->element, "current-black", &black, "current-white", &white, NULL);
  fail_unless(black == 40 && white == 200, "%d to %d", black, white);
}
GST_END_TEST

static const struct {
  GstVideoFormat format;
  const char *launch, *warning;
} warnings[] = {
    {FORMAT(I420_10LE), "cllut points=0:0,64:100,255:255", "level-bits=8"},
    {FORMAT(I420_10LE), "cllut red-points=16:20,235:200", "red-points"},
    {FORMAT(GRAY8), "cllut points=64:64,940:940", "level-bits=10"},
    {FORMAT(GRAY16_LE), "cllut points=0:0,1023:1023 level-bits=8", "level-bits=10"},
    {FORMAT(I420_10LE), "cllut points=0:0,64:100,255:255 level-bits=8", NULL},
    {FORMAT(I420_10LE), "cllut points=0:0,255:1023", NULL},
    {FORMAT(GRAY16_LE), "cllut points=0:0,4095:65535 bits=12", NULL},
    {FORMAT(GRAY8), "cllut points=0:0,256:300", NULL},
    {FORMAT(I420_10LE), "cllevels bits=8", "only to GRAY16"},
    {FORMAT(GRAY8), "cllevels bits=12", NULL},
};

GST_START_TEST(another_depth_warns_once) {
  const char *expected = warnings[__i__].warning;
  g_autoptr(TestImage) image = test_image_new(warnings[__i__].format, 96, 48);
  g_autoptr(TestRunner) runner = test_runner_new("%s", warnings[__i__].launch);
  for (int frame = 0; frame < 2; frame++) {
    test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
    g_autofree char *text = test_runner_take_warning(runner);
    fail_unless(frame == 0 && expected ? text && strstr(text, expected) : !text, "%s: %s",
                warnings[__i__].launch, text);
  }
}
GST_END_TEST

/* `image` has a few samples beyond `bits`. `*meant` is the frame as `bits` describes it. */
static TestImage *camera_frame(GstVideoFormat format, int bits, TestImage **meant) {
  TestImage *image = test_image_generate(format, 96, 48, TEST_CONTENT_PHOTO, 1);
  *meant = test_image_copy(image);
  (*meant)->maximum = (*meant)->white = (1 << bits) - 1;
  for (gsize i = 0; i < test_component_size(&image->components[0]); i++) {
    guint16 *sample = &image->components[0].samples[i];
    *sample = i % 1000 == 7 ? 60000 : *sample >> (16 - bits);
    (*meant)->components[0].samples[i] = MIN(*sample, (*meant)->maximum);
  }
  return image;
}

static const struct {
  const char *element;
  RefFunction reference;
  const char *settings;
  GstVideoFormat output;
} users[] = {
    {"cllevels", ref_levels, "gamma=1.5", FORMAT(GRAY16_LE)},
    {"cllevels", ref_levels, "auto=true", FORMAT(GRAY8)},
    {"clhisteq", ref_histeq, "plateau=1", FORMAT(GRAY16_LE)},
    {"clthreshold", ref_threshold, "mode=to-zero", FORMAT(GRAY16_LE)},
    {"clthreshold", ref_threshold, "method=triangle mode=trunc", FORMAT(GRAY8)},
    {"clthreshold", ref_threshold, "method=sauvola mode=to-zero", FORMAT(GRAY16_LE)},
    {"cllut", ref_lut, "points=0:0,40:30000,4095:65535", FORMAT(GRAY16_LE)},
    {"clcolormap", ref_colormap, "palette=iron", FORMAT(RGBA)},
};

/* The depth changes while playing. */
GST_START_TEST(bits_is_the_inputs_depth) {
  static const int depths[] = {12, 14, 6};
  g_autoptr(TestRunner) runner =
      test_runner_new("%s %s", users[__i__].element, users[__i__].settings);
  runner->output_format = users[__i__].output;
  for (int i = 0; i < (test_is_thorough() ? 3 : 2); i++) {
    g_autoptr(TestImage) meant = NULL;
    g_autoptr(TestImage) image = camera_frame(FORMAT(GRAY16_LE), depths[i], &meant);
    test_runner_set(runner, "bits=%d", depths[i]);
    g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
    ref_assert_output(users[__i__].reference, users[__i__].settings, meant, output);
  }
}
GST_END_TEST

/* These round on the way: clredact to the input's depth, and cldenoise to 16 bits. */
static const struct {
  const char *element;
  RefFunction reference;
  const char *settings;
  int tolerance;
} rounding_users[] = {
    {"cldenoise", ref_denoise, "noise=6", 2},
    {"clredact", ref_redact, "rectangles=0,0,50,30 method=blur", 9},
    {"clredact", ref_redact, "rectangles=9,9,50,30 method=fill color=0xffffffff", 0},
};

GST_START_TEST(bits_is_the_depth_of_noise_and_of_a_fill) {
  static const GstVideoFormat formats[][2] = {{FORMAT(GRAY16_LE), FORMAT(GRAY16_LE)},
                                              {FORMAT(GRAY16_BE), FORMAT(GRAY8)}};
  const char *settings = rounding_users[__i__].settings;
  g_autofree char *launch =
      g_strdup_printf("%s bits=12 %s", rounding_users[__i__].element, settings);
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autoptr(TestImage) meant = NULL;
    g_autoptr(TestImage) image = camera_frame(formats[i][0], 12, &meant);
    g_autoptr(TestImage) actual = run_to(launch, image, formats[i][1]);
    g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
    rounding_users[__i__].reference(&(RefJob){settings, meant, expected, .tie_side = 0});
    const int tolerance = rounding_users[__i__].tolerance;
    test_assert_image_near(actual, expected, actual->maximum > 255 ? tolerance : tolerance > 0,
                           launch);
  }
}
GST_END_TEST

GST_START_TEST(what_is_passed_on_fills_the_output) {
  static const char *const launches[] = {"clkernel bits=12", "clconvertscale bits=12",
                                         "cllevels ! cllut bits=12 ! cllevels",
                                         "clthreshold bits=12 method=mean mode=raise offset=65535"};
  const GstVideoFormat format = __i__ == 3 ? FORMAT(GRAY16_BE) : FORMAT(GRAY16_LE);
  g_autoptr(TestImage) meant = NULL;
  g_autoptr(TestImage) image = camera_frame(format, 12, &meant);
  g_autoptr(TestImage) actual = run_to(launches[__i__], image, format);
  g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
  ref_identity(&(RefJob){"", meant, expected, .tie_side = 0});
  test_assert_image_near(actual, expected, 1, launches[__i__]);
}
GST_END_TEST

GST_START_TEST(statistics_count_up_to_bits_and_leave_the_frame) {
  const char *settings = __i__ ? "bins=4" : "bins=0";
  g_autoptr(TestImage) meant = NULL;
  g_autoptr(TestImage) image = camera_frame(FORMAT(GRAY16_LE), 12, &meant);
  g_autoptr(TestRunner) runner = test_runner_new("clstats bits=12 %s", settings);
  g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
  g_autoptr(GstMessage) message = test_runner_take_message(runner, GST_MESSAGE_ELEMENT);
  ref_assert_stats(settings, meant, gst_message_get_structure(message));
  test_assert_image_equal(output, image, "clstats");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("depths");
  TCase *tcase = test_add_case(suite, "depths");

  test_runners_share_context();
  tcase_add_loop_test(tcase, bits_is_the_inputs_depth, 0,
                      test_is_small() ? 2 : G_N_ELEMENTS(users));
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, levels_scale_to_the_format, 0, G_N_ELEMENTS(pairs));
  tcase_add_test(tcase, levels_are_reported_as_they_are_written);
  tcase_add_loop_test(tcase, another_depth_warns_once, 0, G_N_ELEMENTS(warnings));
  tcase_add_loop_test(tcase, bits_is_the_depth_of_noise_and_of_a_fill, 0,
                      G_N_ELEMENTS(rounding_users));
  tcase_add_loop_test(tcase, what_is_passed_on_fills_the_output, 0, 4);
  tcase_add_loop_test(tcase, statistics_count_up_to_bits_and_leave_the_frame, 0, 2);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
