/* SPDX-License-Identifier: MIT */
/* Marks points on the compute queue and waits for them. Thread safety: any thread. */
#pragma once

#include "common/runtime/context.h"

/* A counted reference to a cl_event. Copying one cannot fail, unlike clRetainEvent(). */
struct ClpEvent {
  cl_event cl;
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

/* The same, for a caller that holds the context's lock. The context owns the result. */
ClpEvent *clp_context_mark_locked(ClpContext *context, GError **error);

/* Sleeps until every queue has done what it was given so far. */
gboolean clp_context_drain(ClpContext *context, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpEvent, clp_event_unref)
