/* SPDX-License-Identifier: MIT */
/* clblobs' messages and regions, and what it moves between host and device. */
#include "pipeline.h"
#include "ref-blobs.h"
#include "ref-gray.h"

/* Two pixels in three are black, or below it. The rest are barely above it. */
static TestImage *specks(GstVideoFormat format, int width, int height) {
  TestImage *image = test_image_generate(format, width, height, TEST_CONTENT_NOISE, format);
  g_autoptr(GRand) random = g_rand_new_with_seed(format);
  for (int i = 0; i < width * height; i++) {
    int level = MAX(image->black + g_rand_int_range(random, -1, 2), 0);
    for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&image->info) ? 3 : 1); c++)
      image->components[c].samples[i] = c == 2 ? 4 : level;
  }
  return image;
}

static double number_at(const GstStructure *message, const char *name, guint index) {
  const GValue *value = gst_value_array_get_value(gst_structure_get_value(message, name), index);
  return G_VALUE_HOLDS_DOUBLE(value) ? g_value_get_double(value) : g_value_get_uint(value);
}

static void assert_described(const GstStructure *message, guint index, const RefBlob *blob) {
  static const char *const names[] = {"x",    "y",          "width",     "height",
                                      "area", "centroid-x", "centroid-y"};
  const double wanted[] = {blob->x,    blob->y,          blob->width,     blob->height,
                           blob->area, blob->centroid_x, blob->centroid_y};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    fail_unless(number_at(message, names[i], index) == wanted[i], "%s of blob %u", names[i], index);
}

/* `visible` is the part of `image` that a crop meta leaves. */
static void check_frame(const TestImage *image, ClpRect visible, guint min_area, guint max_blobs) {
  TestComponent all = ref_luma(image),
                luma = {(int)visible.width, (int)visible.height, all.samples};
  for (guint y = 0; y < visible.height; y++)
    memmove(luma.samples + (gsize)y * luma.width,
            all.samples + (gsize)(visible.y + y) * all.width + visible.x,
            luma.width * sizeof *luma.samples);
  g_autoptr(GArray) blobs = ref_blobs(&luma, image->black, 8, NULL);
  g_free(all.samples);

  g_autoptr(TestRunner) runner =
      test_runner_new("clblobs min-area=%u max-blobs=%u", min_area, max_blobs);
  GstBuffer *input = test_image_to_buffer(image, TEST_LAYOUT_PADDED);
  GST_BUFFER_PTS(input) = 77;
  add_crop_meta(input, visible);
  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
  g_autoptr(GstMessage) posted = test_runner_take_message(runner, GST_MESSAGE_ELEMENT);
  const GstStructure *message = gst_message_get_structure(posted);
  g_autoptr(GPtrArray) regions = ref_regions(output, "blob");

  guint count;
  guint64 timestamp;
  fail_unless(gst_structure_has_name(message, "clblobs") &&
              gst_structure_get(message, "count", G_TYPE_UINT, &count, "timestamp", G_TYPE_UINT64,
                                &timestamp, NULL));
  fail_unless_equals_uint64(timestamp, 77);
  fail_unless_equals_int(count, ref_count_blobs(blobs, min_area));
  fail_unless(count > 10);
  fail_unless_equals_int(regions->len, MIN(count, max_blobs));
  fail_unless_equals_int(gst_value_array_get_size(gst_structure_get_value(message, "area")),
                         regions->len);
  for (guint i = 0; i < regions->len; i++) {
    RefBlob blob = g_array_index(blobs, RefBlob, i);
    assert_described(message, i, &blob);
    blob.x += (int)visible.x;
    blob.y += (int)visible.y;
    ref_assert_region(regions->pdata[i], &blob);
  }
}

GST_START_TEST(objects_are_what_is_above_black) {
  g_autoptr(TestImage) image = specks(test_format_at(__i__), 150, 70);
  check_frame(image, (ClpRect){0, 0, 150, 70}, 1, 1000);
  check_frame(image, (ClpRect){5, 3, 99, 41}, 3, 10);
  check_frame(image, (ClpRect){0, 0, 150, 70}, 2, 0);
}
GST_END_TEST

GST_START_TEST(gray_of_limited_range_has_the_black_of_yuv) {
  g_autoptr(TestImage) yuv = specks(GST_VIDEO_FORMAT_I420, 150, 70);
  g_autoptr(TestImage) gray = test_image_new(GST_VIDEO_FORMAT_GRAY8, 150, 70);
  memcpy(gray->components[0].samples, yuv->components[0].samples, sizeof(guint16[150 * 70]));
  gray->info.colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
  gray->black = 16;
  check_frame(gray, (ClpRect){0, 0, 150, 70}, 1, 1000);
}
GST_END_TEST

GST_START_TEST(messages_can_be_turned_off) {
  g_autoptr(TestRunner) runner = test_runner_new("clblobs post-messages=false");
  g_autoptr(TestImage) image = specks(GST_VIDEO_FORMAT_GRAY8, 40, 30);
  test_image_free(test_runner_process(runner, image, TEST_LAYOUT_DEFAULT));
  fail_if(test_runner_take_message(runner, GST_MESSAGE_ELEMENT));
}
GST_END_TEST

GST_START_TEST(only_the_list_comes_back) {
  static const char *const lines[] = {
      "clblur ! clthreshold method=otsu ! clmorphology operation=open ! clblobs",
      "clblur ! clmotion",
  };
  const guint frames = 5;
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 640, 480, TEST_CONTENT_PHOTO, 1);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", lines[__i__]);
  for (guint i = 0; i < 2 * frames; i++) {
    if (i == frames)
      test_shim_reset(image->info.size / 4);
    pipeline_push(pipeline, image);
    /* Like fakesink, this does not map the frame. */
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(GPtrArray) regions = ref_regions(gst_sample_get_buffer(sample), "blob");
    fail_unless_equals_int(regions->len > 0, __i__ == 0);
  }
  fail_unless_equals_int(test_shim_downloads(), 0);
  fail_unless_equals_int(test_shim_calls("clEnqueueReadBuffer"), frames);
  if (device_has_own_memory())
    fail_unless(test_shim_uploads() == frames && test_shim_calls("clCreateBuffer") == 0);
}
GST_END_TEST

static Suite *blobs_suite(void) {
  Suite *suite = suite_create("blobs");
  tcase_add_loop_test(add_pipeline_case(suite, "transfers"), only_the_list_comes_back, 0, 2);
  test_runners_share_context();
  TCase *cases = test_add_case(suite, "results");
  tcase_add_loop_test(cases, objects_are_what_is_above_black, 0, test_count_formats());
  tcase_add_test(cases, gray_of_limited_range_has_the_black_of_yuv);
  tcase_add_test(cases, messages_can_be_turned_off);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, blobs_suite);
}
