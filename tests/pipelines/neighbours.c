/* SPDX-License-Identifier: MIT */
/* Real elements on either side. Each line runs with the filter and without it, and the reference
 * makes up the difference. */
#include "pipeline.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define N_FRAMES 6
#define FRAMES MOVING_SOURCE " num-buffers=" G_STRINGIFY(N_FRAMES)
/* Whole JPEG blocks, or jpegenc would read the padding. */
#define I420_CAPS "video/x-raw,format=I420,width=112,height=80,framerate=25/1"
#define H264 "x264enc threads=1 speed-preset=veryfast bframes=2 ! avdec_h264"

#ifdef __SANITIZE_ADDRESS__
/* compositor and fontconfig leak, with stacks too short to suppress. The shim and GStreamer's leak
 * tracer still watch our own objects. */
int __lsan_is_turned_off(void) {
  return 1;
}
#endif

typedef struct {
  const char *elements; /* that must be installed */
  const char *launch;
} Neighbour;

static const Neighbour upstream[] = {
    {"x264enc avdec_h264", FRAMES " ! " I420_CAPS " ! " H264},
    {"jpegenc jpegdec", FRAMES " ! " I420_CAPS " ! jpegenc ! jpegdec"},
    {"videocrop", FRAMES " ! " SMALL_CAPS " ! videocrop left=6 top=4 right=2 bottom=10"},
    {"videoscale", FRAMES " ! " SMALL_CAPS " ! videoscale ! video/x-raw,width=50,height=90"},
    {"compositor",
     FRAMES " ! " SMALL_CAPS " ! compositor sink_0::xpos=8 ! video/x-raw,format=NV12"},
    {"textoverlay", FRAMES " ! " SMALL_CAPS " ! textoverlay text=Text font-desc=Sans,90"},
    {"glupload gldownload", FRAMES " ! " SMALL_CAPS " ! glupload ! glcolorconvert ! "
                                   "video/x-raw(memory:GLMemory),format=RGBA ! gldownload"},
};

static const Neighbour downstream[] = {
    {"x264enc avdec_h264", H264},
    {"jpegenc jpegdec", "jpegenc ! jpegdec"},
    {"videocrop", "videocrop left=6 top=4 right=2 bottom=10"},
    {"videoscale", "videoscale ! video/x-raw,width=50,height=90"},
    {"videoconvert", "videoconvert ! video/x-raw,format=BGRx"},
    {"compositor", "compositor sink_0::xpos=8 ! video/x-raw,format=NV12"},
    {"textoverlay", "textoverlay text=Text font-desc=Sans,90"},
    {"videobalance", "videobalance contrast=0.5"},
    /* These pass the allocation query on, so they get frames that are not rendered yet. */
    {"textoverlay", "textoverlay text=Text font-desc=Sans,90 ! cllut"},
    {"videobalance", "videobalance contrast=0.5 ! cllut"},
    {"videocrop", "videocrop left=6 top=4 ! cllut"},
    {"glupload gldownload",
     "glupload ! glcolorconvert ! video/x-raw(memory:GLMemory),format=RGBA ! gldownload"},
};

static gboolean gl_starts(void) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone("videotestsrc num-buffers=1 ! glupload ! gldownload ! fakesink");
  gboolean starts =
      gst_element_set_state(pipeline->bin, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE &&
      pipeline_wait_for_end(pipeline);
  gst_element_set_state(pipeline->bin, GST_STATE_NULL);
  g_strfreev(pipeline_take_texts(pipeline->errors));
  g_strfreev(pipeline_take_texts(pipeline->warnings));
  if (!starts)
    g_print("SKIP: OpenGL does not start\n");
  return starts;
}

static gboolean can_run(const char *elements) {
  g_auto(GStrv) names = g_strsplit(elements, " ", -1);
  for (char **name = names; *name; name++)
    if (!test_has_element(*name))
      return FALSE;
  return test_has_element("videotestsrc") && (!strstr(elements, "glupload") || gl_starts());
}

/* Frees the pipeline. */
static GPtrArray *frames_of(Pipeline *pipeline) {
  pipeline_play(pipeline);
  GPtrArray *frames = pipeline_pull_all(pipeline);
  fail_unless(frames->len == N_FRAMES, "%s gave %u frames", pipeline->launch, frames->len);
  pipeline_free(pipeline);
  return frames;
}

static void check_frames(const Filter *filter, const GPtrArray *inputs, const GPtrArray *outputs) {
  for (guint i = 0; i < inputs->len; i++)
    filter_assert_output(filter, inputs->pdata[i], outputs->pdata[i]);
}

GST_START_TEST(after_a_real_element) {
  const char *source = upstream[__i__].launch;
  if (!can_run(upstream[__i__].elements))
    return;
  g_autoptr(GPtrArray) inputs =
      frames_of(pipeline_new("%s ! identity ! video/x-raw ! " APP_SINK, source));
  for (int f = 0; f < n_filters; f++) {
    g_autoptr(GPtrArray) outputs =
        frames_of(pipeline_new("%s ! %s ! queue ! cllut ! " APP_SINK, source, filters[f].launch));
    check_frames(&filters[f], inputs, outputs);
  }
}
GST_END_TEST

/* Puts the reference's frame in the place of the filter's. */
static GstPadProbeReturn apply_reference(GstPad *pad, GstPadProbeInfo *info, gpointer filter) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  g_autoptr(GstBuffer) buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  g_autoptr(GstSample) sample = gst_sample_new(buffer, caps, NULL, NULL);
  g_autoptr(TestImage) input = sample_image(sample);
  g_autoptr(TestImage) output = filter_expect(filter, input);
  info->data = test_image_to_buffer(output, TEST_LAYOUT_DEFAULT);
  gst_buffer_copy_into(info->data, buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST(before_a_real_element) {
  const char *sink = downstream[__i__].launch;
  if (!can_run(downstream[__i__].elements))
    return;
  for (int f = 0; f < n_filters; f++) {
    /* Downstream would magnify a difference of 1 from the reference. */
    if (filters[f].tolerance > 0)
      continue;
    Pipeline *stand_in =
        pipeline_new(FRAMES " ! " I420_CAPS " ! " NO_POOL
                            " name=filter ! %s ! identity ! video/x-raw ! " APP_SINK,
                     sink);
    gst_pad_add_probe(pipeline_pad(stand_in, "filter", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                      apply_reference, (gpointer)&filters[f], NULL);
    g_autoptr(GPtrArray) expected = frames_of(stand_in);
    g_autoptr(GPtrArray) actual = frames_of(
        pipeline_new(FRAMES " ! " I420_CAPS " ! %s ! %s ! identity ! video/x-raw ! " APP_SINK,
                     filters[f].launch, sink));
    g_autofree char *label = g_strdup_printf("%s ! %s", filters[f].launch, sink);
    for (guint i = 0; i < N_FRAMES; i++)
      test_assert_image_equal(actual->pdata[i], expected->pdata[i], label);
  }
}
GST_END_TEST

/* This sink takes GstVideoCropMeta, which would let videocrop leave its frames whole. */
GST_START_TEST(clstats_measures_the_cropped_picture) {
  if (!can_run("videobox videocrop fakevideosink"))
    return;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=GRAY8,width=64,height=8 ! "
      "videobox left=-64 fill=black ! videocrop left=64 ! clstats name=stats ! "
      "fakevideosink name=sink");
  pipeline_set_state(pipeline, GST_STATE_PAUSED);
  g_autoptr(GstSample) sample = NULL;
  g_object_get(pipeline_element(pipeline, "sink"), "last-sample", &sample, NULL);
  GstCustomMeta *meta = gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), "GstCLStatsMeta");
  const GValue *lowest = gst_structure_get_value(gst_custom_meta_get_structure(meta), "min");
  fail_unless(g_value_get_uint(gst_value_array_get_value(lowest, 0)) >= 235);
}
GST_END_TEST

static Pipeline *player_of(const char *path, const char *filter) {
  Pipeline *player = pipeline_new("playbin flags=video");
  g_autofree char *uri = gst_filename_to_uri(path, NULL);
  GstElement *sink = gst_parse_launch(APP_SINK, NULL);
  g_object_set(player->bin, "uri", uri, "video-sink", sink, NULL);
  if (filter)
    g_object_set(player->bin, "video-filter", gst_parse_bin_from_description(filter, TRUE, NULL),
                 NULL);
  pipeline_set_state(player, GST_STATE_PAUSED);
  return player;
}

GST_START_TEST(as_playbins_video_filter) {
  g_autofree char *path = NULL;
  if (!can_run("playbin x264enc avdec_h264 matroskamux"))
    return;
  close(g_file_open_tmp("clfilters-XXXXXX.mkv", &path, NULL));
  g_autoptr(Pipeline) writer = pipeline_new(
      FRAMES " ! " I420_CAPS " ! x264enc ! matroskamux ! filesink location=\"%s\"", path);
  pipeline_play(writer);
  pipeline_finish(writer);
  pipeline_set_state(writer, GST_STATE_NULL);

  g_autoptr(GPtrArray) inputs = frames_of(player_of(path, NULL));
  for (int f = 0; f <= n_filters; f++) {
    const Filter *filter = f < n_filters ? &filters[f] : &main_chain;
    g_autoptr(GPtrArray) outputs = frames_of(player_of(path, filter->launch));
    check_frames(filter, inputs, outputs);
  }
  g_remove(path);
}
GST_END_TEST

/* Camera footage, whose decoder keeps reference frames in our pool. */
GST_START_TEST(after_decodebin_on_a_real_clip) {
  g_autofree char *path = test_find_shared_data("bottles.mp4");
  if (!path || !can_run("decodebin qtdemux avdec_h264"))
    return;
  g_autoptr(Pipeline) plain =
      pipeline_new("filesrc location=\"%s\" ! decodebin ! " APP_SINK " max-buffers=2", path);
  g_autoptr(Pipeline) filtered =
      pipeline_new("filesrc location=\"%s\" ! decodebin ! %s ! " APP_SINK " max-buffers=2", path,
                   main_chain.launch);
  pipeline_play(plain);
  pipeline_play(filtered);
  for (guint i = 0; i < 20; i++) {
    g_autoptr(TestImage) input = pipeline_pull(plain, "out");
    g_autoptr(TestImage) output = pipeline_pull(filtered, "out");
    filter_assert_output(&main_chain, input, output);
  }
}
GST_END_TEST

static Suite *neighbours_suite(void) {
  Suite *suite = suite_create("neighbours");
  TCase *tcase = add_pipeline_case(suite, "neighbours");
  tcase_add_loop_test(tcase, after_a_real_element, 0, G_N_ELEMENTS(upstream));
  tcase_add_loop_test(tcase, before_a_real_element, 0, G_N_ELEMENTS(downstream));
  tcase_add_test(tcase, clstats_measures_the_cropped_picture);
  tcase_add_test(tcase, as_playbins_video_filter);
  tcase_add_test(tcase, after_decodebin_on_a_real_clip);
  return suite;
}

int main(int argc, char **argv) {
  /* OpenGL with no display: Mesa's software device, if there is no other. */
  g_setenv("GST_GL_PLATFORM", "egl", FALSE);
  g_setenv("GST_GL_WINDOW", "egl-device", FALSE);
  return test_run_suite(argc, argv, neighbours_suite);
}
