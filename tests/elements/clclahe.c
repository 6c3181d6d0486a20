/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "tiles-x=3 tiles-y=2",
    "tiles-x=2 tiles-y=1 clip-limit=0 bits=7",
    "tiles-x=8 tiles-y=8 clip-limit=40 bits=12",
    "tiles-x=1 tiles-y=4 clip-limit=0.5 bits=-1",
    NULL,
};

const Subject clclahe_subjects[] = {
    {
        .name = "clclahe",
        .reference = ref_clahe,
        .launch = "clclahe tiles-x=3 tiles-y=2",
        .settings = settings,
        .animation = {"clip-limit", {1, 30}},
        .has_channels = TRUE,
    },
    {0},
};
