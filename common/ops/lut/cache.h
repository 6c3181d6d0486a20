/* SPDX-License-Identifier: MIT */
/* What a stream's look needs on the device, kept from frame to frame.
 *
 * Thread safety: any thread may prepare a look. The rest is for one thread at a time. */
#pragma once

#include "common/fusion/table.h"
#include "common/ops/lut/grade.h"

typedef struct {
  ClpContext *context;
  ClpLutData *data;
  ClpNodes *nodes;
} ClpUploadedCube;

typedef struct {
  /* After an update, the grade applies the look, or if there is none the tables do. */
  ClpGrade *grade;
  ClpTable *tables[CLP_MAX_COLOURS];

  /* Private. */
  ClpLook graded; /* with references, so that its pointers can be compared */
  ClpUploadedCube current;
  GMutex lock;
  ClpUploadedCube prepared; /* under the lock */
} ClpLookCache;

void clp_look_cache_init(ClpLookCache *cache);
void clp_look_cache_clear(ClpLookCache *cache);

/* Uploads the cube and builds the kernels of a look that is to come. The frames need no memory. */
gboolean clp_look_cache_prepare(ClpLookCache *cache, ClpContext *context, const ClpLook *look,
                                const ClpFrame *in, const ClpFrame *out, GError **error);

gboolean clp_look_cache_update(ClpLookCache *cache, ClpContext *context, const ClpLook *look,
                               const ClpLayout *in, const ClpLayout *out, GError **error);

/* Call this before an update with other layouts. */
void clp_look_cache_forget_layout(ClpLookCache *cache);

/* Call this before an update with another context. It releases everything. */
void clp_look_cache_empty(ClpLookCache *cache);
