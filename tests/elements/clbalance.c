/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "white-balance=manual red-gain=1 blue-gain=1 brightness=0.1 contrast=0.8 hue=0.2 "
    "saturation=1.3",
    "white-balance=auto brightness=0 contrast=1 hue=0 saturation=1",
    "white-balance=manual red-gain=0.7 blue-gain=1.6 brightness=-0.1 contrast=1.2 hue=-0.6",
    NULL,
};

const Subject clbalance_subjects[] = {
    {
        .name = "clbalance",
        .reference = ref_balance,
        .tolerance = 1,
        .launch = "clbalance contrast=0.8 hue=0.2 red-gain=1.2",
        .settings = settings,
        .animation = {"saturation", {0.3, 1.8}},
    },
    {.name = "clbalance-auto",
     .launch = "clbalance white-balance=auto",
     .stateful = TRUE,
     .is_slow = TRUE},
    {0},
};
