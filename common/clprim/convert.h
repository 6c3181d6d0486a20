/* SPDX-License-Identifier: MIT */
/* Conversion between formats, resizing and turning, in one pass.
 *
 * Thread safety: a converter never changes, so any number of threads may use it. */
#pragma once

#include <clprim/frame.h>

G_BEGIN_DECLS

/* Pixel centres lie at half-integers. */
typedef enum {
  CLP_SCALE_BILINEAR, /* two taps, as cv::INTER_LINEAR */
  CLP_SCALE_NEAREST,
  CLP_SCALE_AREA, /* as cv::INTER_AREA */
  /* These three widen when they shrink, as Pillow's BILINEAR, BICUBIC and LANCZOS do. */
  CLP_SCALE_BILINEAR2,
  CLP_SCALE_CATROM,
  CLP_SCALE_LANCZOS,
} ClpScaleMethod;

/* In the order of GstVideoOrientationMethod. */
typedef enum {
  CLP_TURN_NONE,
  CLP_TURN_CLOCKWISE,
  CLP_TURN_HALF,
  CLP_TURN_ANTICLOCKWISE,
  CLP_TURN_MIRROR,         /* left and right change places */
  CLP_TURN_FLIP,           /* top and bottom do */
  CLP_TURN_TRANSPOSE,      /* about the diagonal from the top left */
  CLP_TURN_ANTI_TRANSPOSE, /* about the one from the top right */
} ClpTurn;

/* How subsampled chroma is taken to and from the pixels. */
typedef enum {
  CLP_RESAMPLE_LINEAR,  /* at the frame's chroma site */
  CLP_RESAMPLE_NEAREST, /* repeats a sample; takes the first of the pixels that one covers */
} ClpChromaResampler;

typedef struct {
  ClpScaleMethod method;
  ClpTurn turn;
  ClpChromaResampler chroma_resampler;
  gboolean dither;     /* with an 8x8 Bayer pattern */
  guint64 reserved[4]; /* must be 0 */
} ClpConvert;

typedef struct ClpConverter ClpConverter;

/* Works out, once, how the ROI of frames like `src` fills the ROI of frames like `dst`. Their
 * planes are not looked at. NULL `params` is all zeros. */
ClpConverter *clp_converter_new(ClpContext *context, const ClpVideoFrame *src,
                                const ClpVideoFrame *dst, const ClpConvert *params, GError **error);

/* A converter may be released as soon as the calls that use it have returned. */
ClpConverter *clp_converter_ref(ClpConverter *converter);
void clp_converter_unref(ClpConverter *converter);

/* `src` and `dst` share no byte, and differ from the converter's only in their planes. Results are
 * within 1 of double precision. It needs no scratch and allocates nothing. */
gboolean clp_convert(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     ClpConverter *converter, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpConverter, clp_converter_unref)

G_END_DECLS
