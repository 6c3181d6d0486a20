/* SPDX-License-Identifier: MIT */
#include "ref-blobs.h"
#include "subjects.h"
#include "test-content.h"

#include <gst/check/gstcheck.h>

static const char *const video_settings[] = {"threshold=4", "learning-rate=0.5 min-area=1", NULL};
static const char *const mask_settings[] = {"output=mask learning-rate=0.5 min-area=1", NULL};
static const GstVideoFormat mask_formats[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_UNKNOWN};

/* Nothing moves in a first frame. tests/regions has the later ones. */
static void check_no_region(G_GNUC_UNUSED const char *given, G_GNUC_UNUSED const TestImage *input,
                            GstSample *output) {
  g_autoptr(GPtrArray) regions = ref_regions(gst_sample_get_buffer(output), "motion");
  fail_unless_equals_int(regions->len, 0);
}

static void ref_empty_mask(const RefJob *job) {
  test_image_fill_level(job->output, 0);
}

const Subject clmotion_subjects[] = {
    {
        .name = "clmotion",
        .reference = ref_identity,
        .check = check_no_region,
        .launch = "clmotion",
        .settings = video_settings,
        .passes_through = TRUE,
        .stateful = TRUE,
    },
    {
        .name = "clmotion-mask",
        .reference = ref_empty_mask,
        .check = check_no_region,
        .launch = "clmotion output=mask",
        .settings = mask_settings,
        .output_formats = mask_formats,
        .stateful = TRUE,
    },
    {0},
};
