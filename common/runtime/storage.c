/* SPDX-License-Identifier: MIT */
#include "common/runtime/storage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/runtime/cuda-memory.h"
#include "common/runtime/mapping.h"

#define SMALL_PAGE (4 << 10)
#define HUGE_PAGE (2 << 20)

/* A spare buffer is freed once this many requests have passed it over, and sooner if a request
 * finds nothing that fits, which means that sizes are changing. */
#define SPARE_LIFETIME 2048
#define SPARE_LIFETIME_AFTER_MISS 128

static ClpBuffer *buffer_new(ClpContext *context, ClpBufferKind kind, size_t size, guint64 shape) {
  ClpBuffer *buffer = g_new0(ClpBuffer, 1);
  g_atomic_ref_count_init(&buffer->refs);
  buffer->context = context;
  buffer->kind = kind;
  buffer->size = size;
  buffer->shape = shape;
  buffer->spare_link.data = buffer;
  return buffer;
}

static void unmap_pinned(ClpBuffer *buffer) {
  cl_command_queue queue = clp_context_queue(buffer->context, CLP_QUEUE_UPLOAD, NULL);
  if (queue && clEnqueueUnmapMemObject(queue, buffer->mem, buffer->host, 0, NULL, NULL) == 0)
    clFinish(queue);
}

static void destroy(ClpBuffer *buffer) {
  /* OpenCL keeps a cl_mem alive for queued work, but knows nothing of who owns the memory. */
  if (buffer->host || buffer->kind == CLP_BUFFER_BORROWED || clp_buffer_is_mappable(buffer))
    clp_buffer_wait(buffer, CLP_ACCESS_WRITE, NULL);
  if (buffer->kind == CLP_BUFFER_PINNED && buffer->host)
    unmap_pinned(buffer);
  if (buffer->mem)
    clReleaseMemObject(buffer->mem);
  if (buffer->cuda_address)
    clp_cuda_release(buffer);
  if (buffer->kind == CLP_BUFFER_FRAME && buffer->context->shares_memory)
    free(buffer->host);
  clp_event_unref(buffer->mapped);
  clp_event_unref(buffer->written);
  for (int i = 0; i < CLP_N_QUEUES; i++)
    clp_event_unref(buffer->used[i]);
  g_slist_free_full(buffer->foreign_uses, (GDestroyNotify)clp_event_unref);
  g_free(buffer);
}

static gboolean create_mem(ClpBuffer *buffer, cl_mem_flags flags, void *host, GError **error) {
  cl_int status;
  buffer->mem = clCreateBuffer(buffer->context->cl, flags, buffer->size, host, &status);
  return clp_check(status, "clCreateBuffer", error);
}

static gboolean allocate_pinned(ClpBuffer *buffer, GError **error) {
  cl_command_queue queue = clp_context_queue(buffer->context, CLP_QUEUE_UPLOAD, error);
  if (!queue || !create_mem(buffer, CL_MEM_ALLOC_HOST_PTR, NULL, error))
    return FALSE;
  cl_int status;
  buffer->host = clEnqueueMapBuffer(queue, buffer->mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    buffer->size, 0, NULL, NULL, &status);
  return clp_check(status, "clEnqueueMapBuffer", error);
}

static gboolean allocate_shared(ClpBuffer *buffer, GError **error) {
  void *host;
  if (posix_memalign(&host, buffer->size < HUGE_PAGE ? SMALL_PAGE : HUGE_PAGE, buffer->size) != 0)
    return clp_check(CL_OUT_OF_HOST_MEMORY, "Allocating a frame", error);
  buffer->host = host;
#ifdef MADV_HUGEPAGE
  /* A pass over a frame is a tenth faster with fewer page-table misses. It is only a hint. */
  madvise(host, buffer->size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
  if (buffer->shape)
    memset(host, 0, buffer->size);
  return create_mem(buffer, CL_MEM_USE_HOST_PTR, host, error);
}

static gboolean allocate(ClpBuffer *buffer, GError **error) {
  if (buffer->kind == CLP_BUFFER_PINNED)
    return allocate_pinned(buffer, error);
  if (buffer->kind == CLP_BUFFER_FRAME && buffer->context->shares_memory)
    return allocate_shared(buffer, error);
  cl_mem_flags flags = clp_buffer_is_mappable(buffer) ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE;
  if (!(buffer->kind == CLP_BUFFER_CUDA ? clp_cuda_allocate(buffer, error)
                                        : create_mem(buffer, flags, NULL, error)) ||
      (buffer->shape &&
       !clp_zero(CLP_PASS(buffer->context), clp_buffer_address(buffer), buffer->size, error)))
    return FALSE;
  if (buffer->shape)
    clp_buffer_end(buffer, CLP_ACCESS_WRITE);
  return TRUE;
}

static gboolean is_idle(const ClpBuffer *buffer) {
  for (int i = 0; i < CLP_N_QUEUES; i++)
    if (!clp_event_has_succeeded(buffer->used[i]))
      return FALSE;
  return !buffer->foreign_uses || clp_event_has_succeeded(buffer->foreign_uses->data);
}

/* The newest idle one is warmest in the caches. Failing that, the oldest will be idle first. */
static ClpBuffer *take_spare(ClpContext *context, ClpBufferKind kind, size_t size, guint64 shape) {
  ClpBuffer *found = NULL;
  for (GList *link = context->spare_buffers.head; link; link = link->next) {
    ClpBuffer *spare = link->data;
    if (spare->kind != kind || spare->size != size || spare->shape != shape)
      continue;
    found = spare;
    if (is_idle(spare))
      break;
  }
  if (found) {
    g_queue_unlink(&context->spare_buffers, &found->spare_link);
    g_atomic_ref_count_init(&found->refs);
  }
  return found;
}

static void free_spares(ClpContext *context, guint64 lifetime) {
  clp_context_release_fillings(context, FALSE);
  for (;;) {
    g_mutex_lock(&context->lock);
    ClpBuffer *oldest = g_queue_peek_tail(&context->spare_buffers);
    gboolean expired = oldest && context->buffer_requests - oldest->spare_since >= lifetime;
    if (expired)
      g_queue_unlink(&context->spare_buffers, &oldest->spare_link);
    g_mutex_unlock(&context->lock);
    if (!expired)
      return;
    destroy(oldest);
  }
}

void clp_context_trim(ClpContext *context) {
  free_spares(context, 0);
}

static ClpBuffer *finish_creating(ClpBuffer *buffer, gboolean created) {
  if (!created) {
    destroy(buffer);
    return NULL;
  }
  clp_context_ref(buffer->context);
  return buffer;
}

ClpBuffer *clp_buffer_new(ClpContext *context, ClpBufferKind kind, size_t size, guint64 shape,
                          GError **error) {
  g_mutex_lock(&context->lock);
  context->buffer_requests++;
  ClpBuffer *spare = take_spare(context, kind, size, shape);
  g_mutex_unlock(&context->lock);
  free_spares(context, spare ? SPARE_LIFETIME : SPARE_LIFETIME_AFTER_MISS);
  if (spare)
    return finish_creating(spare, TRUE);
  ClpBuffer *buffer = buffer_new(context, kind, size, shape);
  return finish_creating(buffer, allocate(buffer, error));
}

size_t clp_work_size(size_t size) {
  /* Eight sizes to an octave, so that requests that differ a little share buffers. */
  size_t step = MAX((size_t)1 << g_bit_storage(size) >> 4, 256);
  return (MAX(size, 1) + step - 1) / step * step;
}

ClpBuffer *clp_buffer_new_work(ClpContext *context, size_t size, GError **error) {
  return clp_buffer_new(context, CLP_BUFFER_WORK, clp_work_size(size), 0, error);
}

/* Host memory that a queued write still reads. See event.c for why no callback frees it. */
typedef struct {
  ClpEvent *written;
  GBytes *contents;
} Filling;

void clp_context_release_fillings(ClpContext *context, gboolean wait) {
  for (;;) {
    g_mutex_lock(&context->lock);
    Filling *oldest = g_queue_peek_head(&context->fillings);
    gboolean due = oldest && (wait || clp_event_has_succeeded(oldest->written));
    if (due)
      g_queue_pop_head(&context->fillings);
    g_mutex_unlock(&context->lock);
    if (!due)
      return;
    clp_event_wait(context, oldest->written, NULL);
    clp_event_unref(oldest->written);
    g_bytes_unref(oldest->contents);
    g_free(oldest);
  }
}

gboolean clp_buffer_fill(ClpBuffer *buffer, GBytes *contents, GError **error) {
  ClpContext *context = buffer->context;
  gsize size;
  const void *host = g_bytes_get_data(contents, &size);
  cl_event event;
  if (!clp_context_before_command(context, error) ||
      !clp_check(clEnqueueWriteBuffer(context->queue, buffer->mem, CL_FALSE, 0, size, host, 0, NULL,
                                      &event),
                 "clEnqueueWriteBuffer", error))
    return FALSE;
  Filling *filling = g_new(Filling, 1);
  *filling = (Filling){clp_event_take(event), g_bytes_ref(contents)};
  g_mutex_lock(&context->lock);
  g_queue_push_tail(&context->fillings, filling);
  g_mutex_unlock(&context->lock);
  if (clp_context_after_command(context, error) &&
      clp_check(clFlush(context->queue), "clFlush", error))
    return TRUE;
  clFinish(context->queue);
  return FALSE;
}

ClpBuffer *clp_buffer_new_filled(ClpContext *context, GBytes *contents, GError **error) {
  g_autoptr(ClpBuffer) buffer = clp_buffer_new_work(context, g_bytes_get_size(contents), error);
  return buffer && clp_buffer_fill(buffer, contents, error) ? g_steal_pointer(&buffer) : NULL;
}

ClpBuffer *clp_buffer_borrow_host(ClpContext *context, const void *host, size_t size,
                                  ClpAccess access, GError **error) {
  ClpBuffer *buffer = buffer_new(context, CLP_BUFFER_BORROWED, size, 0);
  cl_mem_flags flags = access == CLP_ACCESS_WRITE ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
  return finish_creating(buffer,
                         create_mem(buffer, CL_MEM_USE_HOST_PTR | flags, (void *)host, error));
}

ClpBuffer *clp_buffer_borrow_mem(ClpContext *context, cl_mem mem, size_t size, cl_event ready,
                                 GError **error) {
  ClpBuffer *buffer = buffer_new(context, CLP_BUFFER_BORROWED, size, 0);
  gboolean ok = clp_check(clRetainMemObject(mem), "clRetainMemObject", error);
  if (ok)
    buffer->mem = mem;
  if (ok && ready) {
    ok = clp_buffer_add_foreign_use(buffer, ready, error);
    if (ok)
      buffer->written = clp_event_ref(buffer->foreign_uses->data);
  }
  return finish_creating(buffer, ok);
}

ClpBuffer *clp_buffer_ref(ClpBuffer *buffer) {
  g_atomic_ref_count_inc(&buffer->refs);
  return buffer;
}

void clp_buffer_unref(ClpBuffer *buffer) {
  if (!buffer || !g_atomic_ref_count_dec(&buffer->refs))
    return;
  ClpContext *context = buffer->context;
  g_autoptr(GError) error = NULL;
  if (clp_buffer_is_mappable(buffer) && !clp_buffer_unmap(buffer, &error))
    clp_context_fail(context, error);
  if (buffer->kind == CLP_BUFFER_BORROWED || !clp_context_is_sound(context, NULL)) {
    destroy(buffer);
  } else {
    g_mutex_lock(&context->lock);
    buffer->spare_since = context->buffer_requests;
    g_queue_push_head_link(&context->spare_buffers, &buffer->spare_link);
    g_mutex_unlock(&context->lock);
  }
  clp_context_unref(context);
}
