/* SPDX-License-Identifier: MIT */
/* A real pipeline, ours or a peer's. The caller's thread stands in for the source and pushes
 * prepared frames; the sink maps every frame, unless the frames are to stay on the device or are
 * only measured. */
#include "pipeline.h"

#include <gst/cl/cl.h>
#include <gst/video/video.h>
#include <string.h>

#include "device.h"

#define PATIENCE (60 * G_TIME_SPAN_SECOND)

struct Contender {
  Job job;
  GstElement *pipeline;
  GstPad *source;
  GstBufferPool *pool;           /* the frames come from here, */
  GstBuffer *frames[MAX_FRAMES]; /* or are these */
  GstCLContext *device;          /* set if the frames stay on the device */
  bool only_measures;
  guint64 pushed;

  GMutex lock;
  GCond caught_up;
  guint64 arrived, awaited;
  uint8_t *capture;
  bool unreadable;
};

/* One for all pipelines, so that each kernel is loaded once. */
static GstCLContext *shared_context(void) {
  static GstCLContext *context;
  if (!context && bench_context())
    context = gst_cl_context_new_wrapped(clp_context_get_cl_context(bench_context()), NULL,
                                         bench_failure());
  return context;
}

static bool read_frame(Contender *self, GstBuffer *buffer) {
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
    return false;
  bool whole = map.size >= self->job.out.size;
  if (whole && self->capture)
    memcpy(self->capture, map.data, self->job.out.size);
  gst_buffer_unmap(buffer, &map);
  return whole;
}

static void on_frame(G_GNUC_UNUSED GstElement *sink, GstBuffer *buffer, G_GNUC_UNUSED GstPad *pad,
                     Contender *self) {
  bool ok = ((self->device || self->only_measures) && !self->capture) || read_frame(self, buffer);
  g_mutex_lock(&self->lock);
  self->unreadable |= !ok;
  if (++self->arrived == self->awaited)
    g_cond_signal(&self->caught_up);
  g_mutex_unlock(&self->lock);
}

static bool fail_with_bus_error(Contender *self, const char *otherwise) {
  g_autoptr(GstBus) bus = gst_element_get_bus(self->pipeline);
  g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
  if (!message)
    return bench_fail(otherwise);
  gst_message_parse_error(message, bench_failure(), NULL);
  return false;
}

static GstCaps *caps_of(Contender *self, const Shape *shape) {
  GstCaps *caps = gst_caps_from_string(shape->caps);
  if (self->device)
    gst_caps_set_features_simple(caps,
                                 gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CL_MEMORY));
  return caps;
}

/* Nobody reads the bus, so a measuring element's messages would pile up. */
static GstBusSyncReply keep_errors(G_GNUC_UNUSED GstBus *bus, GstMessage *message,
                                   G_GNUC_UNUSED void *data) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  gst_message_unref(message);
  return GST_BUS_DROP;
}

static bool build(Contender *self) {
  g_autofree char *text =
      g_strconcat(self->job.recipe,
                  " ! capsfilter name=result ! fakesink name=sink sync=false async=false "
                  "enable-last-sample=false signal-handoffs=true",
                  NULL);
  self->pipeline = gst_parse_launch_full(text, NULL, GST_PARSE_FLAG_FATAL_ERRORS, bench_failure());
  if (!self->pipeline)
    return false;
  gst_object_ref_sink(self->pipeline);
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(self->pipeline), keep_errors, NULL, NULL);
  g_autoptr(GstElement) result = gst_bin_get_by_name(GST_BIN(self->pipeline), "result");
  g_autoptr(GstCaps) caps = caps_of(self, &self->job.out);
  g_object_set(result, "caps", caps, NULL);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(self->pipeline), "sink");
  g_signal_connect(sink, "handoff", G_CALLBACK(on_frame), self);
  g_autoptr(GstPad) input = gst_bin_find_unlinked_pad(GST_BIN(self->pipeline), GST_PAD_SINK);
  self->source = gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC));
  return gst_pad_link(self->source, input) == GST_PAD_LINK_OK || bench_fail("cannot link");
}

static bool start(Contender *self, GstCaps *caps) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  return (gst_element_set_state(self->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE &&
          gst_pad_set_active(self->source, TRUE) &&
          gst_pad_push_event(self->source, gst_event_new_stream_start("bench")) &&
          gst_pad_push_event(self->source, gst_event_new_caps(caps)) &&
          gst_pad_push_event(self->source, gst_event_new_segment(&segment))) ||
         fail_with_bus_error(self, "the pipeline did not start");
}

/* Takes the pool that downstream offers, as a source would, or else a plain one. */
static bool prepare_pool(Contender *self, GstCaps *caps) {
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  guint least = 0;
  if (gst_pad_peer_query(self->source, query) && gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &self->pool, NULL, &least, NULL);
  if (!self->pool)
    self->pool = gst_video_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(self->pool);
  gst_buffer_pool_config_set_params(config, caps, self->job.in.size,
                                    MAX(least, (guint)self->job.n_frames), 0);
  return (gst_buffer_pool_set_config(self->pool, config) &&
          gst_buffer_pool_set_active(self->pool, TRUE)) ||
         bench_fail("the pool did not start");
}

static GstMemory *device_memory(Contender *self, const uint8_t *bytes) {
  cl_mem mem = bench_buffer(self->job.in.size, bytes);
  if (!mem)
    return NULL;
  GstMemory *memory = gst_cl_memory_new_wrapped(self->device, mem, self->job.in.size, NULL, NULL,
                                                NULL, bench_failure());
  bench_release(&mem, 1);
  return memory;
}

static bool prepare_frames(Contender *self) {
  size_t size = self->job.in.size;
  for (int i = 0; i < self->job.n_frames; i++) {
    const uint8_t *bytes = self->job.frames + i * size;
    GstMemory *memory = self->device
                            ? device_memory(self, bytes)
                            : gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, (void *)bytes, size,
                                                     0, size, NULL, NULL);
    if (!memory)
      return false;
    self->frames[i] = gst_buffer_new();
    gst_buffer_append_memory(self->frames[i], memory);
  }
  return true;
}

static bool prepare(Contender *self, GstCLContext *context) {
  if (g_str_equal(self->job.feed, "device"))
    self->device = context;
  g_autoptr(GstCaps) caps = caps_of(self, &self->job.in);
  if (!build(self))
    return false;
  if (context) {
    g_autoptr(GstContext) carrier = gst_cl_context_to_gst_context(context);
    gst_element_set_context(self->pipeline, carrier);
  }
  return start(self, caps) &&
         (g_str_equal(self->job.feed, "pool") ? prepare_pool(self, caps) : prepare_frames(self));
}

static Contender *open_in(const Job *job, GstCLContext *context) {
  Contender *self = g_new0(Contender, 1);
  self->job = *job;
  g_mutex_init(&self->lock);
  g_cond_init(&self->caught_up);
  if (!prepare(self, context))
    g_clear_pointer(&self, bench_close);
  return self;
}

Contender *bench_open(const Job *job) {
  gst_init(NULL, NULL);
  return shared_context() ? open_in(job, shared_context()) : NULL;
}

Contender *bench_open_standalone(const Job *job) {
  gst_init(NULL, NULL);
  return open_in(job, NULL);
}

void bench_leave_frames_unread(Contender *self) {
  self->only_measures = true;
}

/* A pooled buffer is mapped for writing before every push, so that its upload cannot be skipped.
 * Drawing the picture is the source's work, not the filter's, so a buffer is filled only once. */
static GstBuffer *pooled_frame(Contender *self, int index) {
  GQuark filled = g_quark_from_static_string("bench-filled");
  GstBuffer *buffer;
  GstMapInfo map;
  if (gst_buffer_pool_acquire_buffer(self->pool, &buffer, NULL) != GST_FLOW_OK)
    return NULL;
  if (!gst_buffer_map(buffer, &map, GST_MAP_WRITE)) {
    gst_buffer_unref(buffer);
    return NULL;
  }
  if (self->capture || !gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), filled)) {
    memcpy(map.data, self->job.frames + index * self->job.in.size, self->job.in.size);
    gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), filled, self, NULL);
  }
  gst_buffer_unmap(buffer, &map);
  return buffer;
}

static bool wait_for_sink(Contender *self) {
  gint64 deadline = g_get_monotonic_time() + PATIENCE;
  bool in_time = true;
  g_mutex_lock(&self->lock);
  self->awaited = self->pushed;
  while (in_time && self->arrived < self->awaited)
    in_time = g_cond_wait_until(&self->caught_up, &self->lock, deadline);
  bool ok = in_time && !self->unreadable;
  g_mutex_unlock(&self->lock);
  return ok || fail_with_bus_error(self, "a frame did not reach the sink, or did not map");
}

bool bench_run(Contender *self, int first, int count) {
  for (int call = first; call < first + count; call++, self->pushed++) {
    int index = call % self->job.n_frames;
    GstBuffer *buffer =
        self->pool ? pooled_frame(self, index) : gst_buffer_ref(self->frames[index]);
    if (!buffer || gst_pad_push(self->source, buffer) != GST_FLOW_OK)
      return fail_with_bus_error(self, "the pipeline took no frame");
  }
  if (!wait_for_sink(self))
    return false;
  return !self->device ||
         bench_check(clFinish(clp_context_get_queue(gst_cl_context_get_clprim(self->device))),
                     "clFinish");
}

bool bench_output(Contender *self, int index, uint8_t *out) {
  self->capture = out;
  bool ok = bench_run(self, index, 1);
  self->capture = NULL;
  return ok;
}

void bench_close(Contender *self) {
  if (self->pipeline)
    gst_element_set_state(self->pipeline, GST_STATE_NULL);
  if (self->pool)
    gst_buffer_pool_set_active(self->pool, FALSE);
  gst_clear_object(&self->pipeline);
  gst_clear_object(&self->source);
  gst_clear_object(&self->pool);
  for (int i = 0; i < MAX_FRAMES; i++)
    gst_clear_buffer(&self->frames[i]);
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->caught_up);
  g_free(self);
}
