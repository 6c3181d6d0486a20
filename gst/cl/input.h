/* SPDX-License-Identifier: MIT */
/* Gets any buffer's frame to where kernels can read it. Thread safety: any thread. */
#pragma once

#include "memory-private.h"

typedef struct {
  GstBuffer *buffer; /* not a reference */
  /* The caps' content with this buffer's interlacing, planes and, where a GstVideoCropMeta reaches
   * beyond the caps, size. A negative stride has wrapped around. */
  GstCLContent content;
  ClpRect visible;
  guint left, top; /* where gst_cl_input_narrow() has put the frame's corner */
  gboolean lacks_chroma_row;
} GstCLInput;

/* A buffer that does not hold the frame that `content` describes gives CLP_ERROR_ARGUMENT. */
gboolean gst_cl_input_locate(GstCLInput *input, GstBuffer *buffer, const GstCLContent *content,
                             GError **error);

/* Cuts a frame that is larger than its caps down to their size, around the visible part. */
void gst_cl_input_narrow(GstCLInput *input, guint width, guint height);

/* FALSE unless the input is a frame of `context` that has not been rendered. */
gboolean gst_cl_input_get_deferred(const GstCLInput *input, GstCLContext *context,
                                   ClpDeferred *deferred);

/* The input's pixels, uploaded only if they must be. */
ClpSource *gst_cl_input_open(const GstCLInput *input, GstCLContext *context, GError **error);
