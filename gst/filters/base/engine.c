/* SPDX-License-Identifier: MIT */
#include "engine.h"

#include "common/runtime/storage.h"

GST_DEBUG_CATEGORY_STATIC(filter_debug);
#define GST_CAT_DEFAULT filter_debug

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
};

void gst_cl_engine_init(GstCLEngine *engine, GstElement *element, const GstCLSchema *schema) {
  engine->element = element;
  g_mutex_init(&engine->offers.lock);
  gst_cl_settings_init(&engine->settings, schema);
}

void gst_cl_engine_clear(GstCLEngine *engine) {
  gst_cl_offers_forget(&engine->offers, NULL);
  g_mutex_clear(&engine->offers.lock);
  gst_cl_settings_clear(&engine->settings);
  g_free(engine->device);
}

void gst_cl_engine_install_properties(GObjectClass *object_class) {
  GST_DEBUG_CATEGORY_INIT(filter_debug, "clfilter", 0, "Base class of the OpenCL filters");
  g_object_class_install_property(
      object_class, PROP_DEVICE,
      g_param_spec_string(
          "device", "Device",
          "The OpenCL device to run on: auto (a GPU if there is one), gpu, cpu, an index over all "
          "platforms, or part of a device's name. $GST_CL_DEVICE changes the default",
          "auto", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property(object_class, PROP_DEVICE_NAME,
                                  g_param_spec_string("device-name", "Device name",
                                                      "The name of the OpenCL device in use", NULL,
                                                      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

void gst_cl_engine_set_device(GstCLEngine *engine, const GValue *value) {
  GST_OBJECT_LOCK(engine->element);
  g_free(engine->device);
  engine->device = g_value_dup_string(value);
  GST_OBJECT_UNLOCK(engine->element);
}

static char *dup_device(GstCLEngine *engine) {
  const char *fallback = g_getenv("GST_CL_DEVICE");
  GST_OBJECT_LOCK(engine->element);
  char *device = g_strdup(engine->device          ? engine->device
                          : fallback && *fallback ? fallback
                                                  : "auto");
  GST_OBJECT_UNLOCK(engine->element);
  return device;
}

void gst_cl_engine_get_property(GstCLEngine *engine, guint id, GValue *value) {
  g_autoptr(GstCLContext) context = gst_cl_engine_ref_context(engine);
  if (id == PROP_DEVICE)
    g_value_take_string(value, dup_device(engine));
  else if (context)
    g_value_set_string(value, context->clprim->device->public.name);
}

static void post_error(GstElement *element, const GError *error) {
  int code = error->domain == CLP_ERROR ? error->code : CLP_ERROR_PARSE;
  if (code == CLP_ERROR_ARGUMENT)
    GST_ELEMENT_ERROR(element, STREAM, FORMAT, ("%s", error->message), (NULL));
  else if (code == CLP_ERROR_NO_DEVICE || code == CLP_ERROR_FILE)
    GST_ELEMENT_ERROR(element, RESOURCE, NOT_FOUND, ("%s", error->message), (NULL));
  else if (code == CLP_ERROR_PARSE)
    GST_ELEMENT_ERROR(element, RESOURCE, SETTINGS, ("%s", error->message), (NULL));
  else
    GST_ELEMENT_ERROR(element, LIBRARY, FAILED, ("%s", error->message), (NULL));
}

static void post_progress(GstCLEngine *engine, GstProgressType type, const char *text) {
  gst_element_post_message(engine->element, gst_message_new_progress(GST_OBJECT(engine->element),
                                                                     type, "compile", text));
}

static void announce_compiling(gpointer data) {
  GstCLEngine *engine = data;
  post_progress(engine, engine->compiling ? GST_PROGRESS_TYPE_CONTINUE : GST_PROGRESS_TYPE_START,
                "Compiling an OpenCL kernel. The stream waits, and a live source may lose frames.");
  engine->compiling = TRUE;
}

/* Takes over `context`, which may be NULL, and lets go of the one before. */
static void use_context(GstCLEngine *engine, GstCLContext *context) {
  for (guint i = 0; i < GST_CL_FRAMES_IN_FLIGHT; i++) {
    if (engine->in_flight[i])
      clp_event_wait(engine->context->clprim, engine->in_flight[i], NULL);
    g_clear_pointer(&engine->in_flight[i], clp_event_unref);
  }
  GstAllocator *allocator = context ? gst_cl_allocator_new(context) : NULL;
  GST_OBJECT_LOCK(engine->element);
  g_autoptr(GstCLContext) old_context = engine->context;
  g_autoptr(GstAllocator) old_allocator = engine->allocator;
  engine->context = context;
  engine->allocator = allocator;
  engine->fuses = g_strcmp0(g_getenv("GST_CL_FUSE"), "0") != 0;
  GST_OBJECT_UNLOCK(engine->element);
  if (old_context)
    clp_context_trim(old_context->clprim);
  if (!context)
    return;
  GST_INFO_OBJECT(engine->element, "running on %s", context->clprim->device->public.name);
  engine->rehearsal = engine->pass =
      (ClpPass){.context = context->clprim, .before_compiling = announce_compiling, .data = engine};
  engine->rehearsal.builds_only = TRUE;
  g_object_notify(G_OBJECT(engine->element), "device-name");
}

gboolean gst_cl_engine_start(GstCLEngine *engine) {
  g_autoptr(GError) error = NULL;
  g_autofree char *device = dup_device(engine);
  GstCLContext *context =
      gst_cl_settings_start(&engine->settings, engine->element, &error)
          ? gst_cl_find_context(engine->element, &engine->offers, device, &error)
          : NULL;
  if (!context) {
    post_error(engine->element, error);
    gst_cl_settings_stop(&engine->settings);
    return FALSE;
  }
  use_context(engine, context);
  return TRUE;
}

void gst_cl_engine_stop(GstCLEngine *engine) {
  g_clear_pointer(&engine->last_error, g_free);
  gst_cl_settings_stop(&engine->settings);
  use_context(engine, NULL);
}

gboolean gst_cl_engine_may_move(GstCLEngine *engine) {
  g_autofree char *device = dup_device(engine);
  return engine->context->is_by_default && clp_is_auto_selector(device);
}

void gst_cl_engine_move(GstCLEngine *engine, const char *device) {
  g_autoptr(GError) error = NULL;
  GstCLContext *context = gst_cl_find_context(engine->element, &engine->offers, device, &error);
  if (context)
    use_context(engine, context);
  else
    GST_ELEMENT_WARNING(
        engine->element, RESOURCE, OPEN_READ_WRITE,
        ("Frames go through the host, as their own GPU cannot be used. %s", error->message),
        (NULL));
}

GstCLContext *gst_cl_engine_ref_context(GstCLEngine *engine) {
  GST_OBJECT_LOCK(engine->element);
  GstCLContext *context = engine->context ? gst_object_ref(engine->context) : NULL;
  GST_OBJECT_UNLOCK(engine->element);
  return context;
}

GstAllocator *gst_cl_engine_ref_allocator(GstCLEngine *engine) {
  GST_OBJECT_LOCK(engine->element);
  GstAllocator *allocator = engine->allocator ? gst_object_ref(engine->allocator) : NULL;
  GST_OBJECT_UNLOCK(engine->element);
  return allocator;
}

gboolean gst_cl_engine_answer(GstCLEngine *engine, GstQuery *query) {
  if (!gst_cl_is_context_query(query))
    return FALSE;
  g_autoptr(GstCLContext) context = gst_cl_engine_ref_context(engine);
  if (!context) {
    g_autofree char *device = dup_device(engine);
    gst_cl_query_add_wish(query, device);
    return FALSE;
  }
  g_autoptr(GstContext) answer = gst_cl_context_pack(context, FALSE);
  gst_query_set_context(query, answer);
  return TRUE;
}

/* A failed context, build or negotiation fails again at each later try, but is reported once. */
static void report(GstCLEngine *engine, const GError *error) {
  ClpContext *context = engine->context->clprim;
  if (g_error_matches(error, CLP_ERROR, CLP_ERROR_OPENCL))
    clp_context_fail(context, error);
  if (g_strcmp0(engine->last_error, error->message) == 0)
    return;
  g_free(engine->last_error);
  engine->last_error = g_strdup(error->message);
  if (clp_context_is_sound(context, NULL) || gst_cl_claim_failure(engine->element, engine->context))
    post_error(engine->element, error);
}

gboolean gst_cl_engine_conclude(GstCLEngine *engine, const GError *error) {
  if (engine->compiling)
    post_progress(engine, error ? GST_PROGRESS_TYPE_ERROR : GST_PROGRESS_TYPE_COMPLETE,
                  error ? error->message : "The OpenCL kernels are compiled.");
  engine->compiling = FALSE;
  if (error)
    report(engine, error);
  else
    g_clear_pointer(&engine->last_error, g_free);
  return !error;
}

gboolean gst_cl_engine_keep_pace(GstCLEngine *engine, GError **error) {
  ClpContext *context = engine->context->clprim;
  if (!clp_context_wants_mark(context) && ++engine->unmarked_frames < GST_CL_FRAMES_TO_A_MARK)
    return clp_context_flush(context, error);
  engine->unmarked_frames = 0;
  ClpEvent **slot = &engine->in_flight[engine->next_in_flight];
  engine->next_in_flight = (engine->next_in_flight + 1) % GST_CL_FRAMES_IN_FLIGHT;
  clp_event_unref(*slot);
  *slot = clp_context_mark(context, error);
  return *slot && clp_event_wait(context, engine->in_flight[engine->next_in_flight], error);
}

void gst_cl_engine_drain(GstCLEngine *engine) {
  g_autoptr(GError) error = NULL;
  if (engine->context && (!clp_context_drain(engine->context->clprim, &error) ||
                          !clp_context_is_sound(engine->context->clprim, &error)))
    report(engine, error);
}
