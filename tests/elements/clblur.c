/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const gaussian[] = {"sigma=2", "sigma=17", "sigma=0.7", NULL};
static const char *const means[] = {"method=box size=5", "method=bilateral size=7 sigma-color=40",
                                    NULL};
static const char *const median[] = {"method=median size=5", NULL};

const Subject clblur_subjects[] = {
    {
        .name = "clblur",
        .reference = ref_blur,
        .tolerance = 1,
        .launch = "clblur",
        .settings = gaussian,
        .animation = {"sigma", {1.8, 4}},
        .has_channels = TRUE,
    },
    {.name = "clblur-means", .reference = ref_blur, .tolerance = 1, .settings = means},
    {.name = "clblur-median", .reference = ref_blur, .settings = median},
    {.name = "clblur-wide", .launch = "clblur sigma=17", .is_slow = TRUE},
    {0},
};
