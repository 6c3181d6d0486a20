/* SPDX-License-Identifier: MIT */
/* Makes a step, for every format and with the tables around it, of a filter that works on sheets.
 * Most formats are sheets as they are. The luma of RGB, packed 4:2:2, and pixels too large for a
 * tile's halo go through planes. Thread safety: any thread. */
#pragma once

#include "common/ops/local/tiles.h"

/* What a filter is applied to. */
typedef struct {
  ClpLayout layout;     /* of its input and its result */
  ClpChannels channels; /* LUMA or EACH */
  ClpRect visible;      /* the part that is the picture; no side is 0. The rest is unspecified */
} ClpSubject;

typedef struct {
  gboolean (*run)(const ClpPass *pass, const ClpSubject *subject, const ClpSheets *sheets,
                  gconstpointer params, GError **error);
  gsize params_size;
  gboolean colourless; /* a result on the luma has no colour */
  /* It ends with other kernels, so it gets a plane for each filtered component, and no tables
   * after. */
  gboolean ends_in_planes;
  /* In pixels. It may be NULL, or give 0, where the radius is at most 64. */
  guint (*radius)(gconstpointer params);
} ClpNeighbourhood;

/* It keeps `filter`, and a copy of `params`. */
ClpStep *clp_neighbourhood_step(const ClpNeighbourhood *filter, const ClpSubject *subject,
                                gconstpointer params);
