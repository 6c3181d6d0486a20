/* SPDX-License-Identifier: MIT */
#include "filter.h"

#include "common/buffer.h"
#include "gst/cl/allocation.h"
#include "gst/cl/layout.h"
#include "gst/cl/sharing.h"

GST_DEBUG_CATEGORY_STATIC(filter_debug);
#define GST_CAT_DEFAULT filter_debug

#define FRAMES_IN_FLIGHT 3

/* What becomes of the output, by who is downstream. */
typedef enum {
  DELIVER_TO_HOST,
  DELIVER_ON_DEVICE,
  DELIVER_DEFERRED,
} Delivery;

typedef struct {
  GstCLSettings settings;
  GstCLOffers offers;

  /* Written under the object lock, by the state change or the streaming thread. */
  char *device;
  GstCLContext *context;
  GstAllocator *allocator;
  GstVideoInfo in_info, out_info;
  gboolean negotiated;

  /* The streaming thread's. */
  gboolean fuses, caps_are_new, adds_video_meta, build_failed;
  Delivery delivery;
  ClpEvent *in_flight[FRAMES_IN_FLIGHT];
  guint next_in_flight;
} GstCLFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstCLFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
};

static GstCLFilterPrivate *private_of(gpointer filter) {
  return gst_cl_filter_get_instance_private(filter);
}

static GstCLFilterClass *class_of(gpointer filter) {
  return (GstCLFilterClass *)G_OBJECT_GET_CLASS(filter);
}

static void reset(gpointer filter, GstCLReset reason) {
  if (class_of(filter)->reset)
    class_of(filter)->reset(filter, reason);
}

static void post_error(gpointer filter, const GError *error) {
  int code = error->domain == CLP_ERROR ? error->code : CLP_ERROR_PARSE;
  if (code == CLP_ERROR_ARGUMENT)
    GST_ELEMENT_ERROR(filter, STREAM, FORMAT, ("%s", error->message), (NULL));
  else if (code == CLP_ERROR_NO_DEVICE || code == CLP_ERROR_FILE)
    GST_ELEMENT_ERROR(filter, RESOURCE, NOT_FOUND, ("%s", error->message), (NULL));
  else if (code == CLP_ERROR_PARSE)
    GST_ELEMENT_ERROR(filter, RESOURCE, SETTINGS, ("%s", error->message), (NULL));
  else
    GST_ELEMENT_ERROR(filter, LIBRARY, FAILED, ("%s", error->message), (NULL));
}

/* For errors while streaming. A failed context or build fails every later frame too, but is
 * reported once. */
static void report(gpointer filter, const GError *error) {
  GstCLFilterPrivate *self = private_of(filter);
  if (g_error_matches(error, CLP_ERROR, CLP_ERROR_OPENCL))
    clp_context_fail(self->context->clprim, error);
  if (self->build_failed)
    return;
  self->build_failed = g_error_matches(error, CLP_ERROR, CLP_ERROR_BUILD);
  if (clp_context_is_sound(self->context->clprim, NULL) ||
      gst_cl_claim_failure(filter, self->context))
    post_error(filter, error);
}

static gboolean stop(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = private_of(transform);
  gst_cl_settings_stop(&self->settings);
  reset(transform, GST_CL_RESET_ALL);
  for (guint i = 0; i < FRAMES_IN_FLIGHT; i++) {
    if (self->in_flight[i])
      clp_event_wait(self->context->clprim, self->in_flight[i], NULL);
    g_clear_pointer(&self->in_flight[i], clp_event_unref);
  }
  GST_OBJECT_LOCK(transform);
  g_autoptr(GstCLContext) context = g_steal_pointer(&self->context);
  g_autoptr(GstAllocator) allocator = g_steal_pointer(&self->allocator);
  self->negotiated = FALSE;
  GST_OBJECT_UNLOCK(transform);
  if (context)
    clp_context_trim(context->clprim);
  return TRUE;
}

static gboolean take_context(GstBaseTransform *transform, GError **error) {
  GstCLFilterPrivate *self = private_of(transform);
  g_autofree char *device = NULL;
  g_object_get(transform, "device", &device, NULL);
  GstCLContext *context = gst_cl_find_context(GST_ELEMENT(transform), &self->offers, device, error);
  if (!context)
    return FALSE;
  GST_INFO_OBJECT(transform, "running on %s", context->clprim->device->public.name);
  GstAllocator *allocator = gst_cl_allocator_new(context);
  GST_OBJECT_LOCK(transform);
  self->context = context;
  self->allocator = allocator;
  GST_OBJECT_UNLOCK(transform);
  return TRUE;
}

static gboolean start(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = private_of(transform);
  GstCLFilterClass *klass = class_of(transform);
  g_autoptr(GError) error = NULL;
  self->fuses = g_strcmp0(g_getenv("GST_CL_FUSE"), "0") != 0;
  self->build_failed = FALSE;
  self->delivery = DELIVER_TO_HOST;
  if (!gst_cl_settings_start(&self->settings, &error) || !take_context(transform, &error) ||
      (klass->start && !klass->start(GST_CL_FILTER(transform), self->context->clprim, &error))) {
    post_error(transform, error);
    stop(transform);
    return FALSE;
  }
  g_object_notify(G_OBJECT(transform), "device-name");
  return TRUE;
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_cl_filter_parent_class)->change_state(element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_offers_forget(&private_of(element)->offers, element);
  return result;
}

static void set_context(GstElement *element, GstContext *context) {
  gst_cl_offers_add(&private_of(element)->offers, context);
  GST_ELEMENT_CLASS(gst_cl_filter_parent_class)->set_context(element, context);
}

static GstCLContext *ref_context(gpointer filter) {
  GST_OBJECT_LOCK(filter);
  GstCLContext *context = private_of(filter)->context;
  if (context)
    gst_object_ref(context);
  GST_OBJECT_UNLOCK(filter);
  return context;
}

ClpContext *gst_cl_filter_ref_context(GstCLFilter *filter, ClpFrame *in, ClpFrame *out,
                                      gboolean *negotiated) {
  GstCLFilterPrivate *self = private_of(filter);
  GST_OBJECT_LOCK(filter);
  ClpContext *context = self->context ? clp_context_ref(self->context->clprim) : NULL;
  *negotiated = self->negotiated;
  if (self->negotiated) {
    *in = gst_cl_frame_from_info(&self->in_info, NULL, 0);
    *out = gst_cl_frame_from_info(&self->out_info, NULL, 0);
  }
  GST_OBJECT_UNLOCK(filter);
  return context;
}

static gboolean answer_with_context(gpointer filter, GstQuery *question) {
  g_autoptr(GstCLContext) context = ref_context(filter);
  if (!context) {
    g_autofree char *device = NULL;
    g_object_get(filter, "device", &device, NULL);
    gst_cl_query_add_wish(question, device);
    return FALSE;
  }
  g_autoptr(GstContext) answer = gst_cl_context_pack(context, FALSE);
  gst_query_set_context(question, answer);
  return TRUE;
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *question) {
  if (gst_cl_is_context_query(question) && answer_with_context(transform, question))
    return TRUE;
  return GST_BASE_TRANSFORM_CLASS(gst_cl_filter_parent_class)
      ->query(transform, direction, question);
}

static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  g_autoptr(GstCaps) other = gst_cl_caps_transform(class_of(transform)->output, direction, caps);
  return filter ? gst_caps_intersect_full(filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer(&other);
}

static GstCaps *fixate_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps,
                            GstCaps *choices) {
  return gst_cl_caps_fixate(class_of(transform)->output, direction, caps, choices);
}

/* With no `input` this is a rehearsal. */
static gboolean run_job(GstCLFilter *filter, GstBuffer *input, GstMemory *output, GError **error) {
  GstCLFilterPrivate *self = private_of(filter);
  gboolean changed = gst_cl_settings_snapshot(&self->settings) || self->caps_are_new;
  GstCLJob job = {
      .element = GST_ELEMENT(filter),
      .context = self->context->clprim,
      .settings = self->settings.current,
      .changed = changed,
      .in = gst_cl_frame_from_info(&self->in_info, NULL, 0).layout,
      .width = self->in_info.width,
      .height = self->in_info.height,
      .buffer = input,
      .owner = self->context,
      .in_info = &self->in_info,
      .out_info = class_of(filter)->output == GST_CL_OUTPUT_INPUT ? NULL : &self->out_info,
      .output = output,
      .out_frame = gst_cl_frame_from_info(&self->out_info, NULL, 0),
  };
  job.out = job.out_frame.layout;
  gboolean ok =
      clp_context_is_sound(job.context, error) && class_of(filter)->process(filter, &job, error);
  ok = gst_cl_job_finish(&job, ok, error);
  /* After a rehearsal or an error, what the element cached is not to be trusted. */
  self->caps_are_new = !input || !ok;
  if (self->caps_are_new)
    reset(filter, GST_CL_RESET_ALL);
  return ok;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *in_caps, GstCaps *out_caps) {
  GstCLFilterPrivate *self = private_of(transform);
  GstVideoInfo in, out;
  if (!gst_video_info_from_caps(&in, in_caps) || !gst_video_info_from_caps(&out, out_caps))
    return FALSE;
  /* Downstream changing its memory type must not restart smoothing. */
  if (self->negotiated && gst_video_info_is_equal(&in, &self->in_info) &&
      gst_video_info_is_equal(&out, &self->out_info))
    return TRUE;
  GST_OBJECT_LOCK(transform);
  self->in_info = in;
  self->out_info = out;
  self->negotiated = TRUE;
  GST_OBJECT_UNLOCK(transform);
  self->caps_are_new = TRUE;
  reset(transform, GST_CL_RESET_ALL);
  clp_context_trim(self->context->clprim);

  g_autoptr(GError) error = NULL;
  clp_set_rehearsing(TRUE);
  gboolean ok = run_job(GST_CL_FILTER(transform), NULL, NULL, &error);
  clp_set_rehearsing(FALSE);
  if (!ok)
    report(transform, error);
  return ok;
}

static gboolean propose_allocation(GstBaseTransform *transform, G_GNUC_UNUSED GstQuery *decided,
                                   GstQuery *question) {
  GST_OBJECT_LOCK(transform);
  GstAllocator *own = private_of(transform)->allocator;
  g_autoptr(GstAllocator) allocator = own ? gst_object_ref(own) : NULL;
  GST_OBJECT_UNLOCK(transform);
  if (!allocator)
    return FALSE;
  if (class_of(transform)->output == GST_CL_OUTPUT_INPUT) {
    /* The buffers go on as they are, so downstream has the say. */
    gst_pad_peer_query(transform->srcpad, question);
    return gst_query_get_n_allocation_pools(question) > 0 ||
           gst_cl_propose_pool(question, allocator);
  }
  gst_query_add_allocation_meta(question, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(question, gst_cl_neighbour_api_get_type(), NULL);
  return gst_cl_propose_pool(question, allocator);
}

static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *answer) {
  GstCLFilterPrivate *self = private_of(transform);
  GstCaps *caps;
  gst_query_parse_allocation(answer, &caps, NULL);
  gboolean ours = gst_query_find_allocation_meta(answer, gst_cl_neighbour_api_get_type(), NULL);
  self->delivery = ours && self->fuses                       ? DELIVER_DEFERRED
                   : ours || gst_cl_caps_are_on_device(caps) ? DELIVER_ON_DEVICE
                                                             : DELIVER_TO_HOST;
  self->adds_video_meta = gst_query_find_allocation_meta(answer, GST_VIDEO_META_API_TYPE, NULL);
  /* The context recycles the output's storage, so no pool is to be started. */
  while (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_remove_nth_allocation_pool(answer, 0);
  return TRUE;
}

static GstFlowReturn prepare_output_buffer(GstBaseTransform *transform, GstBuffer *input,
                                           GstBuffer **output) {
  GstCLFilterPrivate *self = private_of(transform);
  if (class_of(transform)->output == GST_CL_OUTPUT_INPUT) {
    *output = gst_buffer_is_writable(input) ? input : gst_buffer_copy(input);
    return *output ? GST_FLOW_OK : GST_FLOW_ERROR;
  }
  GstVideoInfo *info = &self->out_info;
  *output = gst_buffer_new();
  gst_buffer_append_memory(*output, gst_cl_memory_new_frame(self->allocator, info));
  if (self->adds_video_meta)
    gst_buffer_add_video_meta_full(*output, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(info),
                                   info->width, info->height, GST_VIDEO_INFO_N_PLANES(info),
                                   info->offset, info->stride);
  GST_BASE_TRANSFORM_GET_CLASS(transform)->copy_metadata(transform, input, *output);
  return GST_FLOW_OK;
}

/* The picture keeps its geometry, so only metas about the input's memory are wrong for it. */
static gboolean transform_meta(G_GNUC_UNUSED GstBaseTransform *transform,
                               G_GNUC_UNUSED GstBuffer *output, GstMeta *meta,
                               G_GNUC_UNUSED GstBuffer *input) {
  GType api = meta->info->api;
  return api != GST_PARENT_BUFFER_META_API_TYPE &&
         !gst_meta_api_type_has_tag(api, g_quark_from_static_string(GST_META_TAG_MEMORY_STR));
}

static void before_transform(GstBaseTransform *transform, GstBuffer *buffer) {
  if (transform->segment.format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID(buffer))
    return;
  GstClockTime time =
      gst_segment_to_stream_time(&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  if (GST_CLOCK_TIME_IS_VALID(time))
    gst_object_sync_values(GST_OBJECT(transform), time);
}

/* Nothing else stops a pipeline that never maps its frames from queueing without end. */
static gboolean keep_pace(GstCLFilterPrivate *self, GError **error) {
  ClpContext *context = self->context->clprim;
  ClpEvent **slot = &self->in_flight[self->next_in_flight];
  self->next_in_flight = (self->next_in_flight + 1) % FRAMES_IN_FLIGHT;
  clp_event_unref(*slot);
  *slot = clp_context_mark(context, error);
  return *slot && clp_event_wait(context, self->in_flight[self->next_in_flight], error);
}

static GstFlowReturn transform_frame(GstBaseTransform *transform, GstBuffer *input,
                                     GstBuffer *output) {
  GstCLFilterPrivate *self = private_of(transform);
  GstMemory *memory = gst_buffer_peek_memory(output, 0);
  g_autoptr(GError) error = NULL;
  gboolean ok = run_job(GST_CL_FILTER(transform), input, memory, &error);
  if (ok && self->delivery != DELIVER_DEFERRED)
    ok = gst_cl_memory_start(memory, self->delivery == DELIVER_TO_HOST, &error) &&
         keep_pace(self, &error);
  if (ok && clp_context_is_sound(self->context->clprim, &error))
    return GST_FLOW_OK;
  report(transform, error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn inspect_frame(GstBaseTransform *transform, GstBuffer *buffer) {
  g_autoptr(GError) error = NULL;
  if (!run_job(GST_CL_FILTER(transform), buffer, NULL, &error)) {
    report(transform, error);
    return GST_FLOW_ERROR;
  }
  class_of(transform)->annotate(GST_CL_FILTER(transform), buffer);
  return GST_FLOW_OK;
}

/* Work that fails after the last frame has no later frame to be reported at. */
static void check_at_end(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = private_of(transform);
  ClpContext *context = self->context->clprim;
  g_autoptr(GError) error = NULL;
  if (!clp_context_drain(context, &error) || !clp_context_is_sound(context, &error))
    report(transform, error);
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
    reset(transform, GST_CL_RESET_FLUSH);
  else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && private_of(transform)->context)
    check_at_end(transform);
  return GST_BASE_TRANSFORM_CLASS(gst_cl_filter_parent_class)->sink_event(transform, event);
}

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *pspec) {
  GstCLFilterPrivate *self = private_of(object);
  GST_OBJECT_LOCK(object);
  g_free(self->device);
  self->device = g_value_dup_string(value);
  GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, guint id, GValue *value,
                         G_GNUC_UNUSED GParamSpec *pspec) {
  GstCLFilterPrivate *self = private_of(object);
  const char *fallback = g_getenv("GST_CL_DEVICE");
  GST_OBJECT_LOCK(object);
  if (id == PROP_DEVICE)
    g_value_set_string(value, self->device            ? self->device
                              : fallback && *fallback ? fallback
                                                      : "auto");
  else if (self->context)
    g_value_set_string(value, self->context->clprim->device->public.name);
  GST_OBJECT_UNLOCK(object);
}

/* GObject notifies once a whole g_object_set() is done, which makes it take effect as one. */
static void dispatch_properties_changed(GObject *object, guint count, GParamSpec **pspecs) {
  if (private_of(object)->settings.schema)
    gst_cl_settings_commit(&private_of(object)->settings);
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->dispatch_properties_changed(object, count, pspecs);
}

static void constructed(GObject *object) {
  gst_cl_settings_init(&private_of(object)->settings, &class_of(object)->schema);
  gst_base_transform_set_in_place(GST_BASE_TRANSFORM(object),
                                  class_of(object)->output == GST_CL_OUTPUT_INPUT);
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->constructed(object);
}

static void finalize(GObject *object) {
  GstCLFilterPrivate *self = private_of(object);
  gst_cl_offers_forget(&self->offers, NULL);
  g_mutex_clear(&self->offers.lock);
  gst_cl_settings_clear(&self->settings);
  g_free(self->device);
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->finalize(object);
}

static void gst_cl_filter_init(GstCLFilter *filter) {
  g_mutex_init(&private_of(filter)->offers.lock);
  gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(filter), TRUE);
}

static void gst_cl_filter_class_init(GstCLFilterClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
  GST_DEBUG_CATEGORY_INIT(filter_debug, "clfilter", 0, "Base class of the OpenCL filters");

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->dispatch_properties_changed = dispatch_properties_changed;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  GST_ELEMENT_CLASS(klass)->set_context = set_context;
  transform_class->start = start;
  transform_class->stop = stop;
  transform_class->query = query;
  transform_class->sink_event = sink_event;
  transform_class->transform_caps = transform_caps;
  transform_class->fixate_caps = fixate_caps;
  transform_class->set_caps = set_caps;
  transform_class->propose_allocation = propose_allocation;
  transform_class->decide_allocation = decide_allocation;
  transform_class->prepare_output_buffer = prepare_output_buffer;
  transform_class->transform_meta = transform_meta;
  transform_class->before_transform = before_transform;
  transform_class->transform = transform_frame;

  g_object_class_install_property(
      object_class, PROP_DEVICE,
      g_param_spec_string("device", "Device",
                          "auto, gpu, cpu, an index over all platforms, or part of a device's "
                          "name; $GST_CL_DEVICE changes the default",
                          "auto",
                          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property(object_class, PROP_DEVICE_NAME,
                                  g_param_spec_string("device-name", "Device name",
                                                      "The device in use", NULL,
                                                      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void set_setting(GObject *object, guint id, const GValue *value,
                        G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_settings_set(&private_of(object)->settings, GST_ELEMENT(object), id, value);
}

static void get_setting(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_settings_get(&private_of(object)->settings, GST_ELEMENT(object), id, value);
}

void gst_cl_filter_class_describe(GstCLFilterClass *klass, const GstCLFilterInfo *info) {
  GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
  gboolean inspects = info->output == GST_CL_OUTPUT_INPUT;
  klass->output = info->output;
  klass->schema = (GstCLSchema){info->settings_size, g_array_new(FALSE, FALSE, sizeof(GstCLField))};
  G_OBJECT_CLASS(klass)->set_property = set_setting;
  G_OBJECT_CLASS(klass)->get_property = get_setting;
  if (inspects)
    GST_BASE_TRANSFORM_CLASS(klass)->transform_ip = inspect_frame;
  gst_element_class_set_static_metadata(element_class, info->name,
                                        inspects ? "Filter/Analyzer/Video" : "Filter/Effect/Video",
                                        info->description, "The clfilters authors");
  for (GstPadDirection direction = GST_PAD_SRC; direction <= GST_PAD_SINK; direction++) {
    g_autoptr(GstCaps) caps = gst_cl_caps_template(info->output, direction);
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new(direction == GST_PAD_SRC ? "src" : "sink", direction,
                                            GST_PAD_ALWAYS, caps));
  }
}

void gst_cl_filter_class_add_field(GstCLFilterClass *klass, const GstCLField *field) {
  g_array_append_vals(klass->schema.fields, field, 1);
  g_object_class_install_property(G_OBJECT_CLASS(klass), klass->schema.fields->len, field->pspec);
}

void gst_cl_filter_class_add(GstCLFilterClass *klass, gsize offset, GParamSpec *pspec) {
  gst_cl_filter_class_add_field(klass, &(GstCLField){.offset = offset, .pspec = pspec});
}

GType gst_cl_register_enum(const char *name, const GEnumValue *values) {
  static GMutex lock;
  g_mutex_lock(&lock);
  GType type = g_type_from_name(name);
  if (!type)
    type = g_enum_register_static(name, values);
  g_mutex_unlock(&lock);
  return type;
}
