/* SPDX-License-Identifier: MIT */
/* The public face of the neighbourhood filters. */
#include <math.h>

#include "common/image/video.h"
#include "common/ops/local/filters.h"

#define LARGEST_NUMBER 1e6

typedef struct {
  ClpFrame in, out;
  ClpSubject subject;
} Operands;

static gboolean validate_number(const char *field, double value, double least, double most,
                                GError **error) {
  return (value >= least && value <= most) ||
         clp_reject(error, "params->%s is %g. Use %g to %g.", field, value, least, most);
}

static gboolean validate_size(guint size, guint largest, GError **error) {
  return (size % 2 == 1 && size <= largest) ||
         clp_reject(error, "params->size is %u. Use an odd number up to %u.", size, largest);
}

static gboolean validate_given(gconstpointer params, const char *type, GError **error) {
  if (!params)
    clp_reject(error, "params is NULL. Pass a %s.", type);
  return params != NULL;
}

static gboolean validate_operands(ClpContext *context, const ClpVideoFrame *src,
                                  const ClpVideoFrame *dst, ClpFilterChannels channels,
                                  const guint64 reserved[4], Operands *on, GError **error) {
  if (!clp_validate_video_pair(context, src, dst, &on->in, &on->out, error))
    return FALSE;
  on->subject = (ClpSubject){on->in.layout,
                             channels == CLP_FILTER_LUMA ? CLP_CHANNELS_LUMA : CLP_CHANNELS_EACH,
                             {.width = on->in.width, .height = on->in.height}};
  if (on->in.layout.model == CLP_MODEL_YUV) {
    on->subject.layout.black = on->out.layout.limited ? 16 : 0;
    on->subject.layout.white = on->out.layout.limited ? 235 : 255;
  }
  return clp_validate_choice("channels", channels, CLP_FILTER_LUMA, "ClpFilterChannels", error) &&
         clp_validate_reserved("params", reserved, error);
}

/* Takes `step`. */
static gboolean run(ClpContext *context, ClpStep *step, const Operands *on, GError **error) {
  gboolean ok =
      step->render(CLP_PASS(context), step, &on->in, &(ClpStepTables){0}, &on->out, error);
  clp_step_unref(step);
  return ok;
}

static gboolean validate_blur(const ClpBlur *params, GError **error) {
  gboolean is_bilateral = params->method == CLP_BLUR_BILATERAL;
  gboolean is_gaussian = params->method == CLP_BLUR_GAUSSIAN;
  return clp_validate_choice("method", params->method, CLP_BLUR_BILATERAL, "ClpBlurMethod",
                             error) &&
         (is_gaussian || validate_size(params->size, clp_largest_blur(params->method), error)) &&
         (!(is_gaussian || is_bilateral) ||
          validate_number("sigma", params->sigma, 0, CLP_MAX_SIGMA, error)) &&
         (!is_bilateral ||
          validate_number("sigma_color", params->sigma_color, 0, LARGEST_NUMBER, error));
}

gboolean clp_blur(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                  const ClpBlur *params, GError **error) {
  Operands on;
  return validate_given(params, "ClpBlur", error) &&
         validate_operands(context, src, dst, params->channels, params->reserved, &on, error) &&
         validate_blur(params, error) &&
         run(context, clp_blur_step(&on.subject, params), &on, error);
}

gboolean clp_sharpen(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     const ClpSharpen *params, GError **error) {
  Operands on;
  return validate_given(params, "ClpSharpen", error) &&
         validate_operands(context, src, dst, params->channels, params->reserved, &on, error) &&
         validate_number("amount", params->amount, -1, 100, error) &&
         validate_number("sigma", params->sigma, 0, CLP_MAX_SIGMA, error) &&
         validate_number("threshold", params->threshold, 0, 255, error) &&
         run(context, clp_sharpen_step(&on.subject, params), &on, error);
}

gboolean clp_morphology(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                        const ClpMorphology *params, GError **error) {
  Operands on;
  return validate_given(params, "ClpMorphology", error) &&
         validate_operands(context, src, dst, params->channels, params->reserved, &on, error) &&
         clp_validate_choice("operation", params->operation, CLP_BLACK_HAT,
                             "ClpMorphologyOperation", error) &&
         clp_validate_choice("shape", params->shape, CLP_SHAPE_CROSS, "ClpShape", error) &&
         validate_size(params->size, clp_largest_shape(params->shape), error) &&
         run(context, clp_morphology_step(&on.subject, params), &on, error);
}

static gboolean validate_edges(const ClpEdges *params, GError **error) {
  if (params->method == CLP_EDGES_CANNY)
    return validate_number("low_threshold", params->low_threshold, 0, LARGEST_NUMBER, error) &&
           validate_number("high_threshold", params->high_threshold, 0, LARGEST_NUMBER, error);
  return clp_validate_choice("method", params->method, CLP_EDGES_CANNY, "ClpEdgeMethod", error) &&
         validate_number("gain", params->gain, 0, LARGEST_NUMBER, error);
}

gboolean clp_edges(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                   const ClpEdges *params, GError **error) {
  Operands on;
  return validate_given(params, "ClpEdges", error) &&
         validate_operands(context, src, dst, params->channels, params->reserved, &on, error) &&
         validate_edges(params, error) &&
         run(context, clp_edges_step(&on.subject, params), &on, error);
}

static gboolean validate_weights(const char *field, const float *weights, guint count,
                                 GError **error) {
  if (!weights)
    return clp_reject(error, "params->%s is NULL. Pass weights, or both across and down.", field);
  for (guint i = 0; i < count; i++)
    if (!(fabsf(weights[i]) <= LARGEST_NUMBER))
      return clp_reject(error, "params->%s[%u] is %g. Use %g to %g.", field, i, weights[i],
                        -LARGEST_NUMBER, LARGEST_NUMBER);
  return TRUE;
}

static gboolean validate_convolution(const ClpConvolution *params, GError **error) {
  if (!validate_number("width", params->width, 1, CLP_MAX_MASK_SIZE, error) ||
      !validate_number("height", params->height, 1, CLP_MAX_MASK_SIZE, error) ||
      !validate_number("offset", params->offset, -LARGEST_NUMBER, LARGEST_NUMBER, error))
    return FALSE;
  if (params->weights && (params->across || params->down))
    return clp_reject(error, "params has weights, and also across or down. Pass only one kind.");
  if (params->weights)
    return validate_weights("weights", params->weights, params->width * params->height, error);
  return validate_weights("across", params->across, params->width, error) &&
         validate_weights("down", params->down, params->height, error);
}

gboolean clp_convolve(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                      const ClpConvolution *params, GError **error) {
  Operands on;
  return validate_given(params, "ClpConvolution", error) &&
         validate_operands(context, src, dst, params->channels, params->reserved, &on, error) &&
         validate_convolution(params, error) &&
         run(context, clp_convolution_step(&on.subject, params), &on, error);
}
