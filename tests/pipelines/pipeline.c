/* SPDX-License-Identifier: MIT */
#include "pipeline.h"

#include "common/runtime/context.h"

#define POLL_MICROSECONDS 500

static GstCLContext *shared_context;

/* A test that fails leaves its pipelines running, and gst-check would wait for their threads. */
static GMutex living_lock;
static GSList *living;

GstCLContext *suite_context(void) {
  g_autoptr(GError) error = NULL;
  if (!shared_context)
    shared_context = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), &error);
  fail_unless(shared_context != NULL, "%s", error ? error->message : "");
  return shared_context;
}

gboolean device_maps_memory(void) {
  return gst_cl_context_get_clprim(suite_context())->maps_memory;
}

gboolean device_has_own_memory(void) {
  if (device_maps_memory())
    return FALSE;
  const ClpDevice *device = clp_context_get_device(gst_cl_context_get_clprim(suite_context()));
  return (device->type & CL_DEVICE_TYPE_GPU) || g_strcmp0(g_getenv("CLPRIM_TUNING"), "gpu") == 0 ||
         g_strcmp0(g_getenv("CLPRIM_MEMORY"), "copy") == 0;
}

static gboolean is_advice(GstMessage *warning) {
  g_autoptr(GError) error = NULL;
  gst_message_parse_warning(warning, &error, NULL);
  return test_is_advice(error->message);
}

static GstBusSyncReply note_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, gpointer data) {
  Pipeline *self = data;
  g_autoptr(GstContext) context = NULL;
  switch (GST_MESSAGE_TYPE(message)) {
  case GST_MESSAGE_ERROR:
    g_async_queue_push(self->errors, gst_message_ref(message));
    break;
  case GST_MESSAGE_WARNING:
    if (!is_advice(message))
      g_async_queue_push(self->warnings, gst_message_ref(message));
    break;
  case GST_MESSAGE_PROGRESS:
    g_async_queue_push(self->progress, gst_message_ref(message));
    break;
  case GST_MESSAGE_EOS:
    g_atomic_int_set(&self->ended, TRUE);
    break;
  case GST_MESSAGE_HAVE_CONTEXT:
    gst_message_parse_have_context(message, &context);
    g_atomic_int_add(&self->contexts_made,
                     gst_context_has_context_type(context, GST_CL_CONTEXT_TYPE));
    break;
  default:
    break;
  }
  gst_message_unref(message);
  return GST_BUS_DROP;
}

static Pipeline *parse(const char *before, const char *format, va_list args, const char *after) {
  g_autofree char *middle = g_strdup_vprintf(format, args);
  g_autoptr(GError) error = NULL;
  Pipeline *self = g_new0(Pipeline, 1);
  self->launch = g_strconcat(before, middle, after, NULL);
  self->bin = gst_parse_launch_full(self->launch, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!self->bin)
    ck_abort_msg("%s: %s", self->launch, error->message);
  gst_object_ref_sink(self->bin);
  gst_video_info_init(&self->info);
  self->errors = g_async_queue_new();
  self->warnings = g_async_queue_new();
  self->progress = g_async_queue_new_full((GDestroyNotify)gst_message_unref);
  g_autoptr(GstBus) bus = gst_element_get_bus(self->bin);
  gst_bus_set_sync_handler(bus, note_message, self, NULL);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&living_lock);
  living = g_slist_prepend(living, self->bin);
  return self;
}

Pipeline *pipeline_new_alone(const char *launch_format, ...) {
  va_list args;
  va_start(args, launch_format);
  Pipeline *self = parse("", launch_format, args, "");
  va_end(args);
  return self;
}

Pipeline *pipeline_new(const char *launch_format, ...) {
  va_list args;
  va_start(args, launch_format);
  Pipeline *self = parse("", launch_format, args, "");
  va_end(args);
  pipeline_use_context(self, suite_context());
  return self;
}

Pipeline *pipeline_around(const char *launch_format, ...) {
  va_list args;
  va_start(args, launch_format);
  Pipeline *self = parse(APP_SOURCE " ! ", launch_format, args, " ! " APP_SINK);
  va_end(args);
  pipeline_use_context(self, suite_context());
  pipeline_play(self);
  return self;
}

void pipeline_use_context(Pipeline *self, GstCLContext *context) {
  g_autoptr(GstContext) packed = gst_cl_context_to_gst_context(context);
  gst_element_set_context(self->bin, packed);
}

static char *text_of(GstMessage *message) {
  g_autoptr(GError) error = NULL;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    gst_message_parse_error(message, &error, NULL);
  else
    gst_message_parse_warning(message, &error, NULL);
  return g_strdup(error->message);
}

static void assert_no_complaint(Pipeline *self) {
  GstMessage *message = g_async_queue_try_pop(self->errors);
  if (!message)
    message = g_async_queue_try_pop(self->warnings);
  if (message)
    ck_abort_msg("%s: %s says: %s", self->launch, GST_MESSAGE_SRC_NAME(message), text_of(message));
}

void pipeline_free(Pipeline *self) {
  gst_element_set_state(self->bin, GST_STATE_NULL);
  assert_no_complaint(self);
  g_mutex_lock(&living_lock);
  living = g_slist_remove(living, self->bin);
  g_mutex_unlock(&living_lock);
  gst_object_unref(self->bin);
  g_async_queue_unref(self->errors);
  g_async_queue_unref(self->warnings);
  g_async_queue_unref(self->progress);
  g_free(self->launch);
  g_free(self);
}

GstElement *pipeline_element(Pipeline *self, const char *name) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(self->bin), name);
  return element;
}

GstPad *pipeline_pad(Pipeline *self, const char *element, const char *pad) {
  g_autoptr(GstPad) found = gst_element_get_static_pad(pipeline_element(self, element), pad);
  return found;
}

static void ask_for_state(Pipeline *self, GstState state) {
  if (gst_element_set_state(self->bin, state) == GST_STATE_CHANGE_FAILURE) {
    assert_no_complaint(self);
    ck_abort_msg("%s: the state change failed without an error", self->launch);
  }
}

void pipeline_play(Pipeline *self) {
  ask_for_state(self, GST_STATE_PLAYING);
}

void pipeline_set_state(Pipeline *self, GstState state) {
  ask_for_state(self, state);
  GstStateChangeReturn result =
      gst_element_get_state(self->bin, NULL, NULL, PATIENCE * GST_USECOND);
  assert_no_complaint(self);
  fail_unless(result == GST_STATE_CHANGE_SUCCESS, "%s does not reach %s", self->launch,
              gst_element_state_get_name(state));
  if (state <= GST_STATE_READY) {
    gst_video_info_init(&self->info);
    g_atomic_int_set(&self->ended, FALSE);
  }
}

void pipeline_push_buffer(Pipeline *self, const GstVideoInfo *info, GstBuffer *buffer) {
  GstAppSrc *source = GST_APP_SRC(pipeline_element(self, "in"));
  if (info && !gst_video_info_is_equal(info, &self->info)) {
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
    gst_app_src_set_caps(source, caps);
    self->info = *info;
  }
  buffer = gst_buffer_make_writable(buffer);
  GST_BUFFER_PTS(buffer) = self->n_pushed++ * FRAME_DURATION;
  GST_BUFFER_DURATION(buffer) = FRAME_DURATION;
  gst_app_src_push_buffer(source, buffer);
}

void pipeline_push(Pipeline *self, const TestImage *image) {
  pipeline_push_buffer(self, &image->info, test_image_to_buffer(image, TEST_LAYOUT_DEFAULT));
}

static void check_deadline(Pipeline *self, gint64 start, const char *what) {
  if (g_get_monotonic_time() - start > PATIENCE)
    g_error("%s: %s never came", self->launch, what);
}

void fill_buffer(GstBuffer *buffer, const TestImage *image) {
  g_autoptr(GstBuffer) packed = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
  GstMapInfo map;
  fail_unless(gst_buffer_map(buffer, &map, GST_MAP_WRITE));
  gst_buffer_extract(packed, 0, map.data, map.size);
  gst_buffer_unmap(buffer, &map);
}

void pipeline_push_pooled(Pipeline *self, GstBufferPool *pool, const TestImage *image) {
  GstBufferPoolAcquireParams params = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  GstBuffer *buffer;
  gint64 start = g_get_monotonic_time();
  while (gst_buffer_pool_acquire_buffer(pool, &buffer, &params) != GST_FLOW_OK) {
    assert_no_complaint(self);
    check_deadline(self, start, "a free buffer");
    g_usleep(POLL_MICROSECONDS);
  }
  fill_buffer(buffer, image);
  pipeline_push_buffer(self, &image->info, buffer);
}

GstBufferPool *start_pool(GstBufferPool *pool, const GstVideoInfo *info, guint max_buffers) {
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, info->size, 2, max_buffers);
  fail_unless(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
  return pool;
}

void stop_pool(GstBufferPool *pool) {
  if (pool)
    gst_buffer_pool_set_active(pool, FALSE);
  gst_clear_object(&pool);
}

GstBufferPool *pipeline_offered_pool(Pipeline *self, const GstVideoInfo *info, guint max_buffers) {
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  GstBufferPool *pool = NULL;
  fail_unless(gst_pad_peer_query(pipeline_pad(self, "in", "src"), query));
  gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
  fail_unless(pool != NULL, "%s offers no pool", self->launch);
  return start_pool(pool, info, max_buffers);
}

GstSample *pipeline_try_pull(Pipeline *self, const char *sink) {
  GstAppSink *app_sink = GST_APP_SINK(pipeline_element(self, sink));
  for (gint64 start = g_get_monotonic_time();; check_deadline(self, start, "a frame")) {
    gboolean over = g_atomic_int_get(&self->ended) || g_async_queue_length(self->errors) > 0;
    GstSample *sample = gst_app_sink_try_pull_sample(app_sink, over ? 0 : 2 * GST_MSECOND);
    if (sample || over)
      return sample;
    g_thread_yield();
  }
}

GstSample *pipeline_pull_sample(Pipeline *self, const char *sink) {
  GstSample *sample = pipeline_try_pull(self, sink);
  if (!sample) {
    assert_no_complaint(self);
    ck_abort_msg("%s: the stream ended early", self->launch);
  }
  return sample;
}

TestImage *pipeline_pull(Pipeline *self, const char *sink) {
  g_autoptr(GstSample) sample = pipeline_pull_sample(self, sink);
  return sample_image(sample);
}

TestImage *pipeline_process(Pipeline *self, const TestImage *image) {
  pipeline_push(self, image);
  return pipeline_pull(self, "out");
}

void pipeline_check(Pipeline *self, const Filter *filter, const TestImage *image) {
  g_autoptr(TestImage) output = pipeline_process(self, image);
  filter_assert_output(filter, image, output);
}

GPtrArray *pipeline_pull_all(Pipeline *self) {
  GPtrArray *images = g_ptr_array_new_with_free_func((GDestroyNotify)test_image_free);
  for (GstSample *sample; (sample = pipeline_try_pull(self, "out")); gst_sample_unref(sample))
    g_ptr_array_add(images, sample_image(sample));
  assert_no_complaint(self);
  return images;
}

gboolean pipeline_wait_for_end(Pipeline *self) {
  gint64 start = g_get_monotonic_time();
  while (!g_atomic_int_get(&self->ended) && g_async_queue_length(self->errors) == 0) {
    check_deadline(self, start, "the end of the stream");
    g_usleep(POLL_MICROSECONDS);
  }
  return g_async_queue_length(self->errors) == 0;
}

static void end_stream(Pipeline *self) {
  if (pipeline_element(self, "in"))
    gst_app_src_end_of_stream(GST_APP_SRC(pipeline_element(self, "in")));
}

void pipeline_finish(Pipeline *self) {
  end_stream(self);
  pipeline_wait_for_end(self);
  assert_no_complaint(self);
}

char **pipeline_take_texts(GAsyncQueue *messages) {
  GPtrArray *texts = g_ptr_array_new();
  for (GstMessage *message; (message = g_async_queue_try_pop(messages)); gst_message_unref(message))
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(GST_MESSAGE_SRC(message)), "GstCL"))
      g_ptr_array_add(texts, text_of(message));
  g_ptr_array_add(texts, NULL);
  return (char **)g_ptr_array_free(texts, FALSE);
}

void pipeline_expect_error(Pipeline *self, const char *words) {
  end_stream(self);
  fail_if(pipeline_wait_for_end(self), "%s ended without an error", self->launch);
  gst_element_set_state(self->bin, GST_STATE_NULL);
  g_auto(GStrv) texts = pipeline_take_texts(self->errors);
  g_autofree char *all = g_strjoinv("\n", texts);
  fail_unless(g_strv_length(texts) == 1 && strstr(all, words), "%s: not one error with \"%s\": %s",
              self->launch, words, all);
  /* GstBaseTransform adds its own when caps are refused. */
  g_strfreev(pipeline_take_texts(self->warnings));
  pipeline_set_state(self, GST_STATE_NULL);
}

TestImage *sample_image(GstSample *sample) {
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, gst_sample_get_caps(sample)));
  return test_image_from_buffer(&info, gst_sample_get_buffer(sample));
}

static guint count_regions(GstSample *sample) {
  return gst_buffer_get_n_meta(gst_sample_get_buffer(sample),
                               GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

GBytes *buffer_bytes(GstBuffer *buffer) {
  gpointer bytes;
  gsize size;
  gst_buffer_extract_dup(buffer, 0, gst_buffer_get_size(buffer), &bytes, &size);
  return g_bytes_new_take(bytes, size);
}

void assert_same_sample(GstSample *actual, GstSample *expected, const char *label) {
  fail_unless_equals_int(count_regions(actual), count_regions(expected));
  if (gst_structure_has_name(gst_caps_get_structure(gst_sample_get_caps(expected), 0),
                             "video/x-raw")) {
    g_autoptr(TestImage) image = sample_image(actual);
    g_autoptr(TestImage) right_image = sample_image(expected);
    test_assert_image_equal(image, right_image, label);
    return;
  }
  g_autoptr(GBytes) bytes = buffer_bytes(gst_sample_get_buffer(actual));
  g_autoptr(GBytes) right_bytes = buffer_bytes(gst_sample_get_buffer(expected));
  fail_unless(g_bytes_get_size(bytes) > 0 && g_bytes_equal(bytes, right_bytes),
              "%s: the tensors differ", label);
}

GstSample *sample_in_plain_memory(GstBuffer *buffer, GstCaps *caps) {
  g_autoptr(GBytes) bytes = buffer_bytes(buffer);
  g_autoptr(GstBuffer) copy = gst_buffer_new_wrapped_bytes(bytes);
  gst_buffer_copy_into(copy, buffer, GST_BUFFER_COPY_METADATA, 0, -1);
  return gst_sample_new(copy, caps, NULL, NULL);
}

GstMemory *sample_memory(GstSample *sample) {
  return gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0);
}

TestImage *small_frame(guint32 seed) {
  return test_image_generate(GST_VIDEO_FORMAT_NV12, 96, 64, TEST_CONTENT_PHOTO, seed);
}

TestImage *image_part(const TestImage *image, ClpRect part) {
  const GstVideoFormatInfo *format = image->info.finfo;
  TestImage *result = test_image_new(format->format, (int)part.width, (int)part.height);
  for (int c = 0; c < result->n_components; c++)
    for (int y = 0; y < result->components[c].height; y++)
      memcpy(test_image_at(result, c, 0, y),
             test_image_at(image, c, (int)part.x >> format->w_sub[c],
                           y + ((int)part.y >> format->h_sub[c])),
             result->components[c].width * sizeof(guint16));
  return result;
}

ClpRect bounds_above(const TestImage *image, int level) {
  guint left = G_MAXUINT, top = G_MAXUINT, right = 0, bottom = 0;
  for (guint y = 0; y < (guint)image->info.height; y++) {
    for (guint x = 0; x < (guint)image->info.width; x++) {
      if (*test_image_at(image, 0, (int)x, (int)y) <= level)
        continue;
      left = MIN(left, x);
      top = MIN(top, y);
      right = MAX(right, x + 1);
      bottom = MAX(bottom, y + 1);
    }
  }
  return (ClpRect){left, top, right - left, bottom - top};
}

GstPadProbeReturn note_pointer(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer xy) {
  if (GST_EVENT_TYPE(info->data) == GST_EVENT_NAVIGATION)
    gst_navigation_event_get_coordinates(info->data, xy, (double *)xy + 1);
  return GST_PAD_PROBE_OK;
}

void add_crop_meta(GstBuffer *buffer, ClpRect crop) {
  GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta(buffer);
  meta->x = crop.x;
  meta->y = crop.y;
  meta->width = crop.width;
  meta->height = crop.height;
}

static void clean_up(void) {
  test_shim_reset(G_MAXSIZE);
  for (; living; living = g_slist_delete_link(living, living))
    gst_element_set_state(living->data, GST_STATE_NULL);
}

static void exit_with_failure(void) {
  _Exit(EXIT_FAILURE);
}

/* Check does not count an assertion that fails this late, and the results are still to be printed.
 */
static void release_context(void) {
  clean_up();
  gst_clear_object(&shared_context);
  if (test_shim_live_references() == 0)
    return;
  g_print("FAILED: %d references to OpenCL objects are left\n", test_shim_live_references());
  atexit(exit_with_failure);
}

TCase *add_pipeline_case(Suite *suite, const char *name) {
  TCase *tcase = test_add_case(suite, name);
  tcase_add_checked_fixture(tcase, clean_up, clean_up);
  tcase_add_unchecked_fixture(tcase, NULL, release_context);
  return tcase;
}
