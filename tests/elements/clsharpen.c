/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {"sigma=1.5", "sigma=2.2 amount=3 threshold=12", NULL};

const Subject clsharpen_subjects[] = {
    {
        .name = "clsharpen",
        .reference = ref_sharpen,
        .tolerance = 1,
        .jumps = TRUE,
        .launch = "clsharpen sigma=1.5",
        .settings = settings,
        .animation = {"amount", {0.5, 4}},
        .has_channels = TRUE,
    },
    {0},
};
