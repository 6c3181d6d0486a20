/* SPDX-License-Identifier: MIT */
/* Hides parts of a frame. Thread safety: any thread. */
#pragma once

#include <clprim/frame.h>

G_BEGIN_DECLS

/* Unlike a ClpRect, it may reach beyond the frame, and with a side of 0 it is empty. */
typedef struct {
  gint x, y;
  guint width, height;
} ClpArea;

typedef enum {
  CLP_REDACT_PIXELATE, /* each cell becomes its mean */
  CLP_REDACT_BLUR,     /* a smooth surface over those means */
  CLP_REDACT_FILL,
} ClpRedactMethod;

#define CLP_REDACT_MAX_CELLS 64
#define CLP_REDACT_MAX_MARGIN 1000

typedef struct {
  ClpRedactMethod method;
  guint cells;         /* across an area's shorter side; 0 is 6. None is less than 4 pixels wide */
  double margin;       /* added on each side, in percent of the area's width or height */
  guint32 colour;      /* of CLP_REDACT_FILL, as 0xAARRGGBB */
  gboolean invert;     /* hides everything but the areas */
  guint64 reserved[4]; /* must be 0 */
} ClpRedact;

/* Copies `src` to `dst` with any number of `areas` hidden, which count from the corner of the ROI
 * and grow to whole chroma samples. The frames have one format and size of ROI, and share no byte.
 * NULL `params` is all zeros. It uses work buffers that the library keeps and reuses. */
gboolean clp_redact(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                    const ClpArea *areas, guint n_areas, const ClpRedact *params, GError **error);

G_END_DECLS
