/* SPDX-License-Identifier: MIT */
/* Tables as the library sees them: 2^depth ushorts that never change, made on the host or by a
 * kernel. Thread safety: any thread. */
#pragma once

#include <clprim/table.h>

#include "common/runtime/kernel.h"
#include "common/runtime/storage.h"

/* Outcomes of a ClpRule other than a level. */
#define CLP_KEEP (-1)         /* the sample itself */
#define CLP_AT_THRESHOLD (-2) /* the rule's `lower`; only where T is found on the device */

/* A table that needs no memory: s <= lower gives `below`, else s <= upper gives `middle`, else
 * `above`. Kernels have the same struct. */
typedef struct {
  cl_int lower, upper;
  cl_int below, middle, above;
} ClpRule;

#define CLP_RULE_COPY ((ClpRule){.below = CLP_KEEP, .middle = CLP_KEEP, .above = CLP_KEEP})

/* Enough for a table that follows a different one in each component. */
#define CLP_TABLE_COMPOSITIONS 4

struct ClpTable {
  ClpContext *context;
  gsize id;
  guint depth;
  GBytes *values;    /* NULL if a kernel made it */
  gboolean has_rule; /* `rule` gives the same values */
  ClpRule rule;
  gboolean per_frame; /* measured from one frame, so not worth composing with a lasting table */

  GMutex lock;
  ClpBuffer *buffer;
  struct {
    gsize first_id;
    ClpTable *result;
  } compositions[CLP_TABLE_COMPOSITIONS];
  guint next_composition;
};

/* Takes over `values`, from g_new(). They are levels of the output, whatever its depth. */
ClpTable *clp_table_take(ClpContext *context, guint depth, guint16 *values);

ClpTable *clp_table_new_constant(ClpContext *context, guint depth, guint value);

/* Keeps the levels up to `maximum`, and gives that for the rest. */
ClpTable *clp_table_new_clamping(ClpContext *context, guint depth, guint maximum);

/* The caller queues the kernel that fills it before anything else sees it. */
ClpTable *clp_table_new_unfilled(ClpContext *context, guint depth, gboolean per_frame,
                                 ClpAddress *address, GError **error);

/* Where it is on the device, always at offset 0. The first call uploads a host table. */
gboolean clp_table_get_address(ClpTable *table, ClpAddress *address, GError **error);

/* then[first[s]]. `then` remembers its last few results, so a lasting pair is composed once. */
ClpTable *clp_table_compose(const ClpPass *pass, ClpTable *first, ClpTable *then, GError **error);

/* The kernel under it; `result` may be `first`. */
gboolean clp_compose_at(const ClpPass *pass, guint levels, ClpAddress first, ClpAddress then,
                        ClpAddress result, GError **error);

/* The public argument `name` is a table of this context for samples of `depth` bits. */
gboolean clp_validate_table(ClpContext *context, const char *name, const ClpTable *table,
                            guint depth, GError **error);
