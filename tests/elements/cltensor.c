/* SPDX-License-Identifier: MIT */
#include "subjects.h"

static const char *const settings[] = {
    "width=70 height=44 mean=0.485,0.456,0.406 std=0.229,0.224,0.225 fit=letterbox layout=nchw "
    "order=rgb type=float32 method=bilinear",
    "width=33 height=50 fit=crop layout=nhwc order=bgr type=float16 method=area",
    NULL,
};

/* The convert suite has every format. */
static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGBA,
                                         GST_VIDEO_FORMAT_UNKNOWN};

const Subject cltensor_subjects[] = {
    {
        .name = "cltensor",
        .check = ref_assert_tensor,
        .input_formats = formats,
        .launch = "cltensor width=40 height=40",
        .settings = settings,
        .animation = {"pad-value", {0, 200}},
        .output_caps = "other/tensors",
    },
    {0},
};
