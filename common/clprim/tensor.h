/* SPDX-License-Identifier: MIT */
/* A frame as a model's input, in one pass. Thread safety: any thread. */
#pragma once

#include <clprim/convert.h>

G_BEGIN_DECLS

typedef enum {
  CLP_FIT_LETTERBOX, /* all of the picture, centred between bars */
  CLP_FIT_STRETCH,
  CLP_FIT_CROP, /* the middle of the picture */
} ClpFit;

typedef enum {
  CLP_TENSOR_NCHW,
  CLP_TENSOR_NHWC,
} ClpTensorLayout;

typedef enum {
  CLP_TENSOR_RGB,
  CLP_TENSOR_BGR,
  CLP_TENSOR_GRAY,
} ClpTensorOrder;

typedef enum {
  CLP_TENSOR_FLOAT32,
  CLP_TENSOR_FLOAT16,
  CLP_TENSOR_UINT8, /* levels from 0 to 255; `mean` and `std` do not apply */
} ClpTensorType;

/* A float is (level / maximum - mean) / std. A tensor has no padding. */
typedef struct {
  guint width, height;
  ClpFit fit;
  ClpScaleMethod method;
  ClpTensorLayout layout;
  ClpTensorOrder order;
  ClpTensorType type;
  double pad_value;       /* of the bars: 0 to 255, before `mean` and `std` */
  double mean[3], std[3]; /* in the tensor's order of channels; `std` must not be 0 */
  guint64 reserved[4];    /* must be 0 */
} ClpTensor;

/* Where the picture lies: tensor = source * scale + offset, with pixel centres at half-integers. */
typedef struct {
  double scale_x, scale_y, offset_x, offset_y;
} ClpPlacement;

/* As clp_converter_new(), for clp_make_tensor(). `placement` may be NULL. */
ClpConverter *clp_converter_new_for_tensor(ClpContext *context, const ClpVideoFrame *src,
                                           const ClpTensor *params, ClpPlacement *placement,
                                           GError **error);

/* Writes the tensor to `dst` from byte `offset` on, a multiple of its element's size. */
gboolean clp_make_tensor(ClpContext *context, const ClpVideoFrame *src, cl_mem dst, size_t offset,
                         ClpConverter *converter, GError **error);

G_END_DECLS
