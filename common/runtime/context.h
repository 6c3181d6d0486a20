/* SPDX-License-Identifier: MIT */
/* The context as the library sees it. Thread safety: any thread. */
#pragma once

#include "common/runtime/device.h"

/* Which class of device the kernels are shaped for. */
typedef enum {
  CLP_TUNING_GPU,
  CLP_TUNING_CPU,
} ClpTuning;

/* Every kernel runs on the compute queue, in order, so kernels need no events among themselves. */
typedef enum {
  CLP_QUEUE_COMPUTE,
  CLP_QUEUE_UPLOAD,
  CLP_QUEUE_DOWNLOAD,
  CLP_N_QUEUES,
} ClpQueue;

typedef struct ClpEvent ClpEvent;

/* A place in device memory. A kernel takes it as two arguments: a pointer and a ulong. */
typedef struct {
  cl_mem mem;
  size_t offset; /* bytes */
} ClpAddress;

/* A ticket counter, padding, and 256 bins for each of three channels. */
#define CLP_TALLY_WORDS (32 + 3 * 256)

struct ClpContext {
  gatomicrefcount refs;

  /* Fixed at creation. */
  ClpDeviceInfo *device;
  cl_context cl;
  cl_command_queue queue;
  ClpTuning tuning;
  gboolean out_of_order;
  /* With neither of these two, frames are copied between host and device. */
  gboolean shares_memory; /* kernels work on any host memory in place */
  gboolean maps_memory;   /* the host maps frame buffers, and kernels get them back unmapped */
  cl_mem tally;           /* all zero between launches: a kernel that uses it clears it again */

  gsize has_tried_cuda; /* for g_once_init_enter(), which then guards these two */
  int cuda_device;
  GError *cuda_problem;

  GMutex tally_lock;        /* held while queueing a use of the tally */
  gboolean tally_is_spoilt; /* under that lock: a use failed, perhaps half way */

  GMutex lock; /* guards the rest, and the events of every ClpBuffer */
  cl_command_queue transfer_queues[CLP_N_QUEUES];
  GHashTable *kernels;
  GQueue spare_buffers;
  guint64 buffer_requests;
  GQueue fillings;
  ClpEvent *mark;       /* follows everything on the compute queue, unless `unmarked` */
  gint unmarked;        /* atomic */
  gint has_transferred; /* atomic: since clp_context_wants_mark() last said so */
  ClpEvent *last_download;
  GError *failure;
};

cl_command_queue clp_context_queue(ClpContext *context, ClpQueue which, GError **error);

/* Bracket every command on the compute queue. */
gboolean clp_context_before_command(ClpContext *context, GError **error);
gboolean clp_context_after_command(ClpContext *context, GError **error);

/* Drains the queues and keeps the first `cause`: after it, no frame can be trusted. */
void clp_context_fail(ClpContext *context, const GError *cause);

/* FALSE, with the cause, once the context has failed. */
gboolean clp_context_is_sound(ClpContext *context, GError **error);
