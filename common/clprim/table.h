/* SPDX-License-Identifier: MIT */
/* One-dimensional lookup tables.
 *
 * Thread safety: a table never changes, so any number of threads may use it. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

typedef struct ClpTable ClpTable;

/* A table for samples of `bits` bits, 8 or 16, for use in `context`. It copies the 2^bits
 * `values`, each of which must fit in `bits` bits. */
ClpTable *clp_table_new(ClpContext *context, guint bits, const guint16 *values, GError **error);

/* A table may be released as soon as the calls that use it have returned. */
ClpTable *clp_table_ref(ClpTable *table);
void clp_table_unref(ClpTable *table);

/* Looks each channel up in its entry of `tables`, which has one per channel in memory order; NULL
 * copies that channel. `src` and `dst` have the same format and size. They are the same pixels, or
 * share none. */
gboolean clp_apply_tables(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                          ClpTable *const *tables, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpTable, clp_table_unref)

G_END_DECLS
