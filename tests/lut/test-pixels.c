/* SPDX-License-Identifier: MIT */
/* LUT files and per-channel curves on every format, against the reference in recipe.c. */
#include "recipe.h"
#include "test-support.h"

#include <math.h>

static void look_lift(const double in[3], double out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = in[c] + (0.3 + 0.2 * c) * in[c] * (1 - in[c]);
}

/* Beyond 0 and 1, and so twisted that the three interpolations are far apart. */
static void look_wild(const double in[3], double out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = 0.5 + 0.7 * sin(2 * in[c] + 5 * in[(c + 1) % 3] * in[(c + 2) % 3] + c);
}

static void look_gray(const double in[3], double out[3]) {
  out[0] = out[1] = out[2] = sqrt(0.3 * in[0] + 0.6 * in[1] + 0.1 * in[2]);
}

static void look_wide(const double in[3], double out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = 200 * in[c] - 99.7;
}

static void look_wider(const double in[3], double out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = 1.2 * in[c] - 0.1;
}

static const Recipe recipes[] = {
    {.cube = {4, look_wild}},
    {.master_curve = TRUE,
     .channel_curves = TRUE,
     .shaper = {9, look_lift, 0.1, 1.5},
     .cube = {5, look_film, -0.2, 0.9},
     .interpolation = "trilinear",
     .weakness = 0.25},
    {.cube = {6, look_wild}, .interpolation = "nearest"},
    {.cube = {2, look_wild, 0.2, 0.7}, .interpolation = "trilinear", .weakness = 0.5},
    {.master_curve = TRUE, .cube = {17, look_film, -1, 2}},
    {.shaper = {1024, look_lift}, .interpolation = "nearest", .weakness = 0.1},
    {.channel_curves = TRUE},
};

/* Within 1 code value, and with no bias: nearly every sample is the very same. */
static void assert_matches(const Recipe *recipe, const TestImage *in, const TestImage *out,
                           const char *label) {
  gboolean nearest = g_strcmp0(recipe->interpolation, "nearest") == 0;
  g_autoptr(TestImage) expected = recipe_apply(recipe, in, nearest ? -1e-5 : 0);
  g_autoptr(TestImage) other = nearest ? recipe_apply(recipe, in, 1e-5) : test_image_copy(expected);
  gsize samples = 0, different = 0;
  for (int c = 0; c < in->n_components; c++) {
    for (gsize i = 0; i < test_component_size(&in->components[c]); i++, samples++) {
      guint16 *sample = &expected->components[c].samples[i];
      guint16 actual = out->components[c].samples[i];
      if (*sample != other->components[c].samples[i])
        *sample = actual; /* a tie in `nearest` */
      different += *sample != actual;
    }
  }
  test_assert_image_near(out, expected, 1, label);
  fail_unless(different <= 4 + samples / 20, "%s: %zu of %zu samples are off by 1", label,
              different, samples);
}

static void check(const Recipe *recipe, const TestImage *in, TestLayout layout) {
  g_autofree char *settings = recipe_settings(recipe, in->maximum);
  g_autofree char *label = g_strdup_printf("%s %dx%d %s", GST_VIDEO_INFO_NAME(&in->info),
                                           in->info.width, in->info.height, settings);
  g_autoptr(TestRunner) runner = test_runner_new("cllut %s", settings);
  g_autoptr(TestImage) out = test_runner_process(runner, in, layout);
  assert_matches(recipe, in, out, label);
}

GST_START_TEST(every_recipe) {
  g_autoptr(TestImage) in = test_image_generate(test_format_at(__i__), test_is_small() ? 19 : 67,
                                                test_is_small() ? 3 : 21, TEST_CONTENT_NOISE, 1);
  for (guint r = 0; r < (test_is_small() ? 3 : G_N_ELEMENTS(recipes)); r++)
    check(&recipes[r], in, (r + __i__) % TEST_N_LAYOUTS);
}
GST_END_TEST

GST_START_TEST(every_size_and_layout) {
  static const int sizes[][2] = {{1, 1}, {2, 5}, {5, 7}, {32, 2}, {47, 4}, {1921, 37}};
  for (guint s = 0; s < G_N_ELEMENTS(sizes); s++) {
    g_autoptr(TestImage) in =
        test_image_generate(test_format_at(__i__), sizes[s][0], sizes[s][1],
                            s % 2 ? TEST_CONTENT_PHOTO : TEST_CONTENT_NOISE, s);
    check(&recipes[0], in, (s + __i__) % TEST_N_LAYOUTS);
  }
}
GST_END_TEST

static const GstVideoFormat yuv_formats[] = {
    GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_YV12,      GST_VIDEO_FORMAT_UYVY,
    GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_I420_10LE};

static GstVideoInfo yuv_info(GstVideoFormat format, int width, int height,
                             const char *colorimetry) {
  GstVideoInfo info;
  fail_unless(gst_video_info_set_format(&info, format, width, height));
  fail_unless(gst_video_colorimetry_from_string(&info.colorimetry, colorimetry));
  return info;
}

/* One element throughout, so new caps must reach its matrices. */
GST_START_TEST(every_matrix_and_range) {
  static const char *const colorimetries[] = {"bt601", "bt709", "bt2020", "1:4:0:0", "1:3:0:0"};
  g_autofree char *settings = recipe_settings(&recipes[0], 0);
  g_autoptr(TestRunner) runner = test_runner_new("cllut %s", settings);
  for (guint i = 0; i < G_N_ELEMENTS(colorimetries); i++) {
    GstVideoInfo info = yuv_info(yuv_formats[__i__], 40, 10, colorimetries[i]);
    g_autoptr(TestImage) in = test_image_new_for_info(&info);
    test_image_fill(in, TEST_CONTENT_NOISE, i);
    g_autoptr(TestImage) out = test_runner_process(runner, in, TEST_LAYOUT_DEFAULT);
    assert_matches(&recipes[0], in, out, colorimetries[i]);
  }
}
GST_END_TEST

GST_START_TEST(yuv_beyond_the_table_and_in_other_colours) {
  static const Recipe cases[] = {
      {.cube = {4, look_wild}, .clamps = TRUE},
      {.cube = {9, look_wild, -0.1, 1.2}, .clamps = TRUE},
      {.shaper = {33, look_lift, -0.07, 1.09}, .cube = {5, look_film}, .master_curve = TRUE},
      {.cube = {4, look_wild}, .colorimetry = "bt709", .weakness = 0.5},
      {.cube = {4, look_wild}, .colorimetry = "1:4:7:1", .weakness = 0.25},
      {.master_curve = TRUE, .colorimetry = "bt2020"},
  };
  g_autoptr(TestImage) in = test_image_generate(
      __i__ ? GST_VIDEO_FORMAT_P010_10LE : GST_VIDEO_FORMAT_NV12, 67, 21, TEST_CONTENT_NOISE, 1);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    check(&cases[i], in, TEST_LAYOUT_DEFAULT);
}
GST_END_TEST

GST_START_TEST(fields_keep_their_own_chroma) {
  for (int height = 1; height <= 8; height++) {
    GstVideoInfo info;
    fail_unless(gst_video_info_set_interlaced_format(
        &info, yuv_formats[__i__], GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 18, height));
    g_autoptr(TestImage) in = test_image_new_for_info(&info);
    test_image_fill(in, TEST_CONTENT_NOISE, height);
    check(&recipes[0], in, TEST_LAYOUT_DEFAULT);
  }
}
GST_END_TEST

GST_START_TEST(mixed_streams_go_by_each_frames_flag) {
  g_autofree char *settings = recipe_settings(&recipes[0], 0);
  g_autoptr(TestRunner) runner = test_runner_new("cllut %s", settings);
  GstVideoInfo mixed = yuv_info(GST_VIDEO_FORMAT_NV12, 18, 8, "bt601"), info = mixed;
  mixed.interlace_mode = GST_VIDEO_INTERLACE_MODE_MIXED;
  test_runner_set_info(runner, &mixed);
  for (int fields = 0; fields < 2; fields++) {
    info.interlace_mode =
        fields ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    g_autoptr(TestImage) in = test_image_new_for_info(&info);
    test_image_fill(in, TEST_CONTENT_NOISE, 3);
    GstBuffer *buffer = test_image_to_buffer(in, TEST_LAYOUT_DEFAULT);
    if (fields)
      GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    g_autoptr(GstBuffer) result = test_runner_process_buffer(runner, buffer);
    g_autoptr(TestImage) out = test_image_from_buffer(&info, result);
    assert_matches(&recipes[0], in, out, fields ? "fields" : "a whole frame");
  }
}
GST_END_TEST

/* Pure colours that change at every pixel: the hardest chroma edges there are. */
static TestImage *saturated_picture(GstVideoFormat format) {
  g_autoptr(TestImage) rgb =
      test_image_generate(GST_VIDEO_FORMAT_RGB, 61, 33, TEST_CONTENT_NOISE, 7);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < test_component_size(&rgb->components[c]); i++)
      rgb->components[c].samples[i] = rgb->components[c].samples[i] < 128 ? 0 : 255;
  GstVideoInfo info = yuv_info(format, 61, 33, "bt709");
  return recipe_encode_yuv(rgb, &info);
}

static TestImage *run_recipe(const Recipe *recipe, const TestImage *in) {
  g_autofree char *settings = recipe_settings(recipe, in->maximum);
  g_autofree char *launch = g_strconcat("cllut ", settings, NULL);
  return test_run_image(launch, in);
}

GST_START_TEST(identity_changes_nothing) {
  static const Recipe identities[] = {
      {.cube = {3, look_wider, -0.1, 1.1}},
      {.shaper = {3, look_wider, -0.1, 1.1}},
      {.cube = {33, look_identity}},
      {.cube = {2, look_identity}, .interpolation = "trilinear"},
      {.shaper = {2, look_identity}},
  };
  GstVideoFormat format = test_format_at(__i__);
  g_autoptr(TestImage) in = GST_VIDEO_FORMAT_INFO_IS_YUV(gst_video_format_get_info(format))
                                ? saturated_picture(format)
                                : test_image_generate(format, 61, 33, TEST_CONTENT_NOISE, 2);
  for (guint i = 0; i < G_N_ELEMENTS(identities); i++) {
    g_autoptr(TestImage) out = run_recipe(&identities[i], in);
    test_assert_image_equal(out, in, GST_VIDEO_INFO_NAME(&in->info));
  }
}
GST_END_TEST

GST_START_TEST(monochrome_leaves_no_fringes) {
  g_autoptr(TestImage) in = saturated_picture(yuv_formats[__i__]);
  g_autoptr(TestImage) out = run_recipe(&(Recipe){.cube = {9, look_gray}}, in);
  for (int c = 1; c < 3; c++)
    for (gsize i = 0; i < test_component_size(&out->components[c]); i++)
      fail_unless_equals_int(out->components[c].samples[i], (out->maximum + 1) / 2);
}
GST_END_TEST

/* The points are far too large to be rounded for 8-bit samples, since they cancel. */
GST_START_TEST(wide_domain_keeps_its_precision) {
  g_autoptr(TestImage) in =
      test_image_generate(GST_VIDEO_FORMAT_RGBA, 61, 9, TEST_CONTENT_NOISE, 3);
  g_autoptr(TestImage) out = run_recipe(&(Recipe){.cube = {2, look_wide, -99.7, 100.3}}, in);
  test_assert_image_equal(out, in, "wide domain");
}
GST_END_TEST

GST_START_TEST(gray16_to_gray8) {
  g_autoptr(TestImage) in = test_image_new(GST_VIDEO_FORMAT_GRAY16_LE, 1, 1);
  test_image_fill_level(in, 40 * 257);
  g_autofree char *path = lut_file_write("half.cube", "LUT_1D_SIZE 2\n0 0 0\n.5 .5 .5\n", -1);
  g_autoptr(TestRunner) runner =
      test_runner_new("cllut points=0:0,20560:200 green-points=0:0,51400:60 location=%s", path);
  runner->output_format = GST_VIDEO_FORMAT_GRAY8;
  g_autoptr(TestImage) out = test_runner_process(runner, in, TEST_LAYOUT_DEFAULT);
  /* 100, then green 30, then halved: 0.413 * 50 + 0.587 * 15 */
  fail_unless_equals_int(*test_image_at(out, 0, 0, 0), 29);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("cllut pixels");
  TCase *tcase = test_add_case(suite, "pixels");
  test_runners_share_context();
  tcase_add_loop_test(tcase, every_recipe, 0, test_count_formats());
  tcase_add_test(tcase, mixed_streams_go_by_each_frames_flag);
  tcase_add_loop_test(tcase, fields_keep_their_own_chroma, 0, test_is_small() ? 1 : 3);
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, every_size_and_layout, 0, test_count_formats());
  tcase_add_loop_test(tcase, every_matrix_and_range, 0, G_N_ELEMENTS(yuv_formats));
  tcase_add_loop_test(tcase, identity_changes_nothing, 0, test_count_formats());
  tcase_add_loop_test(tcase, monochrome_leaves_no_fringes, 0, G_N_ELEMENTS(yuv_formats));
  tcase_add_test(tcase, wide_domain_keeps_its_precision);
  tcase_add_test(tcase, gray16_to_gray8);
  tcase_add_loop_test(tcase, yuv_beyond_the_table_and_in_other_colours, 0, 2);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
