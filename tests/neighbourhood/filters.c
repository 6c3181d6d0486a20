/* SPDX-License-Identifier: MIT */
/* What the conformance suite leaves out of clblur, clsharpen, clmorphology and cledges: large sizes
 * on colour formats, the tables around them, odd settings, crops and `bits`. */
#include "reference.h"
#include "test-support.h"

#define CURVE "cllut level-bits=8 points=0:250,90:30,255:200"

typedef struct {
  GstVideoFormat format;
  const char *element, *settings;
  RefFunction reference;
  int tolerance;
} Case;

/* The first few are for a simulated device and the usual GPU run too. */
#define N_SMALL_CASES 6
static const Case cases[] = {
    {GST_VIDEO_FORMAT_Y42B, "clblur", "method=median size=5", ref_blur, 0},
    {GST_VIDEO_FORMAT_GRAY16_LE, "clblur", "method=median size=7", ref_blur, 0},
    {GST_VIDEO_FORMAT_NV12, "clmorphology", "operation=top-hat size=41", ref_morphology, 0},
    {GST_VIDEO_FORMAT_RGB, "clblur", "method=box size=21", ref_blur, 1},
    {GST_VIDEO_FORMAT_A420, "clsharpen", "sigma=5", ref_sharpen, 1},
    {GST_VIDEO_FORMAT_RGBA64_LE, "clblur", "method=box size=255", ref_blur, 1},
    {GST_VIDEO_FORMAT_RGBA64_LE, "clmorphology", "operation=gradient shape=ellipse size=31",
     ref_morphology, 0},
    {GST_VIDEO_FORMAT_RGBA64_LE, "clsharpen", "sigma=3.8 channels=each", ref_sharpen, 1},
    {GST_VIDEO_FORMAT_ARGB, "clmorphology", "operation=black-hat size=255", ref_morphology, 0},
    {GST_VIDEO_FORMAT_RGBA64_LE, "clmorphology", "operation=top-hat size=255", ref_morphology, 0},
    {GST_VIDEO_FORMAT_P010_10LE, "clblur", "sigma=16", ref_blur, 1},
    {GST_VIDEO_FORMAT_UYVY, "clmorphology", "operation=close shape=cross size=9", ref_morphology,
     0},
    {GST_VIDEO_FORMAT_NV16, "clblur", "method=bilateral size=3", ref_blur, 1},
    {GST_VIDEO_FORMAT_GBR, "cledges", "method=laplacian gain=2", ref_edges, 0},
    {GST_VIDEO_FORMAT_NV12, "cledges", "method=canny", ref_edges, 0},
};

static void assert_matches(const Case *one, const TestImage *input, const TestImage *actual) {
  g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
  one->reference(&(RefJob){one->settings, input, expected, 0});
  test_assert_image_near(actual, expected, one->tolerance * actual->maximum / 255, one->settings);
}

static TestImage *picture(GstVideoFormat format) {
  return test_is_small() ? test_image_generate(format, 133, 19, TEST_CONTENT_PHOTO, format)
                         : test_image_generate(format, 301, 135, TEST_CONTENT_PHOTO, format);
}

GST_START_TEST(sizes_cross_tiles_on_colour_formats) {
  const Case *one = &cases[__i__];
  g_autoptr(TestImage) input = picture(one->format);
  g_autoptr(TestRunner) runner = test_runner_new("%s %s", one->element, one->settings);
  for (int padded = 0; padded < 2; padded++) {
    g_autoptr(TestImage) output =
        test_runner_process(runner, input, padded ? TEST_LAYOUT_PADDED : TEST_LAYOUT_ODD_OFFSET);
    assert_matches(one, input, output);
  }
}
GST_END_TEST

/* Rows of whole 16 bytes, which a GPU takes past its tiles. The first few are for the small run. */
#define N_SMALL_WINDOW_CASES 3
static const Case window_cases[] = {
    {GST_VIDEO_FORMAT_NV12, "clblur", "sigma=0.7", ref_blur, 1},
    {GST_VIDEO_FORMAT_RGB, "clblur", "method=median size=3", ref_blur, 0},
    {GST_VIDEO_FORMAT_Y444, "clmorphology", "operation=dilate size=5", ref_morphology, 0},
    {GST_VIDEO_FORMAT_RGB, "clblur", "sigma=0.7", ref_blur, 1},
    {GST_VIDEO_FORMAT_NV24, "clblur", "sigma=0.4", ref_blur, 1},
    {GST_VIDEO_FORMAT_I420, "clblur", "method=median size=3", ref_blur, 0},
    {GST_VIDEO_FORMAT_RGB, "clmorphology", "size=5", ref_morphology, 0},
};

GST_START_TEST(the_smallest_filters_reach_the_borders_of_aligned_rows) {
  const Case *one = &window_cases[__i__];
  g_autoptr(TestRunner) runner = test_runner_new("%s %s", one->element, one->settings);
  for (int width = 16; width <= 80; width += 64) {
    g_autoptr(TestImage) input = test_image_generate(one->format, width, 27, TEST_CONTENT_NOISE, 1);
    g_autoptr(TestImage) output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
    assert_matches(one, input, output);
  }
}
GST_END_TEST

/* A faint band winds down the frame, and only its start is bright. Its outline is far longer than
 * any block or tile, and is kept whole or dropped whole. */
GST_START_TEST(canny_follows_a_faint_line_to_its_end) {
  const Case canny = {GST_VIDEO_FORMAT_GRAY8, "cledges", "method=canny", ref_edges, 0};
  const int width = 141, height = test_is_small() ? 43 : 163;
  g_autoptr(TestRunner) runner = test_runner_new("cledges method=canny");
  g_autoptr(TestImage) input = test_image_new(canny.format, width, height);
  for (int seeded = 0; seeded < 2; seeded++) {
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) {
        int bend = (y - 4) / 10 % 2 ? 4 : width - 9;
        gboolean in_band = x >= 4 && x < width - 4 && y >= 4 &&
                           (y % 10 >= 4 && y % 10 < 9 ? TRUE : x >= bend && x < bend + 5);
        *test_image_at(input, 0, x, y) = in_band ? 20 : 0;
      }
    for (int x = 4; seeded && x < 40; x++)
      for (int y = 4; y < 9; y++)
        *test_image_at(input, 0, x, y) = 60 - x;
    g_autoptr(TestImage) output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
    assert_matches(&canny, input, output);
    int drawn = 0;
    for (int y = height - 10; y < height; y++)
      drawn += *test_image_at(output, 0, width / 2, y) != 0;
    fail_unless_equals_int(drawn > 0, seeded);
  }
  g_autoptr(TestImage) noise =
      test_image_generate(canny.format, width, height, TEST_CONTENT_NOISE, 1);
  for (gsize i = 0; i < test_component_size(&noise->components[0]); i++)
    noise->components[0].samples[i] /= 7;
  g_autoptr(TestImage) output = test_runner_process(runner, noise, TEST_LAYOUT_DEFAULT);
  assert_matches(&canny, noise, output);
}
GST_END_TEST

/* Each way that tables meet a filter: by lane, in a second input, in two launches, around planes,
 * on the gray value, and with a change of depth. */
static const struct {
  GstVideoFormat format;
  const char *links[4];
} chains[] = {
    {GST_VIDEO_FORMAT_NV12,
     {"cllevels auto=true", "clmorphology operation=top-hat size=7",
      "clthreshold mode=to-zero threshold=3"}},
    {GST_VIDEO_FORMAT_RGB,
     {CURVE " green-points=0:9,255:99", "clblur", CURVE " blue-points=0:255,255:0"}},
    {GST_VIDEO_FORMAT_ARGB,
     {CURVE " red-points=0:9,255:99", "clblur method=box size=255",
      "clthreshold mode=trunc threshold=90", CURVE}},
    {GST_VIDEO_FORMAT_RGBA64_LE,
     {CURVE " red-points=0:9,255:99", "clblur method=box size=255", CURVE}},
    {GST_VIDEO_FORMAT_ARGB, {CURVE, "clsharpen", CURVE}},
    {GST_VIDEO_FORMAT_YUY2, {"clthreshold", "clblur sigma=18", CURVE}},
    {GST_VIDEO_FORMAT_P010_10LE, {CURVE, "clblur channels=luma", "clthreshold threshold=400"}},
    {GST_VIDEO_FORMAT_I420, {CURVE, "cledges method=canny", CURVE}},
    {GST_VIDEO_FORMAT_GRAY16_BE, {CURVE " ! video/x-raw,format=GRAY8", "clblur", CURVE}},
};

GST_START_TEST(fused_tables_give_the_unfused_result) {
  g_autoptr(TestImage) input = picture(chains[__i__].format);
  g_autoptr(GString) launch = g_string_new("identity");
  for (int i = 0; i < 4 && chains[__i__].links[i]; i++)
    g_string_append_printf(launch, " ! %s", chains[__i__].links[i]);
  TestImage *outputs[2];
  for (int fused = 0; fused < 2; fused++) {
    g_setenv("GST_CL_FUSE", fused ? "1" : "0", TRUE);
    g_autoptr(TestRunner) runner = test_runner_new("%s", launch->str);
    runner->output_format =
        strstr(launch->str, "GRAY8") ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_UNKNOWN;
    outputs[fused] = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  }
  g_unsetenv("GST_CL_FUSE");
  test_assert_image_equal(outputs[1], outputs[0], launch->str);
  test_image_free(outputs[0]);
  test_image_free(outputs[1]);
}
GST_END_TEST

GST_START_TEST(a_size_is_made_odd_and_limited) {
  static const char *const pairs[][2] = {
      {"clblur method=box size=4", "clblur method=box size=5"},
      {"clmorphology size=254", "clmorphology size=255"},
      {"clblur method=median size=16", "clblur method=median size=15"},
      {"clmorphology shape=ellipse size=255", "clmorphology shape=ellipse size=31"},
  };
  g_autoptr(TestImage) input = picture(GST_VIDEO_FORMAT_GRAY8);
  g_autoptr(TestRunner) runner = test_runner_new("%s", pairs[__i__][0]);
  g_autoptr(TestImage) output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  g_autoptr(TestImage) expected = test_run_image(pairs[__i__][1], input);
  test_assert_image_equal(output, expected, pairs[__i__][0]);
  test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
  /* Freeing the runner fails the test if there is another. */
  g_autofree char *warning = __i__ >= 2 ? test_runner_take_warning(runner) : NULL;
  fail_unless(__i__ < 2 || (warning && strstr(warning, __i__ == 2 ? "15 is used" : "31 is used")));
}
GST_END_TEST

GST_START_TEST(differences_of_chroma_give_a_warning) {
  static const char *const lines[] = {"clmorphology operation=top-hat", "cledges channels=each",
                                      "cledges"};
  g_autoptr(TestImage) input = picture(GST_VIDEO_FORMAT_NV12);
  g_autoptr(TestRunner) runner = test_runner_new("%s", lines[__i__]);
  test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
  g_autofree char *warning = test_runner_take_warning(runner);
  fail_unless_equals_int(warning && strstr(warning, "turns it green"), __i__ < 2);
}
GST_END_TEST

GST_START_TEST(a_filter_of_no_size_changes_nothing) {
  static const char *const lines[] = {"clblur sigma=0", "clblur method=median size=1",
                                      "clblur method=bilateral sigma-color=0", "clsharpen sigma=0",
                                      "clmorphology operation=open size=1"};
  g_autoptr(TestImage) input = picture(GST_VIDEO_FORMAT_GRAY16_LE);
  g_autoptr(TestImage) output = test_run_image(lines[__i__], input);
  test_assert_image_equal(output, input, lines[__i__]);
}
GST_END_TEST

static TestImage *part_of(const TestImage *whole, int left, int top, int width, int height) {
  TestImage *part = test_image_new(GST_VIDEO_INFO_FORMAT(&whole->info), width, height);
  for (int c = 0; c < part->n_components; c++)
    for (int y = 0; y < part->components[c].height; y++)
      for (int x = 0; x < part->components[c].width; x++)
        *test_image_at(part, c, x, y) =
            *test_image_at(whole, c, x + (c ? left / 2 : left), y + (c ? top / 2 : top));
  return part;
}

static TestImage *run_cropped(const char *line, const TestImage *whole) {
  GstBuffer *buffer = test_image_to_buffer(whole, TEST_LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  crop->x = 6, crop->y = 4, crop->width = 40, crop->height = 30;
  g_autoptr(TestRunner) runner = test_runner_new("%s", line);
  test_runner_set_info(runner, &whole->info);
  g_autoptr(GstBuffer) result = test_runner_process_buffer(runner, buffer);
  return test_runner_read(runner, result);
}

GST_START_TEST(what_a_crop_hides_gets_the_tables_that_fuse_in) {
  g_autoptr(TestImage) whole =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 64, 48, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) fused = run_cropped(CURVE " ! clblur ! " CURVE, whole);
  g_autoptr(TestImage) first = run_cropped(CURVE, whole);
  g_autoptr(TestImage) second = run_cropped("clblur", first);
  g_autoptr(TestImage) third = run_cropped(CURVE, second);
  test_assert_image_equal(fused, third, "the whole frame");
}
GST_END_TEST

GST_START_TEST(what_a_crop_hides_does_not_bleed_in) {
  const Case blur = {GST_VIDEO_FORMAT_NV12, "clblur", "sigma=2", ref_blur, 1};
  g_autoptr(TestImage) whole = test_image_generate(blur.format, 64, 48, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) output = run_cropped("clblur", whole);
  g_autoptr(TestImage) visible = part_of(whole, 6, 4, 40, 30);
  g_autoptr(TestImage) filtered = part_of(output, 6, 4, 40, 30);
  assert_matches(&blur, visible, filtered);
}
GST_END_TEST

/* Levels are on the scale of the bits that are filled, and the output on that of the format. */
GST_START_TEST(bits_scale_the_levels) {
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY16_LE, 20, 4);
  for (int i = 0; i < 20 * 4; i++)
    *test_image_at(input, 0, i % 20, i / 20) = i % 20 < 5 ? 0 : i % 20 < 15 ? 819 : 60000;
  g_autoptr(TestImage) blurred = test_run_image("clblur method=median bits=12", input);
  fail_unless_equals_int(*test_image_at(blurred, 0, 10, 1), 65535 / 5);
  fail_unless_equals_int(*test_image_at(blurred, 0, 18, 1), 65535);
  /* The first step is 51 levels of 255, which is a gradient of 204. */
  g_autoptr(TestImage) above =
      test_run_image("cledges method=canny high-threshold=203 bits=12", input);
  g_autoptr(TestImage) below =
      test_run_image("cledges method=canny high-threshold=205 bits=12", input);
  fail_unless_equals_int(*test_image_at(above, 0, 4, 1), 65535);
  fail_unless_equals_int(*test_image_at(below, 0, 4, 1), 0);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("neighbourhood-filters");
  TCase *tcase = test_add_case(suite, "neighbourhood-filters");
  /* In the GPU tuning, nearly every case is a program of its own. */
  const gboolean small =
      test_is_small() || (g_strcmp0(g_getenv("CLPRIM_TUNING"), "gpu") == 0 && !test_is_thorough());

  test_runners_share_context();
  tcase_add_loop_test(tcase, sizes_cross_tiles_on_colour_formats, 0,
                      small ? N_SMALL_CASES : G_N_ELEMENTS(cases));
  tcase_add_loop_test(tcase, fused_tables_give_the_unfused_result, 0,
                      small ? 2 : G_N_ELEMENTS(chains));
  tcase_add_loop_test(tcase, the_smallest_filters_reach_the_borders_of_aligned_rows, 0,
                      small ? N_SMALL_WINDOW_CASES : G_N_ELEMENTS(window_cases));
  tcase_add_test(tcase, canny_follows_a_faint_line_to_its_end);
  if (small)
    return suite;
  tcase_add_loop_test(tcase, a_size_is_made_odd_and_limited, 0, 4);
  tcase_add_loop_test(tcase, differences_of_chroma_give_a_warning, 0, 3);
  tcase_add_loop_test(tcase, a_filter_of_no_size_changes_nothing, 0, 5);
  tcase_add_test(tcase, what_a_crop_hides_gets_the_tables_that_fuse_in);
  tcase_add_test(tcase, what_a_crop_hides_does_not_bleed_in);
  tcase_add_test(tcase, bits_scale_the_levels);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
