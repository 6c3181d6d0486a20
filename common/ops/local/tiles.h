/* SPDX-License-Identifier: MIT */
/* Launches a kernel on the neighbourhood walk of kernels/lib/tiles.cl, with tiles that suit the
 * device and the filter's reach. Thread safety: any thread. */
#pragma once

#include "common/ops/local/sheets.h"

/* Arrays of two are for a whole sheet and for one that is halved in that direction. */
typedef struct {
  const char *file, *name;
  guint radius_x[2], radius_y[2]; /* the second is no larger than the first */
  guint rounds;                   /* the halo is this many radii; 0 is 1 */
  gboolean replicates;            /* the border repeats the edge, and is not mirrored */
  guint full_layers;              /* those with rows above and below, which come first */
  guint inner_layers;
  gboolean unrolls; /* the kernel uses WITH_SHAPE, and the radius is worth a program of its own */
  gboolean has_windows; /* and it can do that radius in the windows of kernels/lib/windows.cl */
  gboolean wants_more_items; /* on a GPU, to hide the waits in its long chains of arithmetic */
} ClpWalk;

/* Sets the radii for a square in luma pixels, which shrinks with subsampled chroma. */
void clp_walk_set_radius(ClpWalk *walk, guint radius);

/* `call` has been started, and has the kernel's own options and its arguments before TILE_PARAMS.
 * It is left as it was. On a GPU, two full layers hold a halo of 15 pixels in any format. */
gboolean clp_walk_tiles(const ClpPass *pass, const ClpWalk *walk, const ClpSheets *sheets,
                        ClpCall *call, GError **error);

/* Whether tiles hold the halo, without being nearly all halo. */
gboolean clp_walk_suits_tiles(const ClpContext *context, const ClpWalk *walk,
                              const ClpSheets *sheets);

/* The bytes to each side that clp_walk_separably() has room for. */
guint clp_walk_widest_halo(const ClpContext *context);

/* For a filter that goes down and then across, with levels in between: one launch where that suits,
 * else one for each direction, with a radius of up to 127. Only the last gets `other`. */
gboolean clp_walk_separably(const ClpPass *pass, const ClpWalk *walk, const ClpSheets *sheets,
                            ClpCall *call, GError **error);
