/* SPDX-License-Identifier: MIT */
/* Minimum, maximum, sum, mean and deviation of images and arrays.
 *
 * Results go to `results` at `offset`, a multiple of 16, and take CLP_STATISTICS_SIZE bytes for
 * each channel. Those start with a float4 for the caller's kernels: the minimum, maximum, mean and
 * deviation. The rest is private, and gives clp_read_statistics() its precision.
 *
 * Thread safety: any thread, but calls that run at once need different `scratch` buffers. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

#define CLP_STATISTICS_SIZE 128

/* With no elements the sums are 0 and the rest NaN. One NaN among floats makes all five doubles
 * NaN. An infinity gives the sum and mean that IEEE addition would, and a NaN deviation. */
typedef struct {
  guint64 count;
  gint64 integer_sum; /* exact; 0 for floats */
  double min, max, sum, mean;
  double deviation; /* over `count`, not `count` - 1 */
} ClpStatistics;

/* One result for each of the 1 or 3 channels but alpha, in memory order. */
gboolean clp_image_statistics(ClpContext *context, const ClpImage *src, cl_mem results,
                              size_t offset, cl_mem scratch, GError **error);

/* One result, for up to 2^31 elements. A float counts to within 2^-61 of the largest magnitude in
 * the sum, and to within 2^-31 of max - min in the deviation, whatever the order or the device. */
gboolean clp_array_statistics(ClpContext *context, const ClpArray *src, cl_mem results,
                              size_t offset, cl_mem scratch, GError **error);

/* Waits for the work queued so far, then reads `count` results in a row into `statistics`. */
gboolean clp_read_statistics(ClpContext *context, cl_mem results, size_t offset, guint count,
                             ClpStatistics *statistics, GError **error);

G_END_DECLS
