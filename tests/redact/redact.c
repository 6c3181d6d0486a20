/* SPDX-License-Identifier: MIT */
/* clredact lets no box through, and changes nothing else. */
#include "redact.h"

#define N_TURNS 8
#define GROUND 100

static const char *const methods[] = {"pixelate", "blur", "fill"};

static void add_region(GstBuffer *buffer, const char *type, RefBox box) {
  gst_buffer_add_video_region_of_interest_meta(buffer, type, (guint)box.x, (guint)box.y,
                                               (guint)box.width, (guint)box.height);
}

TestImage *redact_buffer(TestRunner *runner, const TestImage *input, GstBuffer *buffer) {
  test_runner_set_info(runner, &input->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, buffer);
  return test_runner_read(runner, output);
}

static TestImage *redact(const char *settings, const TestImage *input, const RefBox *boxes,
                         int count) {
  g_autoptr(TestRunner) runner = test_runner_new("clredact %s", settings);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_PADDED);
  for (int i = 0; i < count; i++)
    add_region(buffer, "face", boxes[i]);
  return redact_buffer(runner, input, buffer);
}

static void check(const char *settings, const TestImage *input, const RefBox *boxes, int count) {
  g_autoptr(TestImage) actual = redact(settings, input, boxes, count);
  g_autoptr(TestImage) expected = test_image_copy(input);
  ref_redact_regions(&(RefJob){settings, input, expected, 0}, boxes, count);
  test_assert_image_near(actual, expected, 1, settings);
}

static void scatter(RefBox *boxes, int count, int width, int height, int largest) {
  g_autoptr(GRand) random = g_rand_new_with_seed(count);
  for (int i = 0; i < count; i++) {
    boxes[i].x = g_rand_int_range(random, -largest, width + 4);
    boxes[i].y = g_rand_int_range(random, -largest, height + 4);
    boxes[i].width = g_rand_int_range(random, 0, largest + 1);
    boxes[i].height = g_rand_int_range(random, 0, largest + 1);
  }
}

GST_START_TEST(a_thousand_boxes_match_the_reference) {
  const int count = test_is_small() ? 20 : 1000, side = test_is_small() ? 70 : 701;
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, side, side * 2 / 3, TEST_CONTENT_NOISE, 1);
  g_autofree RefBox *boxes = g_new(RefBox, count);
  scatter(boxes, count, side, side * 2 / 3, 40);
  g_autofree char *settings = g_strdup_printf("method=%s invert=%s rectangles=\"9,9,50,40\"",
                                              methods[__i__ % 3], __i__ < 3 ? "false" : "true");
  check(settings, input, boxes, count);
}
GST_END_TEST

GST_START_TEST(every_format_and_field_matches_the_reference) {
  static const RefBox boxes[] = {
      {-7, -9, 20, 21}, {70, 33, 99, 99}, {31, 13, 29, 23}, {82, 0, 1, 1}};
  for (int interlaced = 0; interlaced < 2; interlaced++) {
    GstVideoInfo info;
    gst_video_info_set_interlaced_format(&info, test_format_at(__i__), interlaced, 83, 46);
    g_autoptr(TestImage) input = test_image_new_for_info(&info);
    test_image_fill(input, TEST_CONTENT_NOISE, 1);
    check(interlaced ? "method=pixelate" : "method=blur invert=true", input, boxes,
          G_N_ELEMENTS(boxes));
  }
}
GST_END_TEST

/* With no reference: each pixel is black or white, so that a mean of several is neither. */
GST_START_TEST(exactly_the_boxes_change) {
  enum {
    WIDTH = 150,
    HEIGHT = 90,
    COUNT = 40
  };
  RefBox boxes[COUNT] = {{0, 0, 1, 1},
                         {WIDTH - 1, HEIGHT - 1, 1, 1},
                         {-20, 30, 21, 9},
                         {140, 60, G_MAXUINT, 3},
                         {G_MININT, 50, G_MAXUINT, 1},
                         {G_MAXINT, G_MAXINT, G_MAXUINT, G_MAXUINT}};
  scatter(boxes + 6, COUNT - 6, WIDTH, HEIGHT, 25);
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    input->components[0].samples[i] = (i % WIDTH + i / WIDTH) % 2 * 255;
  g_autofree char *settings =
      g_strdup_printf("method=%s margin=0 cells=64 color=0xff808080", methods[__i__]);
  g_autoptr(TestImage) output = redact(settings, input, boxes, COUNT);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      gboolean inside = FALSE;
      for (const RefBox *box = boxes; box < boxes + COUNT; box++)
        inside |= x >= box->x && x < box->x + box->width && y >= box->y && y < box->y + box->height;
      const int level = *test_image_at(output, 0, x, y);
      fail_unless(inside ? abs(level - 128) < 10 : level == *test_image_at(input, 0, x, y),
                  "%d,%d is %d", x, y, level);
    }
  }
}
GST_END_TEST

static int count_blocks(const TestImage *image, int y, int left, int right) {
  int count = 1;
  for (int x = left + 1; x < right; x++)
    count += *test_image_at(image, 0, x, y) != *test_image_at(image, 0, x - 1, y);
  return count;
}

GST_START_TEST(a_large_box_has_as_few_cells_as_a_small_one) {
  /* The third is half outside, and the last lies within the second. */
  static const RefBox boxes[] = {
      {0, 0, 30, 40}, {40, 0, 120, 150}, {195, 0, 120, 150}, {50, 5, 40, 40}};
  g_autoptr(TestImage) ramp = test_image_new(GST_VIDEO_FORMAT_GRAY8, 255, 50);
  for (int i = 0; i < 255 * 50; i++)
    ramp->components[0].samples[i] = i % 255;
  g_autoptr(TestImage) output = redact("margin=0", ramp, boxes, G_N_ELEMENTS(boxes));
  fail_unless_equals_int(count_blocks(output, 20, 0, 30), 6);
  fail_unless_equals_int(count_blocks(output, 20, 40, 160), 6);
  fail_unless_equals_int(count_blocks(output, 20, 195, 255), 3);
}
GST_END_TEST

static int count_above_ground(const TestImage *image) {
  int count = 0;
  for (gsize i = 0; i < test_component_size(&image->components[0]); i++)
    count += image->components[0].samples[i] > GROUND;
  return count;
}

static void draw(TestImage *image, RefBox box) {
  for (gint64 y = MAX(box.y, 0); y < MIN(box.y + box.height, image->info.height); y++)
    for (gint64 x = MAX(box.x, 0); x < MIN(box.x + box.width, image->info.width); x++)
      *test_image_at(image, 0, (int)x, (int)y) = 255;
}

void assert_hidden_after_moving(AddBoxFunc add, int turn) {
  static const RefBox boxes[] = {
      {-4, -3, 17, 12}, {21, 10, 9, 7}, {40, 31, 1, 1}, {55, 39, 30, 30}};
  static const int sizes[][2] = {{23, 19}, {151, 113}};
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 64, 48);
  test_image_fill_level(input, GROUND);
  for (guint i = 0; i < G_N_ELEMENTS(boxes); i++)
    draw(input, boxes[i]);

  for (int i = 0; i < 4; i++) {
    const gboolean crops = i / 2;
    /* Without a margin only nearest-neighbour keeps an object's light within its box. */
    g_autoptr(TestRunner) runner =
        test_runner_new("clconvertscale method=nearest-neighbour video-direction=%d %s ! clredact "
                        "method=fill margin=0",
                        turn, crops ? "left=5 top=3 right=2" : "add-borders=false");
    runner->output_width = sizes[i % 2][0];
    runner->output_height = sizes[i % 2][1];
    GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    g_autoptr(TestImage) unmarked = redact_buffer(runner, input, gst_buffer_copy(buffer));
    for (guint b = 0; b < G_N_ELEMENTS(boxes); b++)
      add(buffer, "face", boxes[b]);
    g_autoptr(TestImage) output = redact_buffer(runner, input, buffer);

    int changed = 0;
    for (gsize s = 0; s < test_component_size(&output->components[0]); s++)
      changed += output->components[0].samples[s] != unmarked->components[0].samples[s];
    fail_unless_equals_int(count_above_ground(output), 0);
    fail_unless(changed > 0 && changed < 2.5 * count_above_ground(unmarked));
  }
}

GST_START_TEST(regions_are_hidden_after_a_scale_or_turn) {
  assert_hidden_after_moving(add_region, __i__);
}
GST_END_TEST

GST_START_TEST(only_the_named_types_are_hidden) {
  static const char *const types[] = {"face", "car", NULL, "license plate"};
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 4, 1);
  test_image_fill_level(input, GROUND);
  g_autoptr(TestRunner) runner = test_runner_new("clredact method=fill margin=0");
  static const char *const lists[] = {"", "face, license plate", "Face;License Plate"};
  for (int chooses = 0; chooses < 3; chooses++) {
    g_object_set(runner->element, "roi-type", lists[chooses], NULL);
    GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    for (int i = 0; i < 4; i++)
      add_region(buffer, types[i], (RefBox){i, 0, 1, 1});
    g_autoptr(TestImage) output = redact_buffer(runner, input, buffer);
    for (int i = 0; i < 4; i++)
      fail_unless_equals_int(*test_image_at(output, 0, i, 0), chooses && i % 3 ? GROUND : 0);
  }
}
GST_END_TEST

/* The caps have the buffer's size, or that of the visible part. */
GST_START_TEST(a_crop_meta_moves_rectangles_but_not_regions) {
  g_autoptr(TestImage) whole = test_image_new(GST_VIDEO_FORMAT_GRAY8, 64, 48);
  g_autoptr(TestImage) visible = test_image_new(GST_VIDEO_FORMAT_GRAY8, 40, 30);
  test_image_fill_level(whole, GROUND);
  draw(whole, (RefBox){30, 20, 6, 5});
  draw(whole, (RefBox){11 + 2, 7 + 3, 4, 5});
  GstBuffer *buffer = test_image_to_buffer(whole, TEST_LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  *crop = (GstVideoCropMeta){crop->meta, 11, 7, 40, 30};
  add_region(buffer, "face", (RefBox){30, 20, 6, 5});
  g_autoptr(TestRunner) runner =
      test_runner_new("clredact method=fill margin=0 rectangles=2,3,4,5");
  g_autoptr(TestImage) output = redact_buffer(runner, __i__ ? visible : whole, buffer);
  fail_unless_equals_int(count_above_ground(output), 0);
  fail_unless_equals_int(*test_image_at(output, 0, __i__ ? 2 : 13, __i__ ? 2 : 9), GROUND);
}
GST_END_TEST

GST_START_TEST(bad_rectangles_stop_the_start_and_keep_the_old_ones) {
  static const char *const bad[] = {"1,2,3", "1,2,3,4,5", "1,2,0,4", "1,2,3,4;a,b,c,d",
                                    "1,2,3.5,4"};
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 8, 8);
  test_image_fill_level(input, 255);
  g_autoptr(TestRunner) runner = test_runner_new("clredact method=fill rectangles=\"0, 0, 8, 8;\"");
  for (guint i = 0; i < G_N_ELEMENTS(bad); i++) {
    g_autofree char *line = g_strdup_printf("clredact rectangles=\"%s\"", bad[i]);
    g_autofree char *error = test_start_error(line);
    fail_unless(strstr(error, "is no rectangle") != NULL, "%s", error);
    g_object_set(runner->element, "rectangles", bad[i], NULL);
    g_autofree char *warning = test_runner_take_warning(runner);
    fail_unless(warning && strstr(warning, "is no rectangle"));
    g_autoptr(TestImage) output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
    fail_unless_equals_int(count_above_ground(output), 0);
  }
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("redact");
  TCase *tcase = test_add_case(suite, "redact");
  test_runners_share_context();
  tcase_add_loop_test(tcase, a_thousand_boxes_match_the_reference, 0, 6);
  tcase_add_loop_test(tcase, exactly_the_boxes_change, 0, G_N_ELEMENTS(methods));
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, every_format_and_field_matches_the_reference, 0, test_count_formats());
  tcase_add_test(tcase, a_large_box_has_as_few_cells_as_a_small_one);
  tcase_add_loop_test(tcase, regions_are_hidden_after_a_scale_or_turn, 0, N_TURNS);
  tcase_add_test(tcase, only_the_named_types_are_hidden);
  tcase_add_loop_test(tcase, a_crop_meta_moves_rectangles_but_not_regions, 0, 2);
  tcase_add_test(tcase, bad_rectangles_stop_the_start_and_keep_the_old_ones);
  add_detection_tests(tcase);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
