/* SPDX-License-Identifier: MIT */
/* Regions, smoothing and freezing: what a measuring element carries from frame to frame. */
#include "reference.h"
#include "test-support.h"

#include <math.h>

typedef struct {
  const char *element;
  RefFunction reference;
  const char *settings;
} Setup;

/* All but the last have a region, and all but the first smooth a table. */
static const Setup setups[] = {
    {"clthreshold", ref_threshold, "method=otsu"},
    {"clhisteq", ref_histeq, "plateau=0"},
    {"cllevels", ref_levels, "auto=true"},
    {"clclahe", ref_clahe, "tiles-x=1 tiles-y=1 clip-limit=40"},
};
#define N_SETUPS ((int)G_N_ELEMENTS(setups))

static const GstVideoFormat depths[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE};

static TestRunner *start(const Setup *setup, const char *more_settings) {
  return test_runner_new("%s %s %s", setup->element, setup->settings, more_settings);
}

static void push(TestRunner *runner, const TestImage *image) {
  test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
}

/* The output must be what this frame alone would give. */
static void assert_unsmoothed(TestRunner *runner, const Setup *setup, const TestImage *image) {
  g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
  ref_assert_output(setup->reference, setup->settings, image, output);
}

/* Noise over a quarter of the range. The top row is always the same ramp, which shows the mapping.
 */
static TestImage *scene(GstVideoFormat format, int quarter) {
  TestImage *image =
      test_image_generate(format, 64, test_is_small() ? 4 : 40, TEST_CONTENT_NOISE, quarter);
  guint16 *samples = image->components[0].samples;
  for (gsize i = 0; i < test_component_size(&image->components[0]); i++)
    samples[i] =
        i < 64 ? i * image->maximum / 63 : (gsize)(samples[i] + quarter * image->maximum) / 4;
  return image;
}

static TestImage *unsmoothed(const Setup *setup, const TestImage *image) {
  return ref_check_element(setup->element, setup->reference, setup->settings, image);
}

static void assert_same_ramp(const TestImage *actual, const TestImage *expected) {
  for (int x = 0; x < 64; x++)
    fail_unless_equals_int(*test_image_at(actual, 0, x, 0), *test_image_at(expected, 0, x, 0));
}

static void assert_maps_like(TestRunner *runner, const TestImage *image, const TestImage *model) {
  g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
  assert_same_ramp(output, model);
}

GST_START_TEST(region_is_measured_and_the_whole_frame_changed) {
  static const char *const regions[] = {
      "roi-x=7 roi-y=5 roi-width=20 roi-height=12",
      "roi-x=33 roi-y=21 roi-width=0 roi-height=0",
      "roi-x=50 roi-y=2 roi-width=9999 roi-height=9999",
      "roi-x=70 roi-y=38 roi-width=1 roi-height=1",
      "roi-x=1 roi-y=0 roi-width=2 roi-height=0",
  };
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_YUY2,
                                           GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_GRAY16_BE};
  const Setup *setup = &setups[__i__];
  g_autoptr(TestRunner) runner = start(setup, "");

  for (guint i = 0; i < 2 * G_N_ELEMENTS(formats); i++) {
    g_autoptr(TestImage) image = test_image_generate(formats[i / 2], 71, 39, TEST_CONTENT_NOISE, i);
    for (guint r = 0; r < G_N_ELEMENTS(regions); r++) {
      g_autofree char *settings = g_strdup_printf("%s %s channels=%s", setup->settings, regions[r],
                                                  i % 2 ? "each" : "luma");
      test_runner_set(runner, "%s", settings);
      g_autoptr(TestImage) output = test_runner_process(runner, image, (i + r) % TEST_N_LAYOUTS);
      ref_assert_output(setup->reference, settings, image, output);
    }
  }
}
GST_END_TEST

GST_START_TEST(region_outside_warns_once_and_measures_everything) {
  const Setup *setup = &setups[__i__ / 2];
  g_autoptr(TestRunner) runner =
      start(setup, __i__ % 2 ? "roi-x=64 roi-height=1" : "roi-y=5000 roi-width=3");
  g_autoptr(TestImage) image = scene(GST_VIDEO_FORMAT_GRAY8, 1);

  for (int frame = 0; frame < 3; frame++)
    assert_unsmoothed(runner, setup, image);
  g_autofree char *warning = test_runner_take_warning(runner);
  fail_unless(warning != NULL, "there is no warning");
}
GST_END_TEST

GST_START_TEST(smoothing_blends_tables) {
  const Setup *setup = &setups[__i__ / 2];
  g_autoptr(TestRunner) runner = start(setup, "smoothing=0.75");
  double running[64];

  for (int frame = 0; frame < (test_is_small() ? 2 : 8); frame++) {
    g_autoptr(TestImage) image = scene(depths[__i__ % 2], frame * 3 % 4);
    g_autoptr(TestImage) own = unsmoothed(setup, image);
    g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);

    for (int x = 0; x < 64; x++) {
      const int target = *test_image_at(own, 0, x, 0), actual = *test_image_at(output, 0, x, 0);
      running[x] = frame == 0 ? target : 0.75 * running[x] + 0.25 * target;
      fail_unless(fabs(actual - running[x]) <= 0.5 + REF_TIE_MARGIN,
                  "%s, frame %d: step %d is %d, expected %.3f", setup->element, frame, x, actual,
                  running[x]);
    }
  }
}
GST_END_TEST

static int current_threshold(TestRunner *runner) {
  int threshold;
  g_object_get(runner->element, "current-threshold", &threshold, NULL);
  return threshold;
}

GST_START_TEST(smoothing_blends_the_threshold) {
  g_autoptr(TestRunner) runner = test_runner_new("clthreshold method=otsu smoothing=0.75");
  double running = 0;

  for (int frame = 0; frame < (test_is_small() ? 2 : 8); frame++) {
    g_autoptr(TestImage) image = scene(depths[__i__], frame * 3 % 4);
    g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
    const int own = ref_global_threshold("method=otsu", image), actual = current_threshold(runner);

    running = frame == 0 ? own : 0.75 * running + 0.25 * own;
    fail_unless(fabs(actual - running) <= 0.5 + REF_TIE_MARGIN, "frame %d: T is %d, expected %.3f",
                frame, actual, running);
    g_autofree char *fixed = g_strdup_printf("threshold=%d", actual);
    ref_assert_output(ref_threshold, fixed, image, output);
  }
}
GST_END_TEST

/* A table kept in whole levels would stall 25 levels short. */
GST_START_TEST(slow_smoothing_recovers_from_black_and_reaches_its_target) {
  const Setup *setup = &setups[__i__ / 2];
  g_autoptr(TestRunner) runner = start(setup, "smoothing=0.98");
  g_autoptr(TestImage) image = scene(depths[__i__ % 2], 2);
  g_autoptr(TestImage) black = test_image_new_for_info(&image->info);
  const int n_frames = (int)ceil(log(0.4 / image->maximum) / log(0.98));

  push(runner, black);
  for (int frame = 0; frame < n_frames; frame++)
    push(runner, image);
  assert_unsmoothed(runner, setup, image);
}
GST_END_TEST

GST_START_TEST(smoothing_restarts) {
  const Setup *setup = &setups[__i__];
  g_autoptr(TestRunner) runner = start(setup, "smoothing=0.9");
  g_autoptr(TestImage) dark = scene(GST_VIDEO_FORMAT_NV12, 0);
  g_autoptr(TestImage) bright = scene(GST_VIDEO_FORMAT_NV12, 3);
  g_autoptr(TestImage) resized =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 50, 30, TEST_CONTENT_NARROW, 1);

  assert_unsmoothed(runner, setup, dark);
  test_runner_flush(runner);
  assert_unsmoothed(runner, setup, bright);
  assert_unsmoothed(runner, setup, resized);

  push(runner, dark);
  test_runner_set(runner, "channels=each");
  g_autofree char *each = g_strconcat(setup->settings, " channels=each", NULL);
  assert_unsmoothed(runner, &(Setup){setup->element, setup->reference, each}, bright);
}
GST_END_TEST

GST_START_TEST(freeze_keeps_the_last_mapping) {
  const Setup *setup = &setups[__i__ / 2];
  g_autoptr(TestRunner) runner = start(setup, "");
  g_autoptr(TestImage) dark = scene(depths[__i__ % 2], 0);
  g_autoptr(TestImage) bright = scene(depths[__i__ % 2], 3);
  g_autoptr(TestImage) from_dark = unsmoothed(setup, dark);

  push(runner, bright);
  push(runner, dark);
  test_runner_set(runner, "freeze=true");
  assert_maps_like(runner, bright, from_dark);
  test_runner_flush(runner);
  assert_maps_like(runner, bright, from_dark);
  test_runner_set(runner, "freeze=false");
  assert_unsmoothed(runner, setup, bright);
}
GST_END_TEST

GST_START_TEST(freeze_from_the_start_keeps_the_first_mapping_until_new_caps) {
  const Setup *setup = &setups[__i__];
  g_autoptr(TestRunner) runner = start(setup, "freeze=true smoothing=0.5");

  for (int i = 0; i < 2; i++) {
    g_autoptr(TestImage) first = scene(depths[i], 3 * i);
    g_autoptr(TestImage) second = scene(depths[i], 3 - 3 * i);
    g_autoptr(TestImage) from_first = unsmoothed(setup, first);
    assert_unsmoothed(runner, setup, first);
    assert_maps_like(runner, second, from_first);
  }
}
GST_END_TEST

GST_START_TEST(clahe_restarts_at_a_new_grid_or_depth) {
  static const char *const changes[] = {"tiles-x=2 tiles-y=3", "tiles-x=3 tiles-y=2",
                                        "tiles-x=3 tiles-y=2 bits=7"};
  g_autoptr(TestRunner) runner =
      test_runner_new("clclahe %s", __i__ ? "freeze=true" : "smoothing=0.9");

  for (guint i = 0; i < G_N_ELEMENTS(changes); i++) {
    g_autoptr(TestImage) image = scene(GST_VIDEO_FORMAT_GRAY8, 2 - (int)i);
    test_runner_set(runner, "%s", changes[i]);
    assert_unsmoothed(runner, &(Setup){"clclahe", ref_clahe, changes[i]}, image);
  }
}
GST_END_TEST

GST_START_TEST(current_threshold_is_the_last_global_one) {
  static const char *const global[] = {"method=fixed", "method=otsu", "method=triangle",
                                       "method=otsu channels=each", "method=fixed threshold=77"};
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_BE,
                                           GST_VIDEO_FORMAT_BGRA};
  g_autoptr(TestRunner) runner = test_runner_new("clthreshold");
  g_autoptr(TestImage) image = test_image_generate(formats[__i__], 90, 70, TEST_CONTENT_PHOTO, 4);

  fail_unless_equals_int(current_threshold(runner), -1);
  for (guint i = 0; i < G_N_ELEMENTS(global); i++) {
    test_runner_set(runner, "%s", global[i]);
    push(runner, image);
    fail_unless_equals_int(current_threshold(runner), ref_global_threshold(global[i], image));
  }
  test_runner_set(runner, "method=mean");
  push(runner, image);
  fail_unless_equals_int(current_threshold(runner), -1);
}
GST_END_TEST

static void assert_current_range(TestRunner *runner, int black, int white) {
  int current_black, current_white;
  g_object_get(runner->element, "current-black", &current_black, "current-white", &current_white,
               NULL);
  fail_unless_equals_int(current_black, black);
  fail_unless_equals_int(current_white, white);
}

/* A hundred levels from `lowest` on, each as common as the others. */
static void push_ramp(TestRunner *runner, GstVideoFormat format, int lowest) {
  g_autoptr(TestImage) image = test_image_new(format, 100, 2);
  for (int i = 0; i < 200; i++)
    image->components[0].samples[i] = lowest + i % 100;
  push(runner, image);
}

GST_START_TEST(current_black_and_white_are_the_range_in_use) {
  const GstVideoFormat format = depths[__i__];
  const int base = __i__ * 6000;
  g_autoptr(TestRunner) runner = test_runner_new("cllevels black=30");

  assert_current_range(runner, -1, -1);
  push_ramp(runner, format, base + 20);
  assert_current_range(runner, 30, __i__ ? 65535 : 255);
  test_runner_set(runner, "auto=true tail=5 smoothing=0.75");
  push_ramp(runner, format, base + 20);
  assert_current_range(runner, base + 25, base + 114);
  push_ramp(runner, format, base + 60);
  assert_current_range(runner, base + 35, base + 124);
  test_runner_set(runner, "freeze=true");
  push_ramp(runner, format, base + 140);
  assert_current_range(runner, base + 35, base + 124);
  gst_element_set_state(runner->harness->element, GST_STATE_NULL);
  assert_current_range(runner, base + 35, base + 124);
}
GST_END_TEST

/* Three evenly spaced levels with as many samples in the first as in the last. */
GST_START_TEST(otsu_takes_the_lowest_of_an_exact_tie) {
  g_autoptr(TestRunner) runner = test_runner_new("clthreshold method=otsu");
  g_autoptr(TestImage) image = test_image_new(depths[__i__], 701, 333);
  const int lowest = image->maximum / 7, gap = image->maximum / 3;

  for (int outer = 1; outer < 350; outer += 58) {
    for (int y = 0; y < 333; y++)
      for (int x = 0; x < 701; x++)
        *test_image_at(image, 0, x, y) = lowest + gap * ((x >= outer) + (x >= 701 - outer));
    push(runner, image);
    fail_unless_equals_int(current_threshold(runner), lowest);
  }
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("measuring");
  TCase *tcase = test_add_case(suite, "measuring");

  test_runners_share_context();
  tcase_add_loop_test(tcase, smoothing_blends_tables, 2, 2 * N_SETUPS);
  tcase_add_loop_test(tcase, smoothing_blends_the_threshold, 0, 2);
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, region_is_measured_and_the_whole_frame_changed, 0, N_SETUPS - 1);
  tcase_add_loop_test(tcase, region_outside_warns_once_and_measures_everything, 0,
                      2 * (N_SETUPS - 1));
  tcase_add_loop_test(tcase, slow_smoothing_recovers_from_black_and_reaches_its_target, 0,
                      2 * N_SETUPS);
  tcase_add_loop_test(tcase, smoothing_restarts, 0, N_SETUPS);
  tcase_add_loop_test(tcase, freeze_keeps_the_last_mapping, 0, 2 * N_SETUPS);
  tcase_add_loop_test(tcase, freeze_from_the_start_keeps_the_first_mapping_until_new_caps, 0,
                      N_SETUPS);
  tcase_add_loop_test(tcase, clahe_restarts_at_a_new_grid_or_depth, 0, 2);
  tcase_add_loop_test(tcase, current_threshold_is_the_last_global_one, 0, 3);
  tcase_add_loop_test(tcase, current_black_and_white_are_the_range_in_use, 0, 2);
  tcase_add_loop_test(tcase, otsu_takes_the_lowest_of_an_exact_tie, 0, 2);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
