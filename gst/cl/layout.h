/* SPDX-License-Identifier: MIT */
/* Describes GStreamer's video formats to libclprim. Thread safety: any thread. */
#pragma once

#include <gst/video/video.h>

#include "common/image/frame.h"

/* The frame that `info` lays out in `mem`, from `offset` on. */
ClpFrame gst_cl_frame_from_info(const GstVideoInfo *info, cl_mem mem, size_t offset);
