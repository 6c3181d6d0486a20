/* SPDX-License-Identifier: MIT */
/* "This source through these tables": a frame whose pixels have not been written yet.
 *
 * Tables compose, and the histogram of a table's output is its input's with the bins moved. So any
 * number of tables can be added and measured for one pass that reads and one that writes.
 *
 * Thread safety: a deferred frame is a value that holds references; copies are independent. */
#pragma once

#include "common/fusion/source.h"

/* A table and then another; either may be NULL. Lasting tables that follow a per-frame one gather
 * in `then`, so that they are not composed again for each frame. */
typedef struct {
  ClpTable *first, *then;
} ClpChain;

typedef enum {
  CLP_DEFERRED_COMPONENTS, /* component c is the source's through chain[c] */
  CLP_DEFERRED_LUMA,       /* RGB plus the change that chain[0] makes to its gray value */
  CLP_DEFERRED_GRAY,       /* RGB that is chain[0] of its gray value */
  CLP_DEFERRED_PALETTE,    /* component c is the source's luma through `index`, then chain[c] */
} ClpDeferredKind;

typedef struct {
  ClpSource *source;
  ClpLayout layout; /* of the result */
  ClpDeferredKind kind;
  ClpChain index;
  ClpChain chain[CLP_MAX_COLOURS];
} ClpDeferred;

/* What is done to a deferred frame, for asking whether it composes. */
typedef enum {
  CLP_USE_LUMA,    /* measure or map CLP_CHANNELS_LUMA */
  CLP_USE_EACH,    /* measure or map CLP_CHANNELS_EACH */
  CLP_USE_PALETTE, /* clp_deferred_colour() */
  CLP_USE_PIXELS,  /* read source->frame */
} ClpUse;

/* The source as it is. Takes a reference. */
ClpDeferred clp_deferred_of(ClpSource *source);
ClpDeferred clp_deferred_copy(const ClpDeferred *deferred);
void clp_deferred_clear(ClpDeferred *deferred);

/* If not, the use needs a deferred frame of the rendered pixels. */
gboolean clp_deferred_allows(const ClpDeferred *deferred, ClpUse use);

gboolean clp_deferred_measure(const ClpPass *pass, const ClpDeferred *deferred,
                              ClpChannels channels, guint channel, const ClpRect *roi,
                              ClpHistogram *histogram, GError **error);

/* Adds a table for each component; NULL keeps it. `layout` is the result's. */
gboolean clp_deferred_map(const ClpPass *pass, ClpDeferred *deferred,
                          ClpTable *const tables[CLP_MAX_COLOURS], const ClpLayout *layout,
                          GError **error);

/* Adds a table for the gray value of RGB. */
void clp_deferred_map_gray(ClpDeferred *deferred, ClpTable *table, gboolean colourless);

/* Sends the luma through `index`, to 8 bits, and that through a table for each component. */
gboolean clp_deferred_colour(const ClpPass *pass, ClpDeferred *deferred, ClpTable *index,
                             ClpTable *const palette[CLP_MAX_COLOURS], const ClpLayout *layout,
                             GError **error);

gboolean clp_deferred_render(const ClpPass *pass, const ClpDeferred *deferred, const ClpFrame *out,
                             GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClpDeferred, clp_deferred_clear)
