/* SPDX-License-Identifier: MIT */
/* The public face of converters. */
#include <math.h>
#include <string.h>

#include "common/image/video.h"
#include "common/ops/geometry/converter-private.h"
#include "common/ops/geometry/tensor.h"

static gboolean validate_how(const ClpConvert *params, GError **error) {
  return clp_validate_choice("method", params->method, CLP_SCALE_LANCZOS, "ClpScaleMethod",
                             error) &&
         clp_validate_choice("turn", params->turn, CLP_TURN_ANTI_TRANSPOSE, "ClpTurn", error) &&
         clp_validate_choice("chroma_resampler", params->chroma_resampler, CLP_RESAMPLE_NEAREST,
                             "ClpChromaResampler", error) &&
         clp_validate_reserved("params", params->reserved, error);
}

ClpConverter *clp_converter_new(ClpContext *context, const ClpVideoFrame *src,
                                const ClpVideoFrame *dst, const ClpConvert *params,
                                GError **error) {
  ClpConversion conversion = {.how = params ? *params : (ClpConvert){0}};
  ClpFrame in, out;
  ClpRect roi;
  if (!clp_validate_context(context, error) ||
      !clp_describe_video("src", src, &in, &conversion.from, error) ||
      !clp_describe_video("dst", dst, &out, &roi, error) ||
      !clp_narrow_video("dst", &out, roi, error) || !validate_how(&conversion.how, error))
    return NULL;
  conversion.to = (ClpRect){.width = roi.width, .height = roi.height};
  return clp_converter_plan(context, &in, &out, &conversion, error);
}

static gboolean validate_tensor(const ClpTensor *params, GError **error) {
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpTensor.");
  if (MIN(params->width, params->height) < 1 ||
      MAX(params->width, params->height) > CLP_MAX_IMAGE_SIDE)
    return clp_reject(error, "params is %ux%u. Each side must be 1 to %d.", params->width,
                      params->height, CLP_MAX_IMAGE_SIDE);
  if (!(params->pad_value >= 0 && params->pad_value <= 255))
    return clp_reject(error, "params->pad_value is %g. Use 0 to 255.", params->pad_value);
  guint floats = params->type == CLP_TENSOR_UINT8 ? 0 : params->order == CLP_TENSOR_GRAY ? 1 : 3;
  for (guint c = 0; c < floats; c++)
    if (!isfinite((float)(1 / params->std[c])) ||
        !isfinite((float)(params->mean[c] / params->std[c])))
      return clp_reject(error,
                        "params->mean[%u] is %g and params->std[%u] is %g. Use finite numbers, and "
                        "a std other than 0, such as 1.",
                        c, params->mean[c], c, params->std[c]);
  return clp_validate_choice("fit", params->fit, CLP_FIT_CROP, "ClpFit", error) &&
         clp_validate_choice("method", params->method, CLP_SCALE_LANCZOS, "ClpScaleMethod",
                             error) &&
         clp_validate_choice("layout", params->layout, CLP_TENSOR_NHWC, "ClpTensorLayout", error) &&
         clp_validate_choice("order", params->order, CLP_TENSOR_GRAY, "ClpTensorOrder", error) &&
         clp_validate_choice("type", params->type, CLP_TENSOR_UINT8, "ClpTensorType", error) &&
         clp_validate_reserved("params", params->reserved, error);
}

ClpConverter *clp_converter_new_for_tensor(ClpContext *context, const ClpVideoFrame *src,
                                           const ClpTensor *params, ClpPlacement *placement,
                                           GError **error) {
  ClpFrame in;
  ClpRect roi;
  ClpPlacement unwanted;
  if (!clp_validate_context(context, error) || !clp_describe_video("src", src, &in, &roi, error) ||
      !validate_tensor(params, error))
    return NULL;
  ClpFrame out = clp_tensor_frame(params, (ClpAddress){0});
  ClpConversion conversion =
      clp_tensor_conversion(params, roi, 1, placement ? placement : &unwanted);
  ClpConverter *converter = clp_converter_plan(context, &in, &out, &conversion, error);
  if (converter) {
    converter->roi = roi;
    converter->tensor_size = clp_tensor_size(params);
  }
  return converter;
}

static gboolean validate_planned(const char *name, const ClpFrame *given, const ClpFrame *planned,
                                 GError **error) {
  return (given->width == planned->width && given->height == planned->height &&
          clp_layout_equal(&given->layout, &planned->layout)) ||
         clp_reject(error,
                    "%s has another format, size or colorimetry than the converter was made for. "
                    "Make one for it.",
                    name);
}

static gboolean validate_source(ClpContext *context, const ClpVideoFrame *src,
                                const ClpConverter *converter, gboolean for_tensor, ClpFrame *in,
                                GError **error) {
  ClpRect roi;
  if (!clp_validate_video(context, "src", src, CLP_ACCESS_READ, in, &roi, error))
    return FALSE;
  if (!converter)
    return clp_reject(error, "converter is NULL. Pass a ClpConverter.");
  if (converter->context != context)
    return clp_reject(error, "converter belongs to another ClpContext. Make it in this one.");
  if (for_tensor != (converter->tensor_size > 0))
    return clp_reject(error, "converter is for the other kind of output. Use %s.",
                      for_tensor ? "clp_convert()" : "clp_make_tensor()");
  return validate_planned("src", in, &converter->in, error) &&
         (memcmp(&roi, &converter->roi, sizeof roi) == 0 ||
          clp_reject(error,
                     "src has another roi than the converter was made for. Make one for it."));
}

static gboolean run(ClpContext *context, ClpConverter *converter, const ClpFrame *in,
                    const ClpFrame *out, GError **error) {
  ClpFrame read = clp_frame_part(in, converter->roi);
  return clp_validate_frames_apart(out, &read, error) &&
         converter->step.render(CLP_PASS(context), &converter->step, in, &(ClpStepTables){0}, out,
                                error);
}

gboolean clp_convert(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     ClpConverter *converter, GError **error) {
  ClpFrame in, out;
  ClpRect roi;
  return validate_source(context, src, converter, FALSE, &in, error) &&
         clp_validate_video(context, "dst", dst, CLP_ACCESS_WRITE, &out, &roi, error) &&
         clp_narrow_video("dst", &out, roi, error) &&
         validate_planned("dst", &out, &converter->out, error) &&
         run(context, converter, &in, &out, error);
}

gboolean clp_make_tensor(ClpContext *context, const ClpVideoFrame *src, cl_mem dst, size_t offset,
                         ClpConverter *converter, GError **error) {
  ClpFrame in;
  if (!validate_source(context, src, converter, TRUE, &in, error) ||
      !clp_validate_mem(context, "dst", dst, offset, converter->tensor_size, CLP_ACCESS_WRITE,
                        error))
    return FALSE;
  ClpFrame out = converter->out;
  if (offset % out.layout.sample.bytes != 0)
    return clp_reject(error, "offset is %zu. It counts bytes, and must be a multiple of %u.",
                      offset, out.layout.sample.bytes);
  for (guint p = 0; p < out.layout.n_planes; p++) {
    out.plane[p].mem = dst;
    out.plane[p].offset += offset;
  }
  return run(context, converter, &in, &out, error);
}
