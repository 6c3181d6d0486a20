/* SPDX-License-Identifier: MIT */
/* Works out on the host which pixels a redaction hides, and in which cells. Thread safety: any
 * thread. */
#pragma once

#include <clprim/redact.h>

#include "common/image/frame.h"

typedef struct {
  ClpRedact how;
  const ClpArea *areas;
  guint n_areas;
  guint n_fixed; /* the first areas, which are hidden even if the rest are inverted */
} ClpRedaction;

/* The words that kernels/local/redact.cl reads: the patches, where each tile's list starts, and the
 * lists. */
typedef struct {
  GBytes *words;
  guint n_patches;
  guint64 n_cells;
} ClpPatches;

/* The caller unrefs `words`. */
ClpPatches clp_patches_plan(const ClpFrame *frame, const ClpRedaction *redaction);
