/* SPDX-License-Identifier: MIT */
/* What applications do to a pipeline while it plays, and from several threads. */
#include "pipeline.h"

#define N_CAPS_CHANGES 200
#define N_THREADS 8

/* The filter sits between queues and other OpenCL elements, so frames wait there unrendered. */
#define SHORT_QUEUE "queue max-size-buffers=2"
#define STREAM                                                                                     \
  MOVING_SOURCE " ! capsfilter name=caps caps-change-mode=delayed caps=" SMALL_CAPS ",format=%s"   \
                " ! cllut name=first ! " SHORT_QUEUE " ! %s name=filter%s ! "
#define TO_SINK SHORT_QUEUE " ! cllut ! " APP_SINK " max-buffers=2"

/* A pipeline that keeps a copy of each frame that goes in, to check what comes out against.
 *
 * A subject that is no filter has no reference for a stream. It must give what its twin does: the
 * same element alone in a pipeline, which gets the same frames and is not disturbed. */
typedef struct {
  Pipeline *pipeline, *twin;
  const Subject *subject;
  GMutex lock;
  GHashTable *inputs, *twin_outputs; /* GstSample by frame number */
  gint live_pools;                   /* atomic */
} Stream;

static guint frame_number(GstSample *sample) {
  return GST_BUFFER_PTS(gst_sample_get_buffer(sample)) / FRAME_DURATION;
}

static void forget_pool(gpointer stream) {
  g_atomic_int_add(&((Stream *)stream)->live_pools, -1);
}

static GstSample *run_twin(Pipeline *twin, GstSample *input) {
  /* A seek or a restart must leave an element as good as new. */
  if (GST_BUFFER_IS_DISCONT(gst_sample_get_buffer(input))) {
    pipeline_set_state(twin, GST_STATE_READY);
    pipeline_play(twin);
  }
  gst_app_src_push_sample(GST_APP_SRC(pipeline_element(twin, "in")), input);
  g_autoptr(GstSample) output = pipeline_try_pull(twin, "out");
  return sample_in_plain_memory(gst_sample_get_buffer(output), gst_sample_get_caps(output));
}

static GstPadProbeReturn record_input(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Stream *stream = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  GstSample *sample = sample_in_plain_memory(buffer, caps);
  GstSample *twin_output = stream->twin ? run_twin(stream->twin, sample) : NULL;
  if (buffer->pool && !g_object_get_data(G_OBJECT(buffer->pool), "counted")) {
    g_atomic_int_inc(&stream->live_pools);
    g_object_set_data_full(G_OBJECT(buffer->pool), "counted", stream, forget_pool);
  }
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stream->lock);
  g_hash_table_insert(stream->inputs, GUINT_TO_POINTER(frame_number(sample)), sample);
  if (twin_output)
    g_hash_table_insert(stream->twin_outputs, GUINT_TO_POINTER(frame_number(sample)), twin_output);
  return GST_PAD_PROBE_OK;
}

static GHashTable *new_sample_table(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)gst_sample_unref);
}

static Stream *stream_new_stopped(const Subject *subject, const char *end) {
  Stream *stream = g_new0(Stream, 1);
  const char *format = gst_video_format_to_string(subject_format(subject, GST_VIDEO_FORMAT_NV12));
  g_autofree char *size = subject_size_filter(subject, 96, 64);
  g_autoptr(GString) rest = g_string_new(end);
  if (subject->output_caps)
    g_string_replace(rest, "cllut", "identity", 0);
  /* After a failure the newest pipeline is stopped first, and that must be the one that waits. */
  stream->twin = subject_is_filter(subject) ? NULL : pipeline_around("%s%s", subject->launch, size);
  stream->pipeline = pipeline_new(STREAM "%s", format, subject->launch, size, rest->str);
  stream->subject = subject;
  stream->inputs = new_sample_table();
  stream->twin_outputs = new_sample_table();
  g_mutex_init(&stream->lock);
  gst_pad_add_probe(pipeline_pad(stream->pipeline, "first", "sink"), GST_PAD_PROBE_TYPE_BUFFER,
                    record_input, stream, NULL);
  return stream;
}

static Stream *stream_new(const Subject *subject, const char *end) {
  Stream *stream = stream_new_stopped(subject, end);
  pipeline_play(stream->pipeline);
  return stream;
}

static void stream_free(Stream *stream) {
  pipeline_free(stream->pipeline);
  fail_unless_equals_int(g_atomic_int_get(&stream->live_pools), 0);
  g_clear_pointer(&stream->twin, pipeline_free);
  g_hash_table_unref(stream->inputs);
  g_hash_table_unref(stream->twin_outputs);
  g_mutex_clear(&stream->lock);
  g_free(stream);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

static GstSample *look_up(Stream *stream, GHashTable *samples, guint number) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stream->lock);
  return gst_sample_ref(g_hash_table_lookup(samples, GUINT_TO_POINTER(number)));
}

/* Frees `sample`, and gives the number of its frame. */
static guint check_sample(Stream *stream, GstSample *sample) {
  guint number = frame_number(sample);
  if (stream->twin) {
    g_autoptr(GstSample) expected = look_up(stream, stream->twin_outputs, number);
    assert_same_sample(sample, expected, stream->subject->launch);
  } else {
    g_autoptr(GstSample) recorded = look_up(stream, stream->inputs, number);
    g_autoptr(TestImage) input = sample_image(recorded);
    g_autoptr(TestImage) output = sample_image(sample);
    filter_assert_output(stream->subject, input, output);
  }
  gst_sample_unref(sample);
  return number;
}

static guint check_next(Stream *stream, const char *sink) {
  return check_sample(stream, pipeline_pull_sample(stream->pipeline, sink));
}

static void expect_frames(Stream *stream, guint start, guint count) {
  for (guint i = 0; i < count; i++)
    fail_unless_equals_int(check_next(stream, "out"), start + i);
}

static void seek(Stream *stream, guint start, guint end) {
  g_atomic_int_set(&stream->pipeline->ended, FALSE);
  fail_unless(gst_element_seek(stream->pipeline->bin, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, (gint64)(start * FRAME_DURATION),
                               GST_SEEK_TYPE_SET, (gint64)(end * FRAME_DURATION)));
}

GST_START_TEST(seeks_pauses_and_ends) {
  /* No limit on the sink: an appsink that is full can block the change to PLAYING. */
  g_autoptr(Stream) stream =
      stream_new(&players[__i__], SHORT_QUEUE " ! identity sleep-time=500 ! cllut ! " APP_SINK);
  expect_frames(stream, 0, 3);
  for (guint i = 0; i < 6; i++) {
    guint start = 500 - i * 77;
    if (i % 2)
      pipeline_set_state(stream->pipeline, GST_STATE_PAUSED);
    seek(stream, start, 1000000);
    pipeline_play(stream->pipeline);
    expect_frames(stream, start, i);
    pipeline_set_state(stream->pipeline, GST_STATE_PAUSED);
    pipeline_play(stream->pipeline);
    expect_frames(stream, start + i, 2);
  }
  for (guint i = 0; i < 2; i++) {
    seek(stream, 10, 14);
    expect_frames(stream, 10, 4);
    pipeline_finish(stream->pipeline);
  }
}
GST_END_TEST

GST_START_TEST(stops_at_any_moment) {
  g_autoptr(Stream) stream = stream_new(&players[__i__], TO_SINK " drop=true");
  for (guint i = 0; i < 12; i++) {
    if (i % 3 == 0)
      check_next(stream, "out");
    g_usleep((gulong)i * 300);
    pipeline_set_state(stream->pipeline, i % 2 ? GST_STATE_NULL : GST_STATE_READY);
    pipeline_play(stream->pipeline);
  }
  check_next(stream, "out");
}
GST_END_TEST

static void change_caps(Stream *stream, const char *format, guint width, guint height) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(SMALL_CAPS);
  gst_caps_set_simple(caps, "format", G_TYPE_STRING, format, "width", G_TYPE_INT, width, "height",
                      G_TYPE_INT, height, NULL);
  g_object_set(pipeline_element(stream->pipeline, "caps"), "caps", caps, NULL);
  for (GstVideoInfo info = {0}; info.width != (int)width;) {
    g_autoptr(GstSample) input = look_up(stream, stream->inputs, check_next(stream, "out"));
    fail_unless(gst_video_info_from_caps(&info, gst_sample_get_caps(input)));
  }
}

GST_START_TEST(size_and_format_keep_changing) {
  static const GstVideoFormat usual[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_GRAY8,
                                         GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_UNKNOWN};
  const GstVideoFormat *formats =
      players[__i__].input_formats ? players[__i__].input_formats : usual;
  g_autoptr(Stream) stream = stream_new(&players[__i__], "cllut ! " APP_SINK " max-buffers=1");
  size_t early = 0;
  for (guint i = 0, f = 0; i <= N_CAPS_CHANGES; i++, f = formats[f + 1] ? f + 1 : 0) {
    /* No size comes twice, so kept storage would pile up. */
    change_caps(stream, gst_video_format_to_string(formats[f]), 10 + i % 20 * 2, 40 - i / 20 * 2);
    if (i < 40)
      early = MAX(early, test_shim_live_bytes());
  }
  fail_unless(g_atomic_int_get(&stream->live_pools) <= 2, "%d pools are alive", stream->live_pools);
  fail_unless(test_shim_live_bytes() <= early + (64 << 10), "from %zu to %zu bytes on the device",
              early, test_shim_live_bytes());
}
GST_END_TEST

static GstPadProbeReturn scribble(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                  G_GNUC_UNUSED gpointer data) {
  info->data = gst_buffer_make_writable(info->data);
  gst_buffer_memset(info->data, 0, 0x55, gst_buffer_get_size(info->data));
  return GST_PAD_PROBE_OK;
}

#define BRANCH(middle, sink) " t. ! " SHORT_QUEUE " ! " middle APP_SINK_NAMED(sink) " max-buffers=2"

/* With an OpenCL element on every branch, the frames pass the tee unrendered. */
GST_START_TEST(a_tee_feeds_host_device_and_writing_branches) {
  static const char *const ends[] = {
      "tee name=t" BRANCH("identity name=writer ! ", "written") BRANCH("", "out")
          BRANCH("cllut ! " ON_DEVICE " ! ", "device"),
      "tee name=t" BRANCH("identity name=writer ! cllut ! ", "written") BRANCH("cllut ! ", "out")
          BRANCH("cllut ! " ON_DEVICE " ! ", "device"),
  };
  g_autoptr(Stream) stream = stream_new_stopped(&players[__i__ / 2], ends[__i__ % 2]);
  gst_pad_add_probe(pipeline_pad(stream->pipeline, "writer", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                    scribble, NULL, NULL);
  pipeline_play(stream->pipeline);
  for (guint i = 0; i < 20; i++) {
    g_autoptr(TestImage) written = pipeline_pull(stream->pipeline, "written");
    g_autoptr(TestImage) scribbled = test_image_new_for_info(&written->info);
    test_image_fill_level(scribbled, 0x55);
    test_assert_image_equal(written, scribbled, "written in place");
    fail_unless_equals_int(check_next(stream, "out"), i);
    fail_unless_equals_int(check_next(stream, "device"), i);
  }
}
GST_END_TEST

static GstElement *add_branch(Stream *stream, const char *launch) {
  GstElement *branch = gst_parse_bin_from_description(launch, TRUE, NULL);
  gst_bin_add(GST_BIN(stream->pipeline->bin), branch);
  fail_unless(gst_element_sync_state_with_parent(branch));
  fail_unless(gst_element_link(pipeline_element(stream->pipeline, "t"), branch));
  return branch;
}

static void remove_branch(Stream *stream, GstElement *branch) {
  g_autoptr(GstPad) sink = gst_element_get_static_pad(branch, "sink");
  g_autoptr(GstPad) source = gst_pad_get_peer(sink);
  gst_element_release_request_pad(pipeline_element(stream->pipeline, "t"), source);
  gst_element_set_state(branch, GST_STATE_NULL);
  gst_bin_remove(GST_BIN(stream->pipeline->bin), branch);
}

GST_START_TEST(branches_come_and_go) {
  static const char *const branches[] = {
      "queue ! " APP_SINK_NAMED("new"),
      "queue ! cllut ! " APP_SINK_NAMED("new"),
      "queue ! cllut ! " ON_DEVICE " ! " APP_SINK_NAMED("new"),
  };
  g_autoptr(Stream) stream = stream_new(&players[__i__], "tee name=t ! " TO_SINK);
  guint next = 0;
  for (guint i = 0; i < 2 * G_N_ELEMENTS(branches); i++) {
    expect_frames(stream, next, 3);
    GstElement *branch = add_branch(stream, branches[i % G_N_ELEMENTS(branches)]);
    expect_frames(stream, next + 3, 12);
    next += 15;
    guint start = check_next(stream, "new");
    fail_unless_equals_int(check_next(stream, "new"), start + 1);
    remove_branch(stream, branch);
  }
  fail_unless_equals_int(stream->pipeline->contexts_made, 0);
}
GST_END_TEST

typedef struct {
  GObject *element;
  gint stop; /* atomic */
} Meddler;

/* Reads every property, and sets again those that may change while playing. */
static gpointer meddle(gpointer data) {
  Meddler *meddler = data;
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(meddler->element), &count);
  for (guint i = 0; !g_atomic_int_get(&meddler->stop); i++) {
    g_auto(GValue) value = G_VALUE_INIT;
    const GParamSpec *spec = specs[i % count];
    g_object_get_property(meddler->element, spec->name, &value);
    if ((spec->flags & GST_PARAM_CONTROLLABLE) || g_str_equal(spec->name, "points"))
      g_object_set_property(meddler->element, spec->name, &value);
    g_usleep(50);
  }
  return NULL;
}

GST_START_TEST(properties_are_used_from_another_thread) {
  g_autoptr(Stream) stream = stream_new(&players[__i__], TO_SINK);
  Meddler meddler = {.element = G_OBJECT(pipeline_element(stream->pipeline, "filter"))};
  GThread *thread = g_thread_new("meddler", meddle, &meddler);
  expect_frames(stream, 0, 30);
  pipeline_set_state(stream->pipeline, GST_STATE_NULL);
  pipeline_play(stream->pipeline);
  expect_frames(stream, 0, 30);
  g_atomic_int_set(&meddler.stop, TRUE);
  g_thread_join(thread);
}
GST_END_TEST

typedef struct {
  const Filter *filter;
  GstCLContext *context; /* or NULL */
  TestImage *input;
  GstSample *output;
} Starter;

static gpointer start_and_run(gpointer data) {
  Starter *starter = data;
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! cllut ! queue ! %s ! " APP_SINK, starter->filter->launch);
  if (starter->context)
    pipeline_use_context(pipeline, starter->context);
  pipeline_play(pipeline);
  for (guint i = 0; i < 10; i++)
    pipeline_push(pipeline, starter->input);
  for (guint i = 0; i < 10; i++) {
    g_clear_pointer(&starter->output, gst_sample_unref);
    starter->output = pipeline_try_pull(pipeline, "out");
  }
  return NULL;
}

/* First with a context each, then all in one new context, where they race to build the kernels. */
GST_START_TEST(eight_pipelines_start_at_once) {
  g_autoptr(GstCLContext) context =
      __i__ ? gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL) : NULL;
  Starter starters[N_THREADS];
  GThread *threads[N_THREADS];
  for (guint i = 0; i < N_THREADS; i++)
    starters[i] = (Starter){&filters[(i + __i__ * 2) % n_filters], context, small_frame(i), NULL};
  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new("starter", start_and_run, &starters[i]);
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join(threads[i]);
  for (guint i = 0; i < N_THREADS; i++) {
    g_autoptr(TestImage) input = starters[i].input;
    g_autoptr(GstSample) sample = starters[i].output;
    fail_unless(sample != NULL);
    g_autoptr(TestImage) output = sample_image(sample);
    filter_assert_output(starters[i].filter, input, output);
  }
  fail_unless_equals_int(test_shim_calls("clCreateContext"), context ? 1 : N_THREADS);
}
GST_END_TEST

static gpointer start_element(gpointer element) {
  return GINT_TO_POINTER(gst_element_set_state(element, GST_STATE_PAUSED));
}

GST_START_TEST(elements_that_start_at_once_make_one_context) {
  g_autoptr(Pipeline) pipeline = pipeline_new_alone("identity identity");
  GThread *threads[N_THREADS];
  GstElement *elements[N_THREADS];
  for (guint i = 0; i < N_THREADS; i++) {
    elements[i] = gst_parse_launch(filters[i % n_filters].launch, NULL);
    gst_bin_add(GST_BIN(pipeline->bin), elements[i]);
  }
  pipeline_set_state(pipeline, GST_STATE_READY);
  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new("starter", start_element, elements[i]);
  for (guint i = 0; i < N_THREADS; i++)
    fail_unless_equals_int(GPOINTER_TO_INT(g_thread_join(threads[i])), GST_STATE_CHANGE_SUCCESS);
  fail_unless_equals_int(test_shim_calls("clCreateContext"), 1);
}
GST_END_TEST

static Suite *streaming_suite(void) {
  Suite *suite = suite_create("streaming");
  TCase *tcase = add_pipeline_case(suite, "streaming");
  if (test_has_element("videotestsrc")) {
    /* These try the base class more than any one element. */
    const int some = test_is_thorough() ? n_players : 5, of_video = MIN(some, n_video_players);
    tcase_add_loop_test(tcase, seeks_pauses_and_ends, 0, some);
    tcase_add_loop_test(tcase, stops_at_any_moment, 0, some);
    tcase_add_loop_test(tcase, size_and_format_keep_changing, 0, MAX(some, n_filters));
    tcase_add_loop_test(tcase, a_tee_feeds_host_device_and_writing_branches, 0, 2 * of_video);
    tcase_add_loop_test(tcase, branches_come_and_go, 0, of_video);
    tcase_add_loop_test(tcase, properties_are_used_from_another_thread, 0, n_players);
  }
  tcase_add_loop_test(tcase, eight_pipelines_start_at_once, 0, 2);
  tcase_add_test(tcase, elements_that_start_at_once_make_one_context);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, streaming_suite);
}
