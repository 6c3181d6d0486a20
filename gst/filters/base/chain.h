/* SPDX-License-Identifier: MIT */
/* Finds the OpenCL elements next to one, which it may fuse with. Thread safety: any thread. */
#pragma once

#include "filter.h"

/* Who reads an element's output, from worst to best. Behind a tee, the worst branch counts. */
typedef enum {
  GST_CL_REACH_OTHERS,
  GST_CL_REACH_QUEUED, /* our elements, but frames may wait for them */
  GST_CL_REACH_DIRECT, /* our elements, in the same thread */
} GstCLReach;

GstCLReach gst_cl_chain_reach(GstCLFilter *filter);

/* Whether an output may go on unrendered. It holds its source, and a camera or decoder whose
 * buffers wait in a queue runs out of them. */
static inline gboolean gst_cl_chain_defers(GstCLReach reach, const ClpSource *source) {
  return reach == GST_CL_REACH_DIRECT || (reach == GST_CL_REACH_QUEUED && !source->borrowed);
}

/* A reference to the element whose buffers reach `filter` unchanged, or NULL if that is none of
 * ours on the same context. */
GstCLFilter *gst_cl_chain_previous(GstCLFilter *filter);
