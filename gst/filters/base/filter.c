/* SPDX-License-Identifier: MIT */
/* The base class as an object: its properties, its context, starting and stopping. */
#include "filter-private.h"

#include "common/runtime/storage.h"
#include "gst/cl/layout.h"

GST_DEBUG_CATEGORY_STATIC(filter_debug);
#define GST_CAT_DEFAULT filter_debug

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstCLFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
};

GstCLFilterPrivate *gst_cl_filter_private(gpointer filter) {
  return gst_cl_filter_get_instance_private(filter);
}

void gst_cl_filter_post_error(gpointer filter, const GError *error) {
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

static gboolean stop(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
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
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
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
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  GstCLFilterClass *klass = class_of(transform);
  g_autoptr(GError) error = NULL;
  self->fuses = g_strcmp0(g_getenv("GST_CL_FUSE"), "0") != 0;
  self->build_failed = FALSE;
  self->delivery = DELIVER_TO_HOST;
  if (!gst_cl_settings_start(&self->settings, &error) || !take_context(transform, &error) ||
      (klass->start && !klass->start(GST_CL_FILTER(transform), self->context->clprim, &error))) {
    gst_cl_filter_post_error(transform, error);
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
    gst_cl_offers_forget(&gst_cl_filter_private(element)->offers, element);
  return result;
}

static void set_context(GstElement *element, GstContext *context) {
  gst_cl_offers_add(&gst_cl_filter_private(element)->offers, context);
  GST_ELEMENT_CLASS(gst_cl_filter_parent_class)->set_context(element, context);
}

static GstCLContext *ref_context(gpointer filter) {
  GST_OBJECT_LOCK(filter);
  GstCLContext *context = gst_cl_filter_private(filter)->context;
  if (context)
    gst_object_ref(context);
  GST_OBJECT_UNLOCK(filter);
  return context;
}

ClpContext *gst_cl_filter_ref_context(GstCLFilter *filter, ClpFrame *in, ClpFrame *out,
                                      gboolean *negotiated) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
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

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *pspec) {
  GstCLFilterPrivate *self = gst_cl_filter_private(object);
  GST_OBJECT_LOCK(object);
  g_free(self->device);
  self->device = g_value_dup_string(value);
  GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, guint id, GValue *value,
                         G_GNUC_UNUSED GParamSpec *pspec) {
  GstCLFilterPrivate *self = gst_cl_filter_private(object);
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
  if (gst_cl_filter_private(object)->settings.schema)
    gst_cl_settings_commit(&gst_cl_filter_private(object)->settings);
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->dispatch_properties_changed(object, count, pspecs);
}

static void constructed(GObject *object) {
  gst_cl_settings_init(&gst_cl_filter_private(object)->settings, &class_of(object)->schema);
  gst_base_transform_set_in_place(GST_BASE_TRANSFORM(object),
                                  class_of(object)->output == GST_CL_OUTPUT_INPUT);
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->constructed(object);
}

static void finalize(GObject *object) {
  GstCLFilterPrivate *self = gst_cl_filter_private(object);
  gst_cl_offers_forget(&self->offers, NULL);
  g_mutex_clear(&self->offers.lock);
  gst_cl_settings_clear(&self->settings);
  g_free(self->device);
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->finalize(object);
}

static void gst_cl_filter_init(GstCLFilter *filter) {
  g_mutex_init(&gst_cl_filter_private(filter)->offers.lock);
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
  gst_cl_stream_install(transform_class);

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
  gst_cl_settings_set(&gst_cl_filter_private(object)->settings, GST_ELEMENT(object), id, value);
}

static void get_setting(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_settings_get(&gst_cl_filter_private(object)->settings, GST_ELEMENT(object), id, value);
}

void gst_cl_filter_class_describe(GstCLFilterClass *klass, const GstCLFilterInfo *info) {
  GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
  gboolean inspects = info->output == GST_CL_OUTPUT_INPUT;
  klass->output = info->output;
  klass->schema = (GstCLSchema){info->settings_size, g_array_new(FALSE, FALSE, sizeof(GstCLField))};
  G_OBJECT_CLASS(klass)->set_property = set_setting;
  G_OBJECT_CLASS(klass)->get_property = get_setting;
  if (inspects)
    GST_BASE_TRANSFORM_CLASS(klass)->transform_ip = gst_cl_stream_inspect;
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
