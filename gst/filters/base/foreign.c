/* SPDX-License-Identifier: MIT */
#include "foreign.h"

#include "common/runtime/status.h"

#define PASSED_FIELD "gst-cl-passed"

void gst_cl_caps_append_foreign(GstCaps *caps, GstCaps *plain) {
  for (const GstCLImporter *const *each = gst_cl_importers; *each; each++) {
    g_autofree char *text = g_strconcat("video/x-raw, format = ", (*each)->formats, NULL);
    g_autoptr(GstCaps) possible = gst_caps_from_string(text);
    GstCaps *held =
        gst_caps_make_writable(gst_caps_intersect_full(plain, possible, GST_CAPS_INTERSECT_FIRST));
    gst_caps_set_features_simple(held, gst_caps_features_from_string((*each)->feature));
    gst_caps_append(caps, held);
  }
}

GstCaps *gst_cl_caps_of_importer(GstCaps *caps, const GstCLImporter *importer) {
  GstCaps *part = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (gst_cl_importer_for_caps(caps, i) == importer)
      gst_caps_append(part, gst_caps_copy_nth(caps, i));
  return part;
}

void gst_cl_foreign_withhold(GstQuery *answered, const ClpDeviceInfo *device) {
  GstCaps *filter, *answer;
  gst_query_parse_caps(answered, &filter);
  gst_query_parse_caps_result(answered, &answer);
  if (!filter || !answer)
    return;
  g_autoptr(GstCaps) kept = gst_caps_copy(answer);
  for (guint i = gst_caps_get_size(kept); i-- > 0;) {
    const GstCLImporter *importer = gst_cl_importer_for_caps(kept, i);
    if (importer && !(device && importer->suits(device)))
      gst_caps_remove_structure(kept, i);
  }
  if (!gst_caps_is_empty(kept))
    gst_query_set_caps_result(answered, kept);
}

/* NULL if nobody on that side has one. `is_next` may be NULL. */
static GstContext *ask_neighbours(GstElement *element, const char *pad_name,
                                  const GstCLImporter *importer, gboolean *is_next) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
  g_autoptr(GstQuery) query = gst_query_new_context(importer->context_type);
  GstContext *answer = NULL;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_context(query, &answer);
  if (is_next)
    *is_next = answer && !gst_structure_has_field(gst_query_get_structure(query), PASSED_FIELD);
  return answer ? gst_context_ref(answer) : NULL;
}

void gst_cl_foreign_note_passing(GstQuery *query) {
  gst_structure_set(gst_query_writable_structure(query), PASSED_FIELD, G_TYPE_BOOLEAN, TRUE, NULL);
}

/* Caps alone do not tell, since our own elements list such memory too. */
static gboolean is_wanted_next(GstElement *element, const GstCLImporter *importer) {
  gboolean is_next;
  g_autoptr(GstContext) theirs = ask_neighbours(element, "src", importer, &is_next);
  return theirs && is_next;
}

const GstCLImporter *gst_cl_foreign_for_output(GstElement *element, GstCaps *choices,
                                               const ClpDeviceInfo *device) {
  g_autoptr(GstCaps) others = gst_cl_caps_of_importer(choices, NULL);
  for (const GstCLImporter *const *each = gst_cl_importers; *each; each++) {
    g_autoptr(GstCaps) own = gst_cl_caps_of_importer(choices, *each);
    if (!gst_caps_is_empty(own) &&
        (gst_caps_is_empty(others) || ((*each)->suits(device) && is_wanted_next(element, *each))))
      return *each;
  }
  return NULL;
}

/* A neighbour's, or else the one that the element has been given. */
static GstContext *find_context(GstElement *element, const char *first_pad, const char *second_pad,
                                const GstCLImporter *importer) {
  GstContext *theirs = ask_neighbours(element, first_pad, importer, NULL);
  if (!theirs)
    theirs = ask_neighbours(element, second_pad, importer, NULL);
  return theirs ? theirs : gst_element_get_context(element, importer->context_type);
}

char *gst_cl_foreign_better_device(GstElement *element, const ClpDeviceInfo *device) {
  for (const GstCLImporter *const *each = gst_cl_importers; *each; each++) {
    g_autoptr(GstContext) theirs = find_context(element, "sink", "src", *each);
    g_autoptr(GPtrArray) all =
        theirs && !(*each)->is_on(theirs, device) ? clp_list_devices(NULL) : NULL;
    for (guint i = 0; all && i < all->len; i++)
      if ((*each)->is_on(theirs, all->pdata[i]))
        return g_strdup_printf("%u", i);
  }
  return NULL;
}

static GstContext *find_or_make_context(GstElement *element, const GstCLImporter *importer,
                                        const ClpDeviceInfo *device, GError **error) {
  GstContext *theirs = find_context(element, "src", "sink", importer);
  if (theirs)
    return theirs;
  gst_element_post_message(
      element, gst_message_new_need_context(GST_OBJECT(element), importer->context_type));
  theirs = gst_element_get_context(element, importer->context_type);
  if (theirs)
    return theirs;
  theirs = importer->new_context(device, error);
  if (!theirs)
    return NULL;
  gst_element_set_context(element, theirs);
  gst_element_post_message(
      element, gst_message_new_have_context(GST_OBJECT(element), gst_context_ref(theirs)));
  return theirs;
}

GstBufferPool *gst_cl_foreign_pool(GstElement *element, const GstCLImporter *importer,
                                   const ClpDeviceInfo *device, GError **error) {
  g_autoptr(GstContext) theirs = find_or_make_context(element, importer, device, error);
  GstBufferPool *pool = theirs ? importer->new_pool(theirs) : NULL;
  if (theirs && !pool)
    clp_reject(error, "The pipeline's %s is empty.", importer->context_type);
  if (!pool)
    g_prefix_error(error, "Downstream's caps ask for %s. Take that out of them, or mend this: ",
                   importer->feature);
  return pool;
}
