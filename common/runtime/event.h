/* SPDX-License-Identifier: MIT */
/* Marks points on the compute queue and waits for them. Thread safety: any thread. */
#pragma once

#include "common/runtime/context.h"

/* A counted reference to a cl_event. Copying one cannot fail, unlike clRetainEvent(). */
struct ClpEvent {
  cl_event cl; /* atomic; NULL while it is a mark that has only been promised */
};

/* Takes over the caller's reference. */
ClpEvent *clp_event_take(cl_event event);
ClpEvent *clp_event_ref(ClpEvent *event);
void clp_event_unref(ClpEvent *event);

/* Makes `*slot` a reference to `event`, which may be NULL. */
void clp_event_replace(ClpEvent **slot, ClpEvent *event);

/* TRUE for NULL. */
gboolean clp_event_has_succeeded(const ClpEvent *event);

/* Sleeps until `event`, which may be NULL, has ended. If it ended badly, the context fails. */
gboolean clp_event_wait(ClpContext *context, const ClpEvent *event, GError **error);

/* Starts the work queued so far and returns an event that follows it. */
ClpEvent *clp_context_mark(ClpContext *context, GError **error);

/* For a caller that holds the context's lock, which owns the result. A marker costs a GPU's driver
 * as much as a launch, so this mark is only promised: it is the next one that anybody asks for. */
ClpEvent *clp_context_promise_mark_locked(ClpContext *context);

/* Queues the marker of `event`, if that has only been promised. */
gboolean clp_event_place(ClpContext *context, const ClpEvent *event, GError **error);

/* Whether a host or another queue may be waiting for marks. If not, they can be few. */
gboolean clp_context_wants_mark(ClpContext *context);

/* Starts the work queued so far. */
gboolean clp_context_flush(ClpContext *context, GError **error);

/* Sleeps until the compute queue has done what it was given so far, by anybody. */
gboolean clp_context_finish(ClpContext *context, GError **error);

/* Sleeps until every queue has done what it was given so far. */
gboolean clp_context_drain(ClpContext *context, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpEvent, clp_event_unref)
