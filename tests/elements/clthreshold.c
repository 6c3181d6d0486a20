/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const fixed_settings[] = {
    "mode=binary",
    "mode=outside threshold={0.3} upper-threshold={0.6}",
    "mode=binary-inv threshold={0.4} high-value={0.7} low-value=3",
    "mode=trunc threshold={0.6}",
    "mode=to-zero threshold={0.35}",
    "mode=to-zero-inv threshold={0.55} low-value=200",
    "mode=raise threshold={0.45}",
    "mode=range threshold={0.25} upper-threshold={0.5} high-value=65535",
    "mode=range threshold=0 upper-threshold=-1",
    "mode=trunc threshold=65535",
    NULL,
};

static const char *const auto_settings[] = {
    "method=otsu mode=to-zero",
    "method=triangle mode=binary",
    "method=otsu mode=binary-inv roi-y=0 roi-width=3 roi-height=5",
    "method=triangle mode=trunc",
    NULL,
};

static const char *const local_settings[] = {
    "method=mean",
    "method=sauvola block-size=5 mode=to-zero",
    "method=mean block-size=3 offset=-2 mode=trunc",
    "method=mean block-size=255 offset=40 mode=raise",
    "method=sauvola block-size=101 k=0.05 mode=binary-inv",
    "method=mean block-size=9 offset=0 mode=outside upper-threshold={0.7}",
    NULL,
};

const Subject clthreshold_subjects[] = {
    {
        .name = "clthreshold",
        .reference = ref_threshold,
        .launch = "clthreshold mode=trunc threshold=140",
        .settings = fixed_settings,
        .animation = {"threshold", {60, 140}},
        .has_channels = TRUE,
    },
    {
        .name = "clthreshold-auto",
        .reference = ref_threshold,
        .launch = "clthreshold method=otsu mode=to-zero",
        .settings = auto_settings,
        .animation = {"low-value", {9, 50}},
        .has_channels = TRUE,
    },
    {
        .name = "clthreshold-local",
        .reference = ref_threshold,
        .launch = "clthreshold method=mean block-size=9 mode=to-zero",
        .settings = local_settings,
        .animation = {"block-size", {3, 15}},
        .has_channels = TRUE,
    },
    {0},
};
