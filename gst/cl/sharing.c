/* SPDX-License-Identifier: MIT */
#include "sharing.h"

GST_DEBUG_CATEGORY_STATIC(sharing_debug);
#define GST_CAT_DEFAULT sharing_debug

void gst_cl_offers_add(GstCLOffers *offers, GstContext *context) {
  g_autoptr(GstCLContext) offered = context ? gst_cl_context_from_gst_context(context) : NULL;
  if (!offered)
    return;
  g_mutex_lock(&offers->lock);
  /* The application's choice replaces whatever was found before. */
  GSList *replaced = gst_context_is_persistent(context) ? g_steal_pointer(&offers->contexts) : NULL;
  if (!g_slist_find(offers->contexts, offered))
    offers->contexts = g_slist_append(offers->contexts, g_steal_pointer(&offered));
  g_mutex_unlock(&offers->lock);
  g_slist_free_full(replaced, gst_object_unref);
}

void gst_cl_offers_forget(GstCLOffers *offers, GstElement *element) {
  g_mutex_lock(&offers->lock);
  GSList *contexts = g_steal_pointer(&offers->contexts);
  g_mutex_unlock(&offers->lock);
  g_slist_free_full(contexts, gst_object_unref);
  g_autoptr(GstContext) kept =
      element ? gst_element_get_context(element, GST_CL_CONTEXT_TYPE) : NULL;
  if (kept && gst_context_is_persistent(kept))
    gst_cl_offers_add(offers, kept);
}

/* A failed context is passed over, so that a restart gets a new one. But no new one can stand in
 * for the application's own, whose failure is then reported. */
static gboolean suits(GstCLContext *context, const char *device) {
  return (context->wrapped || clp_context_is_sound(context->clprim, NULL)) &&
         clp_device_matches(&context->clprim->device->public, device);
}

static GstCLContext *pick_offered(GstCLOffers *offers, const char *device) {
  GstCLContext *picked = NULL;
  g_mutex_lock(&offers->lock);
  for (GSList *link = offers->contexts; link && !picked; link = link->next)
    if (suits(link->data, device))
      picked = gst_object_ref(link->data);
  g_mutex_unlock(&offers->lock);
  return picked;
}

static GstCLContext *ask_neighbours(GstElement *element, const char *pad_name, GstCLOffers *offers,
                                    const char *device) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CL_CONTEXT_TYPE);
  GstContext *answer = NULL;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_context(query, &answer);
  gst_cl_offers_add(offers, answer);
  return pick_offered(offers, device);
}

static GstCLContext *ask_application(GstElement *element, GstCLOffers *offers, const char *device) {
  gst_element_post_message(element,
                           gst_message_new_need_context(GST_OBJECT(element), GST_CL_CONTEXT_TYPE));
  return pick_offered(offers, device);
}

static GstCLContext *create(GstElement *element, GstCLOffers *offers, const char *device,
                            GError **error) {
  g_autoptr(GError) passed_over = NULL;
  GstCLContext *context = gst_cl_context_take(clp_context_open(device, &passed_over, error));
  if (!context)
    return NULL;
  const char *name = context->clprim->device->public.name;
  GST_INFO_OBJECT(element, "created a context on %s", name);
  if (passed_over)
    GST_ELEMENT_WARNING(element, RESOURCE, OPEN_READ_WRITE,
                        ("Using %s, because %s", name, passed_over->message), (NULL));
  GstContext *packed = gst_cl_context_pack(context, FALSE);
  gst_cl_offers_add(offers, packed);
  gst_element_post_message(element, gst_message_new_have_context(GST_OBJECT(element), packed));
  return context;
}

static void free_lock(gpointer lock) {
  g_rec_mutex_clear(lock);
  g_free(lock);
}

/* One for each pipeline: bus handlers run under it, and must not hold up other pipelines. */
static GRecMutex *creation_lock(GstObject *pipeline) {
  static GMutex attaching;
  GQuark key = g_quark_from_static_string("gst-cl-creation-lock");
  g_mutex_lock(&attaching);
  GRecMutex *lock = g_object_get_qdata(G_OBJECT(pipeline), key);
  if (!lock) {
    lock = g_new0(GRecMutex, 1);
    g_rec_mutex_init(lock);
    g_object_set_qdata_full(G_OBJECT(pipeline), key, lock, free_lock);
  }
  g_mutex_unlock(&attaching);
  return lock;
}

static GstObject *outermost(GstObject *object) {
  gst_object_ref(object);
  for (GstObject *parent; (parent = gst_object_get_parent(object)); object = parent)
    gst_object_unref(object);
  return object;
}

static GstCLContext *find_or_create(GstElement *element, GstCLOffers *offers, const char *device,
                                    GError **error) {
  GstCLContext *context = pick_offered(offers, device);
  if (!context)
    context = ask_neighbours(element, "src", offers, device);
  if (!context)
    context = ask_neighbours(element, "sink", offers, device);
  if (context)
    return context;

  g_autoptr(GstObject) pipeline = outermost(GST_OBJECT(element));
  GRecMutex *lock = creation_lock(pipeline);
  g_rec_mutex_lock(lock);
  context = pick_offered(offers, device);
  if (!context)
    context = ask_application(element, offers, device);
  if (!context)
    context = create(element, offers, device, error);
  g_rec_mutex_unlock(lock);
  return context;
}

GstCLContext *gst_cl_find_context(GstElement *element, GstCLOffers *offers, const char *device,
                                  GError **error) {
  static gsize once;
  if (g_once_init_enter(&once)) {
    GST_DEBUG_CATEGORY_INIT(sharing_debug, "clcontext", 0, "Sharing the OpenCL context");
    g_once_init_leave(&once, 1);
  }
  g_autoptr(GstCLContext) context = find_or_create(element, offers, device, error);
  if (context && !clp_context_is_sound(context->clprim, error)) {
    g_prefix_error(error, "The application's OpenCL context has failed; wrap it anew. ");
    return NULL;
  }
  return g_steal_pointer(&context);
}

gboolean gst_cl_is_context_query(GstQuery *query) {
  const char *type;
  return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && gst_query_parse_context_type(query, &type) &&
         g_str_equal(type, GST_CL_CONTEXT_TYPE);
}
