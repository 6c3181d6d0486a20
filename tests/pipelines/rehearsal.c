/* SPDX-License-Identifier: MIT */
/* Every kernel that the frames use is built before the first, no other is, and the bus is told. */
#include "pipeline.h"

#define CURVE "cllut points=0:9,99:140,255:250"

static const struct {
  const char *format, *launch;
} chains[] = {
    {"GRAY8", "clhisteq ! " CURVE " ! clthreshold"},
    {"NV12", CURVE " ! cllevels auto=true smoothing=0.5 ! clhisteq ! clthreshold method=otsu"},
    {"NV12", "clhisteq ! queue ! " CURVE " ! queue ! clthreshold"},
    {"NV12", "clhisteq ! clstats ! " CURVE},
    {"NV12", "clhisteq ! clstats"},
    {"NV12", "clhisteq ! videoconvert ! " CURVE},
    {"NV12", "clhisteq ! " CURVE " ! clclahe ! clhisteq ! queue ! " CURVE},
    {"NV12", "clhisteq ! tee name=t ! " CURVE " ! fakesink async=false t. ! clthreshold"},
    {"NV12", "clhisteq ! tee name=t ! fakesink async=false t. ! " CURVE},
    {"NV12,interlace-mode=mixed", "clhisteq ! " CURVE},
    {"NV12",
     "clhisteq ! " CURVE " ! clconvertscale ! video/x-raw,format=RGBA,width=40 ! clthreshold"},
    {"NV12", "clhisteq ! clconvertscale ! " CURVE " ! clconvertscale"},
    {"NV12",
     "clhisteq ! clconvertscale ! video/x-raw,width=40 ! clhisteq ! cltensor width=40 height=24"},
    {"RGBA", CURVE " ! clhisteq ! " CURVE},
    {"GRAY16_LE", "cllevels auto=true ! video/x-raw,format=GRAY8 ! clhisteq ! clcolormap"},
};

static GstPadProbeReturn count_from_here(G_GNUC_UNUSED GstPad *pad,
                                         G_GNUC_UNUSED GstPadProbeInfo *info, gpointer built) {
  *(guint *)built = test_shim_calls("clCreateKernel");
  test_shim_reset(G_MAXSIZE);
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST(just_the_kernels_in_use_are_built_beforehand) {
  g_autoptr(GstCLContext) context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  g_autoptr(Pipeline) pipeline = pipeline_new_alone(
      MOVING_SOURCE
      " name=source num-buffers=4 ! video/x-raw,width=96,height=64,format=%s ! %s ! " APP_SINK,
      chains[__i__].format, chains[__i__].launch);
  guint built = 0;
  pipeline_use_context(pipeline, context);
  gst_pad_add_probe(pipeline_pad(pipeline, "source", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                    count_from_here, &built, NULL);
  test_shim_reset(G_MAXSIZE);
  pipeline_play(pipeline);
  pipeline_finish(pipeline);
  fail_unless(built > 0);
  fail_unless(test_shim_calls("clBuildProgram") == 0, "%s builds late", pipeline->launch);
  fail_unless(test_shim_kernels_used() == built, "%s uses %u of %u kernels", pipeline->launch,
              test_shim_kernels_used(), built);
}
GST_END_TEST

/* The types of the progress messages so far, as a word: Start, Continue, Complete (done), Error. */
static char *take_progress(Pipeline *pipeline) {
  GString *types = g_string_new(NULL);
  for (GstMessage *message; (message = g_async_queue_try_pop(pipeline->progress));
       gst_message_unref(message)) {
    GstProgressType type;
    g_autofree char *code = NULL;
    gst_message_parse_progress(message, &type, &code, NULL);
    fail_unless_equals_string(code, "compile");
    g_string_append_c(types, "SCD?E"[type]);
  }
  return g_string_free(types, FALSE);
}

GST_START_TEST(compiling_is_announced) {
  test_shim_rename_platforms("A driver whose binaries are cached");
  g_autoptr(GstCLContext) context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  test_shim_refuse_binaries();
  for (int again = 0; again < 2; again++) {
    g_autoptr(Pipeline) pipeline = pipeline_new_alone(
        MOVING_SOURCE " is-live=true num-buffers=2 ! " SMALL_CAPS " ! clhisteq ! " APP_SINK);
    pipeline_use_context(pipeline, context);
    pipeline_play(pipeline);
    g_autoptr(GPtrArray) frames = pipeline_pull_all(pipeline);
    g_autofree char *types = take_progress(pipeline);
    fail_unless_equals_int(frames->len, 2);
    fail_unless(g_regex_match_simple(again ? "^$" : "^(SC*D)+$", types, 0, 0), "%s", types);
  }
}
GST_END_TEST

GST_START_TEST(a_failed_build_refuses_the_caps_each_time_and_ends_its_progress) {
  g_autoptr(Pipeline) pipeline = pipeline_around("clkernel name=it source=\"float4 pixel(oops\"");
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&input->info);
  GstPad *pad = pipeline_pad(pipeline, "it", "sink");
  gst_pad_send_event(pad, gst_event_new_stream_start("frames"));
  for (int again = 0; again < 2; again++)
    fail_if(gst_pad_send_event(pad, gst_event_new_caps(caps)));
  pipeline_expect_error(pipeline, "oops");
  g_autofree char *types = take_progress(pipeline);
  fail_unless(g_regex_match_simple("^(SE)+$", types, 0, 0), "%s", types);
}
GST_END_TEST

static Suite *rehearsal_suite(void) {
  Suite *suite = suite_create("rehearsal");
  TCase *tcase = add_pipeline_case(suite, "rehearsal");
  if (test_has_element("videotestsrc")) {
    tcase_add_loop_test(tcase, just_the_kernels_in_use_are_built_beforehand, 0,
                        G_N_ELEMENTS(chains));
    tcase_add_test(tcase, compiling_is_announced);
  }
  tcase_add_test(tcase, a_failed_build_refuses_the_caps_each_time_and_ends_its_progress);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, rehearsal_suite);
}
