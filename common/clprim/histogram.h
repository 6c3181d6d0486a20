/* SPDX-License-Identifier: MIT */
/* Histograms and equalization.
 *
 * Thread safety: any thread, but calls that run at once need different `scratch` buffers. */
#pragma once

#include <clprim/table.h>

G_BEGIN_DECLS

/* Counts every level of every channel but alpha. `counts` is CLP_TYPE_UINT32 and gets 256 or 65536
 * bins for each of the 1 or 3 channels, one channel after another in memory order. */
gboolean clp_histogram(ClpContext *context, const ClpImage *src, const ClpArray *counts,
                       cl_mem scratch, GError **error);

/* Equalizes a gray image as cv::equalizeHist does, and 16 bits by the same rule. If `then` is not
 * NULL, the result also goes through that table, at no further cost. `src` and `dst` have the same
 * format and size. They are the same pixels, or share none. */
gboolean clp_equalize(ClpContext *context, const ClpImage *src, const ClpImage *dst, ClpTable *then,
                      cl_mem scratch, GError **error);

G_END_DECLS
