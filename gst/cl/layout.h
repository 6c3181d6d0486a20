/* SPDX-License-Identifier: MIT */
/* Describes GStreamer's video formats to libclprim. Thread safety: any thread. */
#pragma once

#include <gst/video/video.h>

#include "common/image/frame.h"

/* As gst_video_info_from_caps(), which loses the chroma site of caps that have no colorimetry. */
gboolean gst_cl_video_info_from_caps(GstVideoInfo *info, const GstCaps *caps);

/* The frame that `info` lays out in `mem`, from `offset` on. */
ClpFrame gst_cl_frame_from_info(const GstVideoInfo *info, cl_mem mem, size_t offset);
