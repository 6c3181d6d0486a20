/* SPDX-License-Identifier: MIT */
/* What we use of gstreamer-cuda-1.0. Its own headers include the CUDA toolkit's, which are not free
 * and which its packages do not bring. */
#pragma once

#include <gst/gst.h>

#define GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY "memory:CUDAMemory"
#define GST_CUDA_MEMORY_TYPE_NAME "gst.cuda.memory"
#define GST_CUDA_CONTEXT_TYPE "gst.cuda.context"
#define GST_MAP_CUDA (GST_MAP_FLAG_LAST << 1)

/* The start of a GstCudaMemory. */
typedef struct {
  GstMemory memory;
  GstObject *context;
} GstCudaMemory;

gboolean gst_cuda_load_library(void);
void gst_cuda_memory_init_once(void);
GstObject *gst_cuda_context_new(guint device);
gpointer gst_cuda_context_get_handle(GstObject *context);
GstContext *gst_context_new_cuda_context(GstObject *context);
GstBufferPool *gst_cuda_buffer_pool_new(GstObject *context);

#if GST_CHECK_VERSION(1, 24, 0)
gpointer gst_cuda_memory_get_stream(GstCudaMemory *memory);
gpointer gst_cuda_stream_get_handle(gpointer stream);
#endif
