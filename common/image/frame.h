/* SPDX-License-Identifier: MIT */
/* One description of every pixel format, and frames of it in device memory. Plain values. */
#pragma once

#include <clprim/image.h>

#include "common/runtime/kernel.h"

#define CLP_MAX_PLANES 3
#define CLP_MAX_COLOURS 3
#define CLP_MAX_LANES 4
#define CLP_ALPHA 3 /* index of the alpha component */

typedef enum {
  CLP_MODEL_GRAY,
  CLP_MODEL_RGB,
  CLP_MODEL_YUV,
} ClpModel;

/* How a sample is stored. Its *level* is the stored value in host order, shifted down and clamped
 * to `depth` bits. */
typedef struct {
  guint bytes; /* 1 or 2 */
  guint depth;
  guint shift;
  gboolean big_endian;
} ClpSampleType;

/* Sample x of a row is that row's stored sample number x * step + lane. */
typedef struct {
  guint plane;
  guint lane;
  guint step;
  guint x_shift, y_shift; /* log2 of the subsampling */
} ClpComponent;

typedef struct {
  ClpModel model;
  ClpSampleType sample;
  guint n_planes;
  guint n_colours; /* gray; R, G, B; or Y, U, V */
  gboolean has_alpha;
  ClpComponent component[4];
  guint black, white;
  gboolean interlaced;
  double kr, kb; /* the YUV matrix */
} ClpLayout;

/* Offset and stride are bytes, and multiples of the sample's size. */
typedef struct {
  cl_mem mem;
  size_t offset;
  size_t stride;
} ClpPlane;

/* A kernel takes it as three arguments: a pointer and two ulongs. */
#define CLP_ARG_PLANE(plane) CLP_ARG_ADDRESS(plane), CLP_ARG(cl_ulong, (plane).stride)

typedef struct {
  ClpLayout layout;
  guint width, height;
  ClpPlane plane[CLP_MAX_PLANES];
} ClpFrame;

/* What kernels walk over: rows of `width` pixels, each of `lanes` samples. */
typedef struct {
  ClpPlane plane;
  guint width, height;
  guint lanes;
  ClpSampleType sample;
} ClpRaster;

/* Which components an operation treats as gray images. */
typedef enum {
  CLP_CHANNELS_LUMA,
  CLP_CHANNELS_EACH,
} ClpChannels;

static inline guint clp_layout_max(const ClpLayout *layout) {
  return (1U << layout->sample.depth) - 1;
}

static inline guint clp_layout_n_channels(const ClpLayout *layout, ClpChannels channels) {
  return channels == CLP_CHANNELS_EACH ? layout->n_colours : 1;
}

/* `level` on a scale up to `from_max`, rounded to a scale up to `to_max`. Both are odd: no ties. */
static inline guint clp_rescale(guint level, guint from_max, guint to_max) {
  return (guint)(((guint64)level * to_max + from_max / 2) / from_max);
}

/* Every sample of a plane. A YUY2 pixel is then Y, U, Y, V. */
ClpRaster clp_frame_plane(const ClpFrame *frame, guint plane);

/* The pixels of `component` that `roi` touches, with the component in its `lane`. `roi` lies in
 * the frame, and NULL is all of it. */
ClpRaster clp_frame_component(const ClpFrame *frame, guint component, const ClpRect *roi);

/* Weights, over 2^15, that make the luma from the lanes of clp_frame_component(frame, 0). */
cl_uint4 clp_layout_luma_weights(const ClpLayout *layout);

/* Defines <prefix>LANES, BYTES, DEPTH, SHIFT and SWAP. */
void clp_options_add_raster(ClpOptions *options, const char *prefix, const ClpRaster *raster);

/* Whether walk.cl may be built with CONTIGUOUS for `raster`. Without the code for ragged rows, a
 * large gray frame is a twentieth faster on a GPU. Nothing else gains enough to be worth a program.
 */
gboolean clp_walk_is_contiguous(ClpContext *context, const ClpRaster *raster);

/* How many groups a kernel that uses walk.cl wants for `raster`. */
guint clp_walk_groups(ClpContext *context, const ClpKernel *kernel, const ClpRaster *raster);
