/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {"method=sobel gain=0.5",
                                       "method=canny low-threshold=60 high-threshold=25", NULL};

const Subject cledges_subjects[] = {
    {
        .name = "cledges",
        .reference = ref_edges,
        .launch = "cledges",
        .settings = settings,
        .animation = {"gain", {0.25, 3}},
        .has_channels = TRUE,
    },
    {.name = "cledges-canny", .launch = "cledges method=canny", .is_slow = TRUE},
    {0},
};
