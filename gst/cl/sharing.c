/* SPDX-License-Identifier: MIT */
#include "sharing.h"

GST_DEBUG_CATEGORY_STATIC(sharing_debug);
#define GST_CAT_DEFAULT sharing_debug

#define WISH_FIELD "gst-cl-device"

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

/* `*wish`, if it is still NULL, gets the device that a neighbour will use once it starts. */
static GstCLContext *ask_neighbours(GstElement *element, const char *pad_name, GstCLOffers *offers,
                                    const char *device, char **wish) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CL_CONTEXT_TYPE);
  GstContext *answer = NULL;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_context(query, &answer);
  if (!*wish)
    *wish = g_strdup(gst_structure_get_string(gst_query_get_structure(query), WISH_FIELD));
  gst_cl_offers_add(offers, answer);
  return pick_offered(offers, device);
}

void gst_cl_query_add_wish(GstQuery *query, const char *device) {
  if (!clp_is_auto_selector(device) &&
      !gst_structure_has_field(gst_query_get_structure(query), WISH_FIELD))
    gst_structure_set(gst_query_writable_structure(query), WISH_FIELD, G_TYPE_STRING, device, NULL);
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
  context->is_by_default = clp_is_auto_selector(device);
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

/* What the elements of one pipeline have in common. */
typedef struct {
  GRecMutex
      lock;     /* for creating; bus handlers run under it, and must not hold up other pipelines */
  GSList *made; /* a GWeakRef to each context, as a bin remembers only the last */
} Commons;

static void free_weak_ref(gpointer ref) {
  g_weak_ref_clear(ref);
  g_free(ref);
}

static void commons_free(gpointer data) {
  Commons *commons = data;
  g_slist_free_full(commons->made, free_weak_ref);
  g_rec_mutex_clear(&commons->lock);
  g_free(commons);
}

static Commons *commons_of(GstObject *pipeline) {
  static GMutex attaching;
  GQuark key = g_quark_from_static_string("gst-cl-commons");
  g_mutex_lock(&attaching);
  Commons *commons = g_object_get_qdata(G_OBJECT(pipeline), key);
  if (!commons) {
    commons = g_new0(Commons, 1);
    g_rec_mutex_init(&commons->lock);
    g_object_set_qdata_full(G_OBJECT(pipeline), key, commons, commons_free);
  }
  g_mutex_unlock(&attaching);
  return commons;
}

/* Only for a named device: a context may linger from an earlier run, and must not sway auto. */
static GstCLContext *pick_made(Commons *commons, const char *device) {
  for (GSList **link = &commons->made; *link;) {
    g_autoptr(GstCLContext) context = g_weak_ref_get((*link)->data);
    if (context && !clp_is_auto_selector(device) && suits(context, device))
      return g_steal_pointer(&context);
    if (context) {
      link = &(*link)->next;
    } else {
      free_weak_ref((*link)->data);
      *link = g_slist_delete_link(*link, *link);
    }
  }
  return NULL;
}

static GstCLContext *remember(Commons *commons, GstCLContext *context) {
  commons->made = g_slist_prepend(commons->made, g_new(GWeakRef, 1));
  g_weak_ref_init(commons->made->data, context);
  return context;
}

static GstObject *outermost(GstObject *object) {
  gst_object_ref(object);
  for (GstObject *parent; (parent = gst_object_get_parent(object)); object = parent)
    gst_object_unref(object);
  return object;
}

static GstCLContext *find_or_create(GstElement *element, GstCLOffers *offers, const char *device,
                                    GError **error) {
  g_autofree char *wish = NULL;
  GstCLContext *context = pick_offered(offers, device);
  if (!context)
    context = ask_neighbours(element, "src", offers, device, &wish);
  if (!context)
    context = ask_neighbours(element, "sink", offers, device, &wish);
  if (context)
    return context;
  if (wish && clp_is_auto_selector(device))
    device = wish;

  g_autoptr(GstObject) pipeline = outermost(GST_OBJECT(element));
  Commons *commons = commons_of(pipeline);
  g_rec_mutex_lock(&commons->lock);
  context = pick_offered(offers, device);
  if (!context)
    context = ask_application(element, offers, device);
  if (!context)
    context = pick_made(commons, device);
  if (!context)
    context = remember(commons, create(element, offers, device, error));
  g_rec_mutex_unlock(&commons->lock);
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

gboolean gst_cl_claim_failure(GstElement *element, GstCLContext *context) {
  g_autoptr(GstObject) pipeline = outermost(GST_OBJECT(element));
  GST_OBJECT_LOCK(context);
  gboolean is_first = !g_slist_find(context->told_of_failure, pipeline);
  if (is_first)
    context->told_of_failure = g_slist_prepend(context->told_of_failure, pipeline);
  GST_OBJECT_UNLOCK(context);
  return is_first;
}

gboolean gst_cl_is_context_query(GstQuery *query) {
  const char *type;
  return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && gst_query_parse_context_type(query, &type) &&
         g_str_equal(type, GST_CL_CONTEXT_TYPE);
}
