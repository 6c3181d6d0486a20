/* SPDX-License-Identifier: MIT */
/* Frames of video in a cl_mem: an image with planes and colorimetry. Fill these with designated
 * initialisers.
 *
 * Thread safety: they are plain values, which the library reads only during a call. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

#define CLP_MAX_PLANES 4

typedef struct {
  cl_mem mem;
  size_t offset; /* bytes from the buffer's start to the first sample */
  size_t stride; /* bytes from one row to the next; 0 for rows with no padding */
} ClpPlane;

typedef enum {
  CLP_MATRIX_BT601,
  CLP_MATRIX_BT709,
  CLP_MATRIX_BT2020,
} ClpMatrix;

/* Where a chroma sample lies among the pixels that it covers. */
typedef enum {
  CLP_CHROMA_LEFT,     /* on the left column and between the rows, as in H.264 */
  CLP_CHROMA_CENTRE,   /* between both, as in JPEG */
  CLP_CHROMA_TOP_LEFT, /* on the first pixel */
} ClpChromaSite;

typedef struct {
  ClpFormat format;
  guint width, height;
  /* A later plane with no `mem` comes straight after the one before, with the first one's stride in
   * NV12 and half of it, rounded up, in I420. */
  ClpPlane plane[CLP_MAX_PLANES];
  ClpRect roi;         /* a primitive reads or writes only this part */
  ClpMatrix matrix;    /* of YUV, and the weights of R, G and B in gray */
  gboolean full_range; /* YUV is 0 to 255, not 16 to 235. Gray and RGB always are */
  ClpChromaSite chroma_site;
  guint64 reserved[8]; /* must be 0 */
} ClpVideoFrame;

G_END_DECLS
