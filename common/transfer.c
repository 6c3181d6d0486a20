/* SPDX-License-Identifier: MIT */
#include "transfer.h"

#include <string.h>

/* Adds references to the events that an access on `queue` must follow. A queue orders itself, and
 * CLP_N_QUEUES stands for the host. */
static GSList *add_obstacles(GSList *events, ClpBuffer *buffer, ClpAccess access, ClpQueue queue) {
  g_mutex_lock(&buffer->context->lock);
  if (buffer->written && (queue == CLP_N_QUEUES || buffer->written != buffer->used[queue]))
    events = g_slist_prepend(events, clp_event_ref(buffer->written));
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

/* Holds `queue` back until `events` have ended, and frees the list. */
static gboolean queue_after(cl_command_queue queue, GSList *events, GError **error) {
  cl_event *waits = g_newa(cl_event, g_slist_length(events) + 1);
  cl_uint count = 0;
  for (GSList *link = events; link; link = link->next)
    if (!clp_event_has_succeeded(link->data))
      waits[count++] = ((ClpEvent *)link->data)->cl;
  gboolean ok = count == 0 || clp_check(clEnqueueBarrierWithWaitList(queue, count, waits, NULL),
                                        "clEnqueueBarrierWithWaitList", error);
  g_slist_free_full(events, (GDestroyNotify)clp_event_unref);
  return ok;
}

static void record_locked(ClpBuffer *buffer, ClpAccess access, ClpQueue queue, ClpEvent *event) {
  clp_event_replace(&buffer->used[queue], event);
  if (access == CLP_ACCESS_WRITE) {
    clp_event_replace(&buffer->written, event);
    g_slist_free_full(g_steal_pointer(&buffer->foreign_uses), (GDestroyNotify)clp_event_unref);
  }
}

gboolean clp_buffer_begin(ClpBuffer *buffer, ClpAccess access, GError **error) {
  ClpContext *context = buffer->context;
  GSList *obstacles = add_obstacles(NULL, buffer, access, CLP_QUEUE_COMPUTE);
  return !obstacles || (queue_after(context->queue, obstacles, error) &&
                        clp_context_after_command(context, error));
}

gboolean clp_buffer_end(ClpBuffer *buffer, ClpAccess access, GError **error) {
  ClpContext *context = buffer->context;
  g_mutex_lock(&context->lock);
  ClpEvent *mark = clp_context_mark_locked(context, error);
  if (mark)
    record_locked(buffer, access, CLP_QUEUE_COMPUTE, mark);
  g_mutex_unlock(&context->lock);
  return mark != NULL;
}

gboolean clp_buffer_wait(ClpBuffer *buffer, ClpAccess access, GError **error) {
  GSList *events = add_obstacles(NULL, buffer, access, CLP_N_QUEUES);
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

gboolean clp_buffer_transfer(ClpBuffer *to, ClpBuffer *from, size_t size, GError **error) {
  ClpContext *context = to->context;
  gboolean down = to->kind == CLP_BUFFER_PINNED;
  ClpQueue which = down ? CLP_QUEUE_DOWNLOAD : CLP_QUEUE_UPLOAD;
  cl_command_queue queue = clp_context_queue(context, which, error);
  if (!queue)
    return FALSE;
  GSList *obstacles = add_obstacles(NULL, from, CLP_ACCESS_READ, which);
  if (!queue_after(queue, add_obstacles(obstacles, to, CLP_ACCESS_WRITE, which), error))
    return FALSE;

  cl_event event;
  cl_int status =
      down ? clEnqueueReadBuffer(queue, from->mem, CL_FALSE, 0, size, to->host, 0, NULL, &event)
           : clEnqueueWriteBuffer(queue, to->mem, CL_FALSE, 0, size, from->host, 0, NULL, &event);
  if (!clp_check(status, down ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer", error))
    return FALSE;
  g_autoptr(ClpEvent) copied = clp_event_take(event);
  g_mutex_lock(&context->lock);
  record_locked(from, CLP_ACCESS_READ, which, copied);
  record_locked(to, CLP_ACCESS_WRITE, which, copied);
  if (down)
    clp_event_replace(&context->last_download, copied);
  g_mutex_unlock(&context->lock);
  return clp_check(clFlush(queue), "clFlush", error);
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
  record_locked(to, CLP_ACCESS_WRITE, CLP_QUEUE_UPLOAD, copied);
  g_mutex_unlock(&to->context->lock);
  return TRUE;
}

gboolean clp_zero(ClpContext *context, ClpSpan span, size_t size, GError **error) {
  static const cl_uint zero = 0;
  size_t pattern = (span.offset | size) % sizeof zero ? 1 : sizeof zero;
  return clp_context_before_command(context, error) &&
         clp_check(clEnqueueFillBuffer(context->queue, span.mem, &zero, pattern, span.offset, size,
                                       0, NULL, NULL),
                   "clEnqueueFillBuffer", error) &&
         clp_context_after_command(context, error);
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

ClpBuffer *clp_buffer_new_filled(ClpContext *context, GBytes *contents, GError **error) {
  gsize size;
  const void *host = g_bytes_get_data(contents, &size);
  g_autoptr(ClpBuffer) buffer = clp_buffer_new_work(context, size, error);
  cl_event event;
  if (!buffer || !clp_context_before_command(context, error) ||
      !clp_check(clEnqueueWriteBuffer(context->queue, buffer->mem, CL_FALSE, 0, size, host, 0, NULL,
                                      &event),
                 "clEnqueueWriteBuffer", error))
    return NULL;
  Filling *filling = g_new(Filling, 1);
  *filling = (Filling){clp_event_take(event), g_bytes_ref(contents)};
  g_mutex_lock(&context->lock);
  g_queue_push_tail(&context->fillings, filling);
  g_mutex_unlock(&context->lock);
  if (clp_context_after_command(context, error) &&
      clp_check(clFlush(context->queue), "clFlush", error))
    return g_steal_pointer(&buffer);
  clFinish(context->queue);
  return NULL;
}

gboolean clp_read_span(ClpContext *context, ClpSpan span, size_t size, void *host, GError **error) {
  if (clp_is_rehearsing()) {
    memset(host, 0, size);
    return TRUE;
  }
  /* A read into ordinary memory spins until the queue is empty, so sleep until then. The caller's
   * own commands count too. */
  g_atomic_int_set(&context->unmarked, TRUE);
  g_autoptr(ClpEvent) mark = clp_context_mark(context, error);
  return mark && clp_event_wait(context, mark, error) &&
         clp_check(clEnqueueReadBuffer(context->queue, span.mem, CL_TRUE, span.offset, size, host,
                                       0, NULL, NULL),
                   "clEnqueueReadBuffer", error);
}
