/* SPDX-License-Identifier: MIT */
/* How an element comes by the pipeline's context. Thread safety: any thread. */
#pragma once

#include "context-private.h"

/* The contexts that an element has been told of, oldest first. GstElement keeps only the last, but
 * a pipeline may use several devices. Start from {0}. */
typedef struct {
  GMutex lock;
  GSList *contexts;
} GstCLOffers;

/* For set_context(). It only stores a reference, as the bin holds its lock. */
void gst_cl_offers_add(GstCLOffers *offers, GstContext *context);

/* Keeps only the persistent context of `element`, which may be NULL. */
void gst_cl_offers_forget(GstCLOffers *offers, GstElement *element);

/* A context for `device`: one already offered, a neighbour's, the application's, or a new one.
 * Call it with none of the element's locks held. */
GstCLContext *gst_cl_find_context(GstElement *element, GstCLOffers *offers, const char *device,
                                  GError **error);

/* TRUE for the first element of each pipeline to ask, which then reports the context's failure. */
gboolean gst_cl_claim_failure(GstElement *element, GstCLContext *context);

gboolean gst_cl_is_context_query(GstQuery *query);

/* For a context query that comes before the element has started. Elements start from the sink up,
 * so this is how one with device=auto learns of a device that is named further upstream. */
void gst_cl_query_add_wish(GstQuery *query, const char *device);
