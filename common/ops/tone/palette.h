/* SPDX-License-Identifier: MIT */
/* False colour. Thread safety: any thread. */
#pragma once

#include "common/fusion/table.h"
#include "common/image/frame.h"

typedef enum {
  CLP_PALETTE_INFERNO,
  CLP_PALETTE_MAGMA,
  CLP_PALETTE_PLASMA,
  CLP_PALETTE_VIRIDIS,
  CLP_PALETTE_TURBO,
  CLP_PALETTE_IRON,
  CLP_PALETTE_WHITE_HOT,
  CLP_PALETTE_BLACK_HOT,
} ClpPalette;

/* From the levels of `layout` to a palette's 256 colours. */
ClpTable *clp_table_new_palette_index(ClpContext *context, const ClpLayout *layout);

/* One component of a palette's colours, in the 8-bit RGB or YUV of `layout`. */
ClpTable *clp_table_new_palette(ClpContext *context, ClpPalette palette, const ClpLayout *layout,
                                guint component);

/* `out` is 8-bit RGB, or 4:2:0. */
gboolean clp_apply_palette(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                           ClpTable *index, ClpTable *const colours[CLP_MAX_COLOURS],
                           GError **error);
