/* SPDX-License-Identifier: MIT */
/* Sends pixels through tables. Thread safety: any thread. */
#pragma once

#include "common/fusion/table.h"
#include "common/image/frame.h"

/* What happens to each lane of a raster: its table if it has one, else its rule. */
typedef struct {
  cl_mem table[CLP_MAX_LANES];
  size_t table_offset;
  cl_mem then; /* 8-bit input only: a second table, after each of the first ones */
  ClpRule rule[CLP_MAX_LANES];
  gboolean copied[CLP_MAX_LANES]; /* the stored bits stay, even invalid ones */
} ClpMap;

/* Copies every lane. */
ClpMap clp_map_new(void);

/* Gives `lane` the table's rule if it has one, else the table. */
gboolean clp_map_set_table(ClpMap *map, guint lane, ClpTable *table, GError **error);

/* `in` and `out` have the same size and lanes. With one lane, 16 bits may go to 8. */
gboolean clp_map_raster(const ClpPass *pass, const ClpRaster *in, const ClpRaster *out,
                        const ClpMap *map, GError **error);

/* RGB only: adds the gray value's change to R, G and B, or if `colourless` sets them to it. */
gboolean clp_map_luma(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out, ClpTable *table,
                      gboolean colourless, GError **error);
