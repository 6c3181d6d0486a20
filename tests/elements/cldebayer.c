/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "pattern=grbg method=malvar white-balance=manual gain=1 red-gain=1 transfer=none",
    "pattern=bggr method=directional white-balance=auto gain=0.9 transfer=srgb",
    NULL,
};

static const GstVideoFormat inputs[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_BE, 0};
static const GstVideoFormat outputs[] = {GST_VIDEO_FORMAT_BGRx, GST_VIDEO_FORMAT_NV12, 0};

/* Bayer caps, and the other patterns, methods and formats, are in tests/raw. */
const Subject cldebayer_subjects[] = {
    {
        .name = "cldebayer",
        .reference = ref_debayer,
        .tolerance = 1,
        .launch = "cldebayer pattern=grbg white-balance=auto",
        .settings = settings,
        .animation = {"red-gain", {0.7, 2}},
        .input_formats = inputs,
        .output_formats = outputs,
    },
    {0},
};
