/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "auto=true",
    "auto=false black={0.2} white={0.7} gamma=2.2",
    "black=-1 white=-1",
    "black={0.1} white={0.5} gamma=1",
    "black={0.8} white={0.3} max-gain=1.5",
    "auto=true tail=12.5 gamma=0.6 max-gain=4",
    "auto=true tail=0 roi-width=3 roi-height=5",
    NULL,
};

const Subject cllevels_subjects[] = {
    {
        .name = "cllevels",
        .reference = ref_levels,
        .launch = "cllevels auto=true",
        .settings = settings,
        .animation = {"gamma", {0.5, 2}},
        .has_channels = TRUE,
    },
    /* Their pixels are checked in behaviour/channels.c. */
    {.name = "cllevels-brightness", .launch = "cllevels auto=true channels=brightness"},
    {.name = "cllevels-rgb", .launch = "cllevels auto=true channels=rgb"},
    {0},
};
