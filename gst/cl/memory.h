/* SPDX-License-Identifier: MIT */
/* Frames on the device. This memory maps like any other, downloading if it must.
 * Thread safety: any thread. */
#pragma once

#include <gst/cl/context.h>

G_BEGIN_DECLS

/* Ask for these caps to have frames left on the device. */
#define GST_CAPS_FEATURE_MEMORY_CL_MEMORY "memory:CLMemory"

gboolean gst_is_cl_memory(GstMemory *memory);

/**
 * gst_cl_memory_new_wrapped: (skip)
 *
 * Wraps the first @size bytes of the application's buffer, which the pipeline only reads, and
 * only after @ready if that is not NULL. Both are retained. @notify, if not NULL, is called from
 * any thread once the buffer may be written again; it is not called if this fails.
 */
GstMemory *gst_cl_memory_new_wrapped(GstCLContext *context, cl_mem mem, gsize size, cl_event ready,
                                     gpointer user_data, GDestroyNotify notify, GError **error);

/**
 * gst_cl_memory_get_context:
 *
 * Returns: (transfer none): the context that the memory is in
 */
GstCLContext *gst_cl_memory_get_context(GstMemory *memory);

/**
 * gst_cl_memory_get_cl_mem:
 * @memory: memory for which gst_is_cl_memory() is TRUE
 * @offset: (out): where the memory's bytes start in the buffer
 * @ready: (out) (optional) (type guintptr): a cl_event, which the caller releases
 *
 * Commands on the context's own queue need nothing more. Those on another queue must wait for
 * @ready, and must either end before the GstBuffer is released or be named to
 * gst_cl_memory_keep_until().
 *
 * Returns: (transfer none) (type guintptr): the cl_mem that holds the memory's bytes, for reading
 *   only. It stays valid while the caller holds the GstBuffer and does not map it for writing.
 */
cl_mem gst_cl_memory_get_cl_mem(GstMemory *memory, gsize *offset, cl_event *ready, GError **error);

/**
 * gst_cl_memory_keep_until:
 * @memory: memory for which gst_is_cl_memory() is TRUE
 * @event: (type guintptr): a cl_event
 *
 * Keeps the bytes from being reused until @event has ended, even if the memory is freed.
 */
gboolean gst_cl_memory_keep_until(GstMemory *memory, cl_event event, GError **error);

G_END_DECLS
