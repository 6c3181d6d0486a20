/* SPDX-License-Identifier: MIT */
/* A frame that is ready for kernels to read, and stays unchanged for as long as it is held.
 * Thread safety: any thread, once it is set up. */
#pragma once

#include "common/fusion/histogram.h"

typedef struct {
  ClpContext *context;
  ClpFrame frame;
  ClpBuffer *buffers[CLP_MAX_PLANES]; /* what the planes lie in; some may be NULL */
  GDestroyNotify release;             /* called with `owner` once no kernel needs the pixels */
  gpointer owner;
  gboolean borrowed; /* whoever made the pixels may be waiting to have their memory back */

  GMutex lock;
  struct {
    ClpBuffer *counts;
    ClpRect roi;
  } measured[CLP_CHANNELS_RGB + 1]; /* by ClpChannels */
} ClpSource;

/* The caller then fills in `frame`, the references in `buffers`, and `release`. */
ClpSource *clp_source_new(ClpContext *context);
ClpSource *clp_source_ref(ClpSource *source);
void clp_source_unref(ClpSource *source);

/* The histogram of one of the `channels`. Asking again for the same `roi` reads no pixels. */
gboolean clp_source_measure(const ClpPass *pass, ClpSource *source, ClpChannels channels,
                            guint channel, const ClpRect *roi, ClpHistogram *histogram,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpSource, clp_source_unref)
