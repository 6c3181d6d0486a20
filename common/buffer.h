/* SPDX-License-Identifier: MIT */
/* Counted, recycled device memory. Thread safety: any thread.
 *
 * The last unref hands a buffer back to its context, even while queued work still uses it. That is
 * safe because the compute queue runs in order, and other queues wait for the buffer's events. */
#pragma once

#include "event.h"
#include "kernel.h"

typedef enum {
  CLP_BUFFER_WORK,     /* tables, histograms and scratch: only the compute queue touches it */
  CLP_BUFFER_FRAME,    /* has `host` too if the context shares memory */
  CLP_BUFFER_PINNED,   /* host memory that the device transfers at full speed */
  CLP_BUFFER_BORROWED, /* somebody else's memory: the last unref waits until it is idle */
} ClpBufferKind;

typedef struct {
  gatomicrefcount refs;
  ClpContext *context;
  ClpBufferKind kind;
  size_t size;
  guint64 shape;
  cl_mem mem;
  guint8 *host;

  /* Under the context's lock. */
  ClpEvent *written;            /* the last write */
  ClpEvent *used[CLP_N_QUEUES]; /* the last read or write on each queue */
  GSList *foreign_uses;         /* ClpEvents from the application's queues */
  guint64 spare_since;
  GList spare_link;
} ClpBuffer;

/* What clp_buffer_new_work() allocates for `size`. */
size_t clp_work_size(size_t size);

/* At least `size` bytes of CLP_BUFFER_WORK, with any contents. */
ClpBuffer *clp_buffer_new_work(ClpContext *context, size_t size, GError **error);

/* CLP_BUFFER_FRAME or CLP_BUFFER_PINNED. A frame buffer with a `shape` other than 0 starts as
 * zeros and is only ever reused for that shape, so padding that kernels skip stays zero. */
ClpBuffer *clp_buffer_new(ClpContext *context, ClpBufferKind kind, size_t size, guint64 shape,
                          GError **error);

/* Lets kernels read host memory in place. The context must share memory. */
ClpBuffer *clp_buffer_borrow_host(ClpContext *context, const void *host, size_t size,
                                  GError **error);

/* Retains `mem`, whose contents are ready after `ready`, which may be NULL. */
ClpBuffer *clp_buffer_borrow_mem(ClpContext *context, cl_mem mem, size_t size, cl_event ready,
                                 GError **error);

ClpBuffer *clp_buffer_ref(ClpBuffer *buffer);
void clp_buffer_unref(ClpBuffer *buffer);

static inline ClpSpan clp_buffer_span(const ClpBuffer *buffer) {
  return (ClpSpan){.mem = buffer ? buffer->mem : NULL};
}

/* Frees the buffers that wait to be reused. */
void clp_context_trim(ClpContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpBuffer, clp_buffer_unref)
