/* SPDX-License-Identifier: MIT */
/* Moves bytes between host and device. Thread safety: any thread. */
#pragma once

#include "common/runtime/buffer.h"
#include "common/runtime/pass.h"

/* Queues a copy of `size` bytes to a pinned buffer from a device buffer, or to a device buffer from
 * one that has `host`. */
gboolean clp_buffer_transfer(ClpBuffer *to, ClpBuffer *from, size_t size, GError **error);

/* For a copy that the caller has queued: notes its event, which it takes, and starts it. */
gboolean clp_buffer_record_transfer(ClpBuffer *to, ClpBuffer *from, cl_event event, GError **error);

/* Copies from ordinary memory, which is free again on return. */
gboolean clp_buffer_upload(ClpBuffer *to, const void *from, size_t size, GError **error);

/* On the compute queue, in order with the kernels. */
gboolean clp_zero(const ClpPass *pass, ClpAddress address, size_t size, GError **error);
