/* SPDX-License-Identifier: MIT */
#include "input.h"

#include <string.h>

#include "common/runtime/staging.h"
#include "common/runtime/storage.h"
#include "importer.h"

/* The bytes that a plane's rows cover. With a negative stride the first row is the last of them. */
typedef struct {
  gsize row, rows;
  gsize before_first; /* from the lowest byte to the first row */
  gsize size;
} Extent;

static Extent extent_of(const ClpFrame *frame, guint plane, int stride) {
  ClpRaster raster = clp_frame_plane(frame, plane);
  gsize row = clp_raster_row_bytes(&raster);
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

static int stride_of(const ClpFrame *frame, guint plane) {
  return (int)frame->plane[plane].stride;
}

static gboolean check_meta(const GstVideoMeta *meta, const GstCLContent *content, GError **error) {
  const ClpFrame *frame = &content->frame;
  if ((!content->format || meta->format == content->format) && meta->width >= frame->width &&
      meta->height >= frame->height && meta->n_planes >= frame->layout.n_planes)
    return TRUE;
  return clp_reject(error,
                    "A buffer's GstVideoMeta says %ux%u in format %d with %u planes, but the caps "
                    "say %ux%u %s. Make them agree.",
                    meta->width, meta->height, (int)meta->format, meta->n_planes, frame->width,
                    frame->height, gst_video_format_to_string(content->format));
}

/* Interlaced 4:2:0 can have one more row of chroma than progressive, which not every producer
 * knows: the row then lies beyond the buffer, or in another plane. */
static gboolean lacks_chroma_row(const ClpFrame *frame, const GstVideoMeta *meta, gsize size) {
  guint rows = clp_frame_chroma_rows(frame);
  gboolean has_extra_row = frame->layout.component[1].y_shift && 2 * rows > frame->height + 1;
  gboolean lacks = FALSE;
  for (guint p = 1; has_extra_row && p < MIN(frame->layout.n_planes, CLP_ALPHA); p++) {
    gsize start = meta->offset[p] + (gssize)(rows - 1) * meta->stride[p],
          row = extent_of(frame, p, 0).row;
    lacks |= start > size || row > size - start;
    for (guint other = 0; other < frame->layout.n_planes; other++)
      lacks |= other != p && meta->offset[other] - start < row;
  }
  return lacks;
}

/* The frame as far as the buffer holds it. */
static ClpFrame stored_frame(const GstCLInput *input) {
  ClpFrame stored = input->content.frame;
  stored.layout.interlaced &= !input->lacks_chroma_row;
  return stored;
}

/* Puts the meta's strides and offsets in the frame, and checks that they fit in `size` bytes. */
static gboolean locate_planes(GstCLInput *input, const GstVideoMeta *meta, gsize size,
                              GError **error) {
  ClpFrame *frame = &input->content.frame;
  input->lacks_chroma_row = lacks_chroma_row(frame, meta, size);
  ClpFrame stored = stored_frame(input);
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    gsize offset = frame->plane[p].offset = meta->offset[p];
    int stride = meta->stride[p];
    frame->plane[p].stride = stride;
    Extent extent = extent_of(&stored, p, stride);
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

/* Caps may give the whole frame's size or the visible part's. A crop of nothing is passed over. */
static void find_visible_part(GstCLInput *input, const GstVideoMeta *meta) {
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(input->buffer);
  ClpFrame *frame = &input->content.frame;
  guint width = meta ? MIN(meta->width, CLP_MAX_IMAGE_SIDE) : frame->width;
  guint height = meta ? MIN(meta->height, CLP_MAX_IMAGE_SIDE) : frame->height;
  input->visible = (ClpRect){.width = frame->width, .height = frame->height};
  if (!crop || crop->x >= width || crop->y >= height || crop->width == 0 || crop->height == 0)
    return;
  ClpRect *visible = &input->visible;
  *visible = (ClpRect){crop->x, crop->y, MIN(crop->width, width - crop->x),
                       MIN(crop->height, height - crop->y)};
  if (visible->x + visible->width > frame->width || visible->y + visible->height > frame->height) {
    frame->width = width;
    frame->height = height;
  }
}

gboolean gst_cl_input_locate(GstCLInput *input, GstBuffer *buffer, const GstCLContent *content,
                             GError **error) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  gsize size = gst_buffer_get_size(buffer);
  *input = (GstCLInput){.buffer = buffer, .content = *content};
  ClpFrame *frame = &input->content.frame;
  if (content->mixed)
    frame->layout.interlaced = GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  find_visible_part(input, meta);
  if (meta)
    return check_meta(meta, content, error) &&
           (maps_itself(meta) || locate_planes(input, meta, size, error));
  input->lacks_chroma_row = content->extra_row && frame->layout.interlaced && size < content->size;
  return size >= content->size - content->extra_row ||
         clp_reject(error,
                    "A buffer is too small: it has %zu bytes, and %ux%u %s needs %zu. Make the "
                    "caps match the data.",
                    size, frame->width, frame->height,
                    content->format ? gst_video_format_to_string(content->format) : "raw data",
                    content->size - content->extra_row);
}

void gst_cl_input_narrow(GstCLInput *input, guint width, guint height) {
  ClpFrame *frame = &input->content.frame;
  const ClpLayout *layout = &frame->layout;
  ClpRect *visible = &input->visible;
  input->left = MIN(visible->x, frame->width - width);
  input->top = MIN(visible->y, frame->height - height);
  /* Two pixels that share their bytes cannot be parted, so the picture moves, as in videocrop. */
  guint spare = layout->n_planes == 1 ? input->left % (1U << layout->component[1].x_shift) : 0;
  *visible = (ClpRect){visible->x - input->left, visible->y - input->top,
                       MIN(visible->width, width), MIN(visible->height, height)};
  input->left -= spare;
  frame->width = width;
  frame->height = height;
}

/* From the start of a plane to the corner of a narrowed frame. */
static gssize corner_of(const GstCLInput *input, guint plane, int stride) {
  const ClpLayout *layout = &input->content.frame.layout;
  const ClpComponent *first = layout->component;
  while (first->plane != plane)
    first++;
  return (gssize)(input->top >> first->y_shift) * stride +
         (gssize)(input->left >> first->x_shift) * first->step * layout->sample.bytes;
}

static gsize offset_of(const GstCLInput *input, guint plane) {
  const ClpFrame *frame = &input->content.frame;
  return frame->plane[plane].offset + corner_of(input, plane, stride_of(frame, plane));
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

static gboolean map_by_meta(HostFrame *host, const GstCLInput *input) {
  const ClpFrame *frame = &input->content.frame;
  GstVideoInfo info;
  GstVideoFrame mapped;
  if (!gst_video_info_set_format(&info, input->content.format, frame->width, frame->height) ||
      !gst_video_frame_map(&mapped, &info, host->buffer, GST_MAP_READ))
    return FALSE;
  host->mapped_by_meta = mapped;
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    host->stride[p] = mapped.info.stride[p];
    host->data[p] = (guint8 *)mapped.data[p] + corner_of(input, p, host->stride[p]);
  }
  return TRUE;
}

static gboolean map_planes(HostFrame *host, const GstCLInput *input) {
  const ClpFrame stored = stored_frame(input), *frame = &stored;
  if (maps_itself(gst_buffer_get_video_meta(host->buffer)))
    return map_by_meta(host, input);
  /* gst_video_frame_map() would map only the memory that a plane starts in. */
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    host->stride[p] = stride_of(frame, p);
    Extent extent = extent_of(frame, p, host->stride[p]);
    guint first, count;
    gsize skip;
    if (!gst_buffer_find_memory(host->buffer, offset_of(input, p) - extent.before_first,
                                extent.size, &first, &count, &skip) ||
        !gst_buffer_map_range(host->buffer, first, (int)count, &host->maps[p], GST_MAP_READ))
      return FALSE;
    host->n_maps++;
    host->data[p] = host->maps[p].data + skip + extent.before_first;
  }
  return TRUE;
}

/* A missing row of chroma repeats the last one of its field. */
static gboolean repack(HostFrame *host, const GstCLInput *input, GError **error) {
  const ClpFrame stored = stored_frame(input), *frame = &input->content.frame;
  gsize size = 0;
  for (guint p = 0; p < frame->layout.n_planes; p++)
    size += extent_of(frame, p, 0).row * extent_of(frame, p, 0).rows;
  guint8 *next = host->repacked = g_try_malloc(size);
  if (!next)
    return clp_check(CL_OUT_OF_HOST_MEMORY, "Repacking a frame", error);
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    Extent extent = extent_of(frame, p, 0);
    for (gssize y = 0, held = extent_of(&stored, p, 0).rows; y < (gssize)extent.rows; y++)
      memcpy(next + y * extent.row,
             host->data[p] + (y < held ? y : MAX(y - 2, 0)) * host->stride[p], extent.row);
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
      context->shares_memory ? clp_buffer_borrow_host(context, low, size, CLP_ACCESS_READ, error)
                             : clp_buffer_new(context, CLP_BUFFER_FRAME, size, 0, error);
  if (!buffer)
    return FALSE;
  for (guint p = first; p < end; p++)
    source->frame.plane[p] = (ClpPlane){buffer->mem, host->data[p] - low, host->stride[p]};
  return context->shares_memory ||
         ((clp_staging_pays(context, size) ? clp_buffer_upload_staged
                                           : clp_buffer_upload)(buffer, low, size, error) &&
          clp_buffer_begin(buffer, CLP_ACCESS_READ, error));
}

/* Where frames are mapped, only some need a copy. The rehearsal cannot tell which, so all fuse
 * alike.
 */
static gboolean acts_borrowed(const ClpSource *source) {
  return source->context->maps_memory;
}

static gboolean open_on_host(ClpSource *source, const GstCLInput *input, GError **error) {
  const ClpFrame *frame = &source->frame;
  guint n_planes = frame->layout.n_planes;
  HostFrame *host = source->owner = g_new0(HostFrame, 1);
  source->release = (GDestroyNotify)host_frame_free;
  host->buffer = gst_buffer_ref(input->buffer);
  if (!map_planes(host, input))
    return clp_reject(error, "A buffer cannot be mapped. Have upstream give readable memory.");

  gboolean addressable = !input->lacks_chroma_row;
  for (guint p = 0; p < n_planes; p++)
    addressable &= kernels_can_address(frame, (gsize)host->data[p], host->stride[p]);
  if (!addressable && !repack(host, input, error))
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
  source->borrowed = source->owner != NULL || acts_borrowed(source);
  return TRUE;
}

/* Takes over `buffer`, which holds the input's bytes from `offset` on, or is NULL. */
static gboolean place_in(ClpSource *source, const GstCLInput *input, ClpBuffer *buffer,
                         gsize offset) {
  source->buffers[0] = buffer;
  for (guint p = 0; buffer && p < source->frame.layout.n_planes; p++) {
    source->frame.plane[p].mem = buffer->mem;
    source->frame.plane[p].offset = offset + offset_of(input, p);
  }
  return buffer != NULL;
}

static gboolean open_on_device(ClpSource *source, const GstCLInput *input, GError **error) {
  GstMemory *memory = gst_buffer_peek_memory(input->buffer, 0);
  if (!place_in(source, input, gst_cl_memory_read_on_device(memory, error), memory->offset))
    return FALSE;
  source->borrowed = acts_borrowed(source);
  if (gst_cl_memory_was_copied_to_device(memory))
    return TRUE;
  /* The buffer, not only its memory: a pool would hand that out to be written again. */
  source->owner = gst_buffer_ref(input->buffer);
  source->release = (GDestroyNotify)gst_buffer_unref;
  source->borrowed = !gst_cl_memory_is_an_output(memory);
  return TRUE;
}

/* Whether kernels can read the frame as it lies, if its one memory starts at `offset`. */
static gboolean is_usable_whole(const GstCLInput *input, gsize offset) {
  const ClpFrame *frame = &input->content.frame;
  gboolean usable =
      !input->lacks_chroma_row && !maps_itself(gst_buffer_get_video_meta(input->buffer));
  for (guint p = 0; usable && p < frame->layout.n_planes; p++)
    usable = kernels_can_address(frame, offset + offset_of(input, p), stride_of(frame, p));
  return usable;
}

static gboolean is_on_device(const GstCLInput *input, GstCLContext *context) {
  if (gst_buffer_n_memory(input->buffer) != 1)
    return FALSE;
  GstMemory *memory = gst_buffer_peek_memory(input->buffer, 0);
  return gst_is_cl_memory(memory) && gst_cl_memory_get_context(memory) == context &&
         is_usable_whole(input, memory->offset);
}

static gboolean open_elsewhere(ClpSource *source, const GstCLInput *input, GstCLContext *context,
                               GError **error) {
  const GstCLImporter *importer = gst_cl_importer_for_buffer(input->buffer, context);
  if (!importer || !is_usable_whole(input, 0))
    return open_on_host(source, input, error);
  GstMemory *memory = gst_buffer_peek_memory(input->buffer, 0);
  return place_in(source, input, importer->import(memory, context->clprim, error), 0);
}

gboolean gst_cl_input_get_deferred(const GstCLInput *input, GstCLContext *context,
                                   ClpDeferred *deferred) {
  return is_on_device(input, context) && input->left == 0 && input->top == 0 &&
         gst_cl_memory_get_deferred(gst_buffer_peek_memory(input->buffer, 0), &input->content,
                                    deferred);
}

ClpSource *gst_cl_input_open(const GstCLInput *input, GstCLContext *context, GError **error) {
  g_autoptr(ClpSource) source = clp_source_new(context->clprim);
  source->frame = input->content.frame;
  if (!(is_on_device(input, context) ? open_on_device(source, input, error)
                                     : open_elsewhere(source, input, context, error)))
    return NULL;
  return g_steal_pointer(&source);
}
