/* SPDX-License-Identifier: MIT */
/* Running sums, as the library and its tests see them. Thread safety: any thread. */
#pragma once

#include <clprim/scan.h>

size_t clp_scan_scratch_size(ClpContext *context, size_t length);

/* For any image up to this size. */
size_t clp_integral_scratch_size(ClpContext *context, guint width, guint height);

/* As clp_scan(). A work-group asks `patience` times for another's sum, then works it out itself. */
gboolean clp_scan_with_patience(ClpContext *context, const ClpArray *src, const ClpArray *dst,
                                ClpScanKind kind, guint patience, cl_mem scratch, GError **error);
