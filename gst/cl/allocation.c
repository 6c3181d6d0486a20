/* SPDX-License-Identifier: MIT */
#include "allocation.h"

/* With two in turn, upstream fills one while the other is uploaded. */
#define MIN_BUFFERS 2

G_DECLARE_FINAL_TYPE(GstCLBufferPool, gst_cl_buffer_pool, GST_CL, BUFFER_POOL, GstVideoBufferPool)

struct _GstCLBufferPool {
  GstVideoBufferPool parent;
  GstAllocator *allocator;
};

G_DEFINE_TYPE(GstCLBufferPool, gst_cl_buffer_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* Producers often leave the allocator out, or take the one that another branch offered. */
static gboolean set_config(GstBufferPool *pool, GstStructure *config) {
  GstAllocationParams params;
  gst_buffer_pool_config_get_allocator(config, NULL, &params);
  gst_buffer_pool_config_set_allocator(config, GST_CL_BUFFER_POOL(pool)->allocator, &params);
  return GST_BUFFER_POOL_CLASS(gst_cl_buffer_pool_parent_class)->set_config(pool, config);
}

/* A decoder's pool is large, and only the frames in flight need to be on the device. */
static void reset_buffer(GstBufferPool *pool, GstBuffer *buffer) {
  if (gst_buffer_n_memory(buffer) == 1 && gst_buffer_is_all_memory_writable(buffer) &&
      gst_is_cl_memory(gst_buffer_peek_memory(buffer, 0)))
    gst_cl_memory_leave_device(gst_buffer_peek_memory(buffer, 0));
  GST_BUFFER_POOL_CLASS(gst_cl_buffer_pool_parent_class)->reset_buffer(pool, buffer);
}

static void finalize(GObject *object) {
  gst_object_unref(GST_CL_BUFFER_POOL(object)->allocator);
  G_OBJECT_CLASS(gst_cl_buffer_pool_parent_class)->finalize(object);
}

static void gst_cl_buffer_pool_class_init(GstCLBufferPoolClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_BUFFER_POOL_CLASS(klass)->set_config = set_config;
  GST_BUFFER_POOL_CLASS(klass)->reset_buffer = reset_buffer;
}

static void gst_cl_buffer_pool_init(G_GNUC_UNUSED GstCLBufferPool *self) {}

static GstBufferPool *pool_new(GstAllocator *allocator, GstCaps *caps, guint size) {
  GstCLBufferPool *self = gst_object_ref_sink(g_object_new(gst_cl_buffer_pool_get_type(), NULL));
  GstBufferPool *pool = GST_BUFFER_POOL(self);
  self->allocator = gst_object_ref(allocator);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, size, MIN_BUFFERS, 0);
  if (!gst_buffer_pool_set_config(pool, config))
    gst_clear_object(&pool);
  return pool;
}

/* Stands in for the real allocator in queries, without keeping its context alive: compositor in
 * GStreamer 1.22 never releases the allocator that it is offered. */
G_DECLARE_FINAL_TYPE(GstCLProxyAllocator, gst_cl_proxy_allocator, GST_CL, PROXY_ALLOCATOR,
                     GstAllocator)

struct _GstCLProxyAllocator {
  GstAllocator parent;
  GWeakRef real;
};

G_DEFINE_TYPE(GstCLProxyAllocator, gst_cl_proxy_allocator, GST_TYPE_ALLOCATOR)

/* Ordinary memory, once the real one is gone. */
static GstMemory *proxy_alloc(GstAllocator *proxy, gsize size, GstAllocationParams *params) {
  g_autoptr(GstAllocator) real = g_weak_ref_get(&GST_CL_PROXY_ALLOCATOR(proxy)->real);
  return gst_allocator_alloc(real, size, params);
}

static void proxy_finalize(GObject *object) {
  g_weak_ref_clear(&GST_CL_PROXY_ALLOCATOR(object)->real);
  G_OBJECT_CLASS(gst_cl_proxy_allocator_parent_class)->finalize(object);
}

static void gst_cl_proxy_allocator_class_init(GstCLProxyAllocatorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = proxy_finalize;
  GST_ALLOCATOR_CLASS(klass)->alloc = proxy_alloc;
}

static void gst_cl_proxy_allocator_init(GstCLProxyAllocator *self) {
  GST_OBJECT_FLAG_SET(self, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

static GstAllocator *proxy_new(GstAllocator *real) {
  GstCLProxyAllocator *self = g_object_new(gst_cl_proxy_allocator_get_type(), NULL);
  self->parent.mem_type = real->mem_type;
  g_weak_ref_init(&self->real, real);
  return gst_object_ref_sink(self);
}

gboolean gst_cl_propose_pool(GstQuery *query, GstAllocator *allocator) {
  GstCaps *caps;
  gboolean wants_pool;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (!caps || !gst_video_info_from_caps(&info, caps))
    return FALSE;
  /* A video pool cannot size a Bayer mosaic, so that gets only the allocator. */
  if (GST_VIDEO_INFO_FORMAT(&info) != GST_VIDEO_FORMAT_ENCODED) {
    g_autoptr(GstBufferPool) pool = wants_pool ? pool_new(allocator, caps, info.size) : NULL;
    gst_query_add_allocation_pool(query, pool, info.size, MIN_BUFFERS, 0);
  }
  g_autoptr(GstAllocator) proxy = proxy_new(allocator);
  gst_query_add_allocation_param(query, proxy, NULL);
  return TRUE;
}

GType gst_cl_neighbour_api_get_type(void) {
  /* Converters pass on every meta but those about memory. */
  static const char *tags[] = {GST_META_TAG_MEMORY_STR, NULL};
  static gsize type;
  if (g_once_init_enter(&type))
    g_once_init_leave(&type, gst_meta_api_type_register("GstCLNeighbourAPI", tags));
  return type;
}
