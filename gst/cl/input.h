/* SPDX-License-Identifier: MIT */
/* Gets any video buffer to where kernels can read it. Thread safety: any thread. */
#pragma once

#include "memory-private.h"

/* A deferred frame of `buffer` that allows `use`, with its pixels rendered or uploaded only if they
 * must be. A buffer that does not hold the frame that `info` describes gives CLP_ERROR_ARGUMENT. */
gboolean gst_cl_open_buffer(GstCLContext *context, GstBuffer *buffer, const GstVideoInfo *info,
                            ClpUse use, ClpDeferred *deferred, GError **error);
