/* SPDX-License-Identifier: MIT */
/* Running sums of arrays, and the integral image. Integer sums wrap around at 2^32.
 *
 * Thread safety: any thread, but calls that run at once need different `scratch` buffers. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

typedef enum {
  CLP_SCAN_INCLUSIVE, /* dst[i] = src[0] + ... + src[i] */
  CLP_SCAN_EXCLUSIVE, /* dst[i] = src[0] + ... + src[i - 1], and dst[0] = 0 */
} ClpScanKind;

/* `src` and `dst` have the same type and length. They are the same elements, or share none.
 * Floats are added in an order that depends on timing, so their last bits can vary between runs. */
gboolean clp_scan(ClpContext *context, const ClpArray *src, const ClpArray *dst, ClpScanKind kind,
                  cl_mem scratch, GError **error);

/* Writes height + 1 rows of width + 1 integers for a gray image. Element x of row y is the sum of
 * the pixels left of x and above y. Rows start `stride` bytes apart, or 0 for no padding.
 * A box's sum, taken from its four corners as uint, is exact whenever it is below 2^32 itself. */
gboolean clp_integral(ClpContext *context, const ClpImage *src, const ClpArray *dst, size_t stride,
                      cl_mem scratch, GError **error);

G_END_DECLS
