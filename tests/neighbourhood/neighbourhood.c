/* SPDX-License-Identifier: MIT */
/* The seams in CLAHE and the local thresholds: where a frame is split among work-groups, and where
 * a tile's table goes beyond the levels that it counted. */
#include "reference.h"
#include "test-support.h"

#include <math.h>

static const GstVideoFormat depths[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE};

/* A slope with a little noise, so that each tile has a narrow range of its own. */
static TestImage *slope(int width, int height, int lowest) {
  TestImage *image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, width, height, TEST_CONTENT_NOISE, lowest);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      *test_image_at(image, 0, x, y) = lowest + 3 * x + 2 * y + *test_image_at(image, 0, x, y) % 8;
  return image;
}

static TestImage *process(TestRunner *runner, const TestImage *image) {
  return test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
}

GST_START_TEST(tables_reach_the_levels_of_neighbouring_tiles) {
  /* The second grid has more counters than a GPU takes at once. */
  static const char *const grids[] = {"tiles-x=4 tiles-y=3 clip-limit=900", "tiles-x=9 tiles-y=8"};
  g_autoptr(TestImage) image = slope(400, 301, 20000);
  test_image_free(ref_check_element("clclahe", ref_clahe, grids[__i__], image));
  *test_image_at(image, 0, 0, 0) = 65535;
  *test_image_at(image, 0, 201, 150) = 0;
  test_image_free(ref_check_element("clclahe", ref_clahe, grids[__i__], image));
}
GST_END_TEST

#define GRID "tiles-x=2 tiles-y=2 bits=10 clip-limit=8"

/* With `freeze` and `smoothing=1` alike, a frame goes through the tables of the first one. */
GST_START_TEST(kept_tables_hold_levels_that_were_never_counted) {
  static const char *const keeping[] = {"freeze=true", "smoothing=1"};
  g_autoptr(TestImage) first = slope(16, 16, 500);
  g_autoptr(TestImage) second =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 16, 16, TEST_CONTENT_NOISE, 1);
  for (gsize i = 0; i < test_component_size(&second->components[0]); i++)
    second->components[0].samples[i] %= 1024;
  /* A tile has 64 pixels, and a bin may keep 1. */
  int counts[1024] = {0}, excess = 64;
  for (int i = 0; i < 64; i++)
    counts[*test_image_at(first, 0, i % 8, i / 8)] = 1;
  for (int level = 0; level < 1024; level++)
    excess -= counts[level];
  fail_unless(excess > 0);
  for (gsize i = 0; i < (gsize)excess; i++)
    counts[i * (1024 / excess)]++;

  g_autoptr(TestRunner) runner = test_runner_new("clclahe " GRID);
  test_image_free(process(runner, first));
  test_runner_set(runner, "%s", keeping[__i__]);
  g_autoptr(TestImage) output = process(runner, second);
  for (int i = 0; i < 25; i++) {
    int sum = 0;
    for (int level = 0; level <= *test_image_at(second, 0, i % 5, i / 5); level++)
      sum += counts[level];
    /* Up to the first tile's centre, only its table counts. */
    const int actual = *test_image_at(output, 0, i % 5, i / 5);
    fail_unless(fabs(actual - sum * 65535.0 / 64) <= 0.5);
  }
}
GST_END_TEST

GST_START_TEST(smoothing_that_begins_after_a_flush_starts_afresh) {
  g_autoptr(TestImage) first = slope(16, 16, 100);
  g_autoptr(TestImage) second = slope(16, 16, 800);
  g_autoptr(TestRunner) runner = test_runner_new("clclahe " GRID);
  test_image_free(process(runner, first));
  test_runner_flush(runner);
  test_runner_set(runner, "smoothing=0.9");
  g_autoptr(TestImage) output = process(runner, second);
  ref_assert_output(ref_clahe, GRID, second, output);
}
GST_END_TEST

/* `trunc` shows T itself wherever a sample is above it. */
GST_START_TEST(squares_span_work_groups) {
  static const int blocks[] = {11, 13, 33, 253, 255};
  g_autoptr(TestImage) image =
      test_is_small()
          ? test_image_generate(depths[__i__ % 2], 771, 3, TEST_CONTENT_NOISE, __i__)
          : test_image_generate(depths[__i__ % 2], 1537, 263, TEST_CONTENT_NOISE, __i__);
  for (guint i = test_is_small() ? 4 : 0; i < G_N_ELEMENTS(blocks); i++) {
    g_autofree char *settings = g_strdup_printf("mode=trunc method=%s block-size=%d k=-0.3",
                                                __i__ / 2 ? "sauvola" : "mean", blocks[i]);
    test_image_free(ref_check_element("clthreshold", ref_threshold, settings, image));
  }
}
GST_END_TEST

GST_START_TEST(offsets_reach_past_the_range) {
  static const int offsets[] = {-65535, -255, -254, 0, 255, 256, 65535};
  g_autoptr(TestImage) image = test_image_generate(depths[__i__], 70, 9, TEST_CONTENT_NOISE, 1);
  for (int i = 0; i < 9 * 35; i++)
    *test_image_at(image, 0, i % 35, i / 35) = i % 35 < 20 ? 0 : image->maximum;
  for (guint i = 0; i < 2 * G_N_ELEMENTS(offsets); i++) {
    g_autofree char *settings =
        g_strdup_printf("method=mean block-size=%d offset=%d", i % 2 ? 255 : 3, offsets[i / 2]);
    test_image_free(ref_check_element("clthreshold", ref_threshold, settings, image));
  }
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("neighbourhood");
  TCase *tcase = test_add_case(suite, "neighbourhood");

  test_runners_share_context();
  tcase_add_loop_test(tcase, kept_tables_hold_levels_that_were_never_counted, 0, 2);
  tcase_add_loop_test(tcase, squares_span_work_groups, 0, 4);
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, tables_reach_the_levels_of_neighbouring_tiles, 0, 2);
  tcase_add_test(tcase, smoothing_that_begins_after_a_flush_starts_afresh);
  tcase_add_loop_test(tcase, offsets_reach_past_the_range, 0, 2);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
