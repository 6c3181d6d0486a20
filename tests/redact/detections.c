/* SPDX-License-Identifier: MIT */
/* Boxes in the analytics meta of GStreamer 1.24 and later. `./run newest` has one. */
#include "redact.h"

#if HAVE_ANALYTICS

#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>

static GstAnalyticsRelationMeta *relations_of(GstBuffer *buffer) {
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  return meta ? meta : gst_buffer_add_analytics_relation_meta(buffer);
}

static void add_detection(GstBuffer *buffer, const char *type, RefBox box) {
  GstAnalyticsODMtd added;
  fail_unless(gst_analytics_relation_meta_add_od_mtd(
      relations_of(buffer), g_quark_from_string(type), (int)box.x, (int)box.y, (int)box.width,
      (int)box.height, 0.5F, &added));
}

GST_START_TEST(detections_are_hidden_after_a_scale_or_turn) {
  assert_hidden_after_moving(add_detection, __i__);
}
GST_END_TEST

GST_START_TEST(a_thousand_detections_are_hidden_by_type) {
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 40, 25);
  test_image_fill_level(input, 255);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  for (int i = 0; i < 1000; i++)
    add_detection(buffer, i % 7 ? "face" : "car", (RefBox){i % 40, i / 40, 1, 1});
  g_autoptr(TestRunner) runner = test_runner_new(
      "clconvertscale video-direction=180 ! cllut ! clredact method=fill margin=0 roi-type=face");
  g_autoptr(TestImage) output = redact_buffer(runner, input, buffer);
  for (int i = 0; i < 1000; i++)
    fail_unless_equals_int(output->components[0].samples[999 - i], i % 7 ? 0 : 255);
}
GST_END_TEST

GST_START_TEST(classes_and_tracks_stay_with_a_moved_box) {
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 64, 48);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  add_detection(buffer, "cropped", (RefBox){0, 0, 4, 4});
  add_detection(buffer, "face", (RefBox){20, 10, 8, 4});
  GstAnalyticsRelationMeta *meta = relations_of(buffer);
  GstAnalyticsMtd box, label, track;
  gst_analytics_relation_meta_add_one_cls_mtd(meta, 0.25F, g_quark_from_string("adult"), &label);
  gst_analytics_relation_meta_add_tracking_mtd(meta, 77, GST_SECOND, &track);
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, 1, label.id);
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, 1, track.id);
  g_autoptr(TestRunner) runner = test_runner_new("clconvertscale left=6");
  test_runner_set_info(runner, &input->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, buffer);

  meta = gst_buffer_get_analytics_relation_meta(output);
  fail_unless_equals_int(gst_analytics_relation_get_length(meta), 3);
  gpointer states[3] = {NULL};
  fail_unless(
      gst_analytics_relation_meta_iterate(meta, states, gst_analytics_od_mtd_get_mtd_type(), &box));
  int x, y, width, height;
  float confidence;
  gst_analytics_od_mtd_get_location(&box, &x, &y, &width, &height, &confidence);
  fail_unless(x == 14 && y == 10 && width == 8 && height == 4 && confidence == 0.5F);
  fail_unless(gst_analytics_relation_meta_get_direct_related(
      meta, box.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_cls_mtd_get_mtd_type(),
      states + 1, &label));
  fail_unless_equals_string(g_quark_to_string(gst_analytics_cls_mtd_get_quark(&label, 0)), "adult");
  fail_unless(gst_analytics_relation_meta_get_direct_related(
      meta, box.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_tracking_mtd_get_mtd_type(),
      states + 2, &track));
  guint64 id;
  GstClockTime first_seen, last_seen;
  gboolean is_lost;
  gst_analytics_tracking_mtd_get_info(&track, &id, &first_seen, &last_seen, &is_lost);
  fail_unless(id == 77 && first_seen == GST_SECOND && !is_lost);
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 26, 0)
/* A flat box on its end. */
GST_START_TEST(a_turned_detection_is_hidden) {
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 64, 48);
  test_image_fill_level(input, 255);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  GstAnalyticsODMtd added;
  gst_analytics_relation_meta_add_oriented_od_mtd(relations_of(buffer), 0, 12, 20, 40, 8, G_PI_2, 1,
                                                  &added);
  g_autoptr(TestRunner) runner = test_runner_new("clredact method=fill margin=0");
  g_autoptr(TestImage) output = redact_buffer(runner, input, buffer);
  for (int y = 4; y < 44; y++)
    for (int x = 28; x < 36; x++)
      fail_unless(*test_image_at(output, 0, x, y) == 0, "%d,%d is not hidden", x, y);
  fail_unless_equals_int(*test_image_at(output, 0, 14, 24), 255);
}
GST_END_TEST
#endif

void add_detection_tests(TCase *tcase) {
  tcase_add_loop_test(tcase, detections_are_hidden_after_a_scale_or_turn, 0, 8);
  tcase_add_test(tcase, a_thousand_detections_are_hidden_by_type);
  tcase_add_test(tcase, classes_and_tracks_stay_with_a_moved_box);
#if GST_CHECK_VERSION(1, 26, 0)
  tcase_add_test(tcase, a_turned_detection_is_hidden);
#endif
}

#else

static gboolean start_meta(G_GNUC_UNUSED GstMeta *meta, G_GNUC_UNUSED gpointer params,
                           G_GNUC_UNUSED GstBuffer *buffer) {
  return TRUE;
}

GST_START_TEST(a_frame_with_unreadable_detections_is_not_passed_on) {
  GType api = gst_meta_api_type_register("GstAnalyticsRelationMetaAPI", (const char *[]){NULL});
  const GstMetaInfo *info =
      gst_meta_register(api, "GstAnalyticsRelationMeta", sizeof(GstMeta), start_meta, NULL, NULL);
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 8, 8);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  gst_buffer_add_meta(buffer, info, NULL);
  g_autoptr(TestRunner) runner = test_runner_new("clredact");
  test_runner_set_info(runner, &input->info);
  fail_unless_equals_int(gst_harness_push(runner->harness, buffer), GST_FLOW_ERROR);
  fail_unless_equals_int(gst_harness_buffers_received(runner->harness), 0);
  g_autofree char *error = test_runner_take_error(runner);
  fail_unless(error && strstr(error, "analytics meta"));
}
GST_END_TEST

void add_detection_tests(TCase *tcase) {
  g_print("SKIP: gstreamer-analytics-1.0 is not installed\n");
  tcase_add_test(tcase, a_frame_with_unreadable_detections_is_not_passed_on);
}

#endif
