/* SPDX-License-Identifier: MIT */
/* A memory's bytes are a deferred frame that is still to be rendered, or are on the device, the
 * host or both. Storage comes from the context's recycled buffers when it is first needed, so a
 * memory that only passes a deferred frame along never has any. Thread safety: any thread. */
#pragma once

#include <gst/cl/memory.h>
#include <gst/video/video.h>

#include "common/fusion/deferred.h"
#include "context-private.h"

GstAllocator *gst_cl_allocator_new(GstCLContext *context);

/* Memory for one frame with the default strides of `info`. One of the next two gives it content. */
GstMemory *gst_cl_memory_new_frame(GstAllocator *allocator, const GstVideoInfo *info);

/* Its pixels are those of `deferred`, which it takes over and renders when somebody needs them. */
void gst_cl_memory_set_deferred(GstMemory *memory, ClpDeferred *deferred);

/* Bracket the kernels that write it. */
gboolean gst_cl_memory_begin_write(GstMemory *memory, ClpFrame *frame, GError **error);
gboolean gst_cl_memory_end_write(GstMemory *memory, GError **error);

/* Starts the rendering, and the download if `to_host`, so that a later use only waits. */
gboolean gst_cl_memory_start(GstMemory *memory, gboolean to_host, GError **error);

/* FALSE unless it has an unrendered deferred frame that is laid out as `info` says. */
gboolean gst_cl_memory_get_deferred(GstMemory *memory, const GstVideoInfo *info,
                                    ClpDeferred *deferred);

/* A reference to the device buffer, ready for kernels to read from `memory->offset` on. */
ClpBuffer *gst_cl_memory_read_on_device(GstMemory *memory, GError **error);

/* Gives the device copy back for other frames to use, if the host has the bytes too. */
void gst_cl_memory_leave_device(GstMemory *memory);
