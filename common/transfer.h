/* SPDX-License-Identifier: MIT */
/* Moves frames between host and device, and orders the three queues and the host around a buffer.
 *
 * Thread safety: any thread, but the owner of a buffer must not let a write overlap other uses. */
#pragma once

#include "buffer.h"

typedef enum {
  CLP_ACCESS_READ,
  CLP_ACCESS_WRITE,
} ClpAccess;

/* Bracket the kernels that use a frame buffer. */
gboolean clp_buffer_begin(ClpBuffer *buffer, ClpAccess access, GError **error);
gboolean clp_buffer_end(ClpBuffer *buffer, ClpAccess access, GError **error);

/* Sleeps until the host may use the buffer. */
gboolean clp_buffer_wait(ClpBuffer *buffer, ClpAccess access, GError **error);

/* Makes later writes wait for an event of the application's. */
gboolean clp_buffer_add_foreign_use(ClpBuffer *buffer, cl_event event, GError **error);

/* Queues a copy of `size` bytes between a pinned buffer and a device buffer, either way. */
gboolean clp_buffer_transfer(ClpBuffer *to, ClpBuffer *from, size_t size, GError **error);

/* Copies from ordinary memory, which is free again on return. */
gboolean clp_buffer_upload(ClpBuffer *to, const void *from, size_t size, GError **error);

/* On the compute queue, in order with the kernels. */
gboolean clp_zero(ClpContext *context, ClpSpan span, size_t size, GError **error);

/* A work buffer that gets `contents`, in order with the kernels. It does not wait. */
ClpBuffer *clp_buffer_new_filled(ClpContext *context, GBytes *contents, GError **error);

/* Lets go of the contents that have been copied, or if `wait`, of all. */
void clp_context_release_fillings(ClpContext *context, gboolean wait);

/* As clp_read(), with no checks on the arguments. While rehearsing it gives zeros. */
gboolean clp_read_span(ClpContext *context, ClpSpan span, size_t size, void *host, GError **error);
