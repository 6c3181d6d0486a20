/* SPDX-License-Identifier: MIT */
/* Frames in CUDA memory come out as they do by way of the host, and never go there. */
#include "support.h"

#include "gst/cl/importer.h"

static void assert_no_trip_through_the_host(const char *launch) {
  fail_unless(test_shim_uploads() + test_shim_downloads() == 0, "%s: %u uploads and %u downloads",
              launch, test_shim_uploads(), test_shim_downloads());
}

static void assert_same_frame(GstSample *actual, GstSample *expected, const char *launch) {
  g_autoptr(TestImage) got = sample_image(actual);
  g_autoptr(TestImage) wanted = sample_image(expected);
  test_assert_image_equal(got, wanted, launch);
  fail_unless_equals_uint64(GST_BUFFER_PTS(gst_sample_get_buffer(actual)),
                            GST_BUFFER_PTS(gst_sample_get_buffer(expected)));
}

/* The first frame is not counted, since tables travel with it. */
static void check(const char *launch, const GstVideoInfo *info, gboolean from_cuda,
                  gboolean to_cuda) {
  g_autoptr(Pipeline) plain = pipeline_around("%s", launch);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! %s", launch, to_cuda ? IN_CUDA : IN_HOST);
  g_autoptr(TestImage) input = test_image_new_for_info(info);
  for (guint i = 0; i < 3; i++) {
    test_image_fill(input, TEST_CONTENT_NOISE, i);
    pipeline_push(plain, input);
    g_autoptr(GstSample) expected = pipeline_pull_sample(plain, "out");
    test_shim_reset(info->size / 2);
    if (from_cuda)
      push_in_cuda(pipeline, suite_cuda_context(), input);
    else
      pipeline_push(pipeline, input);
    g_autoptr(GstSample) actual = pipeline_pull_sample(pipeline, "out");
    fail_unless(sample_is_in_cuda(actual) == to_cuda, "%s", launch);
    fail_unless(i == 0 || (test_shim_uploads() == !from_cuda && test_shim_downloads() == !to_cuda),
                "%s: %u uploads and %u downloads", launch, test_shim_uploads(),
                test_shim_downloads());
    assert_same_frame(actual, expected, launch);
  }
}

GST_START_TEST(an_element_takes_and_gives_cuda_memory) {
  const Subject *subject = subject_at(__i__);
  /* Larger than the lists that some elements read back. */
  g_autoptr(TestImage) model = test_image_new(GST_VIDEO_FORMAT_NV12, 384, 256);
  if (subject->launch && !subject->input_formats && !subject->output_caps &&
      !subject->output_formats)
    check(subject->launch, &model->info, TRUE, TRUE);
}
GST_END_TEST

GST_START_TEST(every_pad_of_video_lists_cuda_memory) {
  g_autoptr(GstCaps) cuda = gst_caps_from_string(IN_CUDA);
  g_autoptr(GstCaps) colour = gst_caps_from_string(IN_HOST ",format={NV12,RGBA}");
  for (const char *const *name = element_names; *name; name++) {
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make(*name, NULL));
    for (GList *pad = element->pads; pad; pad = pad->next) {
      g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(pad->data);
      fail_unless(gst_caps_can_intersect(caps, cuda) == gst_caps_can_intersect(caps, colour),
                  "%s:%s", GST_DEBUG_PAD_NAME(pad->data));
    }
  }
}
GST_END_TEST

/* When the test maps its memory, GStreamer 1.22 loses I420's last plane at an odd height, and the
 * last sample of packed 4:2:2 at an odd width. */
GST_START_TEST(every_format_arrives_at_an_odd_width) {
  g_autofree char *text = g_strconcat(IN_HOST ",format=", gst_cl_importers[0]->formats, NULL);
  g_autoptr(GstCaps) caps = gst_caps_from_string(text);
  const GValue *formats = gst_structure_get_value(gst_caps_get_structure(caps, 0), "format");
  for (guint i = 0; i < gst_value_list_get_size(formats); i++) {
    const char *name = g_value_get_string(gst_value_list_get_value(formats, i));
    int width = g_str_equal(name, "YUY2") || g_str_equal(name, "UYVY") ? 82 : 83;
    g_autoptr(TestImage) model = test_image_new(gst_video_format_from_string(name), width, 46);
    check(INVERT, &model->info, TRUE, TRUE);
  }
}
GST_END_TEST

GST_START_TEST(either_side_may_be_in_the_host) {
  g_autoptr(TestImage) model = small_frame(0);
  check(main_chain.launch, &model->info, TRUE, FALSE);
  check(main_chain.launch, &model->info, FALSE, TRUE);
  check("clconvertscale", &model->info, TRUE, FALSE);
  check("clconvertscale", &model->info, FALSE, TRUE);
}
GST_END_TEST

GST_START_TEST(three_elements_make_no_trip_through_the_host) {
  g_autoptr(TestImage) model = test_image_new(GST_VIDEO_FORMAT_NV12, 640, 360);
  check("clhisteq ! clblur ! queue ! " INVERT, &model->info, TRUE, TRUE);
}
GST_END_TEST

GST_START_TEST(a_tensor_is_made_from_cuda_memory) {
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(Pipeline) plain = pipeline_around("cltensor width=32 height=32");
  g_autoptr(Pipeline) pipeline = pipeline_around("cltensor width=32 height=32");
  pipeline_push(plain, input);
  g_autoptr(GstSample) expected = pipeline_pull_sample(plain, "out");
  test_shim_reset(input->info.size);
  push_in_cuda(pipeline, suite_cuda_context(), input);
  g_autoptr(GstSample) actual = pipeline_pull_sample(pipeline, "out");
  fail_unless_equals_int(test_shim_uploads(), 0);
  GstMapInfo map;
  fail_unless(gst_buffer_map(gst_sample_get_buffer(expected), &map, GST_MAP_READ));
  gst_check_buffer_data(gst_sample_get_buffer(actual), map.data, map.size);
  gst_buffer_unmap(gst_sample_get_buffer(expected), &map);
}
GST_END_TEST

static Pipeline *decode(const char *size, const char *before, const char *after) {
  Pipeline *pipeline = pipeline_new(
      MOVING_SOURCE " num-buffers=12 ! video/x-raw,format=I420,%s ! x264enc speed-preset=ultrafast "
                    "threads=1 ! h264parse ! nvh264dec %s ! clhisteq ! clblur ! " INVERT
                    " ! %s ! " APP_SINK,
      size, before, after);
  pipeline_play(pipeline);
  return pipeline;
}

GST_START_TEST(decoded_frames_stay_on_the_gpu) {
  const char *size = __i__ ? "width=3840,height=2160" : "width=1920,height=1080";
  if (!test_has_element("nvh264dec") || !test_has_element("x264enc"))
    return;
  g_autoptr(Pipeline) plain = decode(size, "! " IN_HOST, IN_HOST);
  g_autoptr(GPtrArray) expected = pipeline_pull_all(plain);
  test_shim_reset(1 << 16);
  g_autoptr(Pipeline) pipeline = decode(size, "", IN_CUDA);
  g_autoptr(GPtrArray) actual = pipeline_pull_all(pipeline);
  assert_no_trip_through_the_host(pipeline->launch);
  fail_unless(expected->len == 12 && actual->len == 12);
  for (guint i = 0; i < actual->len; i++)
    test_assert_image_equal(actual->pdata[i], expected->pdata[i], size);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("cuda-frames");
  TCase *tcase = add_pipeline_case(suite, "frames");
  tcase_add_loop_test(tcase, an_element_takes_and_gives_cuda_memory, 0, count_subjects());
  tcase_add_test(tcase, every_pad_of_video_lists_cuda_memory);
  tcase_add_test(tcase, every_format_arrives_at_an_odd_width);
  tcase_add_test(tcase, either_side_may_be_in_the_host);
  tcase_add_test(tcase, three_elements_make_no_trip_through_the_host);
  tcase_add_test(tcase, a_tensor_is_made_from_cuda_memory);
  tcase_add_loop_test(tcase, decoded_frames_stay_on_the_gpu, 0, is_stand_in() ? 0 : 2);
  return suite;
}

int main(int argc, char **argv) {
  return run_cuda_suite(argc, argv, make_suite, NULL);
}
