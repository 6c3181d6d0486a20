/* SPDX-License-Identifier: MIT */
/* How images and arrays in a cl_mem are described. Fill these with designated initialisers.
 *
 * Thread safety: they are plain values, which the library reads only during a call. */
#pragma once

#include <clprim/context.h>

G_BEGIN_DECLS

#define CLP_MAX_IMAGE_SIDE 16384

/* Channels are named in memory order, and 16-bit samples are little-endian. */
typedef enum {
  CLP_FORMAT_GRAY8,
  CLP_FORMAT_GRAY16,
  CLP_FORMAT_RGB8,
  CLP_FORMAT_BGR8,
  CLP_FORMAT_RGBA8,
  CLP_FORMAT_BGRA8,
  CLP_FORMAT_RGBA16,
  /* These have several planes, so only a ClpVideoFrame can hold them. */
  CLP_FORMAT_NV12,
  CLP_FORMAT_I420,
} ClpFormat;

typedef struct {
  guint x, y;
  guint width, height; /* 0 reaches to the image's edge */
} ClpRect;

typedef struct {
  cl_mem mem;
  size_t offset; /* bytes from the buffer's start to the first pixel */
  size_t stride; /* bytes from one row to the next; 0 for rows with no padding */
  guint width, height;
  ClpFormat format;
  ClpRect roi; /* a primitive reads or writes only this part, as if it were the whole image */
} ClpImage;

typedef enum {
  CLP_TYPE_UINT32,
  CLP_TYPE_INT32,
  CLP_TYPE_FLOAT,
} ClpType;

typedef struct {
  cl_mem mem;
  size_t offset; /* bytes from the buffer's start to the first element */
  size_t length; /* elements */
  ClpType type;
} ClpArray;

G_END_DECLS
