/* SPDX-License-Identifier: MIT */
/* A memory's bytes are a deferred frame that is still to be rendered, or are on the device, the
 * host or both. Storage comes from the context's recycled buffers when it is first needed, so a
 * memory that only passes a deferred frame along never has any. Thread safety: any thread. */
#pragma once

#include <gst/cl/memory.h>

#include "common/fusion/deferred.h"
#include "content.h"
#include "context-private.h"

#define GST_CL_MEMORY_TYPE "CLMemory"

GstAllocator *gst_cl_allocator_new(GstCLContext *context);

/* Memory for an element's output, which comes from no pool. One of the next two fills it. */
GstMemory *gst_cl_memory_new_output(GstAllocator *allocator, const GstCLContent *content,
                                    ClpBufferKind storage);
gboolean gst_cl_memory_is_an_output(GstMemory *memory);

/* Its pixels are those of `deferred`, which it takes over and renders when somebody needs them. */
void gst_cl_memory_set_deferred(GstMemory *memory, ClpDeferred *deferred);

/* Bracket the kernels that write it. */
gboolean gst_cl_memory_begin_write(GstMemory *memory, ClpFrame *frame, GError **error);
void gst_cl_memory_end_write(GstMemory *memory);

/* Starts the rendering, and the download if `to_host`, so that a later use only waits. */
gboolean gst_cl_memory_start(GstMemory *memory, const ClpPass *pass, gboolean to_host,
                             GError **error);

/* FALSE unless it has an unrendered deferred frame of this `content`. */
gboolean gst_cl_memory_get_deferred(GstMemory *memory, const GstCLContent *content,
                                    ClpDeferred *deferred);

/* A reference to the device buffer, ready for kernels to read from `memory->offset` on. */
ClpBuffer *gst_cl_memory_read_on_device(GstMemory *memory, GError **error);

/* Whether that buffer is a copy, which stays as it is whatever becomes of the memory. */
gboolean gst_cl_memory_was_copied_to_device(GstMemory *memory);

/* Gives the device copy back for other frames to use, if the host has the bytes too. */
void gst_cl_memory_leave_device(GstMemory *memory);
