/* SPDX-License-Identifier: MIT */
/* What an operation carries from one frame to the next: a frame in the context's own storage.
 * Holding a buffer of the stream instead would pin upstream's pool, and downstream may write to it.
 *
 * Thread safety: one thread at a time. */
#pragma once

#include "common/image/frame.h"

/* Start from {0}. */
typedef struct {
  ClpFrame frame;
  ClpBuffer *storage; /* NULL while there is no frame */
} ClpEarlier;

/* Makes room, with any contents, for a frame of the layout and size of `like`. The context recycles
 * it, so a kernel that reads one ClpEarlier and writes the next can have a new one each time. */
gboolean clp_earlier_allocate(const ClpPass *pass, ClpEarlier *earlier, const ClpFrame *like,
                              GError **error);

gboolean clp_earlier_copy_from(const ClpPass *pass, ClpEarlier *earlier, const ClpFrame *frame,
                               GError **error);

/* Launches that are already queued may still use the frame. */
void clp_earlier_clear(ClpEarlier *earlier);
