/* SPDX-License-Identifier: MIT */
/* Plays a launch line at a camera's pace, and prints what a frame costs as "name seconds" lines:
 * the process's CPU time, and the median time from the element named `start` to the one named
 * `end`.
 *
 *   bench-latency PIPELINE */
#include <gst/gst.h>
#include <stdio.h>
#include <time.h>

#define WARM_UP_FRAMES 10
#define PERIOD (G_TIME_SPAN_SECOND / 60)

typedef struct {
  GArray *started, *took; /* of gint64, by frame */
  clock_t busy_at_first, busy_at_last;
} Times;

static GstPadProbeReturn start_frame(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                     gpointer data) {
  Times *times = data;
  guint count = times->started->len;
  gint64 due = count ? g_array_index(times->started, gint64, count - 1) + PERIOD : 0;
  gint64 now = g_get_monotonic_time();
  g_usleep(MAX(due - now, 0));
  now = g_get_monotonic_time();
  g_array_append_val(times->started, now);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn end_frame(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                   gpointer data) {
  Times *times = data;
  gint64 took = g_get_monotonic_time() - g_array_index(times->started, gint64, times->took->len);
  g_array_append_val(times->took, took);
  times->busy_at_last = clock();
  if (times->took->len == WARM_UP_FRAMES)
    times->busy_at_first = times->busy_at_last;
  return GST_PAD_PROBE_OK;
}

static void watch(GstElement *pipeline, const char *name, GstPadProbeCallback probe, Times *times) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, probe, times, NULL);
}

static gboolean play(GstElement *pipeline, GError **error) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) last =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(last) == GST_MESSAGE_ERROR)
    gst_message_parse_error(last, error, NULL);
  return GST_MESSAGE_TYPE(last) == GST_MESSAGE_EOS;
}

static int compare(gconstpointer a, gconstpointer b) {
  return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) started = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GArray) took = g_array_new(FALSE, FALSE, sizeof(gint64));
  Times times = {.started = started, .took = took};
  g_autoptr(GstElement) pipeline =
      gst_parse_launch_full(argc == 2 ? argv[1] : "", NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline) {
    watch(pipeline, "start", start_frame, &times);
    watch(pipeline, "end", end_frame, &times);
  }
  if (!pipeline || !play(pipeline, &error) || took->len <= WARM_UP_FRAMES) {
    g_printerr("%s\n", error ? error->message : "too few frames came");
    return 1;
  }
  g_array_remove_range(took, 0, WARM_UP_FRAMES);
  g_array_sort(took, compare);
  printf("cpu %f\n",
         (double)(times.busy_at_last - times.busy_at_first) / CLOCKS_PER_SEC / took->len);
  gint64 median = g_array_index(took, gint64, took->len / 2);
  printf("latency %f\n", (double)median / G_TIME_SPAN_SECOND);
  return 0;
}
