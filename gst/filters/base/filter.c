/* SPDX-License-Identifier: MIT */
/* The base class as an object: its properties, its context, starting and stopping. */
#include "filter-private.h"

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstCLFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

GstCLFilterPrivate *gst_cl_filter_private(gpointer filter) {
  return gst_cl_filter_get_instance_private(filter);
}

static GstCLEngine *engine_of(gpointer filter) {
  return &gst_cl_filter_private(filter)->engine;
}

static gboolean always(G_GNUC_UNUSED GstCLFilter *filter, G_GNUC_UNUSED const GstCLJob *job) {
  return TRUE;
}

static gboolean stop(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  reset(transform, GST_CL_RESET_ALL);
  gst_cl_negotiation_forget(transform);
  g_clear_pointer(&self->clamp, clp_table_unref);
  self->bits = 0;
  gst_cl_engine_stop(&self->engine);
  return TRUE;
}

static gboolean start(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  self->reach = GST_CL_REACH_OTHERS;
  self->leaves_on_device = self->had_good_frame = FALSE;
  g_hash_table_remove_all(self->warned);
  return gst_cl_engine_start(&self->engine);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_cl_filter_parent_class)->change_state(element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_offers_forget(&engine_of(element)->offers, element);
  return result;
}

static void set_context(GstElement *element, GstContext *context) {
  gst_cl_offers_add(&engine_of(element)->offers, context);
  GST_ELEMENT_CLASS(gst_cl_filter_parent_class)->set_context(element, context);
}

ClpContext *gst_cl_filter_ref_context(GstCLFilter *filter, ClpFrame *in, ClpFrame *out,
                                      gboolean *negotiated) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  GST_OBJECT_LOCK(filter);
  ClpContext *context = self->engine.context ? clp_context_ref(self->engine.context->clprim) : NULL;
  *negotiated = self->in_caps != NULL;
  if (*negotiated) {
    *in = self->in.frame;
    *out = self->out.frame;
  }
  GST_OBJECT_UNLOCK(filter);
  return context;
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *question) {
  if (gst_cl_engine_answer(engine_of(transform), question))
    return TRUE;
  if (GST_QUERY_TYPE(question) == GST_QUERY_CONTEXT && !only_inspects(transform))
    gst_cl_foreign_note_passing(question);
  gboolean answered =
      GST_BASE_TRANSFORM_CLASS(gst_cl_filter_parent_class)->query(transform, direction, question);
  if (answered && GST_QUERY_TYPE(question) == GST_QUERY_CAPS && direction == GST_PAD_SINK)
    gst_cl_negotiation_amend_caps(transform, question);
  return answered;
}

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_engine_set_device(engine_of(object), value);
}

static void get_property(GObject *object, guint id, GValue *value,
                         G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_engine_get_property(engine_of(object), id, value);
}

/* GObject notifies once a whole g_object_set() is done, which makes it take effect as one. */
static void dispatch_properties_changed(GObject *object, guint count, GParamSpec **pspecs) {
  if (engine_of(object)->settings.schema)
    gst_cl_settings_commit(&engine_of(object)->settings, GST_ELEMENT(object));
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->dispatch_properties_changed(object, count, pspecs);
}

static void constructed(GObject *object) {
  gst_cl_engine_init(engine_of(object), GST_ELEMENT(object), &class_of(object)->schema);
  /* Until there are caps, only an element with no other choice is known to keep its input. */
  gst_cl_filter_private(object)->keeps_input = class_of(object)->keeps_input == always;
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->constructed(object);
}

static void finalize(GObject *object) {
  g_hash_table_unref(gst_cl_filter_private(object)->warned);
  g_mutex_clear(&gst_cl_filter_private(object)->destination.lock);
  gst_cl_engine_clear(engine_of(object));
  G_OBJECT_CLASS(gst_cl_filter_parent_class)->finalize(object);
}

static void gst_cl_filter_init(GstCLFilter *filter) {
  gst_cl_filter_private(filter)->warned =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init(&gst_cl_filter_private(filter)->destination.lock);
  gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(filter), TRUE);
}

static void gst_cl_filter_class_init(GstCLFilterClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);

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
  gst_cl_negotiation_install(klass);
  gst_cl_stream_install(transform_class);
  gst_cl_engine_install_properties(object_class);
}

static void set_setting(GObject *object, guint id, const GValue *value,
                        G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_settings_set(&engine_of(object)->settings, GST_ELEMENT(object), id, value);
}

static void get_setting(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *pspec) {
  gst_cl_settings_get(&engine_of(object)->settings, GST_ELEMENT(object), id, value);
}

static void add_pad(GstCLFilterClass *klass, const char *name, GstPadDirection direction,
                    const char *text) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(text ? text : GST_CL_VIDEO_CAPS(GST_CL_FORMATS));
  g_autoptr(GstCaps) all = gst_cl_caps_in_any_memory(caps);
  GST_MINI_OBJECT_FLAG_SET(all, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(GST_ELEMENT_CLASS(klass),
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, all));
}

void gst_cl_filter_class_describe(GstCLFilterClass *klass, const GstCLFilterInfo *info) {
  klass->moves_pixels = info->moves_pixels;
  klass->schema = (GstCLSchema){info->settings_size, g_array_new(FALSE, FALSE, sizeof(GstCLField)),
                                info->vet_settings};
  G_OBJECT_CLASS(klass)->set_property = set_setting;
  G_OBJECT_CLASS(klass)->get_property = get_setting;
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), info->name,
                                        info->classification ? info->classification
                                                             : "Filter/Effect/Video",
                                        info->description, "The clfilters authors");
  add_pad(klass, "src", GST_PAD_SRC, info->src_caps);
  add_pad(klass, "sink", GST_PAD_SINK, info->sink_caps);
}

static gboolean at_all_times(G_GNUC_UNUSED GstCLFilter *filter) {
  return TRUE;
}

void gst_cl_filter_class_only_inspect(GstCLFilterClass *klass) {
  klass->only_inspects = at_all_times;
  klass->keeps_input = always;
}

void gst_cl_filter_class_add_field(GstCLFilterClass *klass, const GstCLField *field) {
  g_array_append_vals(klass->schema.fields, field, 1);
  g_object_class_install_property(G_OBJECT_CLASS(klass), klass->schema.fields->len, field->pspec);
}

void gst_cl_filter_class_add(GstCLFilterClass *klass, gsize offset, GParamSpec *pspec) {
  gst_cl_filter_class_add_field(klass, &(GstCLField){.offset = offset, .pspec = pspec});
}

void gst_cl_filter_class_add_bits(GstCLFilterClass *klass, gsize offset) {
  klass->has_bits = TRUE;
  klass->bits_offset = offset;
  gst_cl_filter_class_add(
      klass, offset,
      g_param_spec_int(
          "bits", "Bits",
          "How many bits of GRAY16 input the camera really fills, such as 12 or 14 (-1 or 0 = all)",
          -1, 16, -1, GST_CL_CONTROLLABLE));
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
