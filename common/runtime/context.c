/* SPDX-License-Identifier: MIT */
#include "common/runtime/context.h"

#include <string.h>

ClpContext *clp_context_ref(ClpContext *context) {
  g_atomic_ref_count_inc(&context->refs);
  return context;
}

const ClpDevice *clp_context_get_device(ClpContext *context) {
  return &context->device->public;
}

cl_context clp_context_get_cl_context(ClpContext *context) {
  return context->cl;
}

cl_command_queue clp_context_get_queue(ClpContext *context) {
  return context->queue;
}

cl_command_queue clp_context_queue(ClpContext *context, ClpQueue which, GError **error) {
  if (which == CLP_QUEUE_COMPUTE)
    return context->queue;
  cl_int status = CL_SUCCESS;
  g_atomic_int_set(&context->has_transferred, TRUE);
  g_mutex_lock(&context->lock);
  if (!context->transfer_queues[which])
    context->transfer_queues[which] =
        clCreateCommandQueue(context->cl, context->device->public.id, 0, &status);
  cl_command_queue queue = context->transfer_queues[which];
  g_mutex_unlock(&context->lock);
  return clp_check(status, "clCreateCommandQueue", error) ? queue : NULL;
}

gboolean clp_context_before_command(ClpContext *context, GError **error) {
  return !context->out_of_order ||
         clp_check(clEnqueueBarrierWithWaitList(context->queue, 0, NULL, NULL),
                   "clEnqueueBarrierWithWaitList", error);
}

gboolean clp_context_after_command(ClpContext *context, GError **error) {
  g_atomic_int_set(&context->unmarked, TRUE);
  return clp_context_before_command(context, error);
}

void clp_context_fail(ClpContext *context, const GError *cause) {
  cl_command_queue queues[CLP_N_QUEUES];
  g_mutex_lock(&context->lock);
  if (!context->failure)
    g_atomic_pointer_set(&context->failure, g_error_copy(cause));
  memcpy(queues, context->transfer_queues, sizeof queues);
  g_mutex_unlock(&context->lock);

  /* Events may be missing now, and nothing may still be using memory that is about to be freed. */
  queues[CLP_QUEUE_COMPUTE] = context->queue;
  for (int i = 0; i < CLP_N_QUEUES; i++)
    if (queues[i])
      clFinish(queues[i]);
}

gboolean clp_context_is_sound(ClpContext *context, GError **error) {
  const GError *failure = g_atomic_pointer_get(&context->failure);
  if (failure)
    g_propagate_error(error, g_error_copy(failure));
  return !failure;
}
