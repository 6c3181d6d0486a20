/* SPDX-License-Identifier: MIT */
/* Rectangles of any height, in a time that does not grow with it. Thread safety: any thread. */
#pragma once

#include "common/ops/local/tiles.h"

/* The radius up to which columns are filtered in tiles. */
#define CLP_TALLEST_IN_TILES 15

typedef enum {
  CLP_COLUMN_MEAN,
  CLP_COLUMN_LOWEST,
  CLP_COLUMN_HIGHEST,
} ClpColumnFilter;

/* As clp_walk_separably(), for a walk that applies `filter` to columns and then to rows. Tall
 * columns get a launch of their own, and the walk is left with the rows. */
gboolean clp_walk_rectangle(const ClpPass *pass, const ClpWalk *walk, ClpColumnFilter filter,
                            const ClpSheets *sheets, ClpCall *call, GError **error);
