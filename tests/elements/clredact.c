/* SPDX-License-Identifier: MIT */
#include "subjects.h"

/* The shared suites put a face on some frames, which the reference is not told of. */
#define BOXES "roi-type=plate rectangles=\"-3,-2,9,7;5,3,41,30;30,11,9,500;60,1,1,1\""

static const char *const settings[] = {
    BOXES " method=pixelate invert=false cells=6",
    BOXES " method=blur invert=true cells=5",
    BOXES " method=fill invert=false color=0x80ff4020",
    NULL,
};

const Subject clredact_subjects[] = {
    {
        .name = "clredact",
        .reference = ref_redact,
        .tolerance = 1,
        .launch = "clredact " BOXES,
        .settings = settings,
        .animation = {"margin", {0, 50}},
    },
    {.name = "clredact-blur", .launch = "clredact method=blur " BOXES, .is_slow = TRUE},
    {0},
};
