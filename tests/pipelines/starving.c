/* SPDX-License-Identifier: MIT */
/* A source with few buffers, such as a camera, gets each one back at once, whatever lies
 * downstream.
 */
#include "pipeline.h"

#define CAMERA_BUFFERS 2
#define N_FRAMES 12
#define HOARD "queue min-threshold-buffers=10"

static GstPadProbeReturn stall(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                               G_GNUC_UNUSED gpointer data) {
  return GST_PAD_PROBE_OK;
}

/* What follows `cllut`. The element named `gate` lets no frame out until all have gone in. */
static const char *const hoarders[] = {
    "queue name=gate ! cllut",
    "queue leaky=downstream name=gate ! cllut",
    "queue2 name=gate ! cllut",
    "multiqueue max-size-buffers=100 ! identity name=gate ! cllut",
    "clconvertscale ! queue name=gate ! cllut",
    "clstats ! queue name=gate ! cllut",
    "cllut ! tee name=t ! cllut ! fakesink async=false t. ! queue name=gate ! cllut",
    "( queue name=gate ) ! cllut",
    "videorate ! queue name=gate ! cllut",
    (ON_DEVICE " ! queue name=gate ! cllut"),
};

static void feed_and_check(Pipeline *pipeline, gboolean offered, const char *gate) {
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)test_image_free);
  for (guint i = 0; i < N_FRAMES; i++)
    g_ptr_array_add(inputs, small_frame(i));
  TestImage *first = inputs->pdata[0];
  first->info.fps_n = 25;
  GstPad *pad = gate ? pipeline_pad(pipeline, gate, "src") : NULL;
  gulong block = pad ? gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER,
                                         stall, NULL, NULL)
                     : 0;
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&first->info);
  gst_app_src_set_caps(GST_APP_SRC(pipeline_element(pipeline, "in")), caps);
  pipeline->info = first->info;
  GstBufferPool *pool = start_pool(gst_video_buffer_pool_new(), &first->info, CAMERA_BUFFERS);
  for (guint i = 0; i < N_FRAMES; i++) {
    ((TestImage *)inputs->pdata[i])->info = first->info;
    pipeline_push_pooled(pipeline, pool, inputs->pdata[i]);
    /* By the fourth, the first has come back, so the caps are agreed. */
    if (offered && i == CAMERA_BUFFERS + 1) {
      stop_pool(pool);
      pool = pipeline_offered_pool(pipeline, &first->info, CAMERA_BUFFERS);
    }
  }
  if (pad)
    gst_pad_remove_probe(pad, block);
  pipeline_finish(pipeline);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(&fixed_threshold, inputs->pdata[i], output);
  }
  stop_pool(pool);
}

GST_START_TEST(frames_that_wait_hold_no_camera_buffer) {
  for (int offered = 0; offered < 2; offered++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_around("%s ! %s", fixed_threshold.launch, hoarders[__i__]);
    feed_and_check(pipeline, offered, "gate");
  }
}
GST_END_TEST

GST_START_TEST(a_queue_can_reach_its_threshold) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! " HOARD " ! cllut", fixed_threshold.launch);
  feed_and_check(pipeline, FALSE, NULL);
}
GST_END_TEST

static guint passes_for_a_frame(const char *before) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 64, 8, TEST_CONTENT_PHOTO, 1);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s clthreshold ! queue ! clthreshold", before);
  test_image_free(pipeline_process(pipeline, input));
  test_shim_reset(G_MAXSIZE);
  test_image_free(pipeline_process(pipeline, input));
  return test_shim_launches("map");
}

GST_START_TEST(a_chain_fuses_across_a_queue_if_its_source_is_ours) {
  fail_unless_equals_int(passes_for_a_frame(""), device_has_own_memory() ? 1 : 2);
  fail_unless_equals_int(passes_for_a_frame("clclahe !"), 1);
}
GST_END_TEST

static Suite *starving_suite(void) {
  Suite *suite = suite_create("starving");
  TCase *tcase = add_pipeline_case(suite, "starving");
  tcase_add_loop_test(tcase, frames_that_wait_hold_no_camera_buffer, 0, G_N_ELEMENTS(hoarders));
  tcase_add_test(tcase, a_queue_can_reach_its_threshold);
  tcase_add_test(tcase, a_chain_fuses_across_a_queue_if_its_source_is_ours);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, starving_suite);
}
