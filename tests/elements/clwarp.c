/* SPDX-License-Identifier: MIT */
#include "subjects.h"

/* The first is gentle enough for a CPU's windows, and the second makes it gather. Neither needs a
 * kernel of its own; tests/warp has the other methods. */
static const char *const warps[] = {
    "k1=-0.1 k2=0.02 angle=1 border-color=0xff000000",
    "k1=0.2 k2=0 angle=-33 border-color=0x80ff4020",
    NULL,
};

const Subject clwarp_subjects[] = {
    {
        .name = "clwarp",
        .reference = ref_warp,
        .tolerance = 1,
        .launch = "clwarp k1=-0.1 angle=3",
        .settings = warps,
        .animation = {"k1", {-0.15, 0}},
        .moves_regions = TRUE,
    },
    {0},
};
