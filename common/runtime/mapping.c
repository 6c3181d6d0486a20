/* SPDX-License-Identifier: MIT */
#include "common/runtime/mapping.h"

/* A mapping takes the place of a transfer, and begins and ends on that transfer's queue. */
static ClpQueue queue_for(ClpAccess access) {
  return access == CLP_ACCESS_WRITE ? CLP_QUEUE_UPLOAD : CLP_QUEUE_DOWNLOAD;
}

static void record(ClpBuffer *buffer, cl_event command, gboolean maps) {
  ClpContext *context = buffer->context;
  ClpQueue which = queue_for(buffer->mapped_for);
  g_autoptr(ClpEvent) event = clp_event_take(command);
  g_mutex_lock(&context->lock);
  clp_buffer_record_locked(buffer, buffer->mapped_for, which, event);
  clp_event_replace(&buffer->mapped, maps ? event : NULL);
  if (which == CLP_QUEUE_DOWNLOAD)
    clp_event_replace(&context->last_download, event);
  g_mutex_unlock(&context->lock);
}

gboolean clp_buffer_map(ClpBuffer *buffer, ClpAccess access, GError **error) {
  if (clp_buffer_is_mapped_for(buffer, access))
    return TRUE;
  gboolean writes = access == CLP_ACCESS_WRITE;
  ClpQueue which = queue_for(access);
  cl_command_queue queue = clp_context_queue(buffer->context, which, error);
  /* A writer has to wait anyway. Doing so here keeps the queue free for other frames. */
  if (!queue || !clp_buffer_unmap(buffer, error) ||
      (writes && !clp_buffer_wait(buffer, access, error)) ||
      !clp_queue_after(buffer->context, queue,
                       clp_buffer_add_obstacles(NULL, buffer, access, which), error))
    return FALSE;
  cl_event event;
  cl_int status;
  cl_map_flags flags = writes ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
  void *host = clEnqueueMapBuffer(queue, buffer->mem, CL_FALSE, flags, 0, buffer->size, 0, NULL,
                                  &event, &status);
  if (!clp_check(status, "clEnqueueMapBuffer", error))
    return FALSE;
  buffer->host = host;
  buffer->mapped_for = access;
  record(buffer, event, TRUE);
  return clp_check(clFlush(queue), "clFlush", error);
}

gboolean clp_buffer_unmap(ClpBuffer *buffer, GError **error) {
  if (!buffer->host)
    return TRUE;
  cl_command_queue queue = clp_context_queue(buffer->context, queue_for(buffer->mapped_for), error);
  cl_event event;
  if (!queue ||
      !clp_check(clEnqueueUnmapMemObject(queue, buffer->mem, buffer->host, 0, NULL, &event),
                 "clEnqueueUnmapMemObject", error))
    return FALSE;
  buffer->host = NULL;
  record(buffer, event, FALSE);
  return clp_check(clFlush(queue), "clFlush", error);
}
