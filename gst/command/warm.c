/* SPDX-License-Identifier: MIT */
/* Which kernels a line needs depends on its caps and on what fuses, so the line itself is played.
 * An element has built all of its kernels by the time that it passes its first frame on. */
#include <gst/gst.h>

#include "commands.h"
#include "common/runtime/folders.h"
#include "common/runtime/status.h"

#define PATIENCE_SECONDS 20

typedef struct {
  GPtrArray *waiting; /* our elements that have passed no frame on */
  guint compiling;    /* how many of them are at it now */
  guint compiled;     /* kernels */
} Progress;

static GstPadProbeReturn tell_of_frame(GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                       G_GNUC_UNUSED gpointer data) {
  GstObject *element = GST_OBJECT_PARENT(pad);
  gst_element_post_message(GST_ELEMENT(element),
                           gst_message_new_application(element, gst_structure_new_empty("frame")));
  return GST_PAD_PROBE_REMOVE;
}

static void watch_if_ours(const GValue *item, gpointer waiting) {
  GstElement *element = g_value_get_object(item);
  GstPluginFeature *factory = GST_PLUGIN_FEATURE(gst_element_get_factory(element));
  if (!factory || g_strcmp0(gst_plugin_feature_get_plugin_name(factory), PLUGIN_NAME) != 0)
    return;
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "src");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, tell_of_frame, NULL, NULL);
  g_ptr_array_add(waiting, element);
}

static void note_compiling(Progress *progress, GstMessage *message) {
  GstProgressType type;
  gst_message_parse_progress(message, &type, NULL, NULL);
  if (type == GST_PROGRESS_TYPE_START) {
    g_print("Compiling for %s\n", GST_MESSAGE_SRC_NAME(message));
    progress->compiling++;
  }
  if (type == GST_PROGRESS_TYPE_START || type == GST_PROGRESS_TYPE_CONTINUE)
    progress->compiled++;
  else
    progress->compiling--;
}

static void print_warning(GstMessage *message) {
  g_autoptr(GError) warning = NULL;
  gst_message_parse_warning(message, &warning, NULL);
  g_printerr("Warning from %s: %s\n", GST_MESSAGE_SRC_NAME(message), warning->message);
}

static gboolean pass_error_on(GstMessage *message, GError **error) {
  g_autofree char *detail = NULL;
  g_autoptr(GError) cause = NULL;
  gst_message_parse_error(message, &cause, &detail);
  return clp_reject(error, "%s: %s%s%s", GST_MESSAGE_SRC_NAME(message), cause->message,
                    detail ? "\n" : "", detail ? detail : "");
}

static gboolean follow_next_message(GstBus *bus, Progress *progress, GError **error) {
  const char *first_waiting = GST_OBJECT_NAME(progress->waiting->pdata[0]);
  g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
      bus, progress->compiling ? GST_CLOCK_TIME_NONE : PATIENCE_SECONDS * GST_SECOND,
      GST_MESSAGE_APPLICATION | GST_MESSAGE_PROGRESS | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR |
          GST_MESSAGE_EOS);
  if (!message)
    return clp_reject(error,
                      "No frame came through %s in %d seconds. Use a source that is sending, or "
                      "videotestsrc with the same caps.",
                      first_waiting, PATIENCE_SECONDS);
  switch (GST_MESSAGE_TYPE(message)) {
  case GST_MESSAGE_EOS:
    return clp_reject(error, "The stream ended before a frame came through %s.", first_waiting);
  case GST_MESSAGE_ERROR:
    return pass_error_on(message, error);
  case GST_MESSAGE_WARNING:
    print_warning(message);
    break;
  case GST_MESSAGE_PROGRESS:
    if (g_ptr_array_find(progress->waiting, GST_MESSAGE_SRC(message), NULL))
      note_compiling(progress, message);
    break;
  default:
    g_ptr_array_remove(progress->waiting, GST_MESSAGE_SRC(message));
  }
  return TRUE;
}

/* One word is a whole line in quotes. */
static GstElement *parse(const char *const *words, GError **error) {
  const GstParseFlags flags = GST_PARSE_FLAG_FATAL_ERRORS;
  GstElement *parsed = words[1] ? gst_parse_launchv_full((const char **)words, NULL, flags, error)
                                : gst_parse_launch_full(words[0], NULL, flags, error);
  if (!parsed || GST_IS_PIPELINE(parsed))
    return parsed ? gst_object_ref_sink(parsed) : NULL;
  gst_object_unref(gst_object_ref_sink(parsed));
  clp_reject(error, "Give a whole launch line, from its source to its sink.");
  return NULL;
}

gboolean warm_cache(const char *const *words, GError **error) {
  /* A pasted line may start with gst-launch and its switches, which change no kernel. */
  while (words[1] && (words[0][0] == '-' || g_str_has_suffix(words[0], "gst-launch-1.0")))
    words++;
  g_autoptr(GstElement) pipeline = parse(words, error);
  if (!pipeline)
    return FALSE;
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(pipeline));
  gst_iterator_foreach(elements, watch_if_ours, waiting);
  if (waiting->len == 0)
    return clp_reject(
        error, "The line links no element of clfilters. Take one that is a property of playbin "
               "out of it, as in: uridecodebin uri=... ! clbalance hue=0.2 ! fakesink");

  g_autofree char *cache = clp_writable_cache_folder();
  if (!cache)
    return clp_reject(error, "There is nowhere to keep kernels. " CACHE_CURE);

  Progress progress = {.waiting = waiting};
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gboolean ok = TRUE;
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  while (ok && waiting->len > 0)
    ok = follow_next_message(bus, &progress, error);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (ok)
    g_print("Kernels compiled: %u. The cache is %s.\n", progress.compiled, cache);
  return ok;
}
