/* SPDX-License-Identifier: MIT */
/* What elements put in and read from allocation queries. Thread safety: any thread. */
#pragma once

#include "memory-private.h"

/* Offers a pool and an allocator of pinned memory, or of memory that a CPU device reads in place.
 */
gboolean gst_cl_propose_pool(GstQuery *query, GstAllocator *allocator);

/* The meta that says "an OpenCL element is next, so leave the frame as it is". It passes `queue`,
 * and passes `tee` only if every branch has it. No buffer ever carries it. */
GType gst_cl_neighbour_api_get_type(void);
