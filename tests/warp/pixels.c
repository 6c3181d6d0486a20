/* SPDX-License-Identifier: MIT */
/* clwarp's pixels where the conformance suite does not go: other methods, sizes and formats. */
#include "reference.h"
#include "test-support.h"

#define LENS "k1=-0.12 angle=2 border-color=0x80ff4020"

static TestImage *noise(const char *format) {
  g_autofree char *text =
      g_strdup_printf("video/x-raw,width=%d,height=%d,framerate=25/1,format=%s",
                      test_is_small() ? 37 : 133, test_is_small() ? 9 : 42, format);
  g_autoptr(GstCaps) caps = gst_caps_from_string(text);
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  TestImage *image = test_image_new_for_info(&info);
  test_image_fill(image, TEST_CONTENT_NOISE, 1);
  return image;
}

static TestImage *warp(const char *settings, const TestImage *input, const char *format) {
  static guint layout;
  g_autofree char *caps = g_strdup_printf("video/x-raw,format=%s", format);
  g_autoptr(TestRunner) runner = test_runner_new("clwarp %s", settings);
  runner->output_caps = caps;
  return test_runner_process(runner, input, layout++ % TEST_N_LAYOUTS);
}

static void check(const char *settings, const char *from, const char *to) {
  g_autoptr(TestImage) input = noise(from);
  g_autoptr(TestImage) actual = warp(settings, input, to);
  g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
  g_autofree char *label = g_strdup_printf("[%s] from %s to %s", settings, from, to);
  ref_warp(&(RefJob){settings, input, expected, 0});
  test_assert_image_near(actual, expected, actual->maximum / 255, label);
}

static const char *const cases[][3] = {
    {LENS, "BGRx", "NV12,width=171,height=55,chroma-site=mpeg2"},
    {LENS, "NV12,chroma-site=mpeg2", "RGBA,width=90,height=31"},
    {LENS " method=catrom", "GRAY8", "GRAY8"},
    {"k1=0.1 method=nearest-neighbour", "GRAY8", "GRAY8"},
    {"angle=20 border-color=0xff0000ff", "NV12,colorimetry=1:4:5:1", "NV12"},
    /* Only in a thorough run, since each is a program to compile. */
    {LENS " method=catrom", "NV12", "NV12"},
    {LENS " method=catrom", "RGBA64_LE", "UYVY,width=200,height=60"},
    {LENS, "I420_10LE,colorimetry=bt2100-hlg", "I420"},
    {LENS, "GRAY8", "A420"},
    {LENS, "YUY2,interlace-mode=interleaved", "NV12"},
    {LENS, "I420,chroma-site=cosited", "Y42B,chroma-site=jpeg"},
};
#define USUAL_CASES 5

GST_START_TEST(sizes_formats_and_methods_match_the_reference) {
  check(cases[__i__][0], cases[__i__][1], cases[__i__][2]);
}
GST_END_TEST

/* A CPU takes gentle stretches of a long row of bytes in another way than the rest. These have
 * both kinds, also backwards, enlarged, and shrunk about as far as that way goes. */
GST_START_TEST(long_rows_match_the_reference) {
  static const char *const warps[][2] = {{"k1=-0.1 angle=3.9", "GRAY8"},
                                         {"k1=0.05 angle=180", "GRAY8"},
                                         {"k1=-0.05", "GRAY8,width=1500,height=90"},
                                         {"k1=-0.05", "GRAY8,width=563,height=35"}};
  for (guint i = 0; i < G_N_ELEMENTS(warps); i++)
    check(warps[i][0], "GRAY8,width=1131,height=70", warps[i][1]);
  check(warps[0][0], "NV12,width=1131,height=70", "NV12");
}
GST_END_TEST

GST_START_TEST(the_defaults_change_no_sample) {
  const char *format = __i__ ? "GRAY16_LE" : "NV12";
  g_autoptr(TestImage) input = noise(format);
  g_autoptr(TestImage) output = warp("", input, format);
  test_assert_image_equal(output, input, format);
}
GST_END_TEST

GST_START_TEST(a_quarter_turn_is_clockwise_and_exact) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 35, 35, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) output = warp("angle=450", input, "GRAY16_LE");
  for (int i = 0; i < 35 * 35; i++)
    fail_unless_equals_int(*test_image_at(output, 0, 34 - i / 35, i % 35),
                           *test_image_at(input, 0, i % 35, i / 35));
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("warp-pixels");
  TCase *tcase = test_add_case(suite, "pixels");
  test_runners_share_context();
  tcase_add_loop_test(tcase, sizes_formats_and_methods_match_the_reference, 0,
                      test_is_thorough() ? G_N_ELEMENTS(cases) : USUAL_CASES);
  if (!test_is_small())
    tcase_add_test(tcase, long_rows_match_the_reference);
  tcase_add_loop_test(tcase, the_defaults_change_no_sample, 0, 2);
  tcase_add_test(tcase, a_quarter_turn_is_clockwise_and_exact);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
