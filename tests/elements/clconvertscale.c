/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const scaling[] = {
    "method=bilinear add-borders=false",
    "method=lanczos video-direction=90r border-color=0x80ff4020 add-borders=true",
    NULL,
};

static void other_size(G_GNUC_UNUSED const char *settings, const TestImage *input, int *width,
                       int *height) {
  *width = input->info.width * 5 / 8 + 2;
  *height = MIN(input->info.height * 7 / 6 + 1, 2000);
}

/* The convert suite has every format. */
static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGBA,
                                         GST_VIDEO_FORMAT_UNKNOWN};

const Subject clconvertscale_subjects[] = {
    {
        .name = "clconvertscale",
        .reference = ref_convert,
        .tolerance = 1,
        .input_formats = formats,
        .launch = "clconvertscale video-direction=180",
        .settings = scaling,
        .output_size = other_size,
        .moves_regions = TRUE,
    },
    {0},
};
