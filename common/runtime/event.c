/* SPDX-License-Identifier: MIT */
#include "common/runtime/event.h"

#ifdef __linux__
#include <sys/prctl.h>
#endif

/* A nap is this fraction of the wait so far, within limits, so it adds little to any wait. */
#define NAP_FRACTION 32
#define SHORTEST_NAP_MICROSECONDS 10
#define LONGEST_NAP_MICROSECONDS 2000

ClpEvent *clp_event_take(cl_event event) {
  ClpEvent *box = g_atomic_rc_box_new(ClpEvent);
  box->cl = event;
  return box;
}

ClpEvent *clp_event_ref(ClpEvent *event) {
  return event ? g_atomic_rc_box_acquire(event) : NULL;
}

static void release(gpointer event) {
  if (((ClpEvent *)event)->cl)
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

static gboolean is_placed(const ClpEvent *event) {
  return g_atomic_pointer_get((cl_event *)&event->cl) != NULL;
}

gboolean clp_event_has_succeeded(const ClpEvent *event) {
  return !event || (is_placed(event) && progress(event) == CL_COMPLETE);
}

/* Linux lets a sleep overrun by 50 microseconds unless told otherwise. Returns the old slack. */
static int set_timer_slack(G_GNUC_UNUSED int nanoseconds) {
#ifdef __linux__
  int old = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);
  if (old > 0)
    prctl(PR_SET_TIMERSLACK, (unsigned long)nanoseconds, 0, 0, 0);
  return old;
#else
  return 0;
#endif
}

/* NVIDIA's clWaitForEvents() spins a core. A callback on a transfer is worse: it comes 20 ms late,
 * and a thread of the driver's spins until then. */
static cl_int nap_until_ended(const ClpEvent *event) {
  int usual_slack = set_timer_slack(1000);
  gint64 start = g_get_monotonic_time();
  cl_int state;
  do {
    gint64 nap = (g_get_monotonic_time() - start) / NAP_FRACTION;
    g_usleep(CLAMP(nap, SHORTEST_NAP_MICROSECONDS, LONGEST_NAP_MICROSECONDS));
    state = progress(event);
  } while (state > CL_COMPLETE);
  set_timer_slack(usual_slack);
  return state;
}

static cl_int block_in_driver(const ClpEvent *event) {
  cl_int status = clWaitForEvents(1, &event->cl);
  return status == CL_SUCCESS ? progress(event) : status;
}

static gboolean wait_until_ended(ClpContext *context, const ClpEvent *event, GError **error) {
  cl_int state = progress(event);
  if (state > CL_COMPLETE)
    state = context->tuning == CLP_TUNING_CPU ? block_in_driver(event) : nap_until_ended(event);
  return clp_check(state, "Work on the OpenCL device", error);
}

gboolean clp_event_wait(ClpContext *context, const ClpEvent *event, GError **error) {
  GError *failure = NULL;
  if (!event ||
      (clp_event_place(context, event, &failure) && wait_until_ended(context, event, &failure)))
    return TRUE;
  clp_context_fail(context, failure);
  g_propagate_error(error, failure);
  return FALSE;
}

ClpEvent *clp_context_promise_mark_locked(ClpContext *context) {
  gboolean has_more_work = g_atomic_int_compare_and_exchange(&context->unmarked, TRUE, FALSE);
  if (!context->mark || (has_more_work && context->mark->cl)) {
    clp_event_unref(context->mark);
    context->mark = clp_event_take(NULL);
  }
  return context->mark;
}

gboolean clp_context_flush(ClpContext *context, GError **error) {
  return clp_check(clFlush(context->queue), "clFlush", error);
}

/* A mark has no event until its marker has been started, since a wait for it might never end. */
static gboolean place_locked(ClpContext *context, ClpEvent *mark, GError **error) {
  cl_event event;
  if (!clp_check(clEnqueueMarkerWithWaitList(context->queue, 0, NULL, &event),
                 "clEnqueueMarkerWithWaitList", error))
    return FALSE;
  if (!clp_context_flush(context, error)) {
    clReleaseEvent(event);
    return FALSE;
  }
  g_atomic_pointer_set(&mark->cl, event);
  return TRUE;
}

ClpEvent *clp_context_mark(ClpContext *context, GError **error) {
  g_mutex_lock(&context->lock);
  ClpEvent *mark = clp_context_promise_mark_locked(context);
  mark = mark->cl || place_locked(context, mark, error) ? clp_event_ref(mark) : NULL;
  g_mutex_unlock(&context->lock);
  return mark;
}

gboolean clp_event_place(ClpContext *context, const ClpEvent *event, GError **error) {
  if (is_placed(event))
    return TRUE;
  g_autoptr(ClpEvent) mark = clp_context_mark(context, error);
  return mark != NULL;
}

gboolean clp_context_wants_mark(ClpContext *context) {
  return context->shares_memory ||
         g_atomic_int_compare_and_exchange(&context->has_transferred, TRUE, FALSE);
}

gboolean clp_context_finish(ClpContext *context, GError **error) {
  g_atomic_int_set(&context->unmarked, TRUE);
  g_autoptr(ClpEvent) mark = clp_context_mark(context, error);
  return mark && clp_event_wait(context, mark, error);
}

gboolean clp_context_drain(ClpContext *context, GError **error) {
  g_mutex_lock(&context->lock);
  g_autoptr(ClpEvent) downloaded = clp_event_ref(context->last_download);
  g_mutex_unlock(&context->lock);
  /* Each upload is followed by the kernel that reads it. */
  g_autoptr(ClpEvent) mark = clp_context_mark(context, error);
  return mark && clp_event_wait(context, mark, error) && clp_event_wait(context, downloaded, error);
}
