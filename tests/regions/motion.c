/* SPDX-License-Identifier: MIT */
/* clmotion, on scenes in which it is known what moves. */
#include <math.h>

#include "ref-blobs.h"
#include "test-support.h"

#define WIDTH 141
#define HEIGHT 75
#define GAP 6 /* the widest that is closed */

typedef struct {
  int x, y, width, height;
} Box;

typedef struct {
  double gain, noise; /* a gain of 0 is 1 */
  Box box;
  gboolean only_colour; /* the box has the scene's luma */
} Shot;

static gboolean is_in(Box box, int x, int y) {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static double gaussian(GRand *random) {
  return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* Gentle gray shading, with the box on it. */
static TestImage *shoot(GstVideoFormat format, Shot shot) {
  static const double yuv_tint[] = {0, 0, 50}, rgb_tint[] = {60, -30.5, 0};
  static guint32 seed;
  g_autoptr(GRand) random = g_rand_new_with_seed(seed++);
  TestImage *image = test_image_new(format, WIDTH, HEIGHT);
  gboolean yuv = GST_VIDEO_INFO_IS_YUV(&image->info);
  for (int c = 0; c < image->n_colours; c++) {
    const TestComponent *plane = &image->components[c];
    int across = plane->width < WIDTH ? 2 : 1, down = plane->height < HEIGHT ? 2 : 1;
    gboolean is_chroma = yuv && c > 0;
    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++) {
        double value = is_chroma ? 0 : 60 + x / 4.0 + y / 3.0;
        if (is_in(shot.box, x * across, y * down))
          value += shot.only_colour ? (yuv ? yuv_tint : rgb_tint)[c] : is_chroma ? 0 : 100;
        value = value * (shot.gain > 0 ? shot.gain : 1) + shot.noise * gaussian(random);
        value =
            (is_chroma ? (image->maximum + 1) / 2.0 : image->black) + value * image->maximum / 255;
        *test_image_at(image, c, x, y) = (guint16)CLAMP(round(value), 0, image->maximum);
      }
  }
  return image;
}

static GstBuffer *push(TestRunner *runner, const TestImage *image, GstBufferFlags flags) {
  GstBuffer *input = test_image_to_buffer(image, runner->n_frames % TEST_N_LAYOUTS);
  GST_BUFFER_PTS(input) = runner->n_frames * GST_SECOND;
  GST_BUFFER_FLAG_SET(input, flags);
  test_runner_set_info(runner, &image->info);
  return test_runner_process_buffer(runner, input);
}

static void assert_box(GstBuffer *output, Box box) {
  g_autoptr(GPtrArray) regions = ref_regions(output, "motion");
  fail_unless_equals_int(regions->len, box.width > 0);
  if (regions->len > 0)
    ref_assert_region(regions->pdata[0],
                      &(RefBlob){.x = box.x, .y = box.y, .width = box.width, .height = box.height});
}

static void expect(TestRunner *runner, GstVideoFormat format, Shot shot, Box moving) {
  g_autoptr(TestImage) image = shoot(format, shot);
  g_autoptr(GstBuffer) output = push(runner, image, 0);
  assert_box(output, moving);
}

static void expect_none(TestRunner *runner, Shot shot) {
  expect(runner, GST_VIDEO_FORMAT_NV12, shot, (Box){0});
}

static void expect_box(TestRunner *runner, Shot shot) {
  expect(runner, GST_VIDEO_FORMAT_NV12, shot, shot.box);
}

static void expect_message(TestRunner *runner, guint frame, gboolean active, double fraction) {
  g_autoptr(GstMessage) message = test_runner_take_message(runner, GST_MESSAGE_ELEMENT);
  g_autoptr(GstStructure) wanted =
      gst_structure_new("clmotion", "timestamp", G_TYPE_UINT64, frame * GST_SECOND, "active",
                        G_TYPE_BOOLEAN, active, "fraction", G_TYPE_DOUBLE, fraction, NULL);
  fail_unless(message && gst_structure_is_equal(gst_message_get_structure(message), wanted));
}

static const Box some_box = {40, 20, 30, 24};

GST_START_TEST(a_moving_box_is_found_exactly) {
  GstVideoFormat format = test_format_at(__i__);
  static const Box boxes[] = {
      {0}, {0, 0, 21, 13}, {31, 27, 34, 11}, {33, 28, 34, 11}, {120, 61, 21, 14}, {0}};
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  for (guint i = 0; i < G_N_ELEMENTS(boxes); i++)
    expect(runner, format, (Shot){.box = boxes[i]}, boxes[i]);
  expect_message(runner, 1, TRUE, 21.0 * 13 / WIDTH / HEIGHT);
  expect_message(runner, 5, FALSE, 0);
  fail_if(test_runner_take_message(runner, GST_MESSAGE_ELEMENT));
  if (gst_video_format_get_info(format)->n_components > 1)
    expect(runner, format, (Shot){.box = some_box, .only_colour = TRUE}, some_box);
}
GST_END_TEST

/* A pixel is closed over unless some square around it is empty. */
static gboolean is_closed_over(const TestComponent *set, int x, int y) {
  for (int top = y - GAP; top <= y; top++)
    for (int left = x - GAP; left <= x; left++) {
      gboolean empty = TRUE;
      for (int v = MAX(top, 0); empty && v <= MIN(top + GAP, set->height - 1); v++)
        for (int u = MAX(left, 0); u <= MIN(left + GAP, set->width - 1); u++)
          empty &= set->samples[v * set->width + u] == 0;
      if (empty)
        return FALSE;
    }
  return TRUE;
}

GST_START_TEST(the_mask_is_closed_and_rid_of_small_objects) {
  const int width = test_is_small() ? WIDTH : 2093, min_area = 30;
  g_autoptr(TestRunner) runner = test_runner_new("clmotion output=mask min-area=%d", min_area);
  g_autoptr(TestImage) image = test_image_new(GST_VIDEO_FORMAT_GRAY8, width, HEIGHT);
  g_autoptr(TestImage) wanted = test_image_copy(image);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
  guint16 *closed = wanted->components[0].samples;
  for (int i = 0; i < width * HEIGHT; i++)
    image->components[0].samples[i] = g_rand_double(random) < 0.03 ? 200 : 0;
  for (int i = 0; i < width * HEIGHT; i++)
    closed[i] = is_closed_over(&image->components[0], i % width, i / width);

  g_autofree int *numbers = NULL;
  g_autoptr(GArray) blobs = ref_blobs(&wanted->components[0], 0, 8, &numbers);
  g_autofree guint16 *levels = g_new0(guint16, blobs->len + 1);
  guint count = ref_count_blobs(blobs, min_area);
  fail_unless(count > 2 && count < blobs->len);
  for (guint i = 0; i < count; i++)
    levels[g_array_index(blobs, RefBlob, i).number] = 255;
  for (int i = 0; i < width * HEIGHT; i++)
    closed[i] = levels[numbers[i]];
  g_autoptr(TestImage) mask = test_runner_process(runner, image, TEST_LAYOUT_ODD_OFFSET);
  test_assert_image_equal(mask, wanted, "the mask");
}
GST_END_TEST

GST_START_TEST(noise_and_exposure_are_not_motion) {
  static const double noises[] = {0, 5, 20};
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  Shot shot = {.noise = noises[__i__]};
  for (int frame = 0; frame < 150; frame++) {
    shot.gain = pow(2, -sin(frame / 20.0));
    expect_none(runner, shot);
  }
  fail_if(test_runner_take_message(runner, GST_MESSAGE_ELEMENT));

  /* It has not gone blind. */
  shot.box = some_box;
  shot.gain *= 1.1;
  g_autoptr(TestImage) image = shoot(GST_VIDEO_FORMAT_NV12, shot);
  g_autoptr(GstBuffer) output = push(runner, image, 0);
  g_autoptr(GPtrArray) regions = ref_regions(output, "motion");
  fail_unless(shot.noise > 5 || regions->len == 1);
}
GST_END_TEST

GST_START_TEST(a_large_object_is_no_change_of_exposure) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  for (int width = 0; width < WIDTH * 7 / 8; width += 12)
    expect_box(runner, (Shot){.box = {0, 0, width, HEIGHT}});
}
GST_END_TEST

GST_START_TEST(nor_is_one_that_comes_all_at_once) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  for (int frame = 0; frame < 12; frame++)
    expect_box(runner, (Shot){.box = {0, 0, frame < 2 ? 0 : WIDTH * 3 / 4, HEIGHT}});
}
GST_END_TEST

GST_START_TEST(the_scene_after_black_frames_is_motion_only_once) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  for (int i = 0; i < 3; i++)
    expect_none(runner, (Shot){.gain = __i__ ? 0.03 : 1e-6, .noise = __i__});
  expect(runner, GST_VIDEO_FORMAT_NV12, (Shot){0}, (Box){0, 0, WIDTH, HEIGHT});
  expect_none(runner, (Shot){0});
  expect_box(runner, (Shot){.box = some_box});
}
GST_END_TEST

GST_START_TEST(black_bars_do_not_hold_the_exposure) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  for (int frame = 0; frame < 12; frame++) {
    g_autoptr(TestImage) image = shoot(GST_VIDEO_FORMAT_GRAY8, (Shot){.gain = frame < 2 ? 1 : 2});
    for (int i = 0; i < WIDTH * (HEIGHT / 4); i++)
      image->components[0].samples[i] = 0;
    g_autoptr(GstBuffer) output = push(runner, image, 0);
    if (frame >= 8)
      assert_box(output, (Box){0});
  }
}
GST_END_TEST

GST_START_TEST(what_stays_becomes_background) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion learning-rate=%s", __i__ ? "0" : "0.05");
  expect_none(runner, (Shot){0});
  for (int frame = 0; frame < 22; frame++) {
    g_autoptr(TestImage) image = shoot(GST_VIDEO_FORMAT_NV12, (Shot){.box = some_box});
    g_autoptr(GstBuffer) output = push(runner, image, 0);
    if (frame != 20)
      assert_box(output, __i__ || frame < 20 ? some_box : (Box){0});
  }
}
GST_END_TEST

GST_START_TEST(thresholds_decide) {
  static const char *const deaf[] = {"threshold=35", "min-deviation=26", "min-area=721"};
  static const char *const keen[] = {"threshold=32", "min-deviation=24", "min-area=720"};
  g_autoptr(TestRunner) runner = test_runner_new("clmotion %s", deaf[__i__]);
  expect_none(runner, (Shot){0});
  expect_none(runner, (Shot){.box = some_box});
  test_runner_flush(runner);
  test_runner_set(runner, "%s", keen[__i__]);
  expect_none(runner, (Shot){0});
  expect_box(runner, (Shot){.box = some_box});
}
GST_END_TEST

GST_START_TEST(a_break_in_the_stream_starts_anew) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  expect_none(runner, (Shot){0});
  expect_box(runner, (Shot){.box = some_box});
  if (__i__ == 0)
    test_runner_flush(runner);
  g_autoptr(TestImage) image =
      shoot(__i__ == 1 ? GST_VIDEO_FORMAT_NV21 : GST_VIDEO_FORMAT_NV12, (Shot){.box = some_box});
  g_autoptr(GstBuffer) output = push(runner, image, __i__ == 2 ? GST_BUFFER_FLAG_DISCONT : 0);
  assert_box(output, (Box){0});
  expect_message(runner, 1, TRUE, 30.0 * 24 / WIDTH / HEIGHT);
  /* Only the next frame shows that the motion has ended. */
  gst_buffer_unref(push(runner, image, 0));
  expect_message(runner, 3, FALSE, 0);
}
GST_END_TEST

static int count_black(TestRunner *runner, const TestImage *image, GstBufferFlags flags) {
  g_autoptr(GstBuffer) output = push(runner, image, flags);
  g_autoptr(TestImage) result = test_runner_read(runner, output);
  int count = 0;
  for (gsize i = 0; i < test_component_size(&result->components[0]); i++)
    count += result->components[0].samples[i] == result->black;
  return count;
}

/* At the start, and after a flush, new caps and a DISCONT. */
GST_START_TEST(a_frame_with_nothing_to_compare_is_redacted_whole) {
  static const struct {
    const char *settings;
    int hidden_first, hidden_next;
  } cases[] = {
      {"", WIDTH * HEIGHT, 0},
      {"roi-type=face,motion", WIDTH * HEIGHT, 0},
      {"invert=true", WIDTH * HEIGHT, WIDTH * HEIGHT},
      {"roi-type=face", 0, 0},
  };
  g_autoptr(TestRunner) runner =
      test_runner_new("clmotion ! clredact method=fill margin=0 %s", cases[__i__].settings);
  for (int turn = 0; turn < 4; turn++) {
    g_autoptr(TestImage) image =
        shoot(turn < 2 ? GST_VIDEO_FORMAT_NV12 : GST_VIDEO_FORMAT_NV21, (Shot){.box = some_box});
    if (turn == 1)
      test_runner_flush(runner);
    fail_unless_equals_int(count_black(runner, image, turn == 3 ? GST_BUFFER_FLAG_DISCONT : 0),
                           cases[__i__].hidden_first);
    fail_unless_equals_int(count_black(runner, image, 0), cases[__i__].hidden_next);
  }
}
GST_END_TEST

GST_START_TEST(only_the_visible_part_counts) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  for (int frame = 0; frame < 2; frame++) {
    g_autoptr(TestImage) image =
        shoot(GST_VIDEO_FORMAT_NV12, (Shot){.box = frame ? some_box : (Box){0}});
    GstBuffer *input = test_image_to_buffer(image, TEST_LAYOUT_PADDED);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(input);
    crop->x = 51;
    crop->y = 3;
    crop->width = 80;
    crop->height = 32;
    test_runner_set_info(runner, &image->info);
    g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
    assert_box(output, frame ? (Box){51, 20, 19, 15} : (Box){0});
  }
}
GST_END_TEST

GST_START_TEST(too_many_objects_make_one_region) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion min-area=1");
  g_autoptr(TestImage) image = test_image_new(GST_VIDEO_FORMAT_GRAY8, 264, 256);
  gst_buffer_unref(push(runner, image, 0));
  for (int y = 0; y < 256; y += 8)
    for (int x = 0; x < 264; x += 8)
      *test_image_at(image, 0, x, y) = 255;
  g_autoptr(GstBuffer) output = push(runner, image, 0);
  assert_box(output, (Box){0, 0, 264, 256});
  g_autoptr(GPtrArray) unknown = ref_regions(output, "motion-unknown");
  fail_unless_equals_int(unknown->len, 1);
  expect_message(runner, 1, TRUE, 1.0 / 64);
}
GST_END_TEST

GST_START_TEST(the_output_changes_while_playing) {
  g_autoptr(TestRunner) runner = test_runner_new("clmotion");
  runner->output_caps = "video/x-raw";
  for (int turn = 0; turn < 4; turn++) {
    test_runner_set(runner, "output=%s", turn % 2 ? "mask" : "video");
    expect_none(runner, (Shot){0});
    g_autoptr(TestImage) image = shoot(GST_VIDEO_FORMAT_NV12, (Shot){.box = some_box});
    g_autoptr(GstBuffer) output = push(runner, image, 0);
    g_autoptr(TestImage) result = test_runner_read(runner, output);
    assert_box(output, some_box);
    if (turn % 2 == 0)
      test_assert_image_equal(result, image, "the video");
    else
      fail_unless(result->n_components == 1 && *test_image_at(result, 0, 50, 30) == 255);
  }
}
GST_END_TEST

static Suite *motion_suite(void) {
  Suite *suite = suite_create("motion");
  test_runners_share_context();
  TCase *cases = test_add_case(suite, "motion");
  tcase_add_loop_test(cases, a_moving_box_is_found_exactly, 0,
                      test_is_small() ? 2 : test_count_formats());
  tcase_add_test(cases, the_mask_is_closed_and_rid_of_small_objects);
  if (test_is_small())
    return suite;
  tcase_add_loop_test(cases, noise_and_exposure_are_not_motion, 0, 3);
  tcase_add_test(cases, a_large_object_is_no_change_of_exposure);
  tcase_add_test(cases, nor_is_one_that_comes_all_at_once);
  tcase_add_loop_test(cases, the_scene_after_black_frames_is_motion_only_once, 0, 2);
  tcase_add_test(cases, black_bars_do_not_hold_the_exposure);
  tcase_add_loop_test(cases, what_stays_becomes_background, 0, 2);
  tcase_add_loop_test(cases, thresholds_decide, 0, 3);
  tcase_add_loop_test(cases, a_break_in_the_stream_starts_anew, 0, 3);
  tcase_add_loop_test(cases, a_frame_with_nothing_to_compare_is_redacted_whole, 0, 4);
  tcase_add_test(cases, only_the_visible_part_counts);
  tcase_add_test(cases, too_many_objects_make_one_region);
  tcase_add_test(cases, the_output_changes_while_playing);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, motion_suite);
}
