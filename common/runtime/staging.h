/* SPDX-License-Identifier: MIT */
/* Uploads a large block of ordinary memory several times faster than a driver does. A few threads
 * copy it to pinned memory in strips, and each strip travels while later ones are copied.
 *
 * Thread safety: any thread. */
#pragma once

#include "common/runtime/buffer.h"

/* Whether it is faster than clp_buffer_upload(). */
gboolean clp_staging_pays(const ClpContext *context, size_t size);

/* As clp_buffer_upload(). */
gboolean clp_buffer_upload_staged(ClpBuffer *to, const void *from, size_t size, GError **error);
