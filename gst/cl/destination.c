/* SPDX-License-Identifier: MIT */
#include "destination.h"

#include <string.h>

#include "common/runtime/storage.h"
#include "importer.h"

/* shmsink's gives ordinary memory once its area is full. The sink then waits for room to copy such
 * a frame into, which never comes while a pool or the frames behind it hold the area. */
static gboolean is_special(const GstAllocator *allocator) {
  return allocator && g_strcmp0(allocator->mem_type, GST_ALLOCATOR_SYSMEM) != 0 &&
         g_strcmp0(allocator->mem_type, GST_CL_MEMORY_TYPE) != 0 &&
         !g_str_equal(G_OBJECT_TYPE_NAME(allocator), "GstShmSinkAllocator");
}

/* Only a buffer tells what a pool gives. */
static gboolean gives_special_memory(GstBufferPool *pool) {
  GstBufferPoolAcquireParams at_once = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  g_autoptr(GstBuffer) buffer = NULL;
  return gst_buffer_pool_acquire_buffer(pool, &buffer, &at_once) == GST_FLOW_OK &&
         gst_buffer_n_memory(buffer) > 0 &&
         is_special(gst_buffer_peek_memory(buffer, 0)->allocator);
}

/* The first pool and the first allocator of an allocation query. */
typedef struct {
  GstBufferPool *pool;
  guint size, least, most;
  GstAllocator *allocator;
  GstAllocationParams params;
  gboolean takes_video_meta;
} Offer;

static void offer_clear(Offer *offer) {
  gst_clear_object(&offer->pool);
  gst_clear_object(&offer->allocator);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Offer, offer_clear)

static Offer offer_in(GstQuery *answer) {
  Offer offer = {.takes_video_meta =
                     gst_query_find_allocation_meta(answer, GST_VIDEO_META_API_TYPE, NULL)};
  if (gst_query_get_n_allocation_params(answer) > 0)
    gst_query_parse_nth_allocation_param(answer, 0, &offer.allocator, &offer.params);
  if (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_parse_nth_allocation_pool(answer, 0, &offer.pool, &offer.size, &offer.least,
                                        &offer.most);
  return offer;
}

/* A pool that refuses a configuration has changed it to one that it takes, or has kept its old one
 * because some of its buffers are still out. */
static gboolean configure(const Offer *offer, GstCaps *caps, guint frame_size) {
  GstStructure *config = gst_buffer_pool_get_config(offer->pool);
  gst_buffer_pool_config_set_params(config, caps, MAX(offer->size, frame_size), offer->least,
                                    offer->most);
  if (offer->allocator)
    gst_buffer_pool_config_set_allocator(config, offer->allocator, &offer->params);
  if (offer->takes_video_meta)
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config(offer->pool, config))
    return TRUE;
  g_autoptr(GstStructure) own = gst_buffer_pool_get_config(offer->pool);
  return gst_buffer_pool_config_validate_params(own, caps, frame_size, 0, 0) &&
         gst_buffer_pool_set_config(offer->pool, g_steal_pointer(&own));
}

static GstBufferPool *exchange_pool(GstCLDestination *destination, GstBufferPool *pool) {
  g_mutex_lock(&destination->lock);
  GstBufferPool *old = destination->pool;
  destination->pool = pool;
  g_mutex_unlock(&destination->lock);
  return old;
}

/* A pool that is active with other caps, or for another element, cannot be set up. */
static gboolean accept(GstCLDestination *destination, const Offer *offer, GstCaps *caps,
                       const GstCLContent *content) {
  gst_cl_destination_clear(destination);
  if (!offer->pool || gst_buffer_pool_is_active(offer->pool) || content->size > G_MAXUINT ||
      (content->format && !gst_video_info_from_caps(&destination->info, caps)) ||
      !configure(offer, caps, content->format ? destination->info.size : content->size) ||
      !gst_buffer_pool_set_active(offer->pool, TRUE))
    return FALSE;
  exchange_pool(destination, gst_object_ref(offer->pool));
  if (!gives_special_memory(offer->pool))
    gst_cl_destination_clear(destination);
  return destination->pool != NULL;
}

/* One with a way of its own to allocate does not. unixfdsink's only inherits the flag that says so.
 */
static gboolean suits_a_plain_pool(GstAllocator *allocator) {
  return !GST_OBJECT_FLAG_IS_SET(allocator, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC) ||
         g_strcmp0(allocator->mem_type, "shm") == 0;
}

gboolean gst_cl_destination_may_be_offered(GstQuery *answer) {
  g_auto(Offer) offer = offer_in(answer);
  return offer.pool || is_special(offer.allocator);
}

void gst_cl_destination_choose(GstCLDestination *destination, GstQuery *answer,
                               const GstCLContent *content) {
  g_auto(Offer) offer = offer_in(answer);
  GstCaps *caps;
  gst_query_parse_allocation(answer, &caps, NULL);
  if (!offer.pool && is_special(offer.allocator) && suits_a_plain_pool(offer.allocator))
    offer.pool = content->format ? gst_video_buffer_pool_new() : gst_buffer_pool_new();
  accept(destination, &offer, caps, content);
}

gboolean gst_cl_destination_use(GstCLDestination *destination, GstBufferPool *pool, GstCaps *caps,
                                const GstCLContent *content, GError **error) {
  return accept(destination, &(Offer){.pool = pool, .takes_video_meta = TRUE}, caps, content) ||
         clp_reject(error,
                    "The memory that downstream's caps ask for cannot be allocated. Free some "
                    "on that device, or ask for plain video/x-raw.");
}

void gst_cl_destination_clear(GstCLDestination *destination) {
  g_autoptr(GstBufferPool) pool = exchange_pool(destination, NULL);
  if (pool)
    gst_buffer_pool_set_active(pool, FALSE);
}

void gst_cl_destination_set_flushing(GstCLDestination *destination, gboolean flushing) {
  g_mutex_lock(&destination->lock);
  if (destination->pool)
    gst_buffer_pool_set_flushing(destination->pool, flushing);
  g_mutex_unlock(&destination->lock);
}

/* Where a plane lies in a mapped buffer of the pool. */
typedef struct {
  guint8 *data;
  gssize stride;
  const guint8 *end; /* of the memory that holds it */
} HostPlane;

static gboolean kernels_can_write(const HostPlane *to, const ClpFrame *frame) {
  gboolean can = !frame->layout.interlaced && !frame->layout.is_v210;
  for (guint p = 0; p < frame->layout.n_planes; p++)
    can &= to[p].stride > 0 && ((gsize)to[p].data | to[p].stride) % frame->layout.sample.bytes == 0;
  return can;
}

static gboolean render_in_place(const ClpPass *pass, const ClpDeferred *deferred, ClpFrame frame,
                                const HostPlane *to, GError **error) {
  g_autoptr(GPtrArray) planes = g_ptr_array_new_with_free_func((GDestroyNotify)clp_buffer_unref);
  for (guint p = 0; p < frame.layout.n_planes; p++) {
    ClpRaster raster = clp_frame_plane(&frame, p);
    gsize stride = to[p].stride;
    gsize size = stride * (raster.height - 1) + clp_raster_row_bytes(&raster);
    ClpBuffer *plane =
        clp_buffer_borrow_host(pass->context, to[p].data, size, CLP_ACCESS_WRITE, error);
    if (!plane)
      return FALSE;
    g_ptr_array_add(planes, plane);
    frame.plane[p] = (ClpPlane){plane->mem, 0, stride};
  }
  gboolean ok = clp_deferred_render(pass, deferred, &frame, error);
  /* Releasing a borrowed buffer waits for its last use. */
  for (guint p = 0; p < planes->len; p++)
    clp_buffer_end(planes->pdata[p], CLP_ACCESS_WRITE);
  return ok;
}

/* Interlaced 4:2:0 may have a row of chroma for which some buffers have no room. */
static void copy_rows(const guint8 *from, const ClpFrame *frame, const HostPlane *to) {
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    ClpRaster raster = clp_frame_plane(frame, p);
    gssize stride = to[p].stride;
    gsize row = frame->layout.is_v210 ? (raster.width + 5) / 6 * 16 : clp_raster_row_bytes(&raster);
    for (gssize y = 0; y < raster.height && y * stride + (gssize)row <= to[p].end - to[p].data; y++)
      memcpy(to[p].data + y * stride, from + raster.plane.offset + y * raster.plane.stride, row);
  }
}

static gboolean write_frame(GstMemory *output, const GstCLContent *content, const ClpPass *pass,
                            const HostPlane *to, GError **error) {
  g_auto(ClpDeferred) deferred = {0};
  if (pass->context->shares_memory && kernels_can_write(to, &content->frame) &&
      gst_cl_memory_get_deferred(output, content, &deferred))
    return render_in_place(pass, &deferred, content->frame, to, error);
  GstMapInfo from;
  if (!gst_cl_memory_start(output, pass, TRUE, error))
    return FALSE;
  /* A map that fails leaves its cause with the context. */
  if (!gst_memory_map(output, &from, GST_MAP_READ))
    return clp_context_is_sound(pass->context, error);
  copy_rows(from.data, &content->frame, to);
  gst_memory_unmap(output, &from);
  return TRUE;
}

static gboolean reject_unmappable(GError **error) {
  return clp_reject(error, "A buffer from downstream's pool cannot be mapped for writing. Put "
                           "\"identity drop-allocation=true\" after this element.");
}

static gboolean fill_video(const GstVideoInfo *info, GstBuffer *buffer, GstMemory *output,
                           const GstCLContent *content, const ClpPass *pass, GError **error) {
  GstVideoFrame frame;
  HostPlane to[GST_VIDEO_MAX_PLANES];
  if (!gst_video_frame_map(&frame, info, buffer, GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return reject_unmappable(error);
  for (guint p = 0; p < content->frame.layout.n_planes; p++) {
    const GstMapInfo *map = &frame.map[frame.meta ? p : 0];
    to[p] = (HostPlane){frame.data[p], frame.info.stride[p], map->data + map->size};
  }
  gboolean ok = write_frame(output, content, pass, to, error);
  gst_video_frame_unmap(&frame);
  return ok;
}

static gboolean fill_tensor(GstBuffer *buffer, GstMemory *output, const GstCLContent *content,
                            const ClpPass *pass, GError **error) {
  GstMapInfo map;
  HostPlane to[GST_VIDEO_MAX_PLANES];
  gst_buffer_set_size(buffer, (gssize)content->size);
  if (!gst_buffer_map(buffer, &map, GST_MAP_WRITE))
    return reject_unmappable(error);
  for (guint p = 0; p < content->frame.layout.n_planes; p++) {
    const ClpPlane *plane = &content->frame.plane[p];
    to[p] = (HostPlane){map.data + plane->offset, (gssize)plane->stride, map.data + map.size};
  }
  gboolean ok = write_frame(output, content, pass, to, error);
  gst_buffer_unmap(buffer, &map);
  return ok;
}

static gboolean export_frame(const GstCLImporter *importer, GstBuffer *to, GstMemory *output,
                             const GstCLContent *content, const ClpPass *pass, GError **error) {
  g_autoptr(ClpBuffer) from = gst_cl_memory_start(output, pass, FALSE, error)
                                  ? gst_cl_memory_read_on_device(output, error)
                                  : NULL;
  return from && importer->export(from, &content->frame, to, error);
}

ClpBufferKind gst_cl_destination_storage(GstBuffer *buffer, GstCLContext *context) {
  const GstCLImporter *importer = gst_cl_importer_for_buffer(buffer, context);
  return importer ? importer->storage : CLP_BUFFER_FRAME;
}

gboolean gst_cl_destination_fill(const GstCLDestination *destination, GstBuffer *buffer,
                                 GstMemory *output, const GstCLContent *content,
                                 const ClpPass *pass, GError **error) {
  const GstCLImporter *importer =
      gst_cl_importer_for_buffer(buffer, gst_cl_memory_get_context(output));
  if (importer)
    return export_frame(importer, buffer, output, content, pass, error);
  return content->format ? fill_video(&destination->info, buffer, output, content, pass, error)
                         : fill_tensor(buffer, output, content, pass, error);
}
