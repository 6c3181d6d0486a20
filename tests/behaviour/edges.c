/* SPDX-License-Identifier: MIT */
/* Awkward frames and settings, each with the result that the docs promise. */
#include "reference.h"
#include "test-support.h"

typedef struct {
  const char *element;
  RefFunction reference;
  const char *settings;
} Setup;

static const Setup measuring_setups[] = {
    {"clhisteq", ref_histeq, "plateau=0"},
    {"clhisteq", ref_histeq, "plateau=1 linear=0.5 max-gain=2"},
    {"cllevels", ref_levels, "auto=true gamma=2"},
    {"cllevels", ref_levels, "auto=true max-gain=2"},
    {"clthreshold", ref_threshold, "method=otsu"},
    {"clthreshold", ref_threshold, "method=triangle mode=trunc"},
    {"clthreshold", ref_threshold, "method=mean block-size=7"},
    {"clthreshold", ref_threshold, "method=sauvola block-size=7"},
    {"clclahe", ref_clahe, "tiles-x=2 tiles-y=2"},
};

static void check(const char *element, RefFunction reference, const char *settings,
                  const TestImage *input) {
  test_image_free(ref_check_element(element, reference, settings, input));
}

static TestImage *gray_row(GstVideoFormat format, const int *levels, int width) {
  TestImage *image = test_image_new(format, width, 1);
  for (int x = 0; x < width; x++)
    *test_image_at(image, 0, x, 0) = levels[x];
  return image;
}

/* Six GRAY8 samples, with the answer worked out from the docs and not by a reference. */
typedef struct {
  const char *launch;
  int input[6], output[6];
} Example;

static const Example examples[] = {
    {"clthreshold", {0, 126, 127, 128, 129, 255}, {0, 0, 0, 255, 255, 255}},
    {"clthreshold mode=outside threshold=9 upper-threshold=11",
     {0, 9, 10, 11, 12, 200},
     {0, 0, 10, 11, 255, 255}},
    {"clthreshold mode=range threshold=100 upper-threshold=50",
     {0, 50, 51, 100, 101, 255},
     {0, 0, 0, 0, 0, 0}},
    /* Cutting below or above the middle pair gives the same variance; the lower cut wins. */
    {"clthreshold method=otsu", {10, 10, 20, 20, 30, 30}, {0, 0, 255, 255, 255, 255}},
    {"clhisteq", {9, 9, 20, 21, 21, 90}, {0, 0, 64, 191, 191, 255}},
    {"clhisteq plateau=1", {9, 9, 20, 21, 21, 90}, {0, 0, 85, 170, 170, 255}},
    {"clhisteq linear=1 max-gain=3", {10, 11, 12, 13, 14, 15}, {120, 123, 126, 129, 132, 135}},
    {"cllevels black=200 white=100", {0, 100, 120, 180, 200, 255}, {255, 255, 204, 51, 0, 0}},
    {"cllevels black=100 white=100", {0, 99, 100, 101, 102, 255}, {0, 0, 0, 255, 255, 255}},
    {"cllevels black=100 white=101 max-gain=3",
     {0, 60, 100, 101, 140, 255},
     {0, 6, 126, 129, 246, 255}},
    {"cllevels black=10 white=16", {10, 11, 12, 13, 15, 16}, {0, 42, 85, 128, 212, 255}},
    {"cllut points=10:0,14:2", {0, 11, 12, 13, 14, 255}, {0, 0, 1, 2, 2, 2}},
};

GST_START_TEST(worked_example) {
  const Example *example = &examples[__i__];
  g_autoptr(TestImage) input = gray_row(GST_VIDEO_FORMAT_GRAY8, example->input, 6);
  g_autoptr(TestImage) expected = gray_row(GST_VIDEO_FORMAT_GRAY8, example->output, 6);
  g_autoptr(TestImage) actual = test_run_image(example->launch, input);
  test_assert_image_equal(actual, expected, example->launch);
}
GST_END_TEST

GST_START_TEST(flat_frames_divide_by_nothing) {
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE,
                                           GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGBA};
  const Setup *setup = &measuring_setups[__i__];
  g_autoptr(TestRunner) runner = test_runner_new("%s %s", setup->element, setup->settings);

  for (guint i = 0; i < 2 * G_N_ELEMENTS(formats); i++) {
    g_autoptr(TestImage) image = test_image_new(formats[i / 2], i % 2 ? 70 : 1, i % 2 ? 33 : 1);
    for (int level = 0; level <= image->maximum; level += image->maximum / 3) {
      test_image_fill_level(image, level);
      g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_PADDED);
      ref_assert_output(setup->reference, setup->settings, image, output);
    }
  }
}
GST_END_TEST

/* Sensor data of 12 bits in which one pixel is stuck at 65535. */
static TestImage *twelve_bits_and_a_hot_pixel(GstVideoFormat format) {
  TestImage *image = test_image_generate(format, 101, 67, TEST_CONTENT_PHOTO, 12);
  for (gsize i = 0; i < test_component_size(&image->components[0]); i++)
    image->components[0].samples[i] >>= 4;
  *test_image_at(image, 0, 50, 30) = 65535;
  return image;
}

GST_START_TEST(byte_order_and_a_hot_pixel_do_not_matter) {
  const Setup *setup = &measuring_setups[__i__];
  g_autoptr(TestImage) little = twelve_bits_and_a_hot_pixel(GST_VIDEO_FORMAT_GRAY16_LE);
  g_autoptr(TestImage) big = twelve_bits_and_a_hot_pixel(GST_VIDEO_FORMAT_GRAY16_BE);
  g_autoptr(TestImage) from_little =
      ref_check_element(setup->element, setup->reference, setup->settings, little);
  g_autoptr(TestImage) from_big =
      ref_check_element(setup->element, setup->reference, setup->settings, big);
  test_assert_image_equal(from_big, from_little, setup->settings);
}
GST_END_TEST

GST_START_TEST(ten_bit_samples_above_the_maximum_count_as_it) {
  const Setup *setup = &measuring_setups[__i__];
  g_autoptr(TestImage) clean =
      test_image_generate(GST_VIDEO_FORMAT_I420_10LE, 38, 20, TEST_CONTENT_NOISE, 3);
  g_autoptr(TestImage) dirty = test_image_copy(clean);
  g_autofree char *settings = g_strconcat(setup->settings, " channels=each", NULL);
  g_autoptr(TestRunner) runner = test_runner_new("%s %s", setup->element, settings);

  for (int i = 0; i < 18; i++) {
    *test_image_at(clean, i % 3, i, i / 2) = 1023;
    *test_image_at(dirty, i % 3, i, i / 2) = i % 2 ? 65535 : 1024 + i;
  }
  g_autoptr(TestImage) output = test_runner_process(runner, dirty, TEST_LAYOUT_DEFAULT);
  ref_assert_output(setup->reference, settings, clean, output);
}
GST_END_TEST

/* The second field's last row has chroma of its own, for which GStreamer's size leaves no room. */
GST_START_TEST(interlaced_p010_may_lack_its_last_row_of_chroma) {
  g_autoptr(TestImage) model = test_image_new(GST_VIDEO_FORMAT_P010_10LE, 64, 6);
  model->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  g_autoptr(TestImage) image = test_image_new_for_info(&model->info);
  test_image_fill(image, TEST_CONTENT_NOISE, 1);
  for (int i = 0; i < 2 * 32 * 4; i++)
    image->components[1 + i % 2].samples[i / 2] = 300 + i % 2;
  GstBuffer *input = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
  gst_buffer_memset(input, model->info.size, 0, 128);
  gst_buffer_set_size(input, (gssize)model->info.size);

  g_autoptr(TestRunner) runner = test_runner_new("cllut");
  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) buffer = test_runner_process_buffer(runner, input);
  fail_unless_equals_uint64(gst_buffer_get_size(buffer), model->info.size + 128);
  g_autoptr(TestImage) output = test_runner_read(runner, buffer);
  test_assert_image_equal(output, image, "P010");
}
GST_END_TEST

GST_START_TEST(clahe_bits_clamps_and_spans_the_output) {
  g_autoptr(TestImage) image = twelve_bits_and_a_hot_pixel(GST_VIDEO_FORMAT_GRAY16_LE);
  g_autoptr(TestImage) output = ref_check_element("clclahe", ref_clahe, "bits=12", image);
  fail_unless_equals_int(*test_image_at(output, 0, 50, 30), 65535);

  *test_image_at(image, 0, 50, 30) = 4095;
  g_autoptr(TestImage) clamped = test_run_image("clclahe bits=12", image);
  test_assert_image_equal(output, clamped, "bits=12");
}
GST_END_TEST

GST_START_TEST(clahe_pads_grids_that_do_not_divide) {
  static const int sizes[][2] = {{101, 67}, {64, 67}, {101, 64}, {3, 2}, {1, 9}};
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(TestImage) image =
        test_image_generate(test_formats[__i__], sizes[i][0], sizes[i][1], TEST_CONTENT_PHOTO, i);
    check("clclahe", ref_clahe, "clip-limit=2", image);
    check("clclahe", ref_clahe, "tiles-x=64 tiles-y=64 bits=8", image);
  }
}
GST_END_TEST

GST_START_TEST(even_block_size_counts_as_the_next_odd_one) {
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 61, 43, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) even = test_run_image("clthreshold method=mean block-size=8", image);
  ref_assert_output(ref_threshold, "method=mean block-size=9", image, even);
  check("clthreshold", ref_threshold, "method=sauvola block-size=254", image);
}
GST_END_TEST

/* The squares of a 255 x 255 block of bright 16-bit samples need 48 bits. */
GST_START_TEST(largest_block_does_not_overflow) {
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 300, 270, TEST_CONTENT_NOISE, 1);
  for (gsize i = 0; i < test_component_size(&image->components[0]); i++)
    image->components[0].samples[i] |= 0xfff0;
  check("clthreshold", ref_threshold, "method=mean block-size=255 offset=0 mode=trunc", image);
  check("clthreshold", ref_threshold, "method=sauvola block-size=255 mode=trunc", image);
}
GST_END_TEST

GST_START_TEST(each_rgb_channel_has_its_own_curve) {
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_ABGR, GST_VIDEO_FORMAT_RGB,
                                           GST_VIDEO_FORMAT_RGBA64_LE};
  g_autoptr(TestImage) image = test_image_generate(formats[__i__], 61, 43, TEST_CONTENT_NOISE, 1);
  check("cllut", ref_lut,
        "points=0:9,90:130,65535:60000 red-points=0:255,255:0 blue-points=0:0,65535:40000 "
        "strength=0.75",
        image);
}
GST_END_TEST

static const struct {
  GstVideoFormat format;
  const char *output_caps;
} conversions[] = {
    {GST_VIDEO_FORMAT_RGBA64_LE, "format=ARGB"},
    {GST_VIDEO_FORMAT_BGRA, "format=ABGR"},
    {GST_VIDEO_FORMAT_GRAY8, "format=I420,colorimetry=bt601"},
    {GST_VIDEO_FORMAT_NV12, "format=NV12,colorimetry=bt709"},
    {GST_VIDEO_FORMAT_NV12, "format=NV12,colorimetry=bt2020"},
    {GST_VIDEO_FORMAT_NV12, "format=NV12,colorimetry=1:4:7:1"}, /* JPEG's, in full range */
};

GST_START_TEST(false_colour_follows_the_output_caps) {
  g_autoptr(TestImage) image =
      test_image_generate(conversions[__i__].format, 131, 43, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestRunner) runner = test_runner_new("clcolormap palette=iron");
  g_autofree char *wanted = g_strconcat("video/x-raw,", conversions[__i__].output_caps, NULL);

  gst_harness_set_caps(runner->harness, gst_video_info_to_caps(&image->info),
                       gst_caps_from_string(wanted));
  g_autoptr(GstBuffer) buffer =
      test_runner_process_buffer(runner, test_image_to_buffer(image, TEST_LAYOUT_DEFAULT));
  g_autoptr(TestImage) output = test_runner_read(runner, buffer);
  ref_assert_output(ref_colormap, "palette=iron", image, output);
}
GST_END_TEST

static const struct {
  const char *points, *bad_part;
} malformed[] = {
    {"0:0,64;100,255:255", "64;100"}, {"0:0,abc:5", "abc"}, {"0:0,128", "128"},
    {"0:0,70000:5", "70000"},         {"0:0,9:-17", "-17"}, {"33:0,33:5", "33"},
    {"0:0,12:34:56", "12:34:56"},
};

GST_START_TEST(malformed_points_are_quoted) {
  g_autofree char *launch = g_strdup_printf("cllut points=\"%s\"", malformed[__i__].points);
  g_autofree char *error = test_start_error(launch);
  fail_unless(strstr(error, malformed[__i__].bad_part) != NULL, "%s", error);

  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 16, 9, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestRunner) runner = test_runner_new("cllut points=0:255,255:0");
  test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
  g_object_set(runner->element, "points", malformed[__i__].points, NULL);
  for (int frame = 0; frame < 2; frame++) {
    g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
    ref_assert_output(ref_lut, "points=0:255,255:0", image, output);
  }
  g_autofree char *warning = test_runner_take_warning(runner);
  fail_unless(warning && strstr(warning, malformed[__i__].bad_part), "the warning is: %s", warning);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("edges");
  TCase *tcase = test_add_case(suite, "edges");

  test_runners_share_context();
  tcase_add_loop_test(tcase, worked_example, 0, G_N_ELEMENTS(examples));
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, flat_frames_divide_by_nothing, 0, G_N_ELEMENTS(measuring_setups));
  tcase_add_loop_test(tcase, byte_order_and_a_hot_pixel_do_not_matter, 0,
                      G_N_ELEMENTS(measuring_setups));
  tcase_add_loop_test(tcase, ten_bit_samples_above_the_maximum_count_as_it, 0,
                      G_N_ELEMENTS(measuring_setups));
  tcase_add_test(tcase, clahe_bits_clamps_and_spans_the_output);
  tcase_add_loop_test(tcase, clahe_pads_grids_that_do_not_divide, 0, 2);
  tcase_add_test(tcase, even_block_size_counts_as_the_next_odd_one);
  tcase_add_test(tcase, largest_block_does_not_overflow);
  tcase_add_test(tcase, interlaced_p010_may_lack_its_last_row_of_chroma);
  tcase_add_loop_test(tcase, each_rgb_channel_has_its_own_curve, 0, 3);
  tcase_add_loop_test(tcase, false_colour_follows_the_output_caps, 0, G_N_ELEMENTS(conversions));
  tcase_add_loop_test(tcase, malformed_points_are_quoted, 0, G_N_ELEMENTS(malformed));
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
