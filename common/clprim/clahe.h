/* SPDX-License-Identifier: MIT */
/* Contrast-limited adaptive histogram equalization.
 *
 * Thread safety: any thread, but calls that run at once need different `scratch` buffers. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

#define CLP_CLAHE_MAX_TILES 64

typedef struct {
  double clip_limit;      /* a bin's cap, as a multiple of a tile's mean bin; 0 is none */
  guint tiles_x, tiles_y; /* 1 to CLP_CLAHE_MAX_TILES */
  guint bits;             /* that the samples really have, larger ones being clamped; 0 is all */
  guint64 reserved[4];    /* leave at 0 */
} ClpClahe;

/* Equals cv::CLAHE on a gray image. With fewer `bits`, the result still spans the whole range.
 * `src` and `dst` have the same format and size. They are the same pixels, or share none. */
gboolean clp_clahe(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                   const ClpClahe *params, cl_mem scratch, GError **error);

G_END_DECLS
