/* SPDX-License-Identifier: MIT */
/* A frame whose pixels have not been written yet: a source, tables, at most one step, and tables.
 *
 * Tables compose, and the histogram of a table's output is its input's with the bins moved. So any
 * number of tables can be added and measured for one pass that reads and one that writes. A step
 * takes the tables on both sides into that one pass, but nothing is measured through it. Levels are
 * rounded between any two stages, so the result is the same as if each had been written.
 *
 * Thread safety: a deferred frame is a value that holds references; copies are independent. */
#pragma once

#include "common/fusion/source.h"
#include "common/fusion/step.h"

/* A table and then another; either may be NULL. Lasting tables that follow a per-frame one gather
 * in `then`, so that they are not composed again for each frame. */
typedef struct {
  ClpTable *first, *then;
} ClpChain;

/* The chain as one table, which the caller unrefs. It has at least one. */
ClpTable *clp_chain_flatten(const ClpPass *pass, ClpChain chain, GError **error);

/* The stages are those of ClpStepTables. With no step, there is either `before` or `gray`. */
typedef struct {
  ClpSource *source;
  ClpChain before[CLP_MAX_COLOURS];
  ClpStep *step;
  ClpTable *gray;
  gboolean colourless;
  ClpChain after[CLP_MAX_COLOURS];
  ClpLayout layout; /* of the result */
} ClpDeferred;

/* What is done to a deferred frame, for asking whether that needs it to be rendered first. */
typedef enum {
  CLP_USE_MEASURE_LUMA, /* clp_deferred_measure() */
  CLP_USE_MEASURE_EACH,
  CLP_USE_TABLES,     /* clp_deferred_map() */
  CLP_USE_GRAY_TABLE, /* clp_deferred_map_gray() */
  CLP_USE_STEP,       /* clp_deferred_add_step() */
  CLP_USE_PIXELS,     /* read source->frame, or measure the R, G and B of YUV */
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

/* `layout` is the result's. */
gboolean clp_deferred_add_step(const ClpPass *pass, ClpDeferred *deferred, ClpStep *step,
                               const ClpLayout *layout, GError **error);

gboolean clp_deferred_render(const ClpPass *pass, const ClpDeferred *deferred, const ClpFrame *out,
                             GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClpDeferred, clp_deferred_clear)
