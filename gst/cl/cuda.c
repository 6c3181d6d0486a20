/* SPDX-License-Identifier: MIT */
/* GStreamer's CUDA memory cannot be imported by OpenCL, so a frame is copied within the GPU, to or
 * from a buffer that both APIs see. The copy takes microseconds; waiting for it takes longer. */
#include "cuda.h"

#include "common/runtime/cuda-memory.h"
#include "common/runtime/storage.h"
#include "cuda-library.h"

static gboolean suits(const ClpDeviceInfo *device) {
  return device->is_cuda_gpu;
}

static int device_of(GstObject *cuda_context) {
  guint device;
  g_object_get(cuda_context, "cuda-device-id", &device, NULL);
  return (int)device;
}

static GstObject *unpack(GstContext *theirs) {
  const GValue *value =
      gst_structure_get_value(gst_context_get_structure(theirs), GST_CUDA_CONTEXT_TYPE);
  return value && G_VALUE_HOLDS_OBJECT(value) ? g_value_get_object(value) : NULL;
}

static gboolean is_on(GstContext *theirs, const ClpDeviceInfo *device) {
  return unpack(theirs) && device_of(unpack(theirs)) == clp_cuda_number_of(device, NULL);
}

static gboolean reaches(GstMemory *memory, ClpContext *context, GError **error) {
  int ours = clp_cuda_sharing_device(context, error);
  int theirs = device_of(((GstCudaMemory *)memory)->context);
  return ours >= 0 &&
         (ours == theirs || clp_reject(error,
                                       "They are on CUDA's device %d, and %s is its device %d. "
                                       "Set device=auto, or name their GPU.",
                                       theirs, context->device->public.name, ours));
}

/* The memory's own stream has the work that must come first. Before 1.24 there is none, and the
 * default stream follows all others. */
static gpointer stream_of(G_GNUC_UNUSED GstCudaMemory *memory) {
#if GST_CHECK_VERSION(1, 24, 0)
  return gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(memory));
#else
  return NULL;
#endif
}

/* The addresses on the memory's side of `copies` count from its start. */
static gboolean copy(GstMemory *memory, GstMapFlags access, ClpCudaCopy *copies, guint count,
                     GError **error) {
  GstCudaMemory *cuda = (GstCudaMemory *)memory;
  GstMapInfo map;
  if (!gst_memory_map(memory, &map, access | GST_MAP_CUDA))
    return clp_reject(error, "A buffer's CUDA memory cannot be mapped. Check the GPU with "
                             "nvidia-smi, or put cudadownload beside this element.");
  for (guint i = 0; i < count; i++)
    (access == GST_MAP_READ ? &copies[i].from : &copies[i].to)->address += (gsize)map.data;
  gboolean ok = clp_cuda_copy(gst_cuda_context_get_handle(cuda->context), stream_of(cuda), copies,
                              count, error);
  gst_memory_unmap(memory, &map);
  return ok;
}

static ClpBuffer *import(GstMemory *memory, ClpContext *context, GError **error) {
  g_autoptr(ClpBuffer) buffer = clp_buffer_new(context, CLP_BUFFER_CUDA, memory->size, 0, error);
  if (!buffer || !clp_buffer_wait(buffer, CLP_ACCESS_WRITE, error))
    return NULL;
  ClpCudaCopy all = {.to.address = buffer->cuda_address, .row_bytes = memory->size, .rows = 1};
  return copy(memory, GST_MAP_READ, &all, 1, error) ? g_steal_pointer(&buffer) : NULL;
}

static gboolean export(ClpBuffer *from, const ClpFrame *frame, GstBuffer *to, GError **error) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(to);
  /* Such memory has no room for the extra row of chroma that interlaced 4:2:0 may have. */
  ClpFrame stored = *frame;
  stored.layout.interlaced = FALSE;
  ClpCudaCopy planes[CLP_MAX_PLANES] = {0};
  for (guint p = 0; p < stored.layout.n_planes; p++) {
    ClpRaster raster = clp_frame_plane(&stored, p);
    planes[p] = (ClpCudaCopy){
        .from = {.address = from->cuda_address + raster.plane.offset,
                 .stride = raster.plane.stride},
        .to = {.address = meta->offset[p], .stride = meta->stride[p]},
        .row_bytes = clp_raster_row_bytes(&raster),
        .rows = raster.height,
    };
  }
  return clp_buffer_wait(from, CLP_ACCESS_READ, error) &&
         copy(gst_buffer_peek_memory(to, 0), GST_MAP_WRITE, planes, stored.layout.n_planes, error);
}

static GstContext *new_context(const ClpDeviceInfo *device, GError **error) {
  if (!clp_cuda_driver(error))
    return NULL;
  g_autoptr(GstObject) context =
      gst_cuda_load_library() ? gst_cuda_context_new(MAX(clp_cuda_number_of(device, NULL), 0))
                              : NULL;
  if (!context)
    g_set_error_literal(error, CLP_ERROR, CLP_ERROR_NO_DEVICE, "GStreamer cannot start CUDA.");
  return context ? gst_context_new_cuda_context(context) : NULL;
}

static GstBufferPool *new_pool(GstContext *theirs) {
  gst_cuda_memory_init_once();
  return unpack(theirs) ? gst_cuda_buffer_pool_new(unpack(theirs)) : NULL;
}

const GstCLImporter gst_cl_cuda_importer = {
    .feature = GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY,
    .memory_type = GST_CUDA_MEMORY_TYPE_NAME,
    /* GStreamer 1.22 aborts if it is asked to allocate another. */
    .formats = "{ NV12, NV21, I420, YV12, Y42B, Y444, YUY2, UYVY, RGBx, BGRx, RGBA, BGRA, ARGB, "
               "ABGR, RGB, BGR, P010_10LE, I420_10LE, I422_10LE, I422_12LE, P016_LE, GBR, RGBP, "
               "BGRP }",
    .context_type = GST_CUDA_CONTEXT_TYPE,
    .storage = CLP_BUFFER_CUDA,
    .suits = suits,
    .is_on = is_on,
    .reaches = reaches,
    .import = import,
    .export = export,
    .new_context = new_context,
    .new_pool = new_pool,
};
