/* SPDX-License-Identifier: MIT */
#include "common/runtime/buffer.h"

GSList *clp_buffer_add_obstacles(GSList *events, ClpBuffer *buffer, ClpAccess access,
                                 ClpQueue queue) {
  g_mutex_lock(&buffer->context->lock);
  if (buffer->written && (queue == CLP_N_QUEUES || buffer->written != buffer->used[queue]))
    events = g_slist_prepend(events, clp_event_ref(buffer->written));
  if (buffer->mapped && queue == CLP_N_QUEUES)
    events = g_slist_prepend(events, clp_event_ref(buffer->mapped));
  if (access == CLP_ACCESS_WRITE) {
    for (ClpQueue other = 0; other < CLP_N_QUEUES; other++)
      if (other != queue && buffer->used[other] && buffer->used[other] != buffer->written)
        events = g_slist_prepend(events, clp_event_ref(buffer->used[other]));
    for (GSList *use = buffer->foreign_uses; use; use = use->next)
      events = g_slist_prepend(events, clp_event_ref(use->data));
  }
  g_mutex_unlock(&buffer->context->lock);
  return events;
}

gboolean clp_queue_after(ClpContext *context, cl_command_queue queue, GSList *events,
                         GError **error) {
  cl_event *waits = g_newa(cl_event, g_slist_length(events) + 1);
  cl_uint count = 0;
  gboolean ok = TRUE;
  for (GSList *link = events; ok && link; link = link->next) {
    ok = clp_event_place(context, link->data, error);
    if (ok && !clp_event_has_succeeded(link->data))
      waits[count++] = ((ClpEvent *)link->data)->cl;
  }
  ok = ok && (count == 0 || clp_check(clEnqueueBarrierWithWaitList(queue, count, waits, NULL),
                                      "clEnqueueBarrierWithWaitList", error));
  g_slist_free_full(events, (GDestroyNotify)clp_event_unref);
  return ok;
}

void clp_buffer_record_locked(ClpBuffer *buffer, ClpAccess access, ClpQueue queue,
                              ClpEvent *event) {
  clp_event_replace(&buffer->used[queue], event);
  if (access == CLP_ACCESS_WRITE) {
    clp_event_replace(&buffer->written, event);
    g_slist_free_full(g_steal_pointer(&buffer->foreign_uses), (GDestroyNotify)clp_event_unref);
  }
}

gboolean clp_buffer_begin(ClpBuffer *buffer, ClpAccess access, GError **error) {
  ClpContext *context = buffer->context;
  GSList *obstacles = clp_buffer_add_obstacles(NULL, buffer, access, CLP_QUEUE_COMPUTE);
  return !obstacles || (clp_queue_after(context, context->queue, obstacles, error) &&
                        clp_context_after_command(context, error));
}

void clp_buffer_end(ClpBuffer *buffer, ClpAccess access) {
  ClpContext *context = buffer->context;
  g_mutex_lock(&context->lock);
  clp_buffer_record_locked(buffer, access, CLP_QUEUE_COMPUTE,
                           clp_context_promise_mark_locked(context));
  g_mutex_unlock(&context->lock);
}

gboolean clp_buffer_wait(ClpBuffer *buffer, ClpAccess access, GError **error) {
  GSList *events = clp_buffer_add_obstacles(NULL, buffer, access, CLP_N_QUEUES);
  gboolean ok = TRUE;
  for (GSList *link = events; link; link = link->next)
    ok = clp_event_wait(buffer->context, link->data, ok ? error : NULL) && ok;
  g_slist_free_full(events, (GDestroyNotify)clp_event_unref);
  return ok;
}

gboolean clp_buffer_add_foreign_use(ClpBuffer *buffer, cl_event event, GError **error) {
  cl_context owner;
  cl_command_queue queue;
  if (!clp_check(clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof(cl_context), &owner, NULL),
                 "clGetEventInfo", error) ||
      !clp_check(
          clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL),
          "clGetEventInfo", error))
    return FALSE;
  if (owner != buffer->context->cl)
    return clp_reject(error, "The event belongs to another OpenCL context. Use the memory's own.");
  /* Waiting for a command that its queue has not started would never end. */
  if ((queue && !clp_check(clFlush(queue), "clFlush", error)) ||
      !clp_check(clRetainEvent(event), "clRetainEvent", error))
    return FALSE;

  g_mutex_lock(&buffer->context->lock);
  GSList **link = &buffer->foreign_uses;
  while (*link) {
    if (clp_event_has_succeeded((*link)->data)) {
      clp_event_unref((*link)->data);
      *link = g_slist_delete_link(*link, *link);
    } else {
      link = &(*link)->next;
    }
  }
  *link = g_slist_prepend(NULL, clp_event_take(event));
  g_mutex_unlock(&buffer->context->lock);
  return TRUE;
}
