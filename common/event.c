/* SPDX-License-Identifier: MIT */
#include "event.h"

/* Some drivers call nobody back for a command that failed. */
#define RECHECK_MICROSECONDS (20 * G_TIME_SPAN_MILLISECOND)

ClpEvent *clp_event_take(cl_event event) {
  ClpEvent *box = g_atomic_rc_box_new(ClpEvent);
  box->cl = event;
  return box;
}

ClpEvent *clp_event_ref(ClpEvent *event) {
  return event ? g_atomic_rc_box_acquire(event) : NULL;
}

static void release(gpointer event) {
  clReleaseEvent(((ClpEvent *)event)->cl);
}

void clp_event_unref(ClpEvent *event) {
  if (event)
    g_atomic_rc_box_release_full(event, release);
}

void clp_event_replace(ClpEvent **slot, ClpEvent *event) {
  ClpEvent *old = *slot;
  *slot = clp_event_ref(event);
  clp_event_unref(old);
}

/* CL_COMPLETE, a later stage of a command that still runs, or a negative error. */
static cl_int progress(const ClpEvent *event) {
  cl_int state;
  cl_int status =
      clGetEventInfo(event->cl, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return status == CL_SUCCESS ? state : status;
}

gboolean clp_event_has_succeeded(const ClpEvent *event) {
  return !event || progress(event) == CL_COMPLETE;
}

/* Shared by all waiters, so that a callback that comes late or never has nothing to free. */
static GMutex bell_lock;
static GCond bell;
static gint rings;

static void CL_CALLBACK ring(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int state,
                             G_GNUC_UNUSED void *data) {
  g_mutex_lock(&bell_lock);
  g_atomic_int_inc(&rings);
  g_cond_broadcast(&bell);
  g_mutex_unlock(&bell_lock);
}

/* NVIDIA's clWaitForEvents() spins a core. */
static cl_int sleep_until_called_back(const ClpEvent *event) {
  cl_int state = clSetEventCallback(event->cl, CL_COMPLETE, ring, NULL);
  if (state != CL_SUCCESS)
    return state;
  for (;;) {
    gint heard = g_atomic_int_get(&rings);
    state = progress(event);
    if (state <= CL_COMPLETE)
      return state;
    g_mutex_lock(&bell_lock);
    if (g_atomic_int_get(&rings) == heard)
      g_cond_wait_until(&bell, &bell_lock, g_get_monotonic_time() + RECHECK_MICROSECONDS);
    g_mutex_unlock(&bell_lock);
  }
}

static cl_int block_in_driver(const ClpEvent *event) {
  cl_int status = clWaitForEvents(1, &event->cl);
  return status == CL_SUCCESS ? progress(event) : status;
}

gboolean clp_event_wait(ClpContext *context, const ClpEvent *event, GError **error) {
  cl_int state = event ? progress(event) : CL_COMPLETE;
  if (state > CL_COMPLETE)
    state =
        context->tuning == CLP_TUNING_CPU ? block_in_driver(event) : sleep_until_called_back(event);
  GError *failure = NULL;
  if (clp_check(state, "Work on the OpenCL device", &failure))
    return TRUE;
  clp_context_fail(context, failure);
  g_propagate_error(error, failure);
  return FALSE;
}

ClpEvent *clp_context_mark_locked(ClpContext *context, GError **error) {
  if (g_atomic_int_compare_and_exchange(&context->unmarked, TRUE, FALSE))
    g_clear_pointer(&context->mark, clp_event_unref);
  if (context->mark)
    return context->mark;
  cl_event event;
  if (!clp_check(clEnqueueMarkerWithWaitList(context->queue, 0, NULL, &event),
                 "clEnqueueMarkerWithWaitList", error))
    return NULL;
  context->mark = clp_event_take(event);
  if (!clp_check(clFlush(context->queue), "clFlush", error))
    g_clear_pointer(&context->mark, clp_event_unref);
  return context->mark;
}

ClpEvent *clp_context_mark(ClpContext *context, GError **error) {
  g_mutex_lock(&context->lock);
  ClpEvent *mark = clp_event_ref(clp_context_mark_locked(context, error));
  g_mutex_unlock(&context->lock);
  return mark;
}

gboolean clp_context_drain(ClpContext *context, GError **error) {
  g_mutex_lock(&context->lock);
  g_autoptr(ClpEvent) downloaded = clp_event_ref(context->last_download);
  g_mutex_unlock(&context->lock);
  /* Each upload is followed by the kernel that reads it. */
  g_autoptr(ClpEvent) mark = clp_context_mark(context, error);
  return mark && clp_event_wait(context, mark, error) && clp_event_wait(context, downloaded, error);
}
