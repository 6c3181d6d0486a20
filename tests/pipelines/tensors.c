/* SPDX-License-Identifier: MIT */
/* cltensor's caps, meta and properties. */
#include "pipeline.h"

#include <math.h>

static const int colour[] = {200, 100, 50};

static TestImage *flat_frame(void) {
  TestImage *image = test_image_new(GST_VIDEO_FORMAT_RGB, 64, 32);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < test_component_size(image->components); i++)
      image->components[c].samples[i] = colour[c];
  return image;
}

static GstSample *next_tensor(Pipeline *pipeline) {
  g_autoptr(TestImage) input = flat_frame();
  input->info.fps_n = 25;
  pipeline_push(pipeline, input);
  return pipeline_pull_sample(pipeline, "out");
}

static void assert_shape(GstSample *sample, const char *type, const char *dimensions, gsize size) {
  g_autofree char *text = g_strdup_printf(
      "other/tensors,format=static,num_tensors=1,types=%s,dimensions=%s,framerate=25/1", type,
      dimensions);
  g_autoptr(GstCaps) expected = gst_caps_from_string(text);
  fail_unless(gst_caps_is_equal(gst_sample_get_caps(sample), expected), "%s",
              gst_caps_to_string(gst_sample_get_caps(sample)));
  fail_unless_equals_uint64(gst_buffer_get_size(gst_sample_get_buffer(sample)), size);
  fail_if(gst_buffer_get_video_meta(gst_sample_get_buffer(sample)));
}

static void assert_float(GstSample *sample, gsize index, double expected) {
  float value;
  gst_buffer_extract(gst_sample_get_buffer(sample), index * sizeof value, &value, sizeof value);
  fail_unless(fabs(value - expected) < 1e-4, "value %zu is %g, not %g", index, value, expected);
}

static void set(Pipeline *pipeline, const char *property, const char *value) {
  gst_util_set_object_arg(G_OBJECT(pipeline_element(pipeline, "filter")), property, value);
}

GST_START_TEST(the_shape_changes_while_playing) {
  g_autoptr(Pipeline) pipeline = pipeline_around("cltensor name=filter");
  g_autoptr(GstSample) usual = next_tensor(pipeline);
  assert_shape(usual, "float32", "640:640:3:1", sizeof(float) * 3 * 640 * 640);
  assert_float(usual, 0, 114 / 255.0);

  g_object_set(pipeline_element(pipeline, "filter"), "width", 6, "height", 3, NULL);
  g_autoptr(GstSample) small = next_tensor(pipeline);
  assert_shape(small, "float32", "6:3:3:1", sizeof(float) * 3 * 18);
  assert_float(small, 0, colour[0] / 255.0);
  assert_float(small, 18, colour[1] / 255.0);

  /* This one leaves the caps as they are. */
  set(pipeline, "order", "bgr");
  g_autoptr(GstSample) reversed = next_tensor(pipeline);
  assert_float(reversed, 0, colour[2] / 255.0);

  set(pipeline, "layout", "nhwc");
  g_autoptr(GstSample) packed = next_tensor(pipeline);
  assert_shape(packed, "float32", "3:6:3:1", sizeof(float) * 3 * 18);
  assert_float(packed, 1, colour[1] / 255.0);

  set(pipeline, "order", "gray");
  set(pipeline, "type", "uint8");
  g_autoptr(GstSample) gray = next_tensor(pipeline);
  assert_shape(gray, "uint8", "1:6:3:1", 18);
}
GST_END_TEST

static double number_in(GstBuffer *buffer, const char *name) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstCLTensorMeta");
  double number = NAN;
  fail_unless(meta && gst_structure_get_double(gst_custom_meta_get_structure(meta), name, &number));
  return number;
}

GST_START_TEST(the_meta_says_where_the_picture_lies) {
  static const struct {
    const char *fit;
    int pixel_aspect;
    ClpRect crop;
    double scale_x, scale_y, offset_x, offset_y;
  } cases[] = {
      {"letterbox", 1, {0}, 0.5, 0.5, 0, 8},
      {"letterbox", 2, {0}, 0.5, 0.25, 0, 12},
      {"stretch", 1, {0}, 0.5, 1, 0, 0},
      {"crop", 1, {0}, 1, 1, -16, 0},
      {"letterbox", 1, {20, 4, 16, 16}, 2, 2, -40, -8},
  };
  const ClpRect box = {24, 8, 8, 4};
  g_autoptr(TestImage) input = flat_frame();
  g_autoptr(Pipeline) pipeline = pipeline_around("cltensor name=filter width=32 height=32");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    gst_buffer_add_video_region_of_interest_meta(buffer, "box", box.x, box.y, box.width,
                                                 box.height);
    if (cases[i].crop.width)
      add_crop_meta(buffer, cases[i].crop);
    input->info.par_n = cases[i].pixel_aspect;
    set(pipeline, "fit", cases[i].fit);
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    buffer = gst_sample_get_buffer(sample);
    fail_unless_equals_float(number_in(buffer, "scale-x"), cases[i].scale_x);
    fail_unless_equals_float(number_in(buffer, "scale-y"), cases[i].scale_y);
    fail_unless_equals_float(number_in(buffer, "offset-x"), cases[i].offset_x);
    fail_unless_equals_float(number_in(buffer, "offset-y"), cases[i].offset_y);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta_id(buffer, 0);
    fail_unless_equals_float(region->x, box.x * cases[i].scale_x + cases[i].offset_x);
    fail_unless_equals_float(region->y, box.y * cases[i].scale_y + cases[i].offset_y);
  }
}
GST_END_TEST

GST_START_TEST(bad_numbers_are_refused) {
  static const char *const bad[][2] = {{"std", "0"},     {"std", "1,0,1"}, {"std", "1e-60"},
                                       {"std", "1,2"},   {"mean", "nan"},  {"mean", "1,,3"},
                                       {"mean", "0.5x"}, {"mean", "1e60"}};
  for (guint i = 0; i < G_N_ELEMENTS(bad); i++) {
    g_autofree char *words = g_strdup_printf("%s: \"%s\"", bad[i][0], bad[i][1]);
    g_autoptr(Pipeline) pipeline =
        pipeline_around("cltensor name=filter width=6 height=3 mean=\"0.5, 0.25, 0\" std=2");
    set(pipeline, bad[i][0], bad[i][1]);
    g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
    fail_unless(g_strv_length(warnings) == 1 && strstr(warnings[0], words), "%s", words);
    g_autoptr(GstSample) sample = next_tensor(pipeline);
    assert_float(sample, 18, (colour[1] / 255.0 - 0.25) / 2);

    pipeline_set_state(pipeline, GST_STATE_NULL);
    set(pipeline, bad[i][0], bad[i][1]);
    fail_unless(gst_element_set_state(pipeline->bin, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
    pipeline_expect_error(pipeline, words);
  }
}
GST_END_TEST

GST_START_TEST(a_tensor_can_stay_on_the_device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_around("cltensor width=6 height=3 ! other/tensors(memory:CLMemory)");
  test_shim_reset(sizeof(float) * 3 * 18);
  g_autoptr(GstSample) sample = next_tensor(pipeline);
  gsize offset;
  fail_unless(gst_cl_memory_get_cl_mem(sample_memory(sample), &offset, NULL, NULL) != NULL);
  fail_unless_equals_int(test_shim_downloads(), 0);
  assert_float(sample, 0, colour[0] / 255.0);
}
GST_END_TEST

static Suite *tensors_suite(void) {
  Suite *suite = suite_create("tensors");
  TCase *tcase = add_pipeline_case(suite, "tensors");
  tcase_add_test(tcase, the_shape_changes_while_playing);
  tcase_add_test(tcase, the_meta_says_where_the_picture_lies);
  tcase_add_test(tcase, bad_numbers_are_refused);
  tcase_add_test(tcase, a_tensor_can_stay_on_the_device);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, tensors_suite);
}
