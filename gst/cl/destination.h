/* SPDX-License-Identifier: MIT */
/* Writes frames into downstream's memory, where that is of a special kind: a file descriptor, or a
 * display's or an encoder's buffer. Thread safety: one thread at a time, but for flushing. */
#pragma once

#include "memory-private.h"

/* Start from {0}. */
typedef struct {
  GMutex lock;         /* held to change `pool`, and to use it from another thread */
  GstBufferPool *pool; /* active; NULL if downstream offers nothing special */
  GstVideoInfo info;
} GstCLDestination;

/* Whether an answered allocation query has a special allocator, or a pool that may have one. */
gboolean gst_cl_destination_may_be_offered(GstQuery *answer);

/* Takes the first pool or allocator in an answered allocation query, unless its memory is ordinary.
 * That is passed over, since ours travels faster. */
void gst_cl_destination_choose(GstCLDestination *destination, GstQuery *answer,
                               const GstCLContent *content);

/* Takes a new pool of the memory that `caps` name. */
gboolean gst_cl_destination_use(GstCLDestination *destination, GstBufferPool *pool, GstCaps *caps,
                                const GstCLContent *content, GError **error);

void gst_cl_destination_clear(GstCLDestination *destination);

/* While flushing, nobody waits for a buffer of the pool. */
void gst_cl_destination_set_flushing(GstCLDestination *destination, gboolean flushing);

/* What the frame for `buffer`, one of the pool's, must be stored in. */
ClpBufferKind gst_cl_destination_storage(GstBuffer *buffer, GstCLContext *context);

/* Puts the frame of `output`, a memory from gst_cl_memory_new_output(), in a buffer of the pool. */
gboolean gst_cl_destination_fill(const GstCLDestination *destination, GstBuffer *buffer,
                                 GstMemory *output, const GstCLContent *content,
                                 const ClpPass *pass, GError **error);
