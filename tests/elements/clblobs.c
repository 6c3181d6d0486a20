/* SPDX-License-Identifier: MIT */
#include "ref-blobs.h"
#include "ref-gray.h"
#include "subjects.h"

#include <gst/check/gstcheck.h>

static const char *const settings[] = {
    "connectivity=8",
    "connectivity=4 min-area=2 max-blobs=3",
    NULL,
};

static void check_regions(const char *given, const TestImage *input, GstSample *output) {
  TestComponent luma = ref_luma(input);
  g_autoptr(GArray) blobs =
      ref_blobs(&luma, input->black, (int)ref_number(given, "connectivity", 8), NULL);
  g_free(luma.samples);
  guint count = MIN(ref_count_blobs(blobs, (guint)ref_number(given, "min-area", 1)),
                    (guint)ref_number(given, "max-blobs", 256));
  g_autoptr(GPtrArray) regions = ref_regions(gst_sample_get_buffer(output), "blob");
  fail_unless_equals_int(regions->len, count);
  for (guint i = 0; i < count; i++)
    ref_assert_region(regions->pdata[i], &g_array_index(blobs, RefBlob, i));
}

const Subject clblobs_subjects[] = {
    {
        .name = "clblobs",
        .reference = ref_identity,
        .check = check_regions,
        /* So that the list is not mistaken for one of the tests' small frames. */
        .launch = "clblobs max-blobs=16",
        .settings = settings,
        .passes_through = TRUE,
    },
    {0},
};
