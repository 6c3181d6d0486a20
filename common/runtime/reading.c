/* SPDX-License-Identifier: MIT */
#include "common/runtime/reading.h"

#include <string.h>

/* More is not worth keeping pinned. */
#define MOST_PINNED_BYTES (256 << 10)

static gboolean prepare(ClpReading *reading, GError **error) {
  ClpContext *context = reading->context;
  if (context->shares_memory)
    return TRUE;
  /* A GPU's driver spins in a read into ordinary memory until the queue is empty. */
  if (context->maps_memory || reading->size > MOST_PINNED_BYTES)
    return clp_context_finish(context, error);
  reading->pinned =
      clp_buffer_new(context, CLP_BUFFER_PINNED, clp_work_size(reading->size), 0, error);
  return reading->pinned && clp_buffer_wait(reading->pinned, CLP_ACCESS_WRITE, error);
}

/* The read's event serves as the context's mark, which saves a marker. */
static gboolean queue_read(ClpReading *reading, ClpAddress address, GError **error) {
  ClpContext *context = reading->context;
  void *to = reading->pinned ? reading->pinned->host : reading->host;
  cl_event event = NULL;
  g_mutex_lock(&context->lock);
  g_atomic_int_set(&context->unmarked, TRUE);
  ClpEvent *mark = clp_context_promise_mark_locked(context);
  gboolean ok = clp_context_before_command(context, error) &&
                clp_check(clEnqueueReadBuffer(context->queue, address.mem, CL_FALSE, address.offset,
                                              reading->size, to, 0, NULL, &event),
                          "clEnqueueReadBuffer", error) &&
                clp_context_before_command(context, error) && clp_context_flush(context, error);
  if (ok) {
    g_atomic_pointer_set(&mark->cl, event);
    reading->arrived = clp_event_ref(mark);
  }
  g_mutex_unlock(&context->lock);
  if (!ok && event) {
    clFinish(context->queue);
    clReleaseEvent(event);
  }
  return ok;
}

static void clear(ClpReading *reading) {
  g_clear_pointer(&reading->pinned, clp_buffer_unref);
  g_clear_pointer(&reading->arrived, clp_event_unref);
}

gboolean clp_reading_start(const ClpPass *pass, ClpAddress address, size_t size, void *host,
                           ClpReading *reading, GError **error) {
  *reading = (ClpReading){pass->context, host, size, NULL, NULL};
  if (pass->builds_only)
    memset(host, 0, size);
  if (pass->builds_only || (prepare(reading, error) && queue_read(reading, address, error)))
    return TRUE;
  clear(reading);
  return FALSE;
}

gboolean clp_reading_finish(ClpReading *reading, GError **error) {
  gboolean ok = clp_event_wait(reading->context, reading->arrived, error);
  if (ok && reading->pinned)
    memcpy(reading->host, reading->pinned->host, reading->size);
  clear(reading);
  return ok;
}

gboolean clp_read_at(const ClpPass *pass, ClpAddress address, size_t size, void *host,
                     GError **error) {
  ClpReading reading;
  return clp_reading_start(pass, address, size, host, &reading, error) &&
         clp_reading_finish(&reading, error);
}
