/* SPDX-License-Identifier: MIT */
#include "subjects.h"

#include <math.h>

/* One function that either inverts or returns its input, so that each format builds once. */
#define KERNEL_SOURCE                                                                              \
  "source=\"float4 pixel(Frame frame, int x, int y) { float4 c = read_pixel(frame, x, y);"         \
  " return param(frame, invert, 0.0f) > 0.0f ? (float4)(1.0f - c.xyz, c.w) : c; }\""

static const char *const settings[] = {
    KERNEL_SOURCE " params=p,invert=1",
    KERNEL_SOURCE " params=p,invert=0",
    NULL,
};

/* Inverting R, G and B mirrors Y between black and white, and chroma around neutral. */
static void invert_or_keep(const RefJob *job) {
  const TestImage *input = job->input;

  ref_identity(job);
  if (!ref_is(job->settings, "params", "p,invert=1"))
    return;
  for (int c = 0; c < input->n_colours; c++) {
    const gboolean chroma = c > 0 && GST_VIDEO_INFO_IS_YUV(&input->info);
    const int sum = chroma ? input->maximum + 1 : input->black + input->white;
    for (gsize i = 0; i < test_component_size(&input->components[c]); i++) {
      const int level = sum - input->components[c].samples[i];
      job->output->components[c].samples[i] =
          lrint(ref_pass_on(job, CLAMP(level, 0, input->maximum)));
    }
  }
}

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

#define TRAIL                                                                                      \
  "float4 pixel(Frame f, int x, int y) { return (read_pixel(f, x, y) + read_previous(f, x, y)) / " \
  "2; }"

const Subject clkernel_subjects[] = {
    {
        .name = "clkernel",
        .reference = invert_or_keep,
        .settings = settings,
        .every_format = TRUE,
    },
    {
        .name = "clkernel-mirror",
        .reference = ref_mirror,
        .launch = "clkernel source=\"" MIRROR "\"",
    },
    {.name = "clkernel-trail",
     .launch = "clkernel source=\"" TRAIL "\"",
     .stateful = TRUE,
     .is_slow = TRUE},
    {0},
};
