/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "points=0:0,{0.25}:{0.4},{1}:{1}",
    "points={0.1}:{0.9},{0.3}:7,{0.8}:200 curve=step",
    "points={0.9}:{0.8},{0.1}:9,{0.3}:{0.6},{0.5}:{0.5},{0.6}:{0.5} curve=cubic",
    "points=0:{1},{1}:0 strength=0.3",
    "points=0:0,{0.5}:65535 curve=linear strength=0.5",
    "points={0.5}:77 strength=1",
    "strength=1",
    NULL,
};

const Subject cllut_subjects[] = {
    {
        .name = "cllut",
        .reference = ref_lut,
        .launch = "cllut points=0:0,64:100,255:255",
        .settings = settings,
        .animation = {"strength", {0.25, 0.75}},
        .every_format = TRUE,
    },
    {0},
};
