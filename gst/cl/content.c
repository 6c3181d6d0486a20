/* SPDX-License-Identifier: MIT */
#include "content.h"

#include "layout.h"

gboolean gst_cl_content_from_video_caps(GstCLContent *content, const GstCaps *caps) {
  GstVideoInfo info;
  if (!gst_cl_video_info_from_caps(&info, caps))
    return FALSE;
  *content = (GstCLContent){
      .frame = gst_cl_frame_from_info(&info, NULL, 0),
      .size = info.size,
      .format = GST_VIDEO_INFO_FORMAT(&info),
      .colorimetry = info.colorimetry,
      .chroma_site = info.chroma_site,
      .pixel_aspect = info.par_n > 0 ? (double)info.par_n / info.par_d : 1,
      .field_order = GST_VIDEO_INFO_FIELD_ORDER(&info),
      .mixed = info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED,
  };
  /* GStreamer makes no room for that row in P010 and P016. */
  ClpRaster last = clp_frame_plane(&content->frame, content->frame.layout.n_planes - 1);
  content->size = MAX(info.size, last.plane.offset + last.plane.stride * last.height);
  content->extra_row = content->size - info.size;
  return TRUE;
}

gboolean gst_cl_content_equal(const GstCLContent *a, const GstCLContent *b) {
  const ClpFrame *first = &a->frame, *second = &b->frame;
  gboolean same = a->format == b->format && a->size == b->size && first->width == second->width &&
                  first->height == second->height &&
                  first->layout.interlaced == second->layout.interlaced &&
                  a->chroma_site == b->chroma_site &&
                  gst_video_colorimetry_is_equal(&a->colorimetry, &b->colorimetry);
  for (guint p = 0; same && p < first->layout.n_planes; p++)
    same = first->plane[p].offset == second->plane[p].offset &&
           first->plane[p].stride == second->plane[p].stride;
  return same;
}

ClpFrame gst_cl_content_in(const GstCLContent *content, cl_mem mem, size_t offset) {
  ClpFrame frame = content->frame;
  for (guint p = 0; p < frame.layout.n_planes; p++) {
    frame.plane[p].mem = mem;
    frame.plane[p].offset += offset;
  }
  return frame;
}

void gst_cl_content_add_video_meta(const GstCLContent *content, GstBuffer *buffer) {
  const ClpFrame *frame = &content->frame;
  gsize offset[GST_VIDEO_MAX_PLANES] = {0};
  int stride[GST_VIDEO_MAX_PLANES] = {0};
  for (guint p = 0; p < frame->layout.n_planes; p++) {
    offset[p] = frame->plane[p].offset;
    stride[p] = (int)frame->plane[p].stride;
  }
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, content->format, frame->width,
                                 frame->height, frame->layout.n_planes, offset, stride);
}
