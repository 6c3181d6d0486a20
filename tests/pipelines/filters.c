/* SPDX-License-Identifier: MIT */
#include "filters.h"

#define CURVE "points=0:0,64:100,255:255"

#define MIRROR "float4 pixel(Frame f, int x, int y) { return read_pixel(f, f.width - 1 - x, y); }"

/* Where chroma is subsampled, the width must be even. */
static void ref_mirror(const RefJob *job) {
  for (int c = 0; c < job->input->n_components; c++) {
    const TestComponent *plane = &job->input->components[c];
    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++)
        *test_image_at(job->output, c, x, y) =
            *test_image_at(job->input, c, plane->width - 1 - x, y);
  }
}

const Filter filters[] = {
    {"clthreshold mode=trunc threshold=140", .reference = ref_threshold},
    {"clthreshold method=otsu mode=to-zero", .reference = ref_threshold},
    {"cllut " CURVE, .reference = ref_lut},
    {"clhisteq", .reference = ref_histeq},
    {"cllevels auto=true", .reference = ref_levels},
    {"clcolormap palette=iron", .reference = ref_colormap},
    {"clthreshold method=mean block-size=9 mode=to-zero", .reference = ref_threshold},
    {"clclahe tiles-x=3 tiles-y=2", .reference = ref_clahe},
    {"clstats bins=16", .reference = ref_identity, .passes_through = TRUE},
    {"clkernel source=\"" MIRROR "\"", .reference = ref_mirror},
};
const int n_filters = G_N_ELEMENTS(filters);

static void ref_main_chain(const RefJob *job) {
  g_autoptr(TestImage) equalized = test_image_copy(job->input);
  g_autoptr(TestImage) curved = test_image_copy(job->input);
  ref_histeq(&(RefJob){"", job->input, equalized, job->tie_side});
  ref_lut(&(RefJob){CURVE, equalized, curved, job->tie_side});
  ref_threshold(&(RefJob){"mode=to-zero", curved, job->output, job->tie_side});
}

const Filter main_chain = {"clhisteq ! cllut " CURVE " ! clthreshold mode=to-zero",
                           .reference = ref_main_chain};
const Filter fixed_threshold = {"clthreshold mode=trunc threshold=140", .reference = ref_threshold};

TestImage *filter_expect(const Filter *filter, const TestImage *input) {
  TestImage *output = test_image_copy(input);
  filter->reference(&(RefJob){filter->launch, input, output, .tie_side = 0});
  return output;
}

void filter_assert_output(const Filter *filter, const TestImage *input, const TestImage *actual) {
  ref_assert_output(filter->reference, filter->launch, input, actual);
}
