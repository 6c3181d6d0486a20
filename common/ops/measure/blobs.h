/* SPDX-License-Identifier: MIT */
/* The objects of a labelled mask, as a list. Thread safety: any thread. */
#pragma once

#include <clprim/blobs.h>

#include "common/image/arguments.h"
#include "common/ops/measure/label.h"

/* Follows clp_label(), and fills CLP_BLOBS_SIZE(max_blobs) bytes at `results`. */
gboolean clp_list_blobs(const ClpPass *pass, const ClpMask *mask, guint max_blobs,
                        ClpAddress results, GError **error);

/* On the host. Start from {0}. */
typedef struct {
  guint count, area; /* of all the objects of `min_area` */
  guint length;      /* of `blobs`, which are the largest of those, in order */
  ClpBlob *blobs;
} ClpBlobList;

void clp_blob_list_clear(ClpBlobList *list);

/* Follows clp_label(): lists the blobs, waits for them and replaces `list` with them. Unless `out`
 * is NULL, it has clp_paint_objects() queued before it waits. */
gboolean clp_fetch_blobs(const ClpPass *pass, const ClpMask *mask, guint max_blobs,
                         const ClpFrame *out, ClpBlobList *list, GError **error);

/* Checks the public arguments "results", "offset" and "params->max_blobs", and gives the bytes. */
gboolean clp_validate_blob_list(ClpContext *context, ClpAddress results, guint max_blobs,
                                ClpRegion *written, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClpBlobList, clp_blob_list_clear)
