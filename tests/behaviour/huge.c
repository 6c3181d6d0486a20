/* SPDX-License-Identifier: MIT */
/* The largest frames, whose sums overflow 32 bits and whose counts are past a float's whole
 * numbers. */
#include "reference.h"
#include "test-support.h"

#define WIDTH 7680
#define HEIGHT 4320

GST_START_TEST(white_frame_sums_do_not_overflow) {
  g_autoptr(TestImage) image = test_image_new(GST_VIDEO_FORMAT_GRAY16_LE, WIDTH, HEIGHT);
  g_autoptr(TestRunner) runner = test_runner_new("clstats");

  test_image_fill_level(image, 65535);
  test_runner_set_info(runner, &image->info);
  for (int i = 0; i < 2; i++) {
    const char *settings = i ? "bins=2" : "bins=0";
    test_runner_set(runner, "%s", settings);
    gst_buffer_unref(
        test_runner_process_buffer(runner, test_image_to_buffer(image, TEST_LAYOUT_DEFAULT)));
    g_autoptr(GstMessage) message = test_runner_take_message(runner, GST_MESSAGE_ELEMENT);
    fail_unless(message != NULL);
    ref_assert_stats(settings, image, gst_message_get_structure(message));
    /* The deviation is then tiny beside the mean, which a careless formula loses. */
    *test_image_at(image, 0, 4000, 2000) = 65534;
  }
}
GST_END_TEST

GST_START_TEST(histogram_rules_hold) {
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, WIDTH, HEIGHT, TEST_CONTENT_PHOTO, 8);
  test_image_free(ref_check_element("clhisteq", ref_histeq, "plateau=0", image));
  test_image_free(ref_check_element("clthreshold", ref_threshold, "method=otsu", image));
}
GST_END_TEST

/* Four bands of rows, so that the right output needs no reference: equalizing spaces them evenly.
 */
GST_START_TEST(the_largest_frame_is_equalized) {
  const gsize side = 16384, band = side * side / 4;
  g_autoptr(TestRunner) runner = test_runner_new("clhisteq");
  GstVideoInfo info;
  fail_unless(gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, side, side));
  test_runner_set_info(runner, &info);
  GstBuffer *in = gst_buffer_new_allocate(NULL, info.size, NULL);
  for (guint i = 0; i < 4; i++)
    gst_buffer_memset(in, i * band, 100 + i, band);
  g_autoptr(GstBuffer) out = test_runner_process_buffer(runner, in);
  GstMapInfo map;
  fail_unless(gst_buffer_map(out, &map, GST_MAP_READ));
  gsize wrong = 0;
  for (gsize i = 0; i < info.size; i++)
    wrong += map.data[i] != i / band * 85;
  gst_buffer_unmap(out, &map);
  fail_unless_equals_uint64(wrong, 0);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("huge");
  TCase *tcase = test_add_case(suite, "huge");

  test_runners_share_context();
  tcase_add_test(tcase, white_frame_sums_do_not_overflow);
  tcase_add_test(tcase, histogram_rules_hold);
  tcase_add_test(tcase, the_largest_frame_is_equalized);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
