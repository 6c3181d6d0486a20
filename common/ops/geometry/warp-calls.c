/* SPDX-License-Identifier: MIT */
/* The public face of warps. */
#include <math.h>

#include "common/image/video.h"
#include "common/ops/geometry/warp.h"
#include "common/runtime/status.h"

/* The ROIs of a call's frames, and what is to be done with them. */
typedef struct {
  ClpFrame in, out;
  ClpWarping warping;
} Request;

static gboolean validate_how(const ClpWarp *how, GError **error) {
  if (how->method != CLP_SCALE_BILINEAR && how->method != CLP_SCALE_NEAREST &&
      how->method != CLP_SCALE_CATROM)
    return clp_reject(error, "params->method is %d. Use CLP_SCALE_BILINEAR, _NEAREST or _CATROM.",
                      (int)how->method);
  for (guint c = 0; c < 4; c++)
    if (!(how->border[c] >= 0 && how->border[c] <= 1))
      return clp_reject(error, "params->border[%u] is %g. Use 0 to 1.", c, how->border[c]);
  return clp_validate_reserved("params", how->reserved, error);
}

static gboolean begin(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                      const ClpWarp *params, Request *request, GError **error) {
  *request = (Request){.warping.how = params ? *params : (ClpWarp){0}};
  if (!clp_validate_video_part(context, "src", src, CLP_ACCESS_READ, &request->in, error) ||
      !clp_validate_video_part(context, "dst", dst, CLP_ACCESS_WRITE, &request->out, error))
    return FALSE;
  request->warping.from = (ClpRect){.width = request->in.width, .height = request->in.height};
  return clp_validate_frames_apart(&request->out, &request->in, error) &&
         validate_how(&request->warping.how, error);
}

static gboolean run(ClpContext *context, const Request *request, GError **error) {
  g_autoptr(ClpStep) step =
      clp_warp_step_new(context, &request->in, &request->out, &request->warping, error);
  return step && step->render(CLP_PASS(context), step, &request->in, &(ClpStepTables){0},
                              &request->out, error);
}

static gboolean validate_map(ClpContext *context, const char *name, const ClpPlane *given,
                             const Request *request, ClpPlane *map, GError **error) {
  if (!given)
    return clp_reject(error, "%s is NULL. Pass a ClpPlane of floats.", name);
  const ClpFrame *out = &request->out;
  ClpFrame floats = {*clp_format_layout(CLP_FORMAT_GRAY8),
                     out->width * request->warping.map_step,
                     out->height,
                     {*given}};
  floats.layout.sample.bytes = sizeof(cl_float);
  gboolean ok = clp_validate_plane(context, name, &floats, 0, CLP_ACCESS_READ, error);
  for (guint p = 0; ok && p < out->layout.n_planes; p++)
    ok = clp_validate_apart(clp_plane_region("dst", out, p), clp_image_region(name, &floats), FALSE,
                            error);
  *map = floats.plane[0];
  return ok;
}

gboolean clp_remap(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                   const ClpPlane *map_x, const ClpPlane *map_y, const ClpWarp *params,
                   GError **error) {
  Request request;
  ClpPlane *maps = request.warping.maps;
  if (!begin(context, src, dst, params, &request, error))
    return FALSE;
  request.warping.map_step = map_y ? 1 : 2;
  if (!validate_map(context, "map_x", map_x, &request, &maps[0], error) ||
      (map_y && !validate_map(context, "map_y", map_y, &request, &maps[1], error)))
    return FALSE;
  if (!map_y)
    maps[1] = (ClpPlane){maps[0].mem, maps[0].offset + sizeof(cl_float), maps[0].stride};
  return run(context, &request, error);
}

gboolean clp_warp_perspective(ClpContext *context, const ClpVideoFrame *src,
                              const ClpVideoFrame *dst, const double matrix[9],
                              const ClpWarp *params, GError **error) {
  Request request;
  if (!begin(context, src, dst, params, &request, error))
    return FALSE;
  if (!matrix)
    return clp_reject(error, "matrix is NULL. Pass nine numbers.");
  ClpHomography back = clp_homography_inverse(clp_homography_of(matrix));
  if (!clp_homography_is_finite(&back))
    return clp_reject(error, "matrix has no inverse. Pass finite numbers that keep an area.");
  request.warping.projection =
      clp_projection_through(&(ClpLens){.matrix = {1, 0, 0, 0, 1, 0, 0, 0, 1}}, back);
  return run(context, &request, error);
}

static gboolean validate_camera(const char *name, const double matrix[9], GError **error) {
  const char *fault = clp_camera_matrix_fault(matrix);
  return !fault || clp_reject(error, "%s %s. Pass a camera matrix.", name, fault);
}

static gboolean validate_lens(const ClpLens *lens, GError **error) {
  if (!lens)
    return clp_reject(error, "lens is NULL. Pass a ClpLens.");
  for (guint i = 0; i < CLP_LENS_COEFFICIENTS; i++)
    if (!isfinite((float)lens->distortion[i]))
      return clp_reject(error, "lens->distortion[%u] is %g. Use a finite number.", i,
                        lens->distortion[i]);
  if (lens->fisheye && clp_lens_exceeds_fisheye(lens))
    return clp_reject(error, "lens is a fisheye with more than 4 coefficients. Leave the rest 0.");
  return validate_camera("lens->matrix", lens->matrix, error) &&
         clp_validate_reserved("lens", lens->reserved, error);
}

gboolean clp_undistort(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                       const ClpLens *lens, const double new_matrix[9], const ClpWarp *params,
                       GError **error) {
  Request request;
  if (!begin(context, src, dst, params, &request, error) || !validate_lens(lens, error) ||
      (new_matrix && !validate_camera("new_matrix", new_matrix, error)))
    return FALSE;
  request.warping.projection = clp_projection_through(
      lens, clp_homography_inverse(clp_homography_of(new_matrix ? new_matrix : lens->matrix)));
  return run(context, &request, error);
}
