/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "plateau=0",
    "plateau=1 linear=0.25 max-gain=3",
    "plateau=0.125 linear=0 max-gain=0",
    "linear=1",
    "max-gain=0.5",
    "roi-width=3 roi-height=5",
    NULL,
};

static const char *const smoothed_settings[] = {"smoothing=0.75", NULL};

const Subject clhisteq_subjects[] = {
    {
        .name = "clhisteq",
        .reference = ref_histeq,
        .launch = "clhisteq",
        .settings = settings,
        .animation = {"linear", {0.25, 0.75}},
        .has_channels = TRUE,
        .every_format = TRUE,
    },
    {
        .name = "clhisteq-smoothed",
        .reference = ref_histeq,
        .launch = "clhisteq smoothing=0.75",
        .settings = smoothed_settings,
        .input_formats = (const GstVideoFormat[]){GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_UNKNOWN},
        .stateful = TRUE,
    },
    {0},
};
