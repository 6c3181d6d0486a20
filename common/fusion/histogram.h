/* SPDX-License-Identifier: MIT */
/* Histograms of frames. A histogram is 2^depth uints. Thread safety: any thread. */
#pragma once

#include <clprim/histogram.h>

#include "common/fusion/table.h"
#include "common/image/frame.h"

/* A histogram and what keeps it alive. */
typedef struct {
  ClpBuffer *buffer;
  ClpAddress counts; /* 16-byte aligned */
  guint depth;
  guint samples; /* the sum of the counts */
} ClpHistogram;

/* Bytes of scratch that clp_count_levels() needs for any frame. */
size_t clp_count_levels_scratch_size(ClpContext *context);

/* How a kernel that uses count.cl is built and launched for `raster`. */
ClpOptions clp_count_options(ClpContext *context, const ClpRaster *raster, gboolean each_lane);
cl_ulong4 clp_count_shape(const ClpRaster *raster);
guint clp_count_groups(ClpContext *context, const ClpKernel *kernel, const ClpRaster *raster);

/* Writes a histogram for each channel to `counts`, one after another. NULL `roi` is the frame.
 * `channels` is LUMA, EACH, or for YUV also RGB. */
gboolean clp_count_levels(const ClpPass *pass, const ClpFrame *frame, ClpChannels channels,
                          const ClpRect *roi, ClpAddress counts, ClpAddress scratch,
                          GError **error);

/* Makes `histogram` that of the same samples after `table`, which gives levels of `depth` bits. */
gboolean clp_histogram_map(const ClpPass *pass, ClpHistogram *histogram, ClpTable *table,
                           guint depth, GError **error);

void clp_histogram_clear(ClpHistogram *histogram);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClpHistogram, clp_histogram_clear)
