/* SPDX-License-Identifier: MIT */
/* channels=brightness and channels=rgb. */
#include "ref-colour.h"
#include "ref-gray.h"

#include <math.h>

/* The pixels that share one sample of the second and third component. Edge pixels repeat. */
typedef struct {
  gsize pixels[4];
  int count;
} Site;

static Site site_at(const TestImage *image, gsize index) {
  const GstVideoInfo *info = &image->info;
  const int x = (int)(index % image->components[1].width);
  const int y = (int)(index / image->components[1].width);
  const int columns = 1 << info->finfo->w_sub[1], rows = 1 << info->finfo->h_sub[1];
  Site site = {0};
  for (int i = 0; i < columns * rows; i++) {
    const int row = rows == 1 ? y
                              : test_row_under_chroma(y, i / columns, info->height,
                                                      GST_VIDEO_INFO_IS_INTERLACED(info));
    site.pixels[site.count++] =
        (gsize)row * info->width + MIN(x * columns + i % columns, info->width - 1);
  }
  return site;
}

static double mean_of(const guint16 *samples, Site site) {
  double sum = 0;
  for (int i = 0; i < site.count; i++)
    sum += samples[site.pixels[i]];
  return sum / site.count;
}

/* A gray of that luma, from 0 to 1. */
static double gray_of(const TestImage *image, double luma) {
  return (luma - image->black) / (image->white - image->black);
}

/* `colour` is R, G and B, whose gray goes from `before` to `after`. */
static void follow_gray(double colour[3], double before, double after) {
  const double top = fmax(1, fmax(colour[0], fmax(colour[1], colour[2])));
  const double bottom = fmin(0, fmin(colour[0], fmin(colour[1], colour[2])));
  double gain = before > 0 ? after / before : 1;
  for (int c = 0; c < 3; c++)
    if (fabs(colour[c] - before) > 1e-9)
      gain = fmin(gain, ((colour[c] > before ? top : bottom) - after) / (colour[c] - before));
  for (int c = 0; c < 3; c++)
    colour[c] = after + fmax(gain, 0) * (colour[c] - before);
}

static guint16 level_of(const TestImage *image, double value) {
  return (guint16)lrint(CLAMP(value, 0, image->maximum));
}

void ref_for_brightness(const RefJob *job, RefGrayFunction function) {
  const TestImage *input = job->input;
  const gboolean is_rgb = GST_VIDEO_INFO_IS_RGB(&input->info);
  const TestComponent luma = ref_luma(input);
  g_autofree guint16 *changed = g_new(guint16, test_component_size(&luma));
  RefGray gray = ref_gray_of_component(job, 0);

  gray.input = &luma;
  function(&gray, changed);
  memcpy(job->output->components[0].samples, changed, test_component_size(&luma) * sizeof *changed);
  for (gsize i = 0; i < test_component_size(&input->components[1]); i++) {
    const Site site = site_at(input, i);
    double colour[] = {mean_of(input->components[0].samples, site), input->components[1].samples[i],
                       input->components[2].samples[i]};
    ref_to_rgb(&input->info, colour);
    follow_gray(colour, gray_of(input, mean_of(luma.samples, site)),
                gray_of(input, mean_of(changed, site)));
    ref_from_rgb(&input->info, colour);
    for (int c = is_rgb ? 0 : 1; c < 3; c++)
      job->output->components[c].samples[i] = level_of(input, colour[c]);
  }
  g_free(luma.samples);
}

/* Three planes of the frame's size and depth. */
static TestImage *new_rgb(const TestImage *yuv) {
  TestImage *rgb = test_image_new(GST_VIDEO_FORMAT_RGB, yuv->info.width, yuv->info.height);
  rgb->maximum = rgb->white = yuv->maximum;
  return rgb;
}

static void colour_of(const TestImage *yuv, gsize pixel, gsize site, double colour[3]) {
  for (int c = 0; c < 3; c++)
    colour[c] = yuv->components[c].samples[c == 0 ? pixel : site];
  ref_to_rgb(&yuv->info, colour);
  for (int c = 0; c < 3; c++)
    colour[c] = CLAMP(colour[c], 0, 1) * yuv->maximum;
}

static gboolean has_tie(const TestImage *yuv, gsize index) {
  const Site site = site_at(yuv, index);
  for (int i = 0; i < 3 * site.count; i++) {
    double colour[3];
    colour_of(yuv, site.pixels[i / 3], index, colour);
    if (fabs(colour[i % 3] - floor(colour[i % 3]) - 0.5) < REF_TIE_MARGIN)
      return TRUE;
  }
  return FALSE;
}

void ref_avoid_rgb_ties(TestImage *yuv) {
  for (gsize i = 0; i < test_component_size(&yuv->components[1]); i++)
    while (has_tie(yuv, i))
      for (int c = 1; c < 3; c++)
        yuv->components[c].samples[i] = (yuv->components[c].samples[i] + 1) & yuv->maximum;
}

void ref_for_rgb_of_yuv(const RefJob *job, RefGrayFunction function) {
  const TestImage *input = job->input;
  g_autoptr(TestImage) rgb = new_rgb(input);
  g_autoptr(TestImage) changed = new_rgb(input);
  const RefJob on_rgb = {job->settings, rgb, changed, job->tie_side};

  for (gsize i = 0; i < test_component_size(&input->components[1]); i++) {
    const Site site = site_at(input, i);
    for (int p = 0; p < site.count; p++) {
      double colour[3];
      colour_of(input, site.pixels[p], i, colour);
      for (int c = 0; c < 3; c++)
        rgb->components[c].samples[site.pixels[p]] = level_of(input, colour[c]);
    }
  }
  for (int c = 0; c < 3; c++) {
    const RefGray gray = ref_gray_of_component(&on_rgb, c);
    function(&gray, changed->components[c].samples);
  }
  for (gsize i = 0; i < test_component_size(&input->components[1]); i++) {
    const Site site = site_at(input, i);
    double u = 0, v = 0;
    for (int p = 0; p < site.count; p++) {
      double colour[3];
      for (int c = 0; c < 3; c++)
        colour[c] = (double)changed->components[c].samples[site.pixels[p]] / input->maximum;
      ref_from_rgb(&input->info, colour);
      job->output->components[0].samples[site.pixels[p]] = level_of(input, colour[0]);
      u += colour[1];
      v += colour[2];
    }
    job->output->components[1].samples[i] = level_of(input, u / site.count);
    job->output->components[2].samples[i] = level_of(input, v / site.count);
  }
}
