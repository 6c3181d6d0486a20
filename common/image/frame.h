/* SPDX-License-Identifier: MIT */
/* Frames in device memory, and the rasters that kernels walk over. Plain values. */
#pragma once

#include "common/image/format.h"
#include "common/runtime/kernel.h"
#include "common/runtime/storage.h"

/* A kernel takes a ClpPlane as three arguments: a pointer and two ulongs. Its offset and stride are
 * multiples of the sample's size, and the stride is never left at 0. */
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

static inline size_t clp_raster_row_bytes(const ClpRaster *raster) {
  return (size_t)raster->width * raster->lanes * raster->sample.bytes;
}

/* Which components an operation treats as gray images. */
typedef enum {
  CLP_CHANNELS_LUMA,
  CLP_CHANNELS_EACH,
  CLP_CHANNELS_BRIGHTNESS, /* the luma, whose gain the colour then follows */
  CLP_CHANNELS_RGB,
} ClpChannels;

/* The simplest choice that does the same in `layout`. So only colour is left with BRIGHTNESS, and
 * only YUV with RGB. */
static inline ClpChannels clp_channels_in(const ClpLayout *layout, ClpChannels channels) {
  if (channels == CLP_CHANNELS_RGB && layout->model != CLP_MODEL_YUV)
    return CLP_CHANNELS_EACH;
  return channels == CLP_CHANNELS_BRIGHTNESS && layout->model == CLP_MODEL_GRAY ? CLP_CHANNELS_LUMA
                                                                                : channels;
}

static inline guint clp_layout_n_channels(const ClpLayout *layout, ClpChannels channels) {
  return channels == CLP_CHANNELS_EACH || channels == CLP_CHANNELS_RGB ? layout->n_colours : 1;
}

/* What the levels of those channels mean. */
static inline ClpLayout clp_layout_of_channels(const ClpLayout *layout, ClpChannels channels) {
  return clp_channels_in(layout, channels) == CLP_CHANNELS_RGB ? clp_layout_as_rgb(layout)
                                                               : *layout;
}

/* Every sample of a plane. A YUY2 pixel is then Y, U, Y, V. */
ClpRaster clp_frame_plane(const ClpFrame *frame, guint plane);

/* The pixels of `component` that `roi` touches, with the component in its `lane`. `roi` lies in
 * the frame, and NULL is all of it. */
ClpRaster clp_frame_component(const ClpFrame *frame, guint component, const ClpRect *roi);

/* Rows of chroma, or of pixels where it is not subsampled downwards. */
guint clp_frame_chroma_rows(const ClpFrame *frame);

/* `roi`, widened to start on a chroma sample of the first field. */
ClpRect clp_rect_on_chroma(const ClpLayout *layout, ClpRect roi);

/* The part of `frame` in `roi`, which starts on a chroma sample of its own field. */
ClpFrame clp_frame_part(const ClpFrame *frame, ClpRect roi);

/* What gives the luma of `roi`, which may start anywhere: RGB as it is, and of other frames only
 * the first component, as gray whose samples may lie several apart. */
ClpFrame clp_frame_luma(const ClpFrame *frame, ClpRect roi);

/* Gives `frame` the planes of a work buffer, which the caller unrefs once its launches are queued.
 */
ClpBuffer *clp_frame_allocate(ClpContext *context, ClpFrame *frame, GError **error);

/* Defines <prefix>LANES, BYTES, DEPTH, SHIFT and SWAP. */
void clp_options_add_raster(ClpOptions *options, const char *prefix, const ClpRaster *raster);

/* Whether walk.cl may be built with CONTIGUOUS for `raster`. Without the code for ragged rows, a
 * large gray frame is a twentieth faster on a GPU. Nothing else gains enough to be worth a program.
 */
gboolean clp_walk_is_contiguous(ClpContext *context, const ClpRaster *raster);

/* How many groups a kernel that uses walk.cl wants for `raster`. */
guint clp_walk_groups(ClpContext *context, const ClpKernel *kernel, const ClpRaster *raster);
