/* SPDX-License-Identifier: MIT */
/* clconvertscale's pixels against the reference in doubles. An argument "I/N" runs that share of
 * the formats, since every pair is a program to compile. */
#include "reference.h"
#include "test-support.h"

#include <math.h>

static const char *const methods[] = {"nearest-neighbour", "bilinear", "area",
                                      "bilinear2",         "catrom",   "lanczos"};
static const char *const turns[] = {"90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"};
static const char *const sites[] = {"mpeg2", "jpeg", "cosited"};

static TestImage *noise(const char *format, int width, int height, const char *more_caps) {
  g_autofree char *text =
      g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,framerate=25/1%s", format, width,
                      height, more_caps);
  g_autoptr(GstCaps) caps = gst_caps_from_string(text);
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  TestImage *image = test_image_new_for_info(&info);
  test_image_fill(image, TEST_CONTENT_NOISE, width + height);
  return image;
}

static TestImage *convert(const char *settings, const TestImage *input, const char *format,
                          int width, int height, const char *more_caps) {
  static guint layout;
  g_autofree char *caps =
      g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,pixel-aspect-ratio=1/1%s", format,
                      width, height, more_caps);
  g_autoptr(TestRunner) runner = test_runner_new("clconvertscale %s", settings);
  runner->output_caps = caps;
  return test_runner_process(runner, input, layout++ % TEST_N_LAYOUTS);
}

/* Within one code value at every depth, which is more than is promised, and with no bias. */
static void check(const char *settings, const TestImage *input, const char *format, int width,
                  int height, const char *more_caps) {
  g_autoptr(TestImage) actual = convert(settings, input, format, width, height, more_caps);
  g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
  g_autofree char *label =
      g_strdup_printf("[%s] from %s %dx%d, to%s", settings, GST_VIDEO_INFO_NAME(&input->info),
                      input->info.width, input->info.height, more_caps);
  ref_convert(&(RefJob){settings, input, expected, 0});
  test_assert_image_near(actual, expected, 1, label);
  const gsize count = test_component_size(&actual->components[0]);
  double bias = 0;
  for (gsize i = 0; i < count; i++)
    bias += actual->components[0].samples[i] - expected->components[0].samples[i];
  fail_unless(fabs(bias) <= 3 + count * 0.15, "%s: off by %g on average", label, bias / count);
}

static void check_pair(int from, int to, gboolean scales) {
  const char *format = gst_video_format_to_string(test_formats[to]);
  g_autoptr(TestImage) input = noise(gst_video_format_to_string(test_formats[from]), 37, 7, "");
  check("add-borders=false", input, format, scales ? 23 : 37, scales ? 9 : 7, "");
}

GST_START_TEST(every_format_is_read_and_written) {
  check_pair(__i__, (__i__ + 11) % TEST_N_FORMATS, FALSE);
  if (__i__ % 5 == 0)
    check_pair(__i__, (__i__ + 17) % TEST_N_FORMATS, TRUE);
}
GST_END_TEST

/* Each format meets those that have x86 forms of their own. The scaler reads and writes apart, so
 * one partner is enough there. */
static gboolean is_telling_pair(GstVideoFormat from, GstVideoFormat to, gboolean scales) {
  static const GstVideoFormat partners[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_BGRx,
                                            GST_VIDEO_FORMAT_RGB};
  for (guint i = 0; i < (scales ? 1 : G_N_ELEMENTS(partners)); i++)
    if (from == partners[i] || to == partners[i])
      return TRUE;
  return scales && from == to;
}

GST_START_TEST(pairs_of_formats_match_the_reference) {
  for (int to = 0; to < TEST_N_FORMATS; to++) {
    for (gboolean scales = FALSE; scales <= TRUE; scales++)
      if (test_is_exhaustive() || is_telling_pair(test_formats[__i__], test_formats[to], scales))
        check_pair(__i__, to, scales);
  }
}
GST_END_TEST

GST_START_TEST(matrix_and_range_are_converted) {
  static const char *const colours[] = {",colorimetry=bt601", ",colorimetry=bt709",
                                        ",colorimetry=(string)1:4:5:1"};
  g_autoptr(TestImage) rgb = noise("BGRx", 50, 6, "");
  for (guint i = 0; i < G_N_ELEMENTS(colours); i++) {
    g_autoptr(TestImage) yuv = noise("NV12", 50, 6, colours[i]);
    check("", yuv, "BGRx", 50, 6, "");
    check("", yuv, "NV12", 50, 6, colours[(i + 1) % G_N_ELEMENTS(colours)]);
    check("", rgb, "NV12", 50, 6, colours[i]);
  }
}
GST_END_TEST

GST_START_TEST(chroma_is_resampled_at_its_site) {
  g_autofree char *site = g_strconcat(",colorimetry=bt601,chroma-site=", sites[__i__ % 3], NULL);
  g_autofree char *other =
      g_strconcat(",colorimetry=bt601,chroma-site=", sites[(__i__ + 1) % 3], NULL);
  const char *settings = __i__ < 3 ? "" : "chroma-resampler=nearest";
  static const int sizes[][2] = {{70, 10}, {33, 5}, {1, 1}, {2, 3}, {256, 4}};
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    const int width = sizes[i][0], height = sizes[i][1];
    g_autoptr(TestImage) yuv = noise("NV12", width, height, site);
    g_autoptr(TestImage) rgb = noise("BGRx", width, height, "");
    check(settings, yuv, "BGRx", width, height, "");
    check(settings, rgb, "NV12", width, height, site);
    check(settings, yuv, "NV12", width, height, other);
    check(settings, yuv, "BGRx", 2 * width, 2 * height, "");
    check(settings, rgb, "NV12", 3 * width, 3 * height, site);
  }
}
GST_END_TEST

GST_START_TEST(each_method_scales_up_and_down) {
  static const int sizes[][2] = {{200, 77}, {67, 23}, {66, 20}, {44, 90},
                                 {7, 3},    {1, 1},   {132, 40}};
  g_autofree char *settings = g_strconcat("add-borders=false method=", methods[__i__], NULL);
  g_autoptr(TestImage) yuv = noise("NV12", 132, 40, ",colorimetry=bt601,chroma-site=mpeg2");
  g_autoptr(TestImage) rgb = noise("BGRx", 132, 40, "");
  for (guint i = test_is_small() ? 3 : 0; i < (test_is_small() ? 5 : G_N_ELEMENTS(sizes)); i++) {
    check(settings, yuv, "NV12", sizes[i][0], sizes[i][1], "");
    check(settings, yuv, "BGRx", sizes[i][0], sizes[i][1], "");
    check(settings, rgb, "BGRx", sizes[i][0], sizes[i][1], "");
    check(settings, rgb, "NV12", sizes[i][0], sizes[i][1], "");
  }
}
GST_END_TEST

GST_START_TEST(turns_alone_are_exact) {
  static const char *const formats[] = {"NV12", "RGB", "GRAY8", "BGRx", "I420_10LE"};
  g_autofree char *settings = g_strconcat("video-direction=", turns[__i__], NULL);
  const gboolean transposes = __i__ == 0 || __i__ == 2 || __i__ >= 5;
  for (guint i = 0; i < 2 * (test_is_small() ? 2 : G_N_ELEMENTS(formats)); i++) {
    /* Planes of 64 elements or more each way have a kernel of their own. */
    const int width = i % 2 ? 77 : 278, height = i % 2 ? 35 : 134;
    g_autoptr(TestImage) input = noise(formats[i / 2], width, height, "");
    g_autoptr(TestImage) actual =
        convert(settings, input, formats[i / 2], transposes ? height : width,
                transposes ? width : height, "");
    ref_assert_output(ref_convert, settings, input, actual);
  }
}
GST_END_TEST

GST_START_TEST(crop_turn_scale_and_borders_go_together) {
  g_autofree char *settings =
      g_strdup_printf("left=%d right=4 top=%d bottom=1 video-direction=%s method=%s "
                      "border-color=0x80ff4020",
                      __i__, 7 - __i__, turns[__i__], methods[__i__ % 6]);
  g_autoptr(TestImage) input = noise("NV12", 90, 41, "");
  check(settings, input, "NV12", 75, 70, "");
  check(settings, input, "NV12", 160, 33, "");
}
GST_END_TEST

GST_START_TEST(crop_alone_keeps_chroma_in_place) {
  g_autoptr(TestImage) input = noise("NV12", 90, 40, "");
  for (int left = 0; left < 4; left++) {
    g_autofree char *settings = g_strdup_printf("left=%d top=%d bottom=3", left + 1, left / 2 + 1);
    check(settings, input, "NV12", 89 - left, 36 - left / 2, "");
    check(settings, input, "BGRx", 89 - left, 36 - left / 2, "");
  }
}
GST_END_TEST

GST_START_TEST(fields_are_scaled_apart) {
  for (int height = 20; height < 24; height++) {
    g_autoptr(TestImage) yuv = noise("NV12", 40, height, ",interlace-mode=interleaved");
    g_autoptr(TestImage) rgb = noise("BGRx", 40, height, ",interlace-mode=interleaved");
    check("", yuv, "BGRx", 40, height, "");
    check("", rgb, "NV12", 40, height, "");
    check("add-borders=false", yuv, "NV12", 30, 2 * height - 9, "");
    check("add-borders=false method=lanczos top=1", yuv, "NV12", 30, 14, "");
    check("video-direction=vert", yuv, "NV12", 40, height, "");
    check("", yuv, "NV12", 20, 42, "");
  }
}
GST_END_TEST

static void assert_flat(const TestImage *image, const int *levels, const char *method) {
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < test_component_size(&image->components[c]); i++)
      if (image->components[c].samples[i] != levels[c])
        ck_abort_msg("%s to %dx%d: component %d is %d, not %d", method, image->info.width,
                     image->info.height, c, image->components[c].samples[i], levels[c]);
}

GST_START_TEST(flat_colour_stays_flat_from_one_pixel_to_8k_and_back) {
  static const int levels[] = {235, 17, 201};
  const int sizes[][2] = {{13, 7}, {7680, test_is_thorough() ? 4320 : 9}, {97, 4320},
                          {1, 1},  {7680, test_is_thorough() ? 4320 : 3}, {1, 1}};
  g_autofree char *settings = g_strconcat("add-borders=false method=", methods[__i__], NULL);
  g_autoptr(TestImage) image = noise("NV12", 1, 1, "");
  for (int c = 0; c < 3; c++)
    *test_image_at(image, c, 0, 0) = levels[c];
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(TestImage) before = image;
    image = convert(settings, before, "NV12", sizes[i][0], sizes[i][1], "");
    assert_flat(image, levels, methods[__i__]);
  }
}
GST_END_TEST

GST_START_TEST(far_shrinking_weighs_every_pixel) {
  g_autoptr(TestImage) wide = noise("BGRx", 5000, 3, "");
  g_autoptr(TestImage) tall = noise("NV12", 6, 3000, "");
  check("add-borders=false method=area", wide, "BGRx", 3, 2, "");
  check("add-borders=false method=lanczos", wide, "BGRx", 70, 2, "");
  check("add-borders=false method=catrom", tall, "NV12", 6, 3, "");
}
GST_END_TEST

GST_START_TEST(hdr_becomes_sdr) {
  static const char *const colours[] = {",colorimetry=bt2100-hlg", ",colorimetry=bt2100-pq",
                                        ",colorimetry=bt2020"};
  g_autoptr(TestImage) input = noise("P010_10LE", 70, 30, colours[__i__]);
  test_image_fill(input, TEST_CONTENT_PHOTO, __i__);
  check("", input, "NV12", 70, 30, ",colorimetry=bt709");
  check("tone-mapping=none", input, "NV12", 70, 30, ",colorimetry=bt709");
  if (__i__ == 0)
    check("method=area", input, "BGRx", 35, 15, ",colorimetry=sRGB");
}
GST_END_TEST

GST_START_TEST(primaries_are_converted) {
  static const char *const pairs[][2] = {
      {",colorimetry=bt709", ",colorimetry=bt2020"},
      {",colorimetry=(string)2:3:5:11", ",colorimetry=bt709"}, /* Display P3 */
  };
  g_autoptr(TestImage) input = noise("P010_10LE", 70, 30, pairs[__i__][0]);
  test_image_fill(input, TEST_CONTENT_PHOTO, __i__);
  check("", input, "NV12", 70, 30, pairs[__i__][1]);
}
GST_END_TEST

GST_START_TEST(dither_keeps_the_mean_between_two_levels) {
  g_autoptr(TestImage) input = noise("GRAY16_LE", 64, 16, "");
  test_image_fill_level(input, 100 * 257 + 64);
  g_autoptr(TestImage) output = convert("dither=bayer", input, "GRAY8", 64, 16, "");
  for (int block = 0; block < 16; block++) {
    int raised = 0;
    for (int i = 0; i < 64; i++) {
      const int level = *test_image_at(output, 0, block % 8 * 8 + i % 8, block / 8 * 8 + i / 8);
      fail_unless(level == 100 || level == 101);
      raised += level - 100;
    }
    fail_unless_equals_int(raised, 16);
  }
}
GST_END_TEST

/* GStreamer's own converter packs and unpacks, which loses nothing between these two formats. */
GST_START_TEST(v210_is_read_and_written) {
  static const char *const lines[] = {
      "clconvertscale ! video/x-raw,format=v210 ! videoconvert dither=none chroma-mode=none",
      "videoconvert dither=none chroma-mode=none ! video/x-raw,format=v210 ! clconvertscale"};
  for (int width = 46; width <= 52; width += 2) {
    g_autoptr(TestImage) input = noise("I422_10LE", width, 5, "");
    g_autoptr(TestRunner) runner = test_runner_new("%s", lines[__i__]);
    g_autoptr(TestImage) output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
    test_assert_image_equal(output, input, lines[__i__]);
  }
}
GST_END_TEST

static const char *share;

static Suite *make_suite(void) {
  Suite *suite = suite_create("convert");
  TCase *tcase = test_add_case(suite, "clconvertscale");
  const gboolean small = test_is_small();
  test_runners_share_context();
  if (share) {
    char *rest;
    const int part = (int)g_ascii_strtoll(share, &rest, 10);
    const int parts = (int)g_ascii_strtoll(rest + 1, NULL, 10);
    tcase_add_loop_test(tcase, pairs_of_formats_match_the_reference, TEST_N_FORMATS * part / parts,
                        TEST_N_FORMATS * (part + 1) / parts);
    return suite;
  }
  tcase_add_loop_test(tcase, every_format_is_read_and_written, 0, small ? 4 : TEST_N_FORMATS);
  tcase_add_loop_test(tcase, chroma_is_resampled_at_its_site, 0, small ? 1 : 4);
  tcase_add_loop_test(tcase, each_method_scales_up_and_down, 0, small ? 3 : G_N_ELEMENTS(methods));
  tcase_add_loop_test(tcase, turns_alone_are_exact, 0, small ? 2 : G_N_ELEMENTS(turns));
  tcase_add_loop_test(tcase, crop_turn_scale_and_borders_go_together, 0,
                      small ? 2 : G_N_ELEMENTS(turns));
  tcase_add_loop_test(tcase, hdr_becomes_sdr, 0, small ? 1 : 3);
  tcase_add_loop_test(tcase, v210_is_read_and_written, 0, 2);
  tcase_add_test(tcase, fields_are_scaled_apart);
  if (small)
    return suite;
  tcase_add_test(tcase, matrix_and_range_are_converted);
  tcase_add_loop_test(tcase, primaries_are_converted, 0, 2);
  tcase_add_test(tcase, crop_alone_keeps_chroma_in_place);
  tcase_add_loop_test(tcase, flat_colour_stays_flat_from_one_pixel_to_8k_and_back, 0,
                      G_N_ELEMENTS(methods));
  tcase_add_test(tcase, far_shrinking_weighs_every_pixel);
  tcase_add_test(tcase, dither_keeps_the_mean_between_two_levels);
  return suite;
}

int main(int argc, char **argv) {
  share = argv[1];
  return test_run_suite(argc, argv, make_suite);
}
