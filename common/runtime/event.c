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

gboolean clp_event_wait(ClpContext *context, const ClpEvent *event, GError **error) {
  cl_int state = event ? progress(event) : CL_COMPLETE;
  if (state > CL_COMPLETE)
    state = context->tuning == CLP_TUNING_CPU ? block_in_driver(event) : nap_until_ended(event);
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
