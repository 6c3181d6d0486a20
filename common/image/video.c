/* SPDX-License-Identifier: MIT */
#include "common/image/video.h"

gboolean clp_describe_video(const char *name, const ClpVideoFrame *video, ClpFrame *frame,
                            ClpRect *roi, GError **error) {
  *frame = (ClpFrame){0};
  *roi = (ClpRect){0};
  if (!video)
    return clp_reject(error, "%s is NULL. Pass a ClpVideoFrame.", name);
  const ClpLayout *known = clp_format_layout(video->format);
  if (!known)
    return clp_reject(error, "%s has format %d. Use a ClpFormat.", name, (int)video->format);
  if ((guint)video->matrix > CLP_MATRIX_BT2020)
    return clp_reject(error, "%s has matrix %d. Use a ClpMatrix.", name, (int)video->matrix);
  if ((guint)video->chroma_site > CLP_CHROMA_TOP_LEFT)
    return clp_reject(error, "%s has chroma_site %d. Use a ClpChromaSite.", name,
                      (int)video->chroma_site);

  *frame = (ClpFrame){.layout = *known, .width = video->width, .height = video->height};
  ClpLayout *layout = &frame->layout;
  clp_layout_set_matrix(layout, video->matrix);
  layout->limited = layout->model == CLP_MODEL_YUV && !video->full_range;
  layout->chroma_is_left = video->chroma_site != CLP_CHROMA_CENTRE;
  layout->chroma_is_top = video->chroma_site == CLP_CHROMA_TOP_LEFT;
  return clp_validate_area(name, video->width, video->height, video->roi, roi, error) &&
         clp_validate_reserved(name, video->reserved, error) &&
         clp_validate_reserved(name, video->reserved + 4, error);
}

gboolean clp_validate_video(ClpContext *context, const char *name, const ClpVideoFrame *video,
                            ClpAccess access, ClpFrame *frame, ClpRect *roi, GError **error) {
  if (!clp_validate_context(context, error) || !clp_describe_video(name, video, frame, roi, error))
    return FALSE;
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    ClpPlane *plane = &frame->plane[p];
    *plane = video->plane[p];
    if (p > 0 && !plane->mem) {
      const ClpPlane *before = plane - 1;
      plane->mem = before->mem;
      plane->offset = before->offset + before->stride * clp_frame_plane(frame, p - 1).height;
      plane->stride = (frame->plane[0].stride + 1) / 2 * frame->layout.component[p].step;
    }
    if (!clp_validate_plane(context, name, frame, p, access, error))
      return FALSE;
  }
  return TRUE;
}

gboolean clp_narrow_video(const char *name, ClpFrame *frame, ClpRect roi, GError **error) {
  if (clp_layout_is_subsampled(&frame->layout) && (roi.x | roi.y) % 2)
    return clp_reject(error, "%s has a roi at %u,%u, within a chroma sample. Use even numbers.",
                      name, roi.x, roi.y);
  *frame = clp_frame_part(frame, roi);
  return TRUE;
}

gboolean clp_validate_frames_apart(const ClpFrame *dst, const ClpFrame *src, GError **error) {
  gboolean ok = TRUE;
  for (guint p = 0; p < dst->layout.n_planes; p++) {
    ClpRegion written = clp_plane_region("dst", dst, p);
    for (guint other = 0; ok && other < src->layout.n_planes; other++)
      ok = clp_validate_apart(written, clp_plane_region("src", src, other), FALSE, error);
    for (guint other = 0; ok && other < p; other++)
      ok = clp_validate_apart(written, clp_plane_region("another of its planes", dst, other), FALSE,
                              error);
  }
  return ok;
}

gboolean clp_validate_video_part(ClpContext *context, const char *name, const ClpVideoFrame *video,
                                 ClpAccess access, ClpFrame *part, GError **error) {
  ClpRect roi;
  return clp_validate_video(context, name, video, access, part, &roi, error) &&
         clp_narrow_video(name, part, roi, error);
}

gboolean clp_validate_video_pair(ClpContext *context, const ClpVideoFrame *src,
                                 const ClpVideoFrame *dst, ClpFrame *in, ClpFrame *out,
                                 GError **error) {
  if (!clp_validate_video_part(context, "src", src, CLP_ACCESS_READ, in, error) ||
      !clp_validate_video_part(context, "dst", dst, CLP_ACCESS_WRITE, out, error))
    return FALSE;
  if (src->format != dst->format || in->width != out->width || in->height != out->height)
    return clp_reject(error, "dst has another format or size than src. Make them the same.");
  return clp_validate_frames_apart(out, in, error);
}
