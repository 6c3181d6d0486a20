/* SPDX-License-Identifier: MIT */
#include "test-runner.h"

#include <gst/check/gstcheck.h>

#define FRAME_DURATION (GST_SECOND / 25)

static gboolean sharing_context;
static GstContext *shared_context;

void test_runners_share_context(void) {
  sharing_context = TRUE;
}

void test_runners_release_context(void) {
  sharing_context = FALSE;
  g_clear_pointer(&shared_context, gst_context_unref);
}

static GstElement *parse_bin(const char *launch, GstBus *bus) {
  g_autoptr(GError) error = NULL;
  GstElement *bin =
      gst_parse_bin_from_description_full(launch, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_unless(bin != NULL, "%s: %s", launch, error ? error->message : "");
  gst_element_set_bus(bin, bus);
  if (shared_context)
    gst_element_set_context(bin, shared_context);
  return gst_object_ref_sink(bin);
}

static GstElement *first_element(GstElement *bin) {
  g_autoptr(GstPad) ghost = gst_element_get_static_pad(bin, "sink");
  g_autoptr(GstPad) target = gst_ghost_pad_get_target(GST_GHOST_PAD(ghost));
  return gst_pad_get_parent_element(target);
}

static GstMessage *take_message(GstBus *bus, GstMessageType type) {
  GQueue others = G_QUEUE_INIT;
  GstMessage *found = NULL;
  GstMessage *message;

  while ((message = gst_bus_pop(bus))) {
    if (!found && GST_MESSAGE_TYPE(message) == type)
      found = message;
    else
      g_queue_push_tail(&others, message);
  }
  while ((message = g_queue_pop_head(&others)))
    gst_bus_post(bus, message);
  return found;
}

static char *take_text(GstBus *bus, GstMessageType type) {
  g_autoptr(GstMessage) message = take_message(bus, type);
  g_autoptr(GError) error = NULL;
  g_autofree char *debug = NULL;

  if (!message)
    return NULL;
  if (type == GST_MESSAGE_ERROR)
    gst_message_parse_error(message, &error, &debug);
  else
    gst_message_parse_warning(message, &error, &debug);
  return g_strdup_printf("%s\n%s", error->message, debug ? debug : "");
}

GstMessage *test_runner_take_message(TestRunner *runner, GstMessageType type) {
  return take_message(runner->bus, type);
}

char *test_runner_take_error(TestRunner *runner) {
  return take_text(runner->bus, GST_MESSAGE_ERROR);
}

char *test_runner_take_warning(TestRunner *runner) {
  return take_text(runner->bus, GST_MESSAGE_WARNING);
}

TestRunner *test_runner_new(const char *launch_format, ...) {
  va_list arguments;
  va_start(arguments, launch_format);
  g_autofree char *launch = g_strdup_vprintf(launch_format, arguments);
  va_end(arguments);

  TestRunner *runner = g_new0(TestRunner, 1);
  runner->bus = gst_bus_new();
  gst_video_info_init(&runner->input_info);
  g_autoptr(GstElement) bin = parse_bin(launch, runner->bus);
  runner->element = first_element(bin);

  /* The harness would abort without saying why. */
  if (gst_element_set_state(bin, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE)
    ck_abort_msg("%s does not start: %s", launch, test_runner_take_error(runner));
  runner->harness = gst_harness_new_with_element(bin, "sink", "src");

  if (sharing_context && !shared_context)
    shared_context = gst_element_get_context(bin, "gst.cl.context");
  return runner;
}

gboolean test_is_advice(const char *warning) {
  return strstr(warning, "Use channels=") || strstr(warning, "Set level-bits=");
}

void test_runner_free(TestRunner *runner) {
  gst_harness_teardown(runner->harness);
  g_autofree char *error = test_runner_take_error(runner);
  g_autofree char *warning = NULL;
  while ((warning = test_runner_take_warning(runner)) && test_is_advice(warning))
    g_free(warning);

  gst_bus_set_flushing(runner->bus, TRUE);
  gst_object_unref(runner->bus);
  gst_object_unref(runner->element);
  g_free(runner);
  fail_if(error != NULL, "unexpected error: %s", error);
  fail_if(warning != NULL, "unexpected warning: %s", warning);
}

void test_runner_set(TestRunner *runner, const char *settings_format, ...) {
  va_list arguments;
  va_start(arguments, settings_format);
  g_autofree char *text = g_strdup_vprintf(settings_format, arguments);
  va_end(arguments);

  g_auto(GStrv) settings = NULL;
  if (!*text)
    return;
  fail_unless(g_shell_parse_argv(text, NULL, &settings, NULL), "cannot split %s", text);
  for (char **setting = settings; *setting; setting++) {
    g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
    GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(runner->element), parts[0]);
    g_auto(GValue) value = G_VALUE_INIT;
    fail_unless(spec && gst_value_deserialize(g_value_init(&value, spec->value_type), parts[1]),
                "cannot set %s", *setting);
    g_object_set_property(G_OBJECT(runner->element), parts[0], &value);
  }
}

GstCaps *test_runner_input_caps(const TestRunner *runner, const GstVideoInfo *info) {
  if (!runner->input_caps)
    return gst_video_info_to_caps(info);
  GstCaps *caps = gst_caps_from_string(runner->input_caps);
  gst_caps_set_simple(caps, "width", G_TYPE_INT, info->width, "height", G_TYPE_INT, info->height,
                      "framerate", GST_TYPE_FRACTION, info->fps_n, info->fps_d, NULL);
  return caps;
}

GstCaps *test_runner_output_caps(const TestRunner *runner, const GstVideoInfo *info) {
  if (runner->output_caps)
    return gst_caps_from_string(runner->output_caps);
  const GstVideoFormat format =
      runner->output_format ? runner->output_format : GST_VIDEO_INFO_FORMAT(info);
  GstCaps *caps = gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING,
                                      gst_video_format_to_string(format), NULL);
  if (runner->output_width)
    gst_caps_set_simple(caps, "width", G_TYPE_INT, runner->output_width, "height", G_TYPE_INT,
                        runner->output_height, NULL);
  return caps;
}

void test_runner_set_info(TestRunner *runner, const GstVideoInfo *info) {
  g_autoptr(GstCaps) wanted = test_runner_output_caps(runner, info);
  g_autoptr(GstCaps) accepted = gst_pad_query_caps(runner->harness->sinkpad, NULL);

  if (!gst_caps_is_equal(wanted, accepted))
    gst_harness_set_sink_caps(runner->harness, gst_caps_ref(wanted));
  if (!gst_video_info_is_equal(info, &runner->input_info)) {
    runner->input_info = *info;
    gst_harness_set_src_caps(runner->harness, test_runner_input_caps(runner, info));
  }
}

GstBuffer *test_runner_process_buffer(TestRunner *runner, GstBuffer *buffer) {
  const GstFlowReturn flow = gst_harness_push(runner->harness, buffer);
  if (flow != GST_FLOW_OK)
    ck_abort_msg("pushing %s %dx%d gave %s: %s", GST_VIDEO_INFO_NAME(&runner->input_info),
                 runner->input_info.width, runner->input_info.height, gst_flow_get_name(flow),
                 test_runner_take_error(runner));

  GstBuffer *output = gst_harness_pull(runner->harness);
  fail_unless(output != NULL, "no frame came out");
  runner->n_frames++;
  return output;
}

TestImage *test_runner_read(TestRunner *runner, GstBuffer *buffer) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(runner->harness->sinkpad);
  GstVideoInfo info;
  fail_unless(caps && gst_video_info_from_caps(&info, caps), "there are no output caps");
  return test_image_from_buffer(&info, buffer);
}

TestImage *test_runner_process(TestRunner *runner, const TestImage *image, TestLayout layout) {
  GstBuffer *input = test_image_to_buffer(image, layout);
  GST_BUFFER_PTS(input) = runner->n_frames * FRAME_DURATION;
  GST_BUFFER_DURATION(input) = FRAME_DURATION;

  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
  return test_runner_read(runner, output);
}

void test_runner_flush(TestRunner *runner) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  fail_unless(gst_harness_push_event(runner->harness, gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(runner->harness, gst_event_new_flush_stop(TRUE)));
  fail_unless(gst_harness_push_event(runner->harness, gst_event_new_segment(&segment)));
}

TestImage *test_run_image(const char *launch, const TestImage *image) {
  g_autoptr(TestRunner) runner = test_runner_new("%s", launch);
  return test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
}

char *test_start_error(const char *launch) {
  g_autoptr(GstBus) bus = gst_bus_new();
  g_autoptr(GstElement) bin = parse_bin(launch, bus);
  const GstStateChangeReturn result = gst_element_set_state(bin, GST_STATE_PAUSED);
  char *error = take_text(bus, GST_MESSAGE_ERROR);

  gst_element_set_state(bin, GST_STATE_NULL);
  gst_bus_set_flushing(bus, TRUE);
  fail_unless(result == GST_STATE_CHANGE_FAILURE, "%s started", launch);
  fail_unless(error != NULL, "%s failed without an error", launch);
  return error;
}
