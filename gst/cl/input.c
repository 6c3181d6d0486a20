/* SPDX-License-Identifier: MIT */
#include "input.h"

#include <string.h>

#include "common/runtime/storage.h"
#include "layout.h"

/* The bytes that a plane's rows cover. With a negative stride the first row is the last of them. */
typedef struct {
  gsize row, rows;
  gsize before_first; /* from the lowest byte to the first row */
  gsize size;
} Extent;

static Extent extent_of(const ClpFrame *frame, guint plane, int stride) {
  ClpRaster raster = clp_frame_plane(frame, plane);
  gsize row = (gsize)raster.width * raster.lanes * raster.sample.bytes;
  gsize reach = (gsize)ABS((gint64)stride) * (raster.height - 1);
  return (Extent){row, raster.height, stride < 0 ? reach : 0, reach + row};
}

/* A meta with a map function of its own, as for VA surfaces, says where planes are only then. */
static gboolean maps_itself(const GstVideoMeta *meta) {
  static gsize usual_map;
  if (g_once_init_enter(&usual_map)) {
    g_autoptr(GstBuffer) sample = gst_buffer_new();
    g_once_init_leave(
        &usual_map, (gsize)gst_buffer_add_video_meta(sample, 0, GST_VIDEO_FORMAT_GRAY8, 1, 1)->map);
  }
  return meta && (gsize)meta->map != usual_map;
}

/* Puts the buffer's own strides and offsets in `info`, and checks that they fit in it. */
static gboolean locate_planes(GstBuffer *buffer, const GstVideoMeta *meta, GstVideoInfo *info,
                              GError **error) {
  gsize size = gst_buffer_get_size(buffer);
  if (!meta)
    return size >= info->size ||
           clp_reject(error,
                      "A buffer is too small: it has %zu bytes, and %dx%d %s needs %zu. Make the "
                      "caps match the data.",
                      size, info->width, info->height, GST_VIDEO_INFO_NAME(info), info->size);
  if (meta->format != GST_VIDEO_INFO_FORMAT(info) || meta->width < (guint)info->width ||
      meta->height < (guint)info->height || meta->n_planes < GST_VIDEO_INFO_N_PLANES(info))
    return clp_reject(
        error,
        "A buffer's GstVideoMeta says %ux%u in format %d with %u planes, but the caps "
        "say %dx%d %s. Make them agree.",
        meta->width, meta->height, (int)meta->format, meta->n_planes, info->width, info->height,
        GST_VIDEO_INFO_NAME(info));

  ClpFrame frame = gst_cl_frame_from_info(info, NULL, 0);
  for (guint p = 0; p < frame.layout.n_planes && !maps_itself(meta); p++) {
    gsize offset = info->offset[p] = meta->offset[p];
    int stride = info->stride[p] = meta->stride[p];
    Extent extent = extent_of(&frame, p, stride);
    if ((extent.rows > 1 && (gsize)ABS((gint64)stride) < extent.row) || offset > size ||
        offset < extent.before_first || extent.size - extent.before_first > size - offset)
      return clp_reject(
          error,
          "A buffer's GstVideoMeta does not fit it: plane %u has %zu rows of %zu bytes "
          "at offset %zu with stride %d, and the buffer has %zu bytes. Correct the meta.",
          p, extent.rows, extent.row, offset, stride, size);
  }
  return TRUE;
}

static gboolean kernels_can_address(const ClpFrame *frame, gsize address, int stride) {
  return stride >= 0 && (address | (gsize)stride) % frame->layout.sample.bytes == 0;
}

/* A frame in host memory. */
typedef struct {
  GstBuffer *buffer;
  GstMapInfo maps[CLP_MAX_PLANES];
  guint n_maps;
  GstVideoFrame mapped_by_meta;
  guint8 *repacked;
  const guint8 *data[CLP_MAX_PLANES];
  int stride[CLP_MAX_PLANES];
} HostFrame;

static void host_frame_free(HostFrame *host) {
  for (guint i = 0; i < host->n_maps; i++)
    gst_buffer_unmap(host->buffer, &host->maps[i]);
  if (host->mapped_by_meta.buffer)
    gst_video_frame_unmap(&host->mapped_by_meta);
  gst_buffer_unref(host->buffer);
  g_free(host->repacked);
  g_free(host);
}

static gboolean map_planes(HostFrame *host, const GstVideoInfo *info, const ClpFrame *frame) {
  if (maps_itself(gst_buffer_get_video_meta(host->buffer))) {
    GstVideoFrame mapped;
    if (!gst_video_frame_map(&mapped, info, host->buffer, GST_MAP_READ))
      return FALSE;
    host->mapped_by_meta = mapped;
    for (guint p = 0; p < frame->layout.n_planes; p++) {
      host->data[p] = mapped.data[p];
      host->stride[p] = mapped.info.stride[p];
    }
    return TRUE;
  }
  /* gst_video_frame_map() would map only the memory that a plane starts in. */
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    Extent extent = extent_of(frame, p, info->stride[p]);
    guint first, count;
    gsize skip;
    if (!gst_buffer_find_memory(host->buffer, info->offset[p] - extent.before_first, extent.size,
                                &first, &count, &skip) ||
        !gst_buffer_map_range(host->buffer, first, (int)count, &host->maps[p], GST_MAP_READ))
      return FALSE;
    host->n_maps++;
    host->data[p] = host->maps[p].data + skip + extent.before_first;
    host->stride[p] = info->stride[p];
  }
  return TRUE;
}

static gboolean repack(HostFrame *host, const ClpFrame *frame, GError **error) {
  gsize size = 0;
  for (guint p = 0; p < frame->layout.n_planes; p++)
    size += extent_of(frame, p, 0).row * extent_of(frame, p, 0).rows;
  guint8 *next = host->repacked = g_try_malloc(size);
  if (!next)
    return clp_check(CL_OUT_OF_HOST_MEMORY, "Repacking a frame", error);
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    Extent extent = extent_of(frame, p, 0);
    for (gsize y = 0; y < extent.rows; y++)
      memcpy(next + y * extent.row, host->data[p] + (gssize)y * host->stride[p], extent.row);
    host->data[p] = next;
    host->stride[p] = (int)extent.row;
    next += extent.row * extent.rows;
  }
  return TRUE;
}

/* Puts planes `first` up to `end`, which lie in one block of host memory, in one buffer. */
static gboolean place_planes(ClpSource *source, const HostFrame *host, guint first, guint end,
                             GError **error) {
  ClpContext *context = source->context;
  const guint8 *low = host->data[first], *high = low;
  for (guint p = first; p < end; p++) {
    low = MIN(low, host->data[p]);
    high = MAX(high, host->data[p] + extent_of(&source->frame, p, host->stride[p]).size);
  }
  gsize size = high - low;
  ClpBuffer *buffer = source->buffers[first] =
      context->shares_memory ? clp_buffer_borrow_host(context, low, size, error)
                             : clp_buffer_new(context, CLP_BUFFER_FRAME, size, 0, error);
  if (!buffer)
    return FALSE;
  for (guint p = first; p < end; p++)
    source->frame.plane[p] = (ClpPlane){buffer->mem, host->data[p] - low, host->stride[p]};
  return context->shares_memory || (clp_buffer_upload(buffer, low, size, error) &&
                                    clp_buffer_begin(buffer, CLP_ACCESS_READ, error));
}

static gboolean open_on_host(ClpSource *source, GstBuffer *buffer, const GstVideoInfo *info,
                             GError **error) {
  const ClpFrame *frame = &source->frame;
  guint n_planes = frame->layout.n_planes;
  HostFrame *host = source->owner = g_new0(HostFrame, 1);
  source->release = (GDestroyNotify)host_frame_free;
  host->buffer = gst_buffer_ref(buffer);
  if (!map_planes(host, info, frame))
    return clp_reject(error, "A buffer cannot be mapped. Have upstream give readable memory.");

  gboolean addressable = TRUE;
  for (guint p = 0; p < n_planes; p++)
    addressable &= kernels_can_address(frame, (gsize)host->data[p], host->stride[p]);
  if (!addressable && !repack(host, frame, error))
    return FALSE;

  gboolean one_block = TRUE;
  for (guint p = 1; p < n_planes && !host->repacked; p++)
    one_block &= host->n_maps > 0 && host->maps[p].data == host->maps[0].data;
  for (guint p = 0; p < (one_block ? 1 : n_planes); p++)
    if (!place_planes(source, host, p, one_block ? n_planes : p + 1, error))
      return FALSE;

  /* After an upload the buffer can go back to its pool at once. */
  if (!source->context->shares_memory)
    g_steal_pointer (&source->release)(g_steal_pointer(&source->owner));
  return TRUE;
}

static gboolean open_on_device(ClpSource *source, GstBuffer *buffer, const GstVideoInfo *info,
                               GError **error) {
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  source->buffers[0] = gst_cl_memory_read_on_device(memory, error);
  if (!source->buffers[0])
    return FALSE;
  source->frame = gst_cl_frame_from_info(info, source->buffers[0]->mem, memory->offset);
  /* The buffer, not only its memory: a pool would hand that out to be written again. */
  source->owner = gst_buffer_ref(buffer);
  source->release = (GDestroyNotify)gst_buffer_unref;
  return TRUE;
}

static gboolean is_on_this_device(GstCLContext *context, GstBuffer *buffer,
                                  const GstVideoInfo *info, const ClpFrame *frame) {
  if (gst_buffer_n_memory(buffer) != 1)
    return FALSE;
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  gboolean usable = gst_is_cl_memory(memory) && gst_cl_memory_get_context(memory) == context &&
                    !maps_itself(gst_buffer_get_video_meta(buffer));
  for (guint p = 0; usable && p < frame->layout.n_planes; p++)
    usable = kernels_can_address(frame, memory->offset + info->offset[p], info->stride[p]);
  return usable;
}

gboolean gst_cl_open_buffer(GstCLContext *context, GstBuffer *buffer, const GstVideoInfo *info,
                            ClpUse use, ClpDeferred *deferred, GError **error) {
  GstVideoInfo located = *info;
  if (!locate_planes(buffer, gst_buffer_get_video_meta(buffer), &located, error))
    return FALSE;
  if (located.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
      !GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED))
    located.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  ClpFrame frame = gst_cl_frame_from_info(&located, NULL, 0);
  gboolean on_device = is_on_this_device(context, buffer, &located, &frame);
  if (on_device &&
      gst_cl_memory_get_deferred(gst_buffer_peek_memory(buffer, 0), &located, deferred)) {
    if (clp_deferred_allows(deferred, use))
      return TRUE;
    clp_deferred_clear(deferred);
  }

  g_autoptr(ClpSource) source = clp_source_new(context->clprim);
  source->frame = frame;
  if (!(on_device ? open_on_device : open_on_host)(source, buffer, &located, error))
    return FALSE;
  *deferred = clp_deferred_of(source);
  return TRUE;
}
