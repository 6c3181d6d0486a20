/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {"operation=open shape=rect size=7",
                                       "operation=black-hat shape=ellipse size=5", NULL};

const Subject clmorphology_subjects[] = {
    {
        .name = "clmorphology",
        .reference = ref_morphology,
        .launch = "clmorphology operation=open size=7",
        .settings = settings,
        .animation = {"size", {8, 13}},
        .has_channels = TRUE,
    },
    {.name = "clmorphology-wide",
     .launch = "clmorphology operation=top-hat size=101",
     .is_slow = TRUE},
    {0},
};
