/* SPDX-License-Identifier: MIT */
#include "subjects.h"

#include <gst/check/gstcheck.h>

static const char *const settings[] = {
    "bins=0", "bins=256", "bins=7 roi-width=3 roi-height=5", "bins=1000", NULL,
};

static void check_meta(const char *given, const TestImage *input, GstSample *output) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(gst_sample_get_buffer(output), "GstCLStatsMeta");
  fail_unless(meta != NULL);
  ref_assert_stats(given, input, gst_custom_meta_get_structure(meta));
}

const Subject clstats_subjects[] = {
    {
        .name = "clstats",
        .reference = ref_identity,
        .check = check_meta,
        .launch = "clstats bins=16",
        .settings = settings,
        .passes_through = TRUE,
    },
    {0},
};
