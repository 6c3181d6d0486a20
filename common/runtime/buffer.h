/* SPDX-License-Identifier: MIT */
/* Device memory, with the events that order the three queues and the host around it.
 *
 * Thread safety: any thread, but the owner of a buffer must not let a write overlap other uses. */
#pragma once

#include "common/runtime/event.h"

typedef enum {
  CLP_BUFFER_WORK,     /* tables, histograms and scratch: only the compute queue touches it */
  CLP_BUFFER_FRAME,    /* has `host` too if the context shares memory, or while it is mapped */
  CLP_BUFFER_CUDA,     /* a frame on the device that CUDA sees too, at `cuda_address` */
  CLP_BUFFER_PINNED,   /* host memory that the device transfers at full speed */
  CLP_BUFFER_BORROWED, /* somebody else's memory: the last unref waits until it is idle */
} ClpBufferKind;

typedef enum {
  CLP_ACCESS_READ,
  CLP_ACCESS_WRITE,
} ClpAccess;

typedef struct {
  gatomicrefcount refs;
  ClpContext *context;
  ClpBufferKind kind;
  size_t size;
  guint64 shape;
  cl_mem mem;
  guint8 *host;
  ClpAccess mapped_for;
  guint64 cuda_address;
  size_t cuda_size; /* CUDA rounds it up */

  /* Under the context's lock. */
  ClpEvent *written;            /* the last write */
  ClpEvent *used[CLP_N_QUEUES]; /* the last read or write on each queue */
  ClpEvent *mapped;             /* after which `host` may be used, if clp_buffer_map() gave it */
  GSList *foreign_uses;         /* ClpEvents from the application's queues */
  guint64 spare_since;
  GList spare_link;
} ClpBuffer;

static inline ClpAddress clp_buffer_address(const ClpBuffer *buffer) {
  return (ClpAddress){.mem = buffer ? buffer->mem : NULL};
}

/* Bracket the kernels that use a frame buffer. */
gboolean clp_buffer_begin(ClpBuffer *buffer, ClpAccess access, GError **error);
void clp_buffer_end(ClpBuffer *buffer, ClpAccess access);

/* Sleeps until the host may use the buffer. */
gboolean clp_buffer_wait(ClpBuffer *buffer, ClpAccess access, GError **error);

/* Makes later writes wait for an event of the application's. */
gboolean clp_buffer_add_foreign_use(ClpBuffer *buffer, cl_event event, GError **error);

/* The steps of a command on `queue` that uses a buffer. First gather references to the events that
 * it must follow (CLP_N_QUEUES stands for the host), then hold the queue back until they have
 * ended, which frees the list, and afterwards record the command under the context's lock. */
GSList *clp_buffer_add_obstacles(GSList *events, ClpBuffer *buffer, ClpAccess access,
                                 ClpQueue queue);
gboolean clp_queue_after(ClpContext *context, cl_command_queue queue, GSList *events,
                         GError **error);
void clp_buffer_record_locked(ClpBuffer *buffer, ClpAccess access, ClpQueue queue, ClpEvent *event);
