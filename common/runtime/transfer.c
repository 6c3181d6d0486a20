/* SPDX-License-Identifier: MIT */
#include "common/runtime/transfer.h"

static ClpQueue queue_to(const ClpBuffer *to) {
  return to->kind == CLP_BUFFER_PINNED ? CLP_QUEUE_DOWNLOAD : CLP_QUEUE_UPLOAD;
}

gboolean clp_buffer_record_transfer(ClpBuffer *to, ClpBuffer *from, cl_event event,
                                    GError **error) {
  ClpContext *context = to->context;
  ClpQueue which = queue_to(to);
  g_autoptr(ClpEvent) copied = clp_event_take(event);
  g_mutex_lock(&context->lock);
  clp_buffer_record_locked(from, CLP_ACCESS_READ, which, copied);
  clp_buffer_record_locked(to, CLP_ACCESS_WRITE, which, copied);
  if (which == CLP_QUEUE_DOWNLOAD)
    clp_event_replace(&context->last_download, copied);
  cl_command_queue queue = context->transfer_queues[which];
  g_mutex_unlock(&context->lock);
  return clp_check(clFlush(queue), "clFlush", error);
}

gboolean clp_buffer_transfer(ClpBuffer *to, ClpBuffer *from, size_t size, GError **error) {
  ClpContext *context = to->context;
  ClpQueue which = queue_to(to);
  gboolean down = which == CLP_QUEUE_DOWNLOAD;
  cl_command_queue queue = clp_context_queue(context, which, error);
  if (!queue)
    return FALSE;
  GSList *obstacles = clp_buffer_add_obstacles(NULL, from, CLP_ACCESS_READ, which);
  if (!clp_queue_after(context, queue,
                       clp_buffer_add_obstacles(obstacles, to, CLP_ACCESS_WRITE, which), error))
    return FALSE;

  cl_event event;
  cl_int status =
      down ? clEnqueueReadBuffer(queue, from->mem, CL_FALSE, 0, size, to->host, 0, NULL, &event)
           : clEnqueueWriteBuffer(queue, to->mem, CL_FALSE, 0, size, from->host, 0, NULL, &event);
  return clp_check(status, down ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer", error) &&
         clp_buffer_record_transfer(to, from, event, error);
}

gboolean clp_buffer_upload(ClpBuffer *to, const void *from, size_t size, GError **error) {
  /* Wait here, asleep, for what the blocking write would spin on. */
  cl_command_queue queue = clp_context_queue(to->context, CLP_QUEUE_UPLOAD, error);
  cl_event event;
  if (!queue || !clp_buffer_wait(to, CLP_ACCESS_WRITE, error) ||
      !clp_check(clEnqueueWriteBuffer(queue, to->mem, CL_TRUE, 0, size, from, 0, NULL, &event),
                 "clEnqueueWriteBuffer", error))
    return FALSE;
  /* A blocking write has only taken the bytes; they may not have arrived. */
  g_autoptr(ClpEvent) copied = clp_event_take(event);
  g_mutex_lock(&to->context->lock);
  clp_buffer_record_locked(to, CLP_ACCESS_WRITE, CLP_QUEUE_UPLOAD, copied);
  g_mutex_unlock(&to->context->lock);
  /* Only NVIDIA's driver is known to have copied them by now, and to gain from not waiting. */
  return to->context->device->is_nvidia || clp_event_wait(to->context, copied, error);
}

gboolean clp_zero(const ClpPass *pass, ClpAddress address, size_t size, GError **error) {
  static const cl_uint zero = 0;
  if (pass->builds_only)
    return TRUE;
  size_t pattern = (address.offset | size) % sizeof zero ? 1 : sizeof zero;
  return clp_context_before_command(pass->context, error) &&
         clp_check(clEnqueueFillBuffer(pass->context->queue, address.mem, &zero, pattern,
                                       address.offset, size, 0, NULL, NULL),
                   "clEnqueueFillBuffer", error) &&
         clp_context_after_command(pass->context, error);
}
