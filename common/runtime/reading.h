/* SPDX-License-Identifier: MIT */
/* Reads results back to the host, in order with the kernels. Thread safety: any thread. */
#pragma once

#include "common/runtime/storage.h"

/* A read that is under way. Start from {0}. */
typedef struct {
  ClpContext *context;
  void *host;
  size_t size;
  ClpBuffer *pinned; /* where the bytes arrive, if not at `host` */
  ClpEvent *arrived;
} ClpReading;

/* Commands that are queued after this do not delay the read. A pass that only builds gives zeros.
 */
gboolean clp_reading_start(const ClpPass *pass, ClpAddress address, size_t size, void *host,
                           ClpReading *reading, GError **error);

/* Waits until `host` has the bytes. It must follow every start that succeeded. */
gboolean clp_reading_finish(ClpReading *reading, GError **error);

/* Both at once: clp_read(), with no checks on the arguments. */
gboolean clp_read_at(const ClpPass *pass, ClpAddress address, size_t size, void *host,
                     GError **error);
