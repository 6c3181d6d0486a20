/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <math.h>

RefGray ref_gray_of_component(const RefJob *job, int component) {
  const GstVideoInfo *info = &job->input->info;
  const double x = ref_number(job->settings, "roi-x", 0);
  const double y = ref_number(job->settings, "roi-y", 0);
  const double width = ref_number(job->settings, "roi-width", 0);
  const double height = ref_number(job->settings, "roi-height", 0);
  const double across = 1 << info->finfo->w_sub[component];
  const double down = 1 << info->finfo->h_sub[component];
  RefGray gray = {.job = job, .input = &job->input->components[component]};

  gray.right = gray.input->width;
  gray.bottom = gray.input->height;
  if (x >= info->width || y >= info->height)
    return gray;

  gray.left = (int)floor(x / across);
  gray.top = (int)floor(y / down);
  if (width > 0)
    gray.right = (int)fmin(gray.right, ceil((x + width) / across));
  if (height > 0)
    gray.bottom = (int)fmin(gray.bottom, ceil((y + height) / down));
  return gray;
}

TestComponent ref_luma(const TestImage *image) {
  const TestComponent *in = image->components;
  const gboolean is_rgb = GST_VIDEO_INFO_IS_RGB(&image->info);
  TestComponent luma = in[0];

  luma.samples = g_new(guint16, test_component_size(&luma));
  for (gsize i = 0; i < test_component_size(&luma); i++)
    luma.samples[i] = is_rgb ? (9798U * in[0].samples[i] + 19235U * in[1].samples[i] +
                                3735U * in[2].samples[i] + 16384) >>
                                   15
                             : in[0].samples[i];
  return luma;
}

static void for_rgb_luma(const RefJob *job, RefGrayFunction function, gboolean mask) {
  const TestComponent luma = ref_luma(job->input);
  g_autofree guint16 *changed = g_new(guint16, test_component_size(&luma));
  RefGray gray = ref_gray_of_component(job, 0);

  gray.input = &luma;
  function(&gray, changed);
  for (int c = 0; c < 3; c++) {
    guint16 *samples = job->output->components[c].samples;
    for (gsize i = 0; i < test_component_size(&luma); i++) {
      const int shifted = samples[i] + changed[i] - luma.samples[i];
      samples[i] = mask ? changed[i] : CLAMP(shifted, 0, job->output->maximum);
    }
  }
  g_free(luma.samples);
}

void ref_for_channels(const RefJob *job, RefGrayFunction function, gboolean mask) {
  const gboolean rgb = ref_is(job->settings, "channels", "rgb");
  const gboolean each = rgb || ref_is(job->settings, "channels", "each");

  ref_identity(job);
  if (rgb && GST_VIDEO_INFO_IS_YUV(&job->input->info)) {
    ref_for_rgb_of_yuv(job, function);
    return;
  }
  if (ref_is(job->settings, "channels", "brightness") && job->input->n_colours == 3 && !mask) {
    ref_for_brightness(job, function);
    return;
  }
  if (!each && GST_VIDEO_INFO_IS_RGB(&job->input->info)) {
    for_rgb_luma(job, function, mask);
    return;
  }
  for (int c = 0; c < job->input->n_colours; c++) {
    const RefGray gray = ref_gray_of_component(job, c);
    guint16 *output = job->output->components[c].samples;
    if (each || c == 0)
      function(&gray, output);
    else if (mask)
      for (gsize i = 0; i < test_component_size(gray.input); i++)
        output[i] = (job->output->maximum + 1) / 2;
  }
}

gint64 *ref_histogram(const RefGray *gray) {
  gint64 *counts = g_new0(gint64, gray->job->input->maximum + 1);
  for (int y = gray->top; y < gray->bottom; y++)
    for (int x = gray->left; x < gray->right; x++)
      counts[gray->input->samples[(gsize)y * gray->input->width + x]]++;
  return counts;
}

gint64 ref_region_size(const RefGray *gray) {
  return (gint64)(gray->right - gray->left) * (gray->bottom - gray->top);
}

void ref_apply_table(const TestComponent *input, const int *table, guint16 *output) {
  for (gsize i = 0; i < test_component_size(input); i++)
    output[i] = table[input->samples[i]];
}

int *ref_new_table(const RefJob *job) {
  int *table = g_new(int, job->input->maximum + 1);
  for (int level = 0; level <= job->input->maximum; level++)
    table[level] = (int)lrint(ref_pass_on(job, level));
  return table;
}

int ref_mirror(int i, int size) {
  if (size == 1)
    return 0;
  while (i < 0 || i >= size)
    i = i < 0 ? -i : 2 * (size - 1) - i;
  return i;
}
