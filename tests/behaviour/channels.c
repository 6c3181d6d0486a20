/* SPDX-License-Identifier: MIT */
/* channels=brightness and channels=rgb, and the warning for channels=each. */
#include "ref-colour.h"
#include "ref-gray.h"
#include "test-support.h"

#include <math.h>

typedef struct {
  const char *element;
  RefFunction reference;
  const char *settings;
} Setup;

/* The first two launch every kernel. Each is exact on a gray image. */
static const Setup setups[] = {
    {"cllevels", ref_levels, "auto=true tail=10"},
    {"clclahe", ref_clahe, "tiles-x=3 tiles-y=2 clip-limit=9"},
    {"cllevels", ref_levels, "black=200 white=40"},
    {"clhisteq", ref_histeq, "roi-x=3 roi-y=1 roi-width=21"},
    {"clthreshold", ref_threshold, "method=otsu"},
    {"clthreshold", ref_threshold, "mode=binary-inv high-value=150 low-value=70"},
    {"clthreshold", ref_threshold, "method=mean block-size=5 mode=to-zero"},
};

/* The first three go through every setup. */
static const GstVideoFormat usual_formats[] = {
    GST_VIDEO_FORMAT_NV12,  GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_A444_10LE,
    GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_P010_10LE,
};

static TestImage *scene(GstVideoFormat format, int variant) {
  static const int sizes[][2] = {{37, 7}, {96, 48}, {67, 34}, {1, 1}};
  g_autoptr(TestImage) model = (variant == 1 ? test_image_new_full_range : test_image_new)(
      format, sizes[variant][0], sizes[variant][1]);
  if (variant == 2)
    model->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  if (variant == 2 && GST_VIDEO_INFO_IS_YUV(&model->info))
    gst_video_colorimetry_from_string(&model->info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&model->info);
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  TestImage *image = test_image_new_for_info(&info);
  test_image_fill(image, variant % 2 ? TEST_CONTENT_NOISE : TEST_CONTENT_PHOTO, variant);
  if (GST_VIDEO_INFO_IS_YUV(&info))
    ref_avoid_rgb_ties(image);
  return image;
}

static void check_setup(const Setup *setup, const char *channels, GstVideoFormat format) {
  g_autofree char *settings = g_strdup_printf("%s channels=%s", setup->settings, channels);
  g_autofree char *label =
      g_strdup_printf("%s %s on %s", setup->element, settings, gst_video_format_to_string(format));
  g_autoptr(TestRunner) runner = test_runner_new("%s %s", setup->element, settings);
  for (int variant = 0; variant < (test_is_small() ? 1 : 4); variant++) {
    g_autoptr(TestImage) image = scene(format, variant);
    if (image->info.width == 1 && strstr(settings, "roi-x"))
      continue;
    g_autoptr(TestImage) output = test_runner_process(runner, image, variant);
    g_autoptr(TestImage) expected = test_image_new_for_info(&output->info);
    setup->reference(&(RefJob){settings, image, expected, .tie_side = 0});
    test_assert_image_near(output, expected, 1, label);
  }
}

GST_START_TEST(frames_match_the_reference) {
  const GstVideoFormat format = (test_is_thorough() ? test_formats : usual_formats)[__i__];
  const int count = test_is_small()                   ? 2
                    : __i__ < 3 || test_is_thorough() ? G_N_ELEMENTS(setups)
                                                      : 1;
  for (int i = 0; i < count; i++) {
    check_setup(&setups[i], "brightness", format);
    check_setup(&setups[i], "rgb", format);
  }
}
GST_END_TEST

/* Noise is mostly outside the RGB cube, and partly beyond black and white. */
GST_START_TEST(brightness_with_no_gain_changes_nothing) {
  g_autoptr(TestImage) image =
      test_image_generate(usual_formats[__i__], 96, 48, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) output =
      test_run_image("clthreshold mode=trunc threshold=65535 channels=brightness", image);
  test_assert_image_equal(output, image, "a gain of 1");
}
GST_END_TEST

/* `picture` is RGB. Each 2x2 block gets its first pixel's chroma. */
static TestImage *at_level(const TestImage *picture, GstVideoFormat format, double level) {
  TestImage *image = test_image_new(format, picture->info.width, picture->info.height);
  const int shift = (int)image->info.finfo->w_sub[1];
  for (int y = picture->info.height - 1; y >= 0; y--) {
    for (int x = picture->info.width - 1; x >= 0; x--) {
      double colour[3];
      for (int c = 0; c < 3; c++)
        colour[c] = *test_image_at(picture, c, x, y) * level / 255;
      ref_from_rgb(&image->info, colour);
      for (int c = 0; c < 3; c++)
        *test_image_at(image, c, c ? x >> shift : x, c ? y >> shift : y) = lrint(colour[c]);
    }
  }
  return image;
}

/* A point in the plane of hues. */
static void chroma_at(const TestImage *image, int x, int y, double *a, double *b) {
  const int shift = (int)image->info.finfo->w_sub[1];
  double colour[3];
  for (int c = 0; c < 3; c++)
    colour[c] = *test_image_at(image, c, c ? x >> shift : x, c ? y >> shift : y);
  ref_to_rgb(&image->info, colour);
  for (int c = 0; c < 3; c++)
    colour[c] = CLAMP(colour[c], 0, 1);
  *a = colour[0] - (colour[1] + colour[2]) / 2;
  *b = sqrt(0.75) * (colour[1] - colour[2]);
}

typedef struct {
  double chroma;    /* as a share of the original's */
  double hue_shift; /* the mean in degrees, weighted by chroma */
} Likeness;

static Likeness compare_colours(const TestImage *image, const TestImage *original) {
  double sum = 0, original_sum = 0, shifts = 0;
  for (int y = 0; y < image->info.height; y++) {
    for (int x = 0; x < image->info.width; x++) {
      double a, b, a0, b0;
      chroma_at(image, x, y, &a, &b);
      chroma_at(original, x, y, &a0, &b0);
      sum += hypot(a, b);
      original_sum += hypot(a0, b0);
      shifts += hypot(a0, b0) * fabs(atan2(a0 * b - b0 * a, a0 * a + b0 * b));
    }
  }
  return (Likeness){sum / original_sum, shifts / original_sum * 180 / G_PI};
}

/* Every hue across, from black to white down, in 2x2 blocks. */
static TestImage *colour_chart(void) {
  TestImage *chart = test_image_new(GST_VIDEO_FORMAT_RGB, 120, 128);
  for (int i = 0; i < 3 * 120 * 128; i++) {
    const int c = i % 3, column = i / 3 % 120 / 2, row = i / 3 / 120 / 2;
    const double gray = row / 63.0, hue = 2 * G_PI * (column / 60.0 + c / 3.0);
    chart->components[c].samples[i / 3] =
        lrint(255 * (gray + 0.8 * MIN(gray, 1 - gray) * cos(hue)));
  }
  return chart;
}

/* peers/test_scientific.py does the same with a photograph. */
GST_START_TEST(a_picture_at_a_fifth_comes_back_in_its_colours) {
  const GstVideoFormat format = usual_formats[__i__];
  g_autoptr(TestImage) picture = colour_chart();
  g_autoptr(TestImage) original = at_level(picture, format, 1);
  g_autoptr(TestImage) dark = at_level(picture, format, 0.2);
  g_autoptr(TestImage) restored = test_run_image("cllevels auto=true channels=brightness", dark);
  g_autoptr(TestImage) pale = test_run_image("cllevels auto=true", dark);

  const Likeness likeness = compare_colours(restored, original);
  g_print("%s: chroma %.3f, hue shift %.2f degrees\n", gst_video_format_to_string(format),
          likeness.chroma, likeness.hue_shift);
  fail_unless(fabs(likeness.chroma - 1) < 0.15 && likeness.hue_shift < 4);
  fail_unless(compare_colours(pale, original).chroma < 0.3);
}
GST_END_TEST

GST_START_TEST(a_colour_that_would_clip_keeps_its_hue) {
  g_autoptr(TestImage) chart = colour_chart();
  g_autoptr(TestImage) original = at_level(chart, usual_formats[__i__], 0.6);
  g_autoptr(TestImage) bright = test_run_image("cllevels gamma=4 channels=brightness", original);
  g_autoptr(TestImage) clipped = test_run_image("cllevels white=110 channels=rgb", original);
  fail_unless(compare_colours(bright, original).hue_shift < 1);
  fail_unless(compare_colours(clipped, original).hue_shift > 5);
}
GST_END_TEST

/* Tables for the luma and for the chroma on both sides, and on RGB one for the gray value. */
GST_START_TEST(fused_equals_one_by_one) {
  const char *middle =
      __i__ == 2 ? "cllevels gamma=2 channels=rgb" : "cllevels auto=true channels=brightness";
  const char *const parts[] = {"cllevels black=9 white=250 channels=each", middle,
                               "cllevels gamma=0.8", "cllevels gamma=1.1 channels=each", NULL};
  g_autofree char *chain = g_strjoinv(" ! ", (char **)parts);
  g_autoptr(TestImage) image = scene(usual_formats[__i__ % 2], 1);
  g_autoptr(TestImage) fused = test_run_image(chain, image);
  for (const char *const *part = parts; *part; part++) {
    g_autoptr(TestImage) input = image;
    image = test_run_image(*part, input);
  }
  test_assert_image_equal(fused, image, chain);
}
GST_END_TEST

GST_START_TEST(each_warns_once_and_only_on_yuv) {
  const Setup *setup = &setups[__i__];
  g_autoptr(TestRunner) runner =
      test_runner_new("%s %s channels=each", setup->element, setup->settings);
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_NV12,
                                           GST_VIDEO_FORMAT_NV12};
  for (int i = 0; i < 3; i++) {
    g_autoptr(TestImage) image = scene(formats[i], i);
    test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
    g_autofree char *warning = test_runner_take_warning(runner);
    fail_unless(i == 1 ? warning && strstr(warning, "channels=rgb") : !warning, "frame %d: %s", i,
                warning);
  }
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("channels");
  TCase *tcase = test_add_case(suite, "channels");

  test_runners_share_context();
  tcase_add_loop_test(tcase, frames_match_the_reference, 0,
                      test_is_small()      ? 2
                      : test_is_thorough() ? TEST_N_FORMATS
                                           : G_N_ELEMENTS(usual_formats));
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, brightness_with_no_gain_changes_nothing, 0, 3);
  tcase_add_loop_test(tcase, a_picture_at_a_fifth_comes_back_in_its_colours, 0, 2);
  tcase_add_loop_test(tcase, a_colour_that_would_clip_keeps_its_hue, 0, 2);
  tcase_add_loop_test(tcase, fused_equals_one_by_one, 0, 3);
  tcase_add_loop_test(tcase, each_warns_once_and_only_on_yuv, 0, 5);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
