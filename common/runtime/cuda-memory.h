/* SPDX-License-Identifier: MIT */
/* Memory that OpenCL and CUDA both see, and CUDA's copies to and from it.
 * Thread safety: any thread. */
#pragma once

#include "common/runtime/buffer.h"
#include "common/runtime/cuda-driver.h"

/* CUDA's number for the same GPU, found by its UUID, or -1 and the reason. */
int clp_cuda_number_of(const ClpDeviceInfo *device, GError **error);

/* The same for the context's device, if it also shares memory. The first call tries that. */
int clp_cuda_sharing_device(ClpContext *context, GError **error);

/* For storage.c: gives a CLP_BUFFER_CUDA its `mem` and `cuda_address`, and frees the latter. */
gboolean clp_cuda_allocate(ClpBuffer *buffer, GError **error);
void clp_cuda_release(ClpBuffer *buffer);

/* Sleeps until a stream of the current CUDA context has done all that it was given. */
gboolean clp_cuda_wait(void *stream, GError **error);

/* Makes the copies within the GPU, after what `stream` was given before, and sleeps until they have
 * ended. Of a place, set only `address` and `stride`. */
gboolean clp_cuda_copy(void *cuda_context, void *stream, const ClpCudaCopy *copies, guint count,
                       GError **error);
