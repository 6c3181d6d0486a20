/* SPDX-License-Identifier: MIT */
#include "chain.h"

#include "filter-private.h"

/* A reference to the element at the other end of a link, through any ghost pads. */
static GstElement *element_beyond(GstPad *pad) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
  if (!peer)
    return NULL;
  if (!GST_IS_PROXY_PAD(peer))
    return gst_pad_get_parent_element(peer);
  g_autoptr(GstPad) other_side = GST_PAD(gst_proxy_pad_get_internal(GST_PROXY_PAD(peer)));
  return other_side ? element_beyond(other_side) : NULL;
}

/* The best that lies behind somebody else's element. No query tells whether one holds buffers back,
 * so only those that are known count. */
static GstCLReach reach_through(GstElement *element) {
  static const char *const direct[] = {"GstCapsFilter", "GstIdentity", "GstTee", "GstValve", NULL};
  static const char *const queues[] = {"GstQueue", "GstQueue2", NULL};
  if (g_strv_contains(direct, G_OBJECT_TYPE_NAME(element)) ||
      (GST_IS_VIDEO_FILTER(element) &&
       gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(element))))
    return GST_CL_REACH_DIRECT;
  return g_strv_contains(queues, G_OBJECT_TYPE_NAME(element)) ? GST_CL_REACH_QUEUED
                                                              : GST_CL_REACH_OTHERS;
}

/* NULL if it is stopped or does not fuse. */
static GstCLContext *fusing_context(gpointer filter) {
  const GstCLEngine *engine = &gst_cl_filter_private(filter)->engine;
  GST_OBJECT_LOCK(filter);
  GstCLContext *context = engine->fuses ? engine->context : NULL;
  GST_OBJECT_UNLOCK(filter);
  return context;
}

typedef struct {
  const GstCLContext *context; /* only to compare with */
  GstCLReach worst;
  gboolean found;
} Search;

static gboolean search_behind(G_GNUC_UNUSED GstElement *owner, GstPad *pad, gpointer data) {
  Search *search = data;
  g_autoptr(GstElement) next = element_beyond(pad);
  GstCLReach reach = !next                                     ? GST_CL_REACH_OTHERS
                     : !GST_CL_IS_FILTER(next)                 ? reach_through(next)
                     : fusing_context(next) == search->context ? GST_CL_REACH_DIRECT
                                                               : GST_CL_REACH_OTHERS;
  search->worst = MIN(search->worst, reach);
  if (search->worst == GST_CL_REACH_OTHERS)
    return FALSE;
  if (GST_CL_IS_FILTER(next) && !g_atomic_int_get(&gst_cl_filter_private(next)->keeps_input))
    search->found = TRUE;
  else
    gst_element_foreach_src_pad(next, search_behind, search);
  return TRUE;
}

GstCLReach gst_cl_chain_reach(GstCLFilter *filter) {
  Search search = {fusing_context(filter), GST_CL_REACH_DIRECT, FALSE};
  if (search.context)
    search_behind(NULL, GST_BASE_TRANSFORM_SRC_PAD(filter), &search);
  return search.found ? search.worst : GST_CL_REACH_OTHERS;
}

static GstCLFilter *filter_before(GstElement *element) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
  g_autoptr(GstElement) previous = pad ? element_beyond(pad) : NULL;
  if (GST_CL_IS_FILTER(previous))
    return GST_CL_FILTER(g_steal_pointer(&previous));
  return previous && reach_through(previous) != GST_CL_REACH_OTHERS ? filter_before(previous)
                                                                    : NULL;
}

GstCLFilter *gst_cl_chain_previous(GstCLFilter *filter) {
  GstCLFilter *previous = filter_before(GST_ELEMENT(filter));
  if (previous && fusing_context(previous) != fusing_context(filter))
    gst_clear_object(&previous);
  return previous;
}
