/* SPDX-License-Identifier: MIT */
/* Allocates buffers and recycles them. Thread safety: any thread.
 *
 * The last unref hands a buffer back to its context, even while queued work still uses it. That is
 * safe because the compute queue runs in order, and other queues wait for the buffer's events. */
#pragma once

#include "common/runtime/transfer.h"

/* What clp_buffer_new_work() allocates for `size`. */
size_t clp_work_size(size_t size);

/* At least `size` bytes of CLP_BUFFER_WORK, with any contents. */
ClpBuffer *clp_buffer_new_work(ClpContext *context, size_t size, GError **error);

/* Of any kind but CLP_BUFFER_BORROWED. A frame buffer with a `shape` other than 0 starts as
 * zeros and is only ever reused for that shape, so padding that kernels skip stays zero. */
ClpBuffer *clp_buffer_new(ClpContext *context, ClpBufferKind kind, size_t size, guint64 shape,
                          GError **error);

/* A work buffer that gets `contents`, in order with the kernels. It does not wait. */
ClpBuffer *clp_buffer_new_filled(ClpContext *context, GBytes *contents, GError **error);

/* The same for the start of a work buffer that is there. */
gboolean clp_buffer_fill(ClpBuffer *buffer, GBytes *contents, GError **error);

/* Lets go of the contents that have been copied, or if `wait`, of all. */
void clp_context_release_fillings(ClpContext *context, gboolean wait);

/* Lets kernels use host memory in place. The context must share memory. */
ClpBuffer *clp_buffer_borrow_host(ClpContext *context, const void *host, size_t size,
                                  ClpAccess access, GError **error);

/* Retains `mem`, whose contents are ready after `ready`, which may be NULL. */
ClpBuffer *clp_buffer_borrow_mem(ClpContext *context, cl_mem mem, size_t size, cl_event ready,
                                 GError **error);

ClpBuffer *clp_buffer_ref(ClpBuffer *buffer);
void clp_buffer_unref(ClpBuffer *buffer);

/* Frees the buffers that wait to be reused. */
void clp_context_trim(ClpContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpBuffer, clp_buffer_unref)
