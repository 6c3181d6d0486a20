/* SPDX-License-Identifier: MIT */
/* What follows clwarp's picture, and what changes while it plays. Gray keeps the kernels few. */
#include "pipeline.h"

#include <glib/gstdio.h>
#include <math.h>

#define WIDTH 160
#define HEIGHT 120

/* A box may be `slack` larger than what is seen, since a sharp tip passes between pixels. */
static const struct {
  const char *settings;
  guint slack;
} warps[] = {
    {"k1=-0.2 k2=0.05 alpha=1", 4},
    {"k1=0.3 angle=130", 4},
    {"model=fisheye k1=-0.05 alpha=0.5 ! video/x-raw,width=240,height=180", 4},
    {"k1=-0.1 corners=70,20;90,20;170,110;-10,115 angle=45", 8}, /* with the horizon in view */
    {"k1=-0.8", WIDTH / 4}, /* it turns back, and what no ray reaches counts as on the rim */
};

static const ClpRect marks[] = {
    {60, 70, 14, 10}, {3, 2, 150, 30}, {0, 0, WIDTH, HEIGHT}, {100, 0, 60, 120}};

static TestImage *marked_frame(ClpRect mark) {
  TestImage *image = test_image_new(GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  for (guint y = mark.y; y < mark.y + mark.height; y++)
    for (guint x = mark.x; x < mark.x + mark.width; x++)
      *test_image_at(image, 0, (int)x, (int)y) = 255;
  return image;
}

static GstSample *warp_mark(Pipeline *pipeline, ClpRect mark, const ClpRect *crop) {
  g_autoptr(TestImage) input = marked_frame(mark);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta(buffer, "mark", mark.x, mark.y, mark.width,
                                               mark.height);
  if (crop)
    add_crop_meta(buffer, *crop);
  pipeline_push_buffer(pipeline, &input->info, buffer);
  return pipeline_pull_sample(pipeline, "out");
}

static void assert_covered_tightly(GstSample *sample, const char *label, guint slack) {
  g_autoptr(TestImage) output = sample_image(sample);
  const ClpRect seen = bounds_above(output, 128);
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta_id(gst_sample_get_buffer(sample), 0);
  fail_unless(box != NULL, "%s lost the region", label);
  fail_unless(seen.x - box->x <= slack && seen.y - box->y <= slack &&
                  box->x + box->w - seen.x - seen.width <= slack &&
                  box->y + box->h - seen.y - seen.height <= slack,
              "%s: %u,%u %ux%u is not just around %u,%u %ux%u", label, box->x, box->y, box->w,
              box->h, seen.x, seen.y, seen.width, seen.height);
}

static void assert_mouse_finds(Pipeline *pipeline, GstSample *sample, ClpRect mark) {
  g_autoptr(TestImage) output = sample_image(sample);
  GstPad *pad = pipeline_pad(pipeline, "in", "src");
  double at[2];
  guint clicks = 0;
  gulong probe = gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, note_pointer, at, NULL);
  for (int i = 0; i < output->info.width * output->info.height; i++) {
    const int x = i % output->info.width, y = i / output->info.width;
    if (*test_image_at(output, 0, x, y) < 255)
      continue;
    at[0] = at[1] = -1;
    gst_pad_push_event(pipeline_pad(pipeline, "out", "sink"),
                       gst_navigation_event_new_mouse_move(x + 0.5, y + 0.5, 0));
    /* Only between the centres of the mark's outer pixels is it quite white. */
    fail_unless(fabs(at[0] - mark.x - mark.width / 2.0) <= mark.width / 2.0 - 0.49 &&
                    fabs(at[1] - mark.y - mark.height / 2.0) <= mark.height / 2.0 - 0.49,
                "%d,%d points at %g,%g", x, y, at[0], at[1]);
    clicks++;
  }
  gst_pad_remove_probe(pad, probe);
  fail_unless(clicks > 0);
}

GST_START_TEST(regions_and_the_mouse_follow_the_warp) {
  g_autoptr(Pipeline) pipeline = pipeline_around("clwarp %s", warps[__i__].settings);
  for (guint i = 0; i < G_N_ELEMENTS(marks); i++) {
    g_autoptr(GstSample) sample = warp_mark(pipeline, marks[i], NULL);
    assert_covered_tightly(sample, warps[__i__].settings, warps[__i__].slack);
    if (i == 0)
      assert_mouse_finds(pipeline, sample, marks[i]);
  }
}
GST_END_TEST

/* There the picture is stretched without limit, so the box must follow a sharp corner. */
GST_START_TEST(no_pixel_escapes_a_region_where_the_lens_turns_back) {
  const char *line = "clwarp k1=-0.4 method=nearest-neighbour ! video/x-raw,width=640,height=480";
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", line);
  for (guint x = 105; x < 130; x++) {
    g_autoptr(GstSample) sample = warp_mark(pipeline, (ClpRect){x, 27, 24, 8}, NULL);
    assert_covered_tightly(sample, line, 640);
  }
}
GST_END_TEST

GST_START_TEST(a_region_that_is_out_of_view_is_dropped) {
  g_autoptr(Pipeline) pipeline = pipeline_around("clwarp corners=0,0;50,0;50,50;0,50");
  g_autoptr(GstSample) sample = warp_mark(pipeline, marks[0], NULL);
  fail_if(gst_buffer_get_video_region_of_interest_meta_id(gst_sample_get_buffer(sample), 0));
}
GST_END_TEST

GST_START_TEST(another_shape_is_filled_with_square_pixels) {
  static const struct {
    const char *line;
    ClpRect seen;
  } cases[] = {
      {"angle=90 ! video/x-raw,width=120,height=160", {40, 60, 10, 14}},
      {"angle=-90 ! video/x-raw,width=120,height=160", {70, 86, 10, 14}},
      {"angle=90 corners=0,0;160,0;160,120;0,120 ! video/x-raw,width=120,height=160",
       {40, 60, 10, 14}},
      {"angle=90", {60, 40, 10, 14}},
      {"corners=40,0;120,0;120,120;40,120 ! video/x-raw,width=80,height=120", {20, 70, 14, 10}},
  };
  g_autoptr(Pipeline) pipeline = pipeline_around("clwarp %s", cases[__i__].line);
  g_autoptr(GstSample) sample = warp_mark(pipeline, marks[0], NULL);
  g_autoptr(TestImage) output = sample_image(sample);
  const ClpRect seen = bounds_above(output, 128);
  fail_unless(memcmp(&seen, &cases[__i__].seen, sizeof seen) == 0, "%u,%u %ux%u", seen.x, seen.y,
              seen.width, seen.height);
  fail_unless_equals_int(output->info.par_n, output->info.par_d);
  assert_covered_tightly(sample, cases[__i__].line, 2);
}
GST_END_TEST

GST_START_TEST(an_animated_turn_into_another_shape_does_not_jump) {
  g_autoptr(Pipeline) pipeline =
      pipeline_around("clwarp name=warp ! video/x-raw,width=120,height=160,pixel-aspect-ratio=1/1");
  ClpRect last = {0};
  for (int angle = 0; angle <= 180; angle++) {
    g_object_set(pipeline_element(pipeline, "warp"), "angle", (double)angle, NULL);
    g_autoptr(GstSample) sample = warp_mark(pipeline, marks[0], NULL);
    g_autoptr(TestImage) output = sample_image(sample);
    const ClpRect seen = bounds_above(output, 128);
    fail_unless(angle == 0 || abs((int)(seen.x - last.x)) + abs((int)(seen.y - last.y)) <= 2,
                "it jumps at %d degrees", angle);
    last = seen;
  }
}
GST_END_TEST

GST_START_TEST(a_crop_meta_says_what_the_picture_is) {
  const ClpRect crop = {31, 41, 80, 60};
  const char *line = "clwarp k1=0.2 angle=20 ! video/x-raw,width=160,height=120";
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", line);
  g_autoptr(GstSample) sample = warp_mark(pipeline, marks[0], &crop);
  assert_covered_tightly(sample, line, 4);
  assert_mouse_finds(pipeline, sample, marks[0]);
  fail_if(gst_buffer_get_video_crop_meta(gst_sample_get_buffer(sample)));

  g_autoptr(TestImage) whole = marked_frame(marks[0]);
  g_autoptr(TestImage) part = image_part(whole, crop);
  g_autoptr(TestImage) expected = pipeline_process(pipeline, part);
  g_autoptr(TestImage) actual = sample_image(sample);
  test_assert_image_equal(actual, expected, line);
}
GST_END_TEST

static char *sample_path(const char *name) {
  return g_build_filename(test_source_folder(), "tests/fuzz/seeds/calibration", name, NULL);
}

GST_START_TEST(no_value_needs_a_build_or_an_allocation) {
  g_autoptr(Pipeline) pipeline = pipeline_around("clwarp name=filter");
  g_autoptr(TestImage) input = marked_frame(marks[0]);
  g_autofree char *fisheye = sample_path("kalibr.yaml");
  g_autoptr(TestImage) last = NULL;
  for (int i = 0; i < 4; i++)
    test_image_free(pipeline_process(pipeline, input));
  test_shim_reset(G_MAXSIZE);
  for (int i = 1; i <= 12; i++) {
    g_object_set(pipeline_element(pipeline, "filter"), "k1", i * -0.01, "angle", i * 7.0, "alpha",
                 i % 3 - 1.0, "corners", i % 2 ? "9,0;150,7;160,120;0,99" : NULL, "calibration",
                 i % 4 ? NULL : fisheye, "border-color", i * 0x101010, NULL);
    TestImage *output = pipeline_process(pipeline, input);
    fail_if(last && test_image_equal(output, last));
    g_clear_pointer(&last, test_image_free);
    last = output;
  }
  fail_unless_equals_int(test_shim_calls("clCreateKernel"), 0);
  fail_unless_equals_int(test_shim_launches(NULL), 12);
  /* Only the inputs are wrapped, where the device has the host's memory. */
  fail_unless(test_shim_calls("clCreateBuffer") <= 12 + 1);
}
GST_END_TEST

static void assert_refused(Pipeline *pipeline, const TestImage *input, const TestImage *before,
                           const char *property, const char *value, const char *cause) {
  gst_util_set_object_arg(G_OBJECT(pipeline_element(pipeline, "filter")), property, value);
  g_autoptr(TestImage) after = pipeline_process(pipeline, input);
  g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
  fail_unless(g_strv_length(warnings) == 1 && strstr(warnings[0], cause), "%s: %s", value,
              warnings[0]);
  test_assert_image_equal(after, before, value);
}

GST_START_TEST(the_last_good_value_stays) {
  g_autofree char *good = sample_path("ros.yaml"), *wide = NULL, *kept = NULL;
  g_autoptr(Pipeline) pipeline = pipeline_around("clwarp name=filter calibration=\"%s\"", good);
  g_autoptr(TestImage) input = marked_frame(marks[1]);
  g_autoptr(TestImage) before = pipeline_process(pipeline, input);
  g_close(g_file_open_tmp(NULL, &wide, NULL), NULL);
  assert_refused(pipeline, input, before, "calibration", wide, "no camera matrix");
  g_file_set_contents(
      wide, "{K: [90, 0, 80, 0, 90, 45, 0, 0, 1], D: [1, 0, 0, 0], size: [160, 90]}", -1, NULL);
  assert_refused(pipeline, input, before, "calibration", wide, "another aspect ratio");
  assert_refused(pipeline, input, before, "model", "fisheye", "4 coefficients");
  assert_refused(pipeline, input, before, "corners", "0,0;9,9;9,0;0,9", "convex");
  assert_refused(pipeline, input, before, "corners", "0,0;9,0;9,9", "four points");
  g_object_get(pipeline_element(pipeline, "filter"), "calibration", &kept, NULL);
  fail_unless_equals_string(kept, good);

  g_autoptr(Pipeline) other = pipeline_around("clwarp calibration=\"%s\"", wide);
  pipeline_push(other, input);
  pipeline_expect_error(other, wide);
  g_unlink(wide);
}
GST_END_TEST

GST_START_TEST(a_later_table_joins_the_pass) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 700, 40, TEST_CONTENT_NOISE, 1);
  g_autoptr(Pipeline) first = pipeline_around("clwarp k1=0.2");
  g_autoptr(Pipeline) second = pipeline_around("cllut points=0:9,99:140,255:250");
  g_autoptr(TestImage) between = pipeline_process(first, input);
  g_autoptr(TestImage) expected = pipeline_process(second, between);
  g_autoptr(Pipeline) both = pipeline_around("clwarp k1=0.2 ! cllut points=0:9,99:140,255:250");
  test_image_free(pipeline_process(both, input));
  test_shim_reset(G_MAXSIZE);
  g_autoptr(TestImage) actual = pipeline_process(both, input);
  fail_unless_equals_int(test_shim_launches(NULL), 1);
  test_assert_image_equal(actual, expected, "fused");
}
GST_END_TEST

GST_START_TEST(a_raw_camera_takes_two_passes_and_its_gains_stay_on_the_device) {
  const guint frames = 5;
  g_autoptr(Pipeline) pipeline = pipeline_around(
      "cldebayer pattern=rggb white-balance=auto ! clwarp k1=-0.1 ! video/x-raw,format=NV12");
  g_autoptr(TestImage) input = marked_frame(marks[0]);
  test_image_free(pipeline_process(pipeline, input));
  test_shim_reset(G_MAXSIZE);
  for (guint i = 0; i < frames; i++)
    test_image_free(pipeline_process(pipeline, input));
  fail_unless_equals_int(test_shim_launches("gray_world"), frames);
  fail_unless_equals_int(test_shim_launches(NULL), 3 * frames);
  fail_unless_equals_int(test_shim_calls("clEnqueueReadBuffer"),
                         device_has_own_memory() ? frames : 0);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("warping");
  TCase *tcase = add_pipeline_case(suite, "warping");
  tcase_add_loop_test(tcase, regions_and_the_mouse_follow_the_warp, 0, G_N_ELEMENTS(warps));
  tcase_add_test(tcase, no_pixel_escapes_a_region_where_the_lens_turns_back);
  tcase_add_test(tcase, a_region_that_is_out_of_view_is_dropped);
  tcase_add_loop_test(tcase, another_shape_is_filled_with_square_pixels, 0, 5);
  tcase_add_test(tcase, an_animated_turn_into_another_shape_does_not_jump);
  tcase_add_test(tcase, a_crop_meta_says_what_the_picture_is);
  tcase_add_test(tcase, no_value_needs_a_build_or_an_allocation);
  tcase_add_test(tcase, the_last_good_value_stays);
  tcase_add_test(tcase, a_later_table_joins_the_pass);
  tcase_add_test(tcase, a_raw_camera_takes_two_passes_and_its_gains_stay_on_the_device);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
