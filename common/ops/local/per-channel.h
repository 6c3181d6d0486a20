/* SPDX-License-Identifier: MIT */
/* Runs an operation for gray images on the channels of any frame. It gets *bare* rasters, which
 * have one lane of unshifted samples in host order. Thread safety: any thread. */
#pragma once

#include "common/image/frame.h"

/* `in` and `out` are bare and of one size. Samples of `in` may exceed its depth. */
typedef gboolean (*ClpChannelFunc)(const ClpPass *pass, guint channel, const ClpRaster *in,
                                   const ClpRaster *out, gpointer data, GError **error);

typedef struct {
  ClpChannels channels;
  gboolean colourless; /* for CLP_CHANNELS_LUMA: the output is the result alone, as gray */
  ClpRect visible;     /* the part that `func` gets; {0} is all */
  ClpChannelFunc func;
  gpointer data;
} ClpChannelOperation;

/* Writes every pixel of `out`, which is not `in`. */
gboolean clp_run_on_channels(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                             const ClpChannelOperation *operation, GError **error);

/* For kernels/local/gray.cl. `out` may be NULL. */
ClpOptions clp_gray_options(const ClpRaster *in, const ClpRaster *out);

/* A kernel takes it as a pointer, two ulongs and two ints. */
#define CLP_ARG_GRAY(raster)                                                                       \
  CLP_ARG_PLANE((raster).plane), CLP_ARG(cl_uint, (raster).width), CLP_ARG(cl_uint, (raster).height)
