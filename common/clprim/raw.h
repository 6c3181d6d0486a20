/* SPDX-License-Identifier: MIT */
/* From a sensor's Bayer mosaic to colour video, and colour matrices.
 *
 * Thread safety: any thread. */
#pragma once

#include <clprim/frame.h>

G_BEGIN_DECLS

/* The colours of the first two samples of the first row, and then of the second row. */
typedef enum {
  CLP_BAYER_RGGB,
  CLP_BAYER_GRBG,
  CLP_BAYER_GBRG,
  CLP_BAYER_BGGR,
} ClpBayerPattern;

typedef enum {
  CLP_DEMOSAIC_MALVAR, /* the 5x5 filters of Malvar, He and Cutler */
  CLP_DEMOSAIC_BILINEAR,
  CLP_DEMOSAIC_DIRECTIONAL, /* follows edges */
} ClpDemosaic;

typedef enum {
  CLP_CAMERA_LINEAR,
  CLP_CAMERA_SRGB,
  CLP_CAMERA_BT709,
} ClpCameraCurve;

/* The steps, in order. All zeros change no level. */
typedef struct {
  ClpBayerPattern pattern;          /* at the corner of the source's ROI */
  guint black_level, white_level;   /* a white level of 0 is the format's maximum */
  double red_gain, blue_gain, gain; /* 0 counts as 1. Clipped highlights stay white */
  ClpDemosaic method;
  double matrix[3][3]; /* a row for each of R, G and B; all zeros count as the identity */
  ClpCameraCurve curve;
  guint64 reserved[4]; /* must be 0 */
} ClpDebayer;

/* `src` is GRAY8 or GRAY16, and `dst` has any format. Their ROIs have one size and share no byte.
 * The mosaic is mirrored at its borders. Results are within 1/255 of the range from double
 * precision. Only CLP_CHROMA_TOP_LEFT takes a second pass, through a frame of the context's. */
gboolean clp_debayer(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     const ClpDebayer *params, GError **error);

/* Each of R, G and B is its row times (R, G, B, 1), in levels, rounded and clamped. The order is
 * that in BGR formats too. Alpha is copied. `dst` has the colour format and the size of `src`, and
 * may be the very same image. */
gboolean clp_colour_matrix(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                           const float matrix[3][4], GError **error);

G_END_DECLS
