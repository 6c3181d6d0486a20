/* SPDX-License-Identifier: MIT */
#include "frames.h"

static ClpFormat format_of(const TestImage *image) {
  switch (GST_VIDEO_INFO_FORMAT(&image->info)) {
  case GST_VIDEO_FORMAT_GRAY8:
    return CLP_FORMAT_GRAY8;
  case GST_VIDEO_FORMAT_GRAY16_LE:
    return CLP_FORMAT_GRAY16;
  case GST_VIDEO_FORMAT_RGB:
    return CLP_FORMAT_RGB8;
  case GST_VIDEO_FORMAT_NV12:
    return CLP_FORMAT_NV12;
  case GST_VIDEO_FORMAT_I420:
    return CLP_FORMAT_I420;
  default:
    g_error("add %s to format_of()", GST_VIDEO_INFO_NAME(&image->info));
  }
}

Mirror *mirror_of(const TestImage *image, TestLayout layout, ClpVideoFrame *frame) {
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(image, layout);
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  Mirror *mirror = mirror_new(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, mirror->host, mirror->size);
  mirror_upload(mirror);
  *frame = (ClpVideoFrame){format_of(image), image->info.width, image->info.height,
                           .plane[0].mem = mirror->mem, .chroma_site = CLP_CHROMA_CENTRE};
  for (guint p = 0; layout != TEST_LAYOUT_TIGHT && p < meta->n_planes; p++)
    frame->plane[p] = (ClpPlane){mirror->mem, meta->offset[p], meta->stride[p]};
  return mirror;
}

TestImage *image_in(const Mirror *mirror, const TestImage *like, TestLayout layout) {
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(like, layout);
  g_autofree void *bytes = mirror_download(mirror);
  gst_buffer_fill(buffer, 0, bytes, mirror->size);
  return test_image_from_buffer(&like->info, buffer);
}

ClpVideoFrame frame_of(const ClpImage *image) {
  return (ClpVideoFrame){image->format,
                         image->width,
                         image->height,
                         {{image->mem, image->offset, image->stride}},
                         .roi = image->roi};
}

void assert_refused(gboolean ok, const char *name) {
  g_autoptr(GError) error = g_steal_pointer(&rig_error);
  fail_unless(!ok && g_error_matches(error, CLP_ERROR, CLP_ERROR_ARGUMENT) &&
                  g_str_has_prefix(error->message, name),
              "a bad %s gave: %s", name, error ? error->message : "no error");
}
