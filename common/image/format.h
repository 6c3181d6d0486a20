/* SPDX-License-Identifier: MIT */
/* One description of every pixel format and its colorimetry. Plain values. */
#pragma once

#include <clprim/frame.h>

#define CLP_MAX_COLOURS 3
#define CLP_MAX_LANES 4
#define CLP_ALPHA 3 /* index of the alpha component */

typedef enum {
  CLP_MODEL_GRAY,
  CLP_MODEL_RGB,
  CLP_MODEL_YUV,
} ClpModel;

/* How a sample is stored. Its *level* is the stored value in host order, shifted down and clamped
 * to `depth` bits. Only a tensor has floats, and they are only written. */
typedef struct {
  guint bytes; /* 1 or 2; 2 or 4 for floats */
  guint depth;
  guint shift;
  gboolean big_endian;
  gboolean is_float;
} ClpSampleType;

/* Sample x of a row is that row's stored sample number x * step + lane. */
typedef struct {
  guint plane;
  guint lane;
  guint step;
  guint x_shift, y_shift; /* log2 of the subsampling */
} ClpComponent;

typedef enum {
  CLP_TRANSFER_BT709, /* and any other that is not HDR, since those are never converted */
  CLP_TRANSFER_SRGB,
  CLP_TRANSFER_PQ,
  CLP_TRANSFER_HLG,
} ClpTransfer;

typedef enum {
  CLP_PRIMARIES_BT709, /* and those of standard definition, which are never converted */
  CLP_PRIMARIES_BT2020,
  CLP_PRIMARIES_P3,
} ClpPrimaries;

typedef struct {
  ClpModel model;
  ClpSampleType sample;
  guint n_planes;
  guint n_colours; /* gray; R, G, B; or Y, U, V */
  gboolean has_alpha;
  ClpComponent component[4];
  gboolean is_v210; /* UYVY's samples, three to a word. Only a converter takes it */
  gboolean interlaced;

  guint black, white;                     /* what the tone filters stretch to */
  gboolean limited;                       /* the range is 16 to 235, at 8 bits */
  gboolean chroma_is_left, chroma_is_top; /* on the first of its pixels, not between them */
  ClpTransfer transfer;
  ClpPrimaries primaries;
  double kr, kb;    /* the YUV matrix */
  double peak_nits; /* of PQ; 0 if the stream does not say */
} ClpLayout;

static inline guint clp_layout_max(const ClpLayout *layout) {
  return (1U << layout->sample.depth) - 1;
}

/* `level` on a scale up to `from_max`, rounded to a scale up to `to_max`. Both are odd: no ties. */
static inline guint clp_rescale(guint level, guint from_max, guint to_max) {
  return (guint)(((guint64)level * to_max + from_max / 2) / from_max);
}

static inline gboolean clp_layout_is_subsampled(const ClpLayout *layout) {
  return layout->component[1].x_shift > 0;
}

static inline gboolean clp_layout_is_hdr(const ClpLayout *layout) {
  return layout->transfer == CLP_TRANSFER_PQ || layout->transfer == CLP_TRANSFER_HLG;
}

/* NULL for a value that is no ClpFormat. YUV comes with no colorimetry. */
const ClpLayout *clp_format_layout(ClpFormat format);

void clp_layout_set_matrix(ClpLayout *layout, ClpMatrix matrix);

/* Whether the same bytes are the same picture in both. */
gboolean clp_layout_equal(const ClpLayout *a, const ClpLayout *b);

/* `layout` with its first `count` components, 1 or 3, in planes of their own, as unshifted samples
 * in host order. */
ClpLayout clp_layout_planar(const ClpLayout *layout, guint count);

/* Three such planes of full-range R, G and B, at the depth of `layout`. */
ClpLayout clp_layout_as_rgb(const ClpLayout *layout);
