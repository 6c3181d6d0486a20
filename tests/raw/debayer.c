/* SPDX-License-Identifier: MIT */
/* cldebayer beyond the conformance suite: Bayer caps, every method and output, and white balance.
 */
#include "reference.h"
#include "test-support.h"

#include <math.h>

#define MATRIX "matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,0,-0.6,1.6"

static const char *const patterns[] = {"bggr", "gbrg", "grbg", "rggb"};
static const char *const methods[] = {"bilinear", "malvar", "directional"};

static void assert_developed(const char *settings, const TestImage *input,
                             const TestImage *actual) {
  g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
  ref_debayer(&(RefJob){settings, input, expected, 0});
  test_assert_image_near(actual, expected, actual->maximum / 255, settings);
}

/* Ends of blocks and of tiles, and frames that are smaller than a method's reach. */
static void check_sizes(const char *settings, GstVideoFormat format, const char *output) {
  static const int sizes[][2] = {{35, 7}, {2, 2},  {1, 3},   {3, 1},    {8, 4},    {41, 4},
                                 {64, 5}, {66, 6}, {97, 26}, {531, 35}, {1024, 66}};
  g_autoptr(TestRunner) runner = test_runner_new("cldebayer %s", settings);
  runner->output_caps = output;
  for (guint i = 0; i < (test_is_small() ? 2 : G_N_ELEMENTS(sizes)); i++) {
    g_autoptr(TestImage) input =
        test_image_generate(format, sizes[i][0], sizes[i][1], TEST_CONTENT_NOISE, i);
    g_autoptr(TestImage) actual = test_runner_process(runner, input, i % TEST_N_LAYOUTS);
    assert_developed(settings, input, actual);
  }
}

static const struct {
  const char *settings;
  GstVideoFormat input;
  const char *output;
} paths[] = {
    {"pattern=rggb method=bilinear", GST_VIDEO_FORMAT_GRAY8, "format=RGB"},
    {"pattern=gbrg method=malvar", GST_VIDEO_FORMAT_GRAY8, "format=xBGR"},
    {"pattern=gbrg black-level=4000 white-level=60000 red-gain=1.9 blue-gain=0.8 "
     "transfer=bt709 " MATRIX,
     GST_VIDEO_FORMAT_GRAY16_LE, "format=NV12,chroma-site=mpeg2"},
    {"pattern=grbg method=directional", GST_VIDEO_FORMAT_GRAY8, "format=UYVY,chroma-site=mpeg2"},
    {"pattern=bggr method=bilinear gain=1.5", GST_VIDEO_FORMAT_GRAY8,
     "format=I420_10LE,chroma-site=cosited"},
};

GST_START_TEST(typical_paths_match_the_reference) {
  g_autofree char *output = g_strconcat("video/x-raw,", paths[__i__].output, NULL);
  check_sizes(paths[__i__].settings, paths[__i__].input, output);
}
GST_END_TEST

/* The formats take turns at each method, pattern and depth. */
GST_START_TEST(every_output_format_matches_the_reference) {
  static const GstVideoFormat inputs[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE,
                                          GST_VIDEO_FORMAT_GRAY16_BE};
  g_autofree char *settings =
      g_strdup_printf("pattern=%s method=%s %s", patterns[__i__ % 4], methods[__i__ % 3],
                      __i__ % 5 ? "" : "transfer=srgb " MATRIX);
  g_autofree char *output =
      g_strdup_printf("video/x-raw,format=%s%s", gst_video_format_to_string(test_formats[__i__]),
                      __i__ % 2 ? ",chroma-site=mpeg2" : "");
  check_sizes(settings, inputs[__i__ / 12 % 3], output);
}
GST_END_TEST

static GstBuffer *pack_mosaic(const TestImage *image, gsize stride, gboolean big_endian) {
  const gsize bytes = image->maximum > 255 ? 2 : 1, size = stride * image->info.height;
  guint8 *data = memset(g_malloc(size), 0xa5, size);
  for (int y = 0; y < image->info.height; y++)
    for (gsize i = 0; i < image->info.width * bytes; i++)
      data[y * stride + i] =
          *test_image_at(image, 0, (int)(i / bytes), y) >> 8 * ((i % bytes) ^ big_endian);
  return gst_buffer_new_wrapped(data, size);
}

/* By depth and byte order. The pattern changes too in a thorough run. */
GST_START_TEST(bayer_caps_give_pattern_depth_and_rows) {
  const int kind = __i__ % 9, bits = 8 + (kind + 1) / 2 * 2, bytes = kind ? 2 : 1;
  const gboolean big_endian = kind > 0 && kind % 2 == 0;
  const char *pattern = patterns[(2 + __i__ / 9) % 4];
  g_autofree char *suffix = g_strdup_printf("%d%s", bits, big_endian ? "be" : "le");
  g_autofree char *caps = g_strconcat("video/x-bayer,format=", pattern, kind ? suffix : "", NULL);
  g_autofree char *settings = g_strdup_printf("pattern=%s bits=%d", pattern, bits);
  g_autoptr(TestImage) input = test_image_generate(
      kind ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8, 37, 5, TEST_CONTENT_NOISE, kind);
  for (gsize i = 1; kind && i < test_component_size(&input->components[0]); i++)
    input->components[0].samples[i] >>= 16 - bits; /* but the first is out of range */
  g_autoptr(TestRunner) runner = test_runner_new("cldebayer");
  runner->input_caps = caps;
  runner->output_format = GST_VIDEO_FORMAT_BGRx;
  test_runner_set_info(runner, &input->info);

  const gsize strides[] = {40 * (gsize)bytes, 37 * (gsize)bytes, 101, 128};
  for (guint i = 0; i < G_N_ELEMENTS(strides); i++) {
    GstBuffer *buffer = pack_mosaic(input, strides[i], big_endian);
    if (i == 3)
      gst_buffer_add_video_meta_full(buffer, 0, GST_VIDEO_FORMAT_ENCODED, 37, 5, 1, (gsize[4]){0},
                                     (gint[4]){(gint)strides[i]});
    else if (i > 0)
      test_runner_set(runner, "stride=%zu", strides[i]);
    g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, buffer);
    g_autoptr(TestImage) actual = test_runner_read(runner, output);
    assert_developed(settings, input, actual);
  }
}
GST_END_TEST

static TestImage *flat_mosaic(const char *pattern, int red, int green, int blue) {
  TestImage *image = test_image_new(GST_VIDEO_FORMAT_GRAY8, 40, 16);
  for (int i = 0; i < 40 * 16; i++) {
    const char letter = pattern[i / 40 % 2 * 2 + i % 2];
    image->components[0].samples[i] = letter == 'r' ? red : letter == 'g' ? green : blue;
  }
  return image;
}

static void assert_flat(const TestImage *actual, int red, int green, int blue) {
  g_autoptr(TestImage) expected = test_image_copy(actual);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < test_component_size(&expected->components[c]); i++)
      expected->components[c].samples[i] = c == 0 ? red : c == 1 ? green : blue;
  test_assert_image_equal(actual, expected, "a flat colour");
}

GST_START_TEST(patterns_mean_what_they_mean_to_rgb2bayer) {
  if (!test_has_element("rgb2bayer"))
    return;
  g_autoptr(TestRunner) runner =
      test_runner_new("rgb2bayer ! video/x-bayer,format=%s ! cldebayer", patterns[__i__]);
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_ARGB, 38, 10);
  for (int i = 0; i < 3 * 38 * 10; i++)
    input->components[i % 3].samples[i / 3] = 200 - i % 3 * 80;
  runner->output_format = GST_VIDEO_FORMAT_BGRx;
  g_autoptr(TestImage) actual = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  assert_flat(actual, 200, 120, 40);
}
GST_END_TEST

static TestRunner *start_grbg(const char *settings) {
  TestRunner *runner = test_runner_new("cldebayer pattern=grbg %s", settings);
  runner->output_format = GST_VIDEO_FORMAT_BGRx;
  return runner;
}

static TestImage *show(TestRunner *runner, int red, int green, int blue) {
  g_autoptr(TestImage) input = flat_mosaic("grbg", red, green, blue);
  return test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
}

GST_START_TEST(highlights_stay_white_whatever_the_gains) {
  static const char *const gains[] = {"red-gain=2.2 blue-gain=1.6", "red-gain=0.5 blue-gain=3",
                                      "red-gain=0.6 blue-gain=0.6", "gain=0.25"};
  g_autoptr(TestRunner) runner = start_grbg("white-level=250");
  for (guint i = 0; i < G_N_ELEMENTS(gains); i++) {
    test_runner_set(runner, "%s", gains[i]);
    g_autoptr(TestImage) highlight = show(runner, 250, 252, 255);
    assert_flat(highlight, 255, 255, 255);
  }
  test_runner_set(runner, "gain=1 red-gain=0.4 blue-gain=1");
  g_autoptr(TestImage) red = show(runner, 250, 0, 0);
  assert_flat(red, 102, 0, 0);
}
GST_END_TEST

static void assert_gains_after(TestRunner *runner, int red, int green, int blue, double red_gain,
                               double blue_gain) {
  double found_red, found_blue;
  test_image_free(show(runner, red, green, blue));
  g_object_get(runner->element, "current-red-gain", &found_red, "current-blue-gain", &found_blue,
               NULL);
  fail_unless(fabs(found_red - red_gain) < 1e-4 && fabs(found_blue - blue_gain) < 1e-4,
              "the gains are %g and %g, not %g and %g", found_red, found_blue, red_gain, blue_gain);
}

GST_START_TEST(automatic_gains_follow_only_frames_that_tell) {
  g_autoptr(TestRunner) runner = start_grbg("white-balance=auto smoothing=0.75 black-level=10");
  assert_gains_after(runner, 10, 10, 10, 1, 1);
  assert_gains_after(runner, 60, 110, 90, 2, 1.25); /* the first that tells counts in full */
  assert_gains_after(runner, 0, 3, 11, 2, 1.25);
  assert_gains_after(runner, 255, 255, 255, 2, 1.25);
  assert_gains_after(runner, 200, 255, 200, 2, 1.25);
  assert_gains_after(runner, 110, 110, 110, 1.75, 1.1875);
  test_runner_set(runner, "freeze=true");
  assert_gains_after(runner, 30, 110, 30, 1.75, 1.1875);
  test_runner_set(runner, "freeze=false");
  test_runner_flush(runner);
  assert_gains_after(runner, 11, 210, 60, 8, 4);
  test_runner_set(runner, "white-balance=manual red-gain=1.3");
  assert_gains_after(runner, 60, 110, 90, 1.3, 1);
}
GST_END_TEST

/* A lamp of another colour fills half of the picture, and brightens until it clips. */
GST_START_TEST(automatic_gains_do_not_jump_as_a_lamp_clips) {
  g_autoptr(TestRunner) runner = start_grbg("white-balance=auto");
  double gain = 0;
  for (int level = 235; level <= 255; level++) {
    g_autoptr(TestImage) input = flat_mosaic("grbg", 50, 100, 80);
    g_autoptr(TestImage) lamp = flat_mosaic("grbg", level, level, level);
    for (int i = 0; i < 40 * 8; i++)
      input->components[0].samples[i] = lamp->components[0].samples[i];
    test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
    const double before = level > 235 ? gain : (100.0 + level) / (50 + level);
    g_object_get(runner->element, "current-red-gain", &gain, NULL);
    fail_unless(fabs(gain - before) < 0.3, "at %d the gain goes from %g to %g", level, before,
                gain);
  }
  fail_unless(fabs(gain - 2) < 1e-4);
}
GST_END_TEST

GST_START_TEST(only_the_roi_is_measured_and_its_corner_may_be_odd) {
  g_autoptr(TestRunner) runner = start_grbg("white-balance=auto roi-x=21 roi-y=9");
  g_autoptr(TestImage) input = flat_mosaic("grbg", 50, 100, 80);
  for (int i = 0; i < 40 * 16; i++)
    if (i % 40 < 21 || i / 40 < 9)
      input->components[0].samples[i] = 200;
  g_autoptr(TestImage) actual = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  for (int c = 0; c < 3; c++)
    fail_unless_equals_int(*test_image_at(actual, c, 30, 13), 100);
}
GST_END_TEST

GST_START_TEST(an_odd_crop_keeps_the_colours) {
  g_autoptr(TestRunner) runner = start_grbg("");
  g_autoptr(TestImage) whole = flat_mosaic("grbg", 200, 120, 40);
  g_autoptr(TestImage) part = test_image_new(GST_VIDEO_FORMAT_GRAY8, 20, 8);
  GstBuffer *buffer = test_image_to_buffer(whole, TEST_LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  *crop = (GstVideoCropMeta){crop->meta, .x = 3, .y = 2, .width = 20, .height = 8};
  test_runner_set_info(runner, &part->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, buffer);
  g_autoptr(TestImage) actual = test_runner_read(runner, output);
  assert_flat(actual, 200, 120, 40);
}
GST_END_TEST

GST_START_TEST(tables_after_it_give_what_they_give_alone) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 101, 9, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestRunner) alone = start_grbg("");
  g_autoptr(TestRunner) fused = start_grbg("! cllut points=0:9,100:200,255:250");
  g_autoptr(TestImage) plain = test_runner_process(alone, input, TEST_LAYOUT_DEFAULT);
  g_autoptr(TestImage) actual = test_runner_process(fused, input, TEST_LAYOUT_DEFAULT);
  ref_assert_output(ref_lut, "points=0:9,100:200,255:250", plain, actual);
}
GST_END_TEST

GST_START_TEST(bad_settings_are_named) {
  static const char *const matrices[] = {"1,0,0", "1,0,0,0,1,0,0,0,x", "1,0,0,0,nan,0,0,0,1"};
  for (guint i = 0; i < G_N_ELEMENTS(matrices); i++) {
    g_autofree char *line = g_strconcat("cldebayer matrix=", matrices[i], NULL);
    g_autofree char *error = test_start_error(line);
    fail_unless(strstr(error, "nine numbers") != NULL, "%s", error);
  }
  static const char *const settings[] = {"black-level=255", "stride=39"};
  g_autoptr(TestImage) input = flat_mosaic("grbg", 1, 2, 3);
  for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
    g_autoptr(TestRunner) runner = start_grbg(settings[i]);
    test_runner_set_info(runner, &input->info);
    fail_if(gst_harness_push(runner->harness, test_image_to_buffer(input, TEST_LAYOUT_DEFAULT)) ==
            GST_FLOW_OK);
    g_autofree char *error = test_runner_take_error(runner);
    fail_unless(error && strstr(error, settings[i]), "%s", error);
  }
}
GST_END_TEST

GST_START_TEST(bad_settings_while_playing_warn_and_leave_the_last_good_ones) {
  static const char *const refused[][2] = {{"black-level=210", "black-level=210"},
                                           {"white-level=10", "white level, 10"},
                                           {"stride=39", "stride=39"}};
  g_autoptr(TestRunner) runner = start_grbg("black-level=10 white-level=180");
  test_image_free(show(runner, 1, 2, 3));
  for (guint i = 0; i < G_N_ELEMENTS(refused); i++) {
    test_runner_set(runner, "%s", refused[i][0]);
    g_autofree char *warning = test_runner_take_warning(runner);
    fail_unless(warning && strstr(warning, refused[i][1]), "%s", warning);
    g_autoptr(TestImage) actual = show(runner, 10, 30, 110);
    assert_flat(actual, 0, 30, 150);
  }
  g_object_set(runner->element, "black-level", 200, "white-level", 251, NULL);
  g_autoptr(TestImage) moved = show(runner, 200, 210, 220);
  assert_flat(moved, 0, 50, 100);
}
GST_END_TEST

GST_START_TEST(fewer_bits_than_the_black_level_needs_are_refused_while_playing) {
  g_autoptr(TestRunner) runner = start_grbg("bits=12 black-level=256");
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY16_LE, 40, 16);
  test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
  test_runner_set(runner, "bits=8");
  g_autofree char *warning = test_runner_take_warning(runner);
  fail_unless(warning && strstr(warning, "end at 255"), "%s", warning);
  test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
}
GST_END_TEST

GST_START_TEST(caps_state_the_curve) {
  g_autoptr(TestRunner) runner = test_runner_new("cldebayer pattern=gbrg transfer=bt709 " MATRIX);
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY16_LE, 8, 600);
  runner->output_format = GST_VIDEO_FORMAT_NV12;
  g_autoptr(TestImage) actual = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  fail_unless(gst_video_colorimetry_matches(&actual->info.colorimetry, "bt709"));
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("debayer");
  TCase *tcase = test_add_case(suite, "debayer");
  test_runners_share_context();
  tcase_add_loop_test(tcase, typical_paths_match_the_reference, 0, G_N_ELEMENTS(paths));
  if (test_is_small())
    return suite;
  if (test_is_thorough())
    tcase_add_loop_test(tcase, every_output_format_matches_the_reference, 0, TEST_N_FORMATS);
  tcase_add_loop_test(tcase, bayer_caps_give_pattern_depth_and_rows, 0,
                      test_is_thorough() ? 36 : 9);
  tcase_add_loop_test(tcase, patterns_mean_what_they_mean_to_rgb2bayer, 0, 4);
  tcase_add_test(tcase, highlights_stay_white_whatever_the_gains);
  tcase_add_test(tcase, automatic_gains_follow_only_frames_that_tell);
  tcase_add_test(tcase, automatic_gains_do_not_jump_as_a_lamp_clips);
  tcase_add_test(tcase, only_the_roi_is_measured_and_its_corner_may_be_odd);
  tcase_add_test(tcase, an_odd_crop_keeps_the_colours);
  tcase_add_test(tcase, tables_after_it_give_what_they_give_alone);
  tcase_add_test(tcase, bad_settings_are_named);
  tcase_add_test(tcase, bad_settings_while_playing_warn_and_leave_the_last_good_ones);
  tcase_add_test(tcase, fewer_bits_than_the_black_level_needs_are_refused_while_playing);
  tcase_add_test(tcase, caps_state_the_curve);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
