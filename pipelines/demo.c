/* SPDX-License-Identifier: MIT */
/* Shows a file, a camera or a generated dim scene before and after the filters, side by side. */
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <gst/gst.h>
#include <locale.h>
#include <unistd.h>

/* With 8 bits, the denoised sky would come out of the stretch in bands. */
#define FILTERS                                                                                    \
  "clconvertscale ! video/x-raw,format=I420_10LE ! cldenoise ! "                                   \
  "cllevels auto=true channels=brightness tail=0.1 max-gain=8 level-bits=8 smoothing=0.8 ! "       \
  "clclahe channels=brightness clip-limit=1.5 smoothing=0.8"
#define OUTPUT_FILE "clfilters-demo.avi"
#define PANEL_WIDTH 640
#define SCENE_SECONDS 6

/* The scene is drawn once and then panned over, so that the frame rate is not the drawing's. */
#define SCENE                                                                                      \
  "videotestsrc num-buffers=1 ! video/x-raw,format=RGBx,width=1000,height=360 ! "                  \
  "clkernel name=input ! imagefreeze num-buffers=%d ! video/x-raw,framerate=30/1 ! "               \
  "clkernel source=\"float4 pixel(Frame frame, int x, int y) {"                                    \
  "  return read_pixel(frame, x + (int)(60 * frame.time + 0.5f), y); }\" ! "                       \
  "clconvertscale right=360 ! video/x-raw,format=I420"

typedef enum {
  INPUT_SCENE,
  INPUT_FILE,
  INPUT_CAMERA,
} Input;

typedef struct {
  Input input;
  GstElement *pipeline, *filter, *sink;
  GMainLoop *loop;
  gboolean to_file, interrupted, failed;

  GMutex lock; /* guards the rest, which the streaming thread writes */
  guint frames;
  gint64 first_frame_at, last_frame_at;
  GstClockTime position;
} Demo;

static gboolean classify(const char *path, Input *input) {
  GStatBuf file, output;
  if (g_stat(path, &file) != 0 || g_access(path, R_OK) != 0) {
    g_printerr("Cannot read %s: %s\n", path, g_strerror(errno));
    return FALSE;
  }
  if (g_stat(OUTPUT_FILE, &output) == 0 && file.st_dev == output.st_dev &&
      file.st_ino == output.st_ino) {
    g_printerr("%s is where the demo writes. Copy it to another name first.\n", path);
    return FALSE;
  }
  *input = S_ISCHR(file.st_mode) ? INPUT_CAMERA : INPUT_FILE;
  return TRUE;
}

/* Not autovideosink, which shows nothing and goes on when the display cannot be opened. */
static const char *find_window_sink(void) {
  static const struct {
    const char *sink, *variable;
  } candidates[] = {
      {"xvimagesink", "DISPLAY"}, {"ximagesink", "DISPLAY"}, {"waylandsink", "WAYLAND_DISPLAY"}};
  for (guint i = 0; i < G_N_ELEMENTS(candidates); i++) {
    g_autoptr(GstElement) sink = g_getenv(candidates[i].variable)
                                     ? gst_element_factory_make(candidates[i].sink, NULL)
                                     : NULL;
    if (!sink)
      continue;
    gboolean opens = gst_element_set_state(sink, GST_STATE_READY) == GST_STATE_CHANGE_SUCCESS;
    gst_element_set_state(sink, GST_STATE_NULL);
    if (opens)
      return candidates[i].sink;
  }
  return NULL;
}

static void append_panel(GString *line, const char *label, const char *filters, int index) {
  g_autoptr(GstElementFactory) overlay = gst_element_factory_find("textoverlay");
  g_string_append_printf(
      line,
      " split. ! queue ! %s ! clconvertscale video-direction=auto method=bilinear2 ! "
      "video/x-raw,format=I420,width=%d,pixel-aspect-ratio=1/1 ! ",
      filters, PANEL_WIDTH);
  if (overlay)
    g_string_append_printf(
        line, "textoverlay text=%s valignment=top halignment=left font-desc=Sans,14 ! ", label);
  g_string_append_printf(line, "both.sink_%d", index);
}

static GstElement *build_pipeline(Input input, const char *path, const char *window_sink,
                                  GError **error) {
  g_autoptr(GString) line = g_string_new(NULL);
  if (input == INPUT_SCENE)
    g_string_printf(line, SCENE, 30 * SCENE_SECONDS);
  else
    g_string_printf(line, "%s name=input ! decodebin", input == INPUT_FILE ? "filesrc" : "v4l2src");
  /* videoconvert is for the few formats that the filters do not take. */
  g_string_append_printf(line,
                         " ! videoconvert ! tee name=split "
                         "compositor name=both background=black sink_1::xpos=%d ! "
                         "video/x-raw,format=I420 ! clconvertscale ! ",
                         PANEL_WIDTH);
  if (window_sink)
    g_string_append_printf(line, "%s name=sink sync=%d", window_sink, input != INPUT_CAMERA);
  else
    g_string_append(line, "video/x-raw,format=I420,colorimetry=1:4:7:1 ! "
                          "jpegenc ! avimux ! filesink name=sink location=" OUTPUT_FILE);
  append_panel(line, "Before", "identity", 0);
  append_panel(line, "After", FILTERS " name=filter", 1);

  GstElement *pipeline = gst_parse_launch_full(line->str, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return NULL;
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "input");
  g_object_set(source, input == INPUT_CAMERA ? "device" : "location", path, NULL);
  return gst_object_ref_sink(pipeline);
}

static GstPadProbeReturn count_frame(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                     gpointer data) {
  Demo *demo = data;
  g_mutex_lock(&demo->lock);
  demo->last_frame_at = g_get_monotonic_time();
  if (demo->frames++ == 0)
    demo->first_frame_at = demo->last_frame_at;
  demo->position = GST_BUFFER_PTS(GST_PAD_PROBE_INFO_BUFFER(info));
  g_mutex_unlock(&demo->lock);
  return GST_PAD_PROBE_OK;
}

static gboolean show_progress(gpointer data) {
  Demo *demo = data;
  gint64 duration = demo->input == INPUT_SCENE ? SCENE_SECONDS * GST_SECOND : 0;
  if (demo->input == INPUT_FILE)
    gst_element_query_duration(demo->filter, GST_FORMAT_TIME, &duration);

  g_autoptr(GString) line = g_string_new(NULL);
  g_mutex_lock(&demo->lock);
  if (duration > 0 && GST_CLOCK_TIME_IS_VALID(demo->position))
    g_string_printf(line, "%3.0f%%  ", MIN(100, 100.0 * demo->position / duration));
  g_string_append_printf(line, "%u frames", demo->frames);
  if (demo->last_frame_at > demo->first_frame_at)
    g_string_append_printf(line, ", %.1f frames a second",
                           1e6 * (demo->frames - 1) / (demo->last_frame_at - demo->first_frame_at));
  gboolean started = demo->frames > 0;
  g_mutex_unlock(&demo->lock);
  if (started)
    g_print(isatty(STDOUT_FILENO) ? "\r%-60s" : "%s\n", line->str);
  return G_SOURCE_CONTINUE;
}

static void show_problem(Demo *demo, GstMessage *message) {
  g_autoptr(GError) error = NULL;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
    gst_message_parse_warning(message, &error, NULL);
    if (g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK))
      g_printerr("The input has no video that an installed decoder can read.\n");
    else
      g_printerr("Warning from %s: %s\n", GST_MESSAGE_SRC_NAME(message), error->message);
    return;
  }
  gst_message_parse_error(message, &error, NULL);
  gboolean window_closed = !demo->to_file && GST_MESSAGE_SRC(message) == GST_OBJECT(demo->sink) &&
                           g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND);
  demo->failed = !window_closed;
  if (demo->failed)
    g_printerr("Error from %s: %s\n", GST_MESSAGE_SRC_NAME(message), error->message);
}

static gboolean on_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, gpointer data) {
  Demo *demo = data;
  GstMessageType type = GST_MESSAGE_TYPE(message);
  if (!g_main_loop_is_running(demo->loop))
    return G_SOURCE_CONTINUE;
  if (type == GST_MESSAGE_ERROR || type == GST_MESSAGE_WARNING)
    show_problem(demo, message);
  if (type == GST_MESSAGE_ERROR || type == GST_MESSAGE_EOS)
    g_main_loop_quit(demo->loop);
  return G_SOURCE_CONTINUE;
}

/* The first Ctrl-C lets the file be finished, and a second one does not wait. */
static gboolean on_interrupt(gpointer data) {
  Demo *demo = data;
  if (demo->interrupted)
    g_main_loop_quit(demo->loop);
  else
    gst_element_send_event(demo->pipeline, gst_event_new_eos());
  demo->interrupted = TRUE;
  return G_SOURCE_CONTINUE;
}

static void play(Demo *demo) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(demo->filter, "src");
  g_autoptr(GstBus) bus = gst_element_get_bus(demo->pipeline);
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, count_frame, demo, NULL);
  gst_bus_add_watch(bus, on_message, demo);
  g_unix_signal_add(SIGINT, on_interrupt, demo);
  g_timeout_add(isatty(STDOUT_FILENO) ? 250 : 2000, show_progress, demo);

  /* A failure to start is on the bus too, and ends the loop. */
  if (gst_element_set_state(demo->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) {
    g_autofree char *device = NULL;
    g_object_get(demo->filter, "device-name", &device, NULL);
    g_print("Device:  %s\nFilters: %s\n", device, FILTERS);
    g_print("The first run takes a few seconds to compile the kernels. Ctrl-C stops.\n");
  }
  g_main_loop_run(demo->loop);
  show_progress(demo);
  gst_element_set_state(demo->pipeline, GST_STATE_NULL);
  gst_bus_remove_watch(bus);
  if (isatty(STDOUT_FILENO))
    g_print("\n");
}

int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  gst_init(&argc, &argv);
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    g_printerr("usage: ./run demo [FILE | CAMERA], where a camera is a path like /dev/video0\n");
    return 2;
  }
  Demo demo = {.input = INPUT_SCENE, .position = GST_CLOCK_TIME_NONE};
  if (argc == 2 && !classify(argv[1], &demo.input))
    return 1;

  const char *window_sink = find_window_sink();
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline =
      build_pipeline(demo.input, argc == 2 ? argv[1] : SCENE_KERNEL, window_sink, &error);
  if (!pipeline) {
    g_printerr("Cannot build the pipeline: %s\n", error->message);
    return 1;
  }
  g_autoptr(GstElement) filter = demo.filter = gst_bin_get_by_name(GST_BIN(pipeline), "filter");
  g_autoptr(GstElement) sink = demo.sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_autoptr(GMainLoop) loop = demo.loop = g_main_loop_new(NULL, FALSE);
  demo.pipeline = pipeline;
  demo.to_file = !window_sink;
  play(&demo);

  if (demo.to_file && !demo.failed) {
    g_autofree char *written = g_canonicalize_filename(OUTPUT_FILE, NULL);
    g_print("There is no display, so the video is in %s\n", written);
  }
  return demo.failed;
}
