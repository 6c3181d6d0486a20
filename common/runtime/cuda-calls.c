/* SPDX-License-Identifier: MIT */
#include <clprim/cuda.h>

#include "common/runtime/cuda-memory.h"
#include "common/runtime/storage.h"

typedef struct {
  ClpCudaBuffer public;
  ClpBuffer *storage;
} Buffer;

ClpCudaBuffer *clp_cuda_buffer_new(ClpContext *context, size_t size, GError **error) {
  g_return_val_if_fail(context, NULL);
  if (size == 0 || size > G_MAXSSIZE) {
    clp_reject(error, "size is %zu. Pass the buffer's size in bytes.", size);
    return NULL;
  }
  ClpBuffer *storage = clp_buffer_new(context, CLP_BUFFER_CUDA, size, 0, error);
  if (!storage)
    return NULL;
  Buffer *buffer = g_new(Buffer, 1);
  *buffer = (Buffer){{storage->mem, GSIZE_TO_POINTER(storage->cuda_address),
                      clp_cuda_sharing_device(context, NULL)},
                     storage};
  return &buffer->public;
}

void clp_cuda_buffer_free(ClpCudaBuffer *buffer) {
  if (!buffer)
    return;
  ClpBuffer *storage = ((Buffer *)buffer)->storage;
  g_autoptr(ClpContext) context = clp_context_ref(storage->context);
  clp_buffer_unref(storage);
  /* No stream of frames will come to reuse it. */
  clp_context_trim(context);
  g_free(buffer);
}

gboolean clp_cuda_hand_over(ClpContext *context, GError **error) {
  g_return_val_if_fail(context, FALSE);
  return clp_context_finish(context, error);
}

gboolean clp_cuda_take_back(ClpContext *context, void *stream, GError **error) {
  g_return_val_if_fail(context, FALSE);
  return clp_cuda_sharing_device(context, error) >= 0 && clp_cuda_wait(stream, error);
}
