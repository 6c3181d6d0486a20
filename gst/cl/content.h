/* SPDX-License-Identifier: MIT */
/* What the bytes of a buffer are, as its caps describe them. A plain value. */
#pragma once

#include <gst/video/video.h>

#include "common/image/frame.h"

typedef struct {
  ClpFrame frame; /* its planes have the default offsets and strides, and no memory */
  gsize size;
  gsize extra_row; /* bytes of `size` that GStreamer leaves out: a last row of interlaced chroma */

  /* All zero for what is not video/x-raw, such as a Bayer mosaic or a tensor. */
  GstVideoFormat format;
  GstVideoColorimetry colorimetry;
  GstVideoChromaSite chroma_site;
  double pixel_aspect;
  GstVideoFieldOrder field_order;
  gboolean mixed; /* each buffer's flags say whether it is interlaced */
} GstCLContent;

gboolean gst_cl_content_from_video_caps(GstCLContent *content, const GstCaps *caps);

/* Whether the same bytes are the same picture under both. */
gboolean gst_cl_content_equal(const GstCLContent *a, const GstCLContent *b);

/* The frame as it lies in `mem`, from `offset` on. */
ClpFrame gst_cl_content_in(const GstCLContent *content, cl_mem mem, size_t offset);

void gst_cl_content_add_video_meta(const GstCLContent *content, GstBuffer *buffer);
