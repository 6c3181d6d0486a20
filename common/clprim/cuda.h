/* SPDX-License-Identifier: MIT */
/* Device memory that is a cl_mem and a CUDA pointer at once, so that NPP and CUDA kernels can work
 * between our primitives with no copy. It needs NVIDIA's driver at run time, and no CUDA toolkit.
 *
 * The two sides do not see each other's queues. One uses the buffer at a time: OpenCL from the
 * start, and then as the last two calls say. Each of those waits, so cross as seldom as you can.
 *
 * Thread safety: any thread. */
#pragma once

#include <clprim/context.h>

G_BEGIN_DECLS

/* Made by the library only, so that it can grow. */
typedef struct {
  cl_mem mem;
  void *pointer;   /* the same bytes, valid in every CUDA context on that GPU */
  int cuda_device; /* the GPU, as cudaSetDevice() numbers it */
} ClpCudaBuffer;

/* At least `size` bytes, with any contents. It takes far longer than a kernel, so keep the buffer.
 * If the context's device cannot share memory with CUDA, CLP_ERROR_NO_DEVICE says why. */
ClpCudaBuffer *clp_cuda_buffer_new(ClpContext *context, size_t size, GError **error);

/* CUDA's work on the buffer must have ended. */
void clp_cuda_buffer_free(ClpCudaBuffer *buffer);

/* Sleeps until the context's queue has done all that it was given. CUDA may then use its buffers.
 */
gboolean clp_cuda_hand_over(ClpContext *context, GError **error);

/* Sleeps until `stream`, a cudaStream_t or NULL for the default one, has done all that it was
 * given. OpenCL may then use the buffers again. The stream's CUDA context must be current. */
gboolean clp_cuda_take_back(ClpContext *context, void *stream, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpCudaBuffer, clp_cuda_buffer_free)

G_END_DECLS
