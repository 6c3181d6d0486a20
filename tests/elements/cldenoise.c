/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "noise=12 strength=1",
    "noise=20 strength=3",
    NULL,
};

const Subject cldenoise_subjects[] = {
    {
        .name = "cldenoise",
        .reference = ref_denoise,
        .tolerance = 1,
        .launch = "cldenoise noise=12",
        .settings = settings,
        .animation = {"strength", {0.5, 2}},
        .stateful = TRUE,
    },
    {.name = "cldenoise-estimating", .launch = "cldenoise", .stateful = TRUE, .is_slow = TRUE},
    {0},
};
