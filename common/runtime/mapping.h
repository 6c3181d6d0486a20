/* SPDX-License-Identifier: MIT */
/* Hands a frame buffer back and forth between the host and an integrated GPU, which copies nothing.
 *
 * While a buffer is mapped for reading, kernels may read it too. While it is mapped for writing,
 * they must leave it alone. Thread safety: any thread, but one at a time for each buffer. */
#pragma once

#include "common/runtime/buffer.h"

/* The rest is only for such a buffer. */
static inline gboolean clp_buffer_is_mappable(const ClpBuffer *buffer) {
  return buffer->context->maps_memory && buffer->kind == CLP_BUFFER_FRAME;
}

static inline gboolean clp_buffer_is_mapped_for(const ClpBuffer *buffer, ClpAccess access) {
  return buffer->host && buffer->mapped_for == access;
}

/* Sets `host`, which may be used after clp_buffer_wait(). A mapping for writing can be read too.
 * One for the other access is ended first, so nobody may still be using that. */
gboolean clp_buffer_map(ClpBuffer *buffer, ClpAccess access, GError **error);

/* Ends the mapping, if there is one. It does not wait. */
gboolean clp_buffer_unmap(ClpBuffer *buffer, GError **error);
