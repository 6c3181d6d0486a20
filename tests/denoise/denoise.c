/* SPDX-License-Identifier: MIT */
/* cldenoise over several frames. tests/peers has it on real video. */
#include <math.h>

#include "reference.h"
#include "test-support.h"

#define SETTLED 25 /* frames */

/* `deviation` is on a scale of 0 to 255, and chroma gets `chroma_share` of it. */
static TestImage *with_noise(const TestImage *clean, double deviation, double chroma_share,
                             guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  TestImage *image = test_image_copy(clean);
  for (int c = 0; c < image->n_colours; c++) {
    const double scale = deviation * (c ? chroma_share : 1) * image->maximum / 255;
    guint16 *samples = image->components[c].samples;
    for (gsize i = 0; i < test_component_size(&image->components[c]); i++) {
      const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
      const long level = samples[i] + lrint(scale * radius * cos(2 * G_PI * g_rand_double(random)));
      samples[i] = CLAMP(level, 0, image->maximum);
    }
  }
  return image;
}

static void draw(TestImage *image, int c, RefBox box, int level) {
  for (gint64 y = box.y; y < MIN(box.y + box.height, image->components[c].height); y++)
    for (gint64 x = box.x; x < MIN(box.x + box.width, image->components[c].width); x++)
      *test_image_at(image, c, (int)x, (int)y) = level;
}

static TestImage *plain(GstVideoFormat format, int width, int height) {
  TestImage *image = test_image_new(format, width, height);
  test_image_fill_level(image, image->maximum / 2);
  return image;
}

/* Of the differences in `box`: their mean for a `power` of 1, and their root mean square for 2. */
static double error_in(const TestImage *a, const TestImage *b, int c, RefBox box, int power) {
  double sum = 0;
  for (int y = (int)box.y; y < box.y + box.height; y++)
    for (int x = (int)box.x; x < box.x + box.width; x++)
      sum += pow(*test_image_at(a, c, x, y) - *test_image_at(b, c, x, y), power);
  return pow(fabs(sum) / (double)(box.width * box.height), 1.0 / power);
}

static TestImage *feed(TestRunner *runner, const TestImage *clean, double deviation, int count) {
  TestImage *output = NULL;
  for (int i = 0; i < count; i++) {
    g_autoptr(TestImage) input = with_noise(clean, deviation, 1, runner->n_frames);
    g_clear_pointer(&output, test_image_free);
    output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  }
  return output;
}

static double current_noise(const TestRunner *runner) {
  double noise;
  g_object_get(runner->element, "current-noise", &noise, NULL);
  return noise;
}

GST_START_TEST(a_stream_matches_the_reference) {
  static const int sizes[][2] = {{37, 11}, {1, 1}, {64, 36}, {135, 70}};
  for (int s = 0; s < (test_is_small() ? 1 : 4); s++) {
    g_autoptr(TestRunner) runner = test_runner_new("cldenoise noise=8");
    g_autofree double *history = NULL;
    for (int frame = 0; frame < (test_is_small() ? 2 : 7); frame++) {
      g_autoptr(TestImage) clean = test_image_generate(test_format_at(__i__), sizes[s][0],
                                                       sizes[s][1], TEST_CONTENT_PHOTO, frame / 5);
      draw(clean, frame % clean->n_colours, (RefBox){3L * frame, 2, 9, 7}, clean->maximum / 3);
      g_autoptr(TestImage) input = with_noise(clean, 8, 1, frame);
      g_autoptr(TestImage) actual = test_runner_process(runner, input, frame % TEST_N_LAYOUTS);
      ref_denoise_next(&(RefJob){"noise=8", input, clean, 0}, &history);
      /* The reference does not round its means to 16 bits, which shows in 16-bit output. */
      test_assert_image_near(actual, clean, input->maximum > 4095 ? 32 : 1, "a stream");
    }
  }
}
GST_END_TEST

/* A CPU takes planes of bytes in strips of 2048 samples, and in bands of 64 rows or more. */
GST_START_TEST(strips_and_bands_have_no_seams) {
  static const int sizes[][2] = {{4163, 9}, {70, 263}};
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise noise=8");
  g_autofree double *history = NULL;
  for (int frame = 0; frame < 3; frame++) {
    g_autoptr(TestImage) clean = test_image_generate(
        GST_VIDEO_FORMAT_NV12, sizes[__i__][0], sizes[__i__][1], TEST_CONTENT_PHOTO, frame / 2);
    g_autoptr(TestImage) input = with_noise(clean, 8, 1, frame);
    g_autoptr(TestImage) actual = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
    ref_denoise_next(&(RefJob){"noise=8", input, clean, 0}, &history);
    test_assert_image_near(actual, clean, 1, "seams");
  }
}
GST_END_TEST

GST_START_TEST(the_noise_is_estimated_and_followed) {
  g_autoptr(TestImage) clean = plain(test_format_at(__i__), 128, 96);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  fail_unless_equals_float(current_noise(runner), -1);
  static const double steps[][2] = {{10, 1}, {20, 8}, {3, 14}};
  for (int i = 0; i < (test_is_small() ? 1 : 3); i++) {
    test_image_free(feed(runner, clean, steps[i][0], (int)steps[i][1] + test_is_small()));
    fail_unless(fabs(current_noise(runner) / steps[i][0] - 1) < 0.08, "%g for %g",
                current_noise(runner), steps[i][0]);
  }
  test_runner_set(runner, "noise=4.5 strength=2");
  test_image_free(feed(runner, clean, 1, 1));
  fail_unless_equals_float(current_noise(runner), 4.5);
}
GST_END_TEST

GST_START_TEST(neither_still_detail_nor_black_bars_mislead_the_estimate) {
  g_autoptr(TestImage) flat = plain(GST_VIDEO_FORMAT_GRAY8, 160, 96);
  g_autoptr(TestImage) gravel = with_noise(flat, 25, 1, 1000);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  for (int frame = 0; frame < SETTLED; frame++) {
    g_autoptr(TestImage) input = with_noise(gravel, 5, 1, frame);
    /* The bars come late, so that the means under them are not flat. */
    draw(input, 0, (RefBox){0, 0, frame < 2 ? 0 : 48, 96}, 16);
    draw(input, 0, (RefBox){112, 0, frame < 2 ? 0 : 48, 96}, 16);
    test_image_free(test_runner_process(runner, input, TEST_LAYOUT_DEFAULT));
  }
  fail_unless(fabs(current_noise(runner) - 5) < 0.5, "%g", current_noise(runner));
}
GST_END_TEST

GST_START_TEST(detail_over_most_of_a_moving_picture_is_not_taken_for_noise) {
  g_autoptr(TestImage) flat = plain(GST_VIDEO_FORMAT_GRAY8, 160, 96);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  for (int frame = 0; frame < 4; frame++) {
    g_autoptr(TestImage) gravel = with_noise(flat, 25, 1, 1000 + frame);
    draw(gravel, 0, (RefBox){0, 0, 160, 32}, 200);
    test_image_free(feed(runner, gravel, 4, 1));
    fail_unless(current_noise(runner) > 3.5 && current_noise(runner) < 7, "%g",
                current_noise(runner));
  }
}
GST_END_TEST

GST_START_TEST(noise_that_is_clipped_at_black_is_not_underrated) {
  g_autoptr(TestImage) night = test_image_new(GST_VIDEO_FORMAT_GRAY8, 160, 96);
  draw(night, 0, (RefBox){0, 0, 160, 32}, 60);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  test_image_free(feed(runner, night, 10, 10));
  fail_unless(fabs(current_noise(runner) - 10) < 1.2, "%g", current_noise(runner));
}
GST_END_TEST

GST_START_TEST(what_a_crop_meta_hides_is_not_measured) {
  const RefBox visible = {101, 50, 59, 46};
  g_autoptr(TestImage) flat = plain(GST_VIDEO_FORMAT_NV12, 160, 96);
  g_autoptr(TestImage) quiet = with_noise(flat, 4, 1, 1);
  g_autoptr(TestImage) input = with_noise(flat, 20, 1, 2);
  for (int c = 0; c < 3; c++)
    for (int y = (int)visible.y >> (c > 0); y < input->components[c].height; y++)
      for (int x = (int)visible.x >> (c > 0); x < input->components[c].width; x++)
        *test_image_at(input, c, x, y) = *test_image_at(quiet, c, x, y) + (c && x % 4 < 2) * 30;
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  *crop = (GstVideoCropMeta){crop->meta, visible.x, visible.y, visible.width, visible.height};
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  test_runner_set_info(runner, &input->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, buffer);
  g_autoptr(TestImage) result = test_runner_read(runner, output);
  fail_unless(fabs(current_noise(runner) - 4) < 0.5, "%g", current_noise(runner));
  /* The hidden noise would wipe out chroma's stripes. */
  fail_unless(error_in(result, input, 1, (RefBox){54, 28, 24, 18}, 2) < 5);
}
GST_END_TEST

/* Luma's noise would wipe out this pattern. */
GST_START_TEST(repeated_frames_keep_the_estimate_until_they_are_a_still) {
  g_autoptr(TestImage) clean = plain(GST_VIDEO_FORMAT_GRAY8, 128, 96);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  test_image_free(feed(runner, clean, 10, 1));
  g_autoptr(TestImage) repeated = with_noise(clean, 10, 1, 99);
  for (int repeats = 0; repeats <= 8; repeats++) {
    test_image_free(test_runner_process(runner, repeated, TEST_LAYOUT_DEFAULT));
    fail_unless((current_noise(runner) > 9) == (repeats <= 7), "%g after %d repeats",
                current_noise(runner), repeats);
  }
}
GST_END_TEST

GST_START_TEST(each_component_has_its_own_noise) {
  g_autoptr(TestImage) clean = plain(GST_VIDEO_FORMAT_NV12, 128, 96);
  for (int x = 0; x < 64; x += 4)
    draw(clean, 2, (RefBox){x, 0, 2, 48}, 137);
  g_autoptr(TestImage) input = with_noise(clean, 20, 0.05, 1);
  g_autoptr(TestImage) output = test_run_image("cldenoise", input);
  fail_unless(error_in(output, clean, 0, (RefBox){0, 0, 128, 96}, 2) < 8);
  fail_unless(error_in(output, clean, 2, (RefBox){0, 0, 64, 48}, 2) < 1);
}
GST_END_TEST

GST_START_TEST(clean_video_and_no_strength_change_nothing) {
  g_autoptr(TestRunner) estimating = test_runner_new("cldenoise");
  g_autoptr(TestRunner) idle = test_runner_new("cldenoise strength=0");
  for (int frame = 0; frame < 4; frame++) {
    g_autoptr(TestImage) clean = plain(test_format_at(__i__), 83, 45);
    draw(clean, 0, (RefBox){5L * frame, 3, 21, 17}, clean->maximum / 2 + 1);
    g_autoptr(TestImage) output = test_runner_process(estimating, clean, TEST_LAYOUT_DEFAULT);
    test_assert_image_equal(output, clean, "clean video");
    test_image_fill(clean, TEST_CONTENT_PHOTO, frame);
    g_autoptr(TestImage) same = test_runner_process(idle, clean, TEST_LAYOUT_DEFAULT);
    test_assert_image_equal(same, clean, "strength=0");
  }
}
GST_END_TEST

/* An object of one, three or ten deviations, in luma or in chroma alone, is gone in the next frame.
 */
GST_START_TEST(what_has_left_leaves_no_trail) {
  static const int contrasts[] = {10, 30, 100};
  const int c = __i__ % 2, contrast = contrasts[__i__ / 2];
  const RefBox place = {17, 9, 30, 30};
  g_autoptr(TestImage) empty = plain(GST_VIDEO_FORMAT_NV12, 160, 96);
  g_autoptr(TestImage) taken = test_image_copy(empty);
  draw(taken, c, place, 127 + contrast);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  g_autoptr(TestImage) before = feed(runner, taken, 10, SETTLED);
  fail_unless(error_in(before, taken, 2, place, 2) < 1.5);
  g_autoptr(TestImage) after = feed(runner, empty, 10, 1);
  const double trail = error_in(after, empty, c, place, 1);
  fail_unless(trail < 1.6, "%g of %d levels are left", trail, contrast);
}
GST_END_TEST

GST_START_TEST(a_single_bright_pixel_leaves_no_trail) {
  g_autoptr(TestImage) empty = plain(GST_VIDEO_FORMAT_GRAY8, 96, 64);
  g_autoptr(TestImage) starry = test_image_copy(empty);
  for (int x = 5; x < 96; x += 13)
    draw(starry, 0, (RefBox){x, 30, 1, 1}, 127 + 35);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  g_autoptr(TestImage) before = feed(runner, starry, 5, SETTLED);
  g_autoptr(TestImage) after = feed(runner, empty, 5, 1);
  int trail = 0;
  for (int x = 5; x < 96; x += 13) {
    fail_unless(*test_image_at(before, 0, x, 30) > 127 + 28);
    trail += *test_image_at(after, 0, x, 30) - 127;
  }
  fail_unless(trail / 7 < 6, "%d of 35 levels are left", trail / 7);
}
GST_END_TEST

GST_START_TEST(a_cut_is_as_good_as_a_restart) {
  const RefBox all = {0, 0, 160, 96};
  g_autoptr(TestImage) first =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 160, 96, TEST_CONTENT_PHOTO, 1);
  g_autoptr(TestImage) second = test_image_copy(first);
  for (int i = 0; i < 160 * 96; i++)
    second->components[0].samples[i] = first->components[0].samples[160 * 96 - 1 - i];
  g_autoptr(TestImage) input = with_noise(second, 10, 1, 1000);
  g_autoptr(TestImage) fresh = test_run_image("cldenoise", input);
  g_autoptr(TestRunner) runner = test_runner_new("cldenoise");
  test_image_free(feed(runner, first, 10, SETTLED));
  g_autoptr(TestImage) cut = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  fail_unless(error_in(cut, second, 0, all, 2) < 1.05 * error_in(fresh, second, 0, all, 2));

  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, buffer);
  g_autoptr(TestImage) restarted = test_runner_read(runner, output);
  test_assert_image_equal(restarted, fresh, "after DISCONT");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("denoise");
  TCase *tcase = test_add_case(suite, "denoise");
  test_runners_share_context();
  tcase_add_loop_test(tcase, a_stream_matches_the_reference, 0, test_count_formats());
  tcase_add_loop_test(tcase, the_noise_is_estimated_and_followed, 0,
                      test_is_small() ? 1 : test_count_formats());
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, strips_and_bands_have_no_seams, 0, 2);
  tcase_add_test(tcase, neither_still_detail_nor_black_bars_mislead_the_estimate);
  tcase_add_test(tcase, detail_over_most_of_a_moving_picture_is_not_taken_for_noise);
  tcase_add_test(tcase, noise_that_is_clipped_at_black_is_not_underrated);
  tcase_add_test(tcase, what_a_crop_meta_hides_is_not_measured);
  tcase_add_test(tcase, repeated_frames_keep_the_estimate_until_they_are_a_still);
  tcase_add_test(tcase, each_component_has_its_own_noise);
  tcase_add_loop_test(tcase, clean_video_and_no_strength_change_nothing, 0, test_count_formats());
  tcase_add_loop_test(tcase, what_has_left_leaves_no_trail, 0, 6);
  tcase_add_test(tcase, a_single_bright_pixel_leaves_no_trail);
  tcase_add_test(tcase, a_cut_is_as_good_as_a_restart);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
