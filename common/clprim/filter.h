/* SPDX-License-Identifier: MIT */
/* Filters that make each sample from its neighbours.
 *
 * `src` and `dst` have the same format, ROIs of the same size, and no byte in common. A ROI is
 * filtered as a whole picture, and nothing outside it is read. Borders are as OpenCV's default for
 * the same call. Alpha is copied. Sizes count luma pixels, and shrink with subsampled chroma.
 * Levels are on a scale of 0 to 255 at every depth. A call that needs a frame between two passes
 * takes it from buffers that the library keeps and reuses.
 *
 * Thread safety: any thread. */
#pragma once

#include <clprim/frame.h>

G_BEGIN_DECLS

#define CLP_MAX_SIGMA 200
#define CLP_MAX_RECT_SIZE 255 /* of a box blur, and of a rectangle in morphology */
#define CLP_MAX_RANK_SIZE 15  /* of a median or a bilateral blur */
#define CLP_MAX_MASK_SIZE 31  /* of an ellipse, a cross or a convolution */

typedef enum {
  CLP_FILTER_EACH, /* every colour component, as a gray image */
  CLP_FILTER_LUMA, /* Y, or the gray value of RGB, whose change R, G and B then get */
} ClpFilterChannels;

typedef enum {
  CLP_BLUR_GAUSSIAN,  /* cv::GaussianBlur with its size from sigma, within 1; 2 above sigma 16 */
  CLP_BLUR_BOX,       /* cv::blur, within 1 */
  CLP_BLUR_MEDIAN,    /* cv::medianBlur */
  CLP_BLUR_BILATERAL, /* cv::bilateralFilter on each channel alone, within 1 */
} ClpBlurMethod;

/* A method looks only at its own fields. */
typedef struct {
  ClpBlurMethod method;
  ClpFilterChannels channels;
  double sigma;        /* Gaussian and bilateral, in pixels; 0 changes nothing */
  guint size;          /* box, median and bilateral; odd */
  double sigma_color;  /* bilateral, in levels */
  guint64 reserved[4]; /* must be 0 */
} ClpBlur;

gboolean clp_blur(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                  const ClpBlur *params, GError **error);

/* s + amount * (s - gaussian), where that difference exceeds the threshold. */
typedef struct {
  ClpFilterChannels channels;
  double amount, sigma, threshold;
  guint64 reserved[4]; /* must be 0 */
} ClpSharpen;

gboolean clp_sharpen(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     const ClpSharpen *params, GError **error);

typedef enum {
  CLP_ERODE,
  CLP_DILATE,
  CLP_OPEN,
  CLP_CLOSE,
  CLP_GRADIENT,
  CLP_TOP_HAT,
  CLP_BLACK_HAT,
} ClpMorphologyOperation;

typedef enum {
  CLP_SHAPE_RECT,
  CLP_SHAPE_ELLIPSE,
  CLP_SHAPE_CROSS,
} ClpShape;

/* As cv::morphologyEx with cv::getStructuringElement. */
typedef struct {
  ClpMorphologyOperation operation;
  ClpShape shape;
  ClpFilterChannels channels;
  guint size;          /* odd */
  guint64 reserved[4]; /* must be 0 */
} ClpMorphology;

gboolean clp_morphology(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                        const ClpMorphology *params, GError **error);

typedef enum {
  CLP_EDGES_SOBEL, /* |dx| + |dy| */
  CLP_EDGES_SCHARR,
  CLP_EDGES_LAPLACIAN, /* the absolute value of cv::Laplacian */
  CLP_EDGES_CANNY,     /* cv::Canny */
} ClpEdgeMethod;

/* Results run from black to white, and on the luma they have no colour. Use CLP_FILTER_LUMA for
 * YUV, which turns green when its chroma is treated as gray. */
typedef struct {
  ClpEdgeMethod method;
  ClpFilterChannels channels;
  double gain;                          /* all but Canny */
  double low_threshold, high_threshold; /* Canny, in either order */
  guint64 reserved[4];                  /* must be 0 */
} ClpEdges;

gboolean clp_edges(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                   const ClpEdges *params, GError **error);

/* As cv::filter2D and cv::sepFilter2D: the weights are not flipped, and the one at width / 2,
 * height / 2 is the sample's own. Results are rounded and saturated. Subsampled chroma gets the
 * same weights, on its own samples. */
typedef struct {
  ClpFilterChannels channels;
  guint width, height;
  const float *weights;       /* row after row; NULL to use the next two */
  const float *across, *down; /* `width` and `height` weights, whose products are the mask */
  double offset;              /* added to each result, on a scale of 0 to 255 */
  guint64 reserved[4];        /* must be 0 */
} ClpConvolution;

/* The weights are copied before it returns. */
gboolean clp_convolve(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                      const ClpConvolution *params, GError **error);

G_END_DECLS
