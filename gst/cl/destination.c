/* SPDX-License-Identifier: MIT */
#include "destination.h"

#include <string.h>

#include "common/runtime/storage.h"

static gboolean is_special(const GstAllocator *allocator) {
  return allocator && g_strcmp0(allocator->mem_type, GST_ALLOCATOR_SYSMEM) != 0 &&
         g_strcmp0(allocator->mem_type, GST_CL_MEMORY_TYPE) != 0;
}

/* Only a buffer tells what a pool gives. */
static gboolean gives_special_memory(GstBufferPool *pool) {
  GstBufferPoolAcquireParams at_once = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  g_autoptr(GstBuffer) buffer = NULL;
  return gst_buffer_pool_acquire_buffer(pool, &buffer, &at_once) == GST_FLOW_OK &&
         gst_buffer_n_memory(buffer) > 0 &&
         is_special(gst_buffer_peek_memory(buffer, 0)->allocator);
}

/* A pool that refuses a configuration has changed it to one that it takes, or has kept its old one
 * because some of its buffers are still out. */
static gboolean configure(GstBufferPool *pool, GstQuery *answer, GstAllocator *allocator,
                          const GstAllocationParams *params, guint frame_size) {
  GstCaps *caps;
  guint size = 0, least = 0, most = 0;
  gst_query_parse_allocation(answer, &caps, NULL);
  if (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_parse_nth_allocation_pool(answer, 0, NULL, &size, &least, &most);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, MAX(size, frame_size), least, most);
  if (allocator)
    gst_buffer_pool_config_set_allocator(config, allocator, params);
  if (gst_query_find_allocation_meta(answer, GST_VIDEO_META_API_TYPE, NULL))
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config(pool, config))
    return TRUE;
  g_autoptr(GstStructure) own = gst_buffer_pool_get_config(pool);
  return gst_buffer_pool_config_validate_params(own, caps, frame_size, 0, 0) &&
         gst_buffer_pool_set_config(pool, g_steal_pointer(&own));
}

gboolean gst_cl_destination_may_be_offered(GstQuery *answer) {
  g_autoptr(GstAllocator) allocator = NULL;
  g_autoptr(GstBufferPool) pool = NULL;
  if (gst_query_get_n_allocation_params(answer) > 0)
    gst_query_parse_nth_allocation_param(answer, 0, &allocator, NULL);
  if (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_parse_nth_allocation_pool(answer, 0, &pool, NULL, NULL, NULL);
  return pool || is_special(allocator);
}

void gst_cl_destination_choose(GstCLDestination *destination, GstQuery *answer) {
  GstCaps *caps;
  GstAllocationParams params;
  g_autoptr(GstAllocator) allocator = NULL;
  g_autoptr(GstBufferPool) pool = NULL;
  gst_cl_destination_clear(destination);
  gst_query_parse_allocation(answer, &caps, NULL);
  if (gst_query_get_n_allocation_params(answer) > 0)
    gst_query_parse_nth_allocation_param(answer, 0, &allocator, &params);
  if (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_parse_nth_allocation_pool(answer, 0, &pool, NULL, NULL, NULL);
  /* An allocator with a way of its own to allocate is no use to a plain pool. */
  if (!pool && is_special(allocator) &&
      !GST_OBJECT_FLAG_IS_SET(allocator, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC))
    pool = gst_video_buffer_pool_new();
  /* One that is active with other caps, or for another element, cannot be set up. */
  if (!pool || gst_buffer_pool_is_active(pool) ||
      !gst_video_info_from_caps(&destination->info, caps) ||
      !configure(pool, answer, allocator, &params, destination->info.size) ||
      !gst_buffer_pool_set_active(pool, TRUE))
    return;
  destination->pool = g_steal_pointer(&pool);
  if (!gives_special_memory(destination->pool))
    gst_cl_destination_clear(destination);
}

void gst_cl_destination_clear(GstCLDestination *destination) {
  if (destination->pool)
    gst_buffer_pool_set_active(destination->pool, FALSE);
  gst_clear_object(&destination->pool);
}

/* Bytes from the start of a plane to the end of the memory that holds it. */
static gsize room_for(const GstVideoFrame *frame, guint plane) {
  const GstMapInfo *map = &frame->map[frame->meta ? plane : 0];
  return map->data + map->size - (guint8 *)frame->data[plane];
}

static gboolean kernels_can_write(const GstVideoFrame *to, const ClpFrame *frame) {
  gboolean can = !frame->layout.interlaced && !frame->layout.is_v210;
  for (guint p = 0; p < frame->layout.n_planes; p++)
    can &= to->info.stride[p] > 0 &&
           ((gsize)to->data[p] | to->info.stride[p]) % frame->layout.sample.bytes == 0;
  return can;
}

static gboolean render_in_place(const ClpPass *pass, const ClpDeferred *deferred, ClpFrame frame,
                                const GstVideoFrame *to, GError **error) {
  g_autoptr(GPtrArray) planes = g_ptr_array_new_with_free_func((GDestroyNotify)clp_buffer_unref);
  for (guint p = 0; p < frame.layout.n_planes; p++) {
    ClpRaster raster = clp_frame_plane(&frame, p);
    gsize stride = to->info.stride[p];
    gsize size = stride * (raster.height - 1) + clp_raster_row_bytes(&raster);
    ClpBuffer *plane =
        clp_buffer_borrow_host(pass->context, to->data[p], size, CLP_ACCESS_WRITE, error);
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
static void copy_rows(const guint8 *from, const ClpFrame *frame, const GstVideoFrame *to) {
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    ClpRaster raster = clp_frame_plane(frame, p);
    gssize stride = to->info.stride[p];
    gsize row = frame->layout.is_v210 ? (raster.width + 5) / 6 * 16 : clp_raster_row_bytes(&raster);
    for (gssize y = 0; y < raster.height && y * stride + (gssize)row <= (gssize)room_for(to, p);
         y++)
      memcpy((guint8 *)to->data[p] + y * stride,
             from + raster.plane.offset + y * raster.plane.stride, row);
  }
}

static gboolean write_frame(GstMemory *output, const GstCLContent *content, const ClpPass *pass,
                            const GstVideoFrame *to, GError **error) {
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

gboolean gst_cl_destination_fill(const GstCLDestination *destination, GstBuffer *buffer,
                                 GstMemory *output, const GstCLContent *content,
                                 const ClpPass *pass, GError **error) {
  GstVideoFrame to;
  if (!gst_video_frame_map(&to, &destination->info, buffer,
                           GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return clp_reject(error, "A buffer from downstream's pool cannot be mapped for writing. Put "
                             "\"identity drop-allocation=true\" after this element.");
  gboolean ok = write_frame(output, content, pass, &to, error);
  gst_video_frame_unmap(&to);
  return ok;
}
