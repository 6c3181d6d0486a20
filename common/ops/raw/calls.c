/* SPDX-License-Identifier: MIT */
/* The public face of debayering and colour matrices. */
#include <math.h>

#include "common/image/video.h"
#include "common/ops/raw/balance.h"
#include "common/ops/raw/debayer.h"

static gboolean validate_gain(const char *field, double given, double *gain, GError **error) {
  *gain = given == 0 ? 1 : given;
  return (given >= 0 && given <= CLP_MAX_GAIN) ||
         clp_reject(error, "params->%s is %g. Use 0 to %d.", field, given, CLP_MAX_GAIN);
}

static gboolean validate_development(const ClpDebayer *params, guint maximum, double matrix[9],
                                     ClpDevelopment *how, GError **error) {
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpDebayer.");
  *how = (ClpDevelopment){
      .mosaic = {params->pattern, params->black_level,
                 params->white_level ? params->white_level : maximum},
      .method = params->method,
      .curve = params->curve,
  };
  if (how->mosaic.black >= how->mosaic.white || how->mosaic.white > maximum)
    return clp_reject(error,
                      "params->black_level is %u and params->white_level is %u. Black must be "
                      "below white, and white at most %u.",
                      how->mosaic.black, how->mosaic.white, maximum);
  for (guint i = 0; i < 9; i++) {
    matrix[i] = params->matrix[i / 3][i % 3];
    if (!(fabs(matrix[i]) <= CLP_MAX_MATRIX_ENTRY))
      return clp_reject(error, "params->matrix holds %g. Use -%d to %d.", matrix[i],
                        CLP_MAX_MATRIX_ENTRY, CLP_MAX_MATRIX_ENTRY);
    how->matrix = matrix[i] != 0 ? matrix : how->matrix;
  }
  return validate_gain("red_gain", params->red_gain, &how->gains.red, error) &&
         validate_gain("blue_gain", params->blue_gain, &how->gains.blue, error) &&
         validate_gain("gain", params->gain, &how->gain, error) &&
         clp_validate_choice("pattern", params->pattern, CLP_BAYER_BGGR, "ClpBayerPattern",
                             error) &&
         clp_validate_choice("method", params->method, CLP_DEMOSAIC_DIRECTIONAL, "ClpDemosaic",
                             error) &&
         clp_validate_choice("curve", params->curve, CLP_CAMERA_BT709, "ClpCameraCurve", error) &&
         clp_validate_reserved("params", params->reserved, error);
}

gboolean clp_debayer(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     const ClpDebayer *params, GError **error) {
  ClpFrame in, out;
  ClpDevelopment development;
  double matrix[9];
  if (!clp_validate_video_part(context, "src", src, CLP_ACCESS_READ, &in, error) ||
      !clp_validate_video_part(context, "dst", dst, CLP_ACCESS_WRITE, &out, error))
    return FALSE;
  if (in.layout.model != CLP_MODEL_GRAY)
    return clp_reject(error, "src has colours. Give the mosaic as GRAY8 or GRAY16.");
  if (in.width != out.width || in.height != out.height)
    return clp_reject(error, "src is %ux%u and dst is %ux%u. Give them the same size.", in.width,
                      in.height, out.width, out.height);
  if (!clp_validate_frames_apart(&out, &in, error) ||
      !validate_development(params, clp_layout_max(&in.layout), matrix, &development, error))
    return FALSE;
  g_autoptr(ClpStep) step = clp_debayer_step_new(context, &development, &out, error);
  return step && step->render(CLP_PASS(context), step, &in, &(ClpStepTables){0}, &out, error);
}

gboolean clp_colour_matrix(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                           const float matrix[3][4], GError **error) {
  ClpFrame in, out;
  ClpAffine affine;
  if (!clp_validate_image_pair(context, src, dst, TRUE, &in, &out, error))
    return FALSE;
  if (in.layout.model != CLP_MODEL_RGB)
    return clp_reject(error, "src is gray. Use a table for that, or give an RGB format.");
  if (!matrix)
    return clp_reject(error, "matrix is NULL. Pass three rows of four numbers.");
  for (guint i = 0; i < 12; i++) {
    affine.row[i / 4][i % 4] = matrix[i / 4][i % 4];
    if (!isfinite(matrix[i / 4][i % 4]))
      return clp_reject(error, "matrix[%u][%u] is not finite. Use finite numbers.", i / 4, i % 4);
  }
  g_autoptr(ClpStep) step = clp_balance_step_new(&in.layout, &(ClpGains){1, 1, NULL}, &affine);
  return step->render(CLP_PASS(context), step, &in, &(ClpStepTables){0}, &out, error);
}
