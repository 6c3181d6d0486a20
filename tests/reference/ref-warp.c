/* SPDX-License-Identifier: MIT */
/* Warps as docs/clwarp.md describes them, in doubles. Pixel centres lie at half-integers. */
#include "ref-warp.h"
#include "ref-colour.h"

#include <math.h>

static int shift_of(const GstVideoInfo *info, int c, int axis) {
  return (int)(axis ? info->finfo->h_sub[c] : info->finfo->w_sub[c]);
}

/* Where a component's first sample lies. */
static double origin_of(const GstVideoInfo *info, int c, int axis) {
  const guint cosited = axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;
  return shift_of(info, c, axis) && !(info->chroma_site & cosited) ? 1 : 0.5;
}

static double weight_at(int taps, double distance) {
  const double x = fabs(distance);
  if (taps < 4)
    return taps == 1 ? 1 : 1 - x;
  return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1 : -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2;
}

/* `field` is 0 or 1, or -1 for all rows. */
static double interpolate(const TestImage *image, int c, int taps, int field, const double at[2]) {
  const TestComponent *component = &image->components[c];
  const int step = field < 0 ? 1 : 2, first = field < 0 || component->height == 1 ? 0 : field;
  const int rows = (component->height - first + step - 1) / step;
  double x = (at[0] - origin_of(&image->info, c, 0)) / (1 << shift_of(&image->info, c, 0));
  double y = (at[1] - origin_of(&image->info, c, 1)) / (1 << shift_of(&image->info, c, 1));
  x = CLAMP(x, 0, component->width - 1);
  y = CLAMP((y - first) / step, 0, rows - 1);
  const int left = (int)floor(x + 1 - taps / 2.0), top = (int)floor(y + 1 - taps / 2.0);
  double sum = 0;
  for (int j = top; j < top + taps; j++)
    for (int i = left; i < left + taps; i++)
      sum += weight_at(taps, i - x) * weight_at(taps, j - y) *
             *test_image_at(image, c, CLAMP(i, 0, component->width - 1),
                            first + step * CLAMP(j, 0, rows - 1));
  return sum;
}

/* The picture fades into the border over one pixel of the input or the output, whichever is finer.
 * Chroma that lies beyond the last pixel of an odd size gets as much more room. */
static double share_inside(const RefJob *job, const RefWarp *warp, int c, int taps,
                           const double at[2]) {
  const GstVideoInfo *in = &job->input->info, *out = &job->output->info;
  const TestComponent *component = &job->output->components[c];
  double share = 1;
  for (int axis = 0; axis < 2; axis++) {
    const double from = axis ? in->height : in->width, to = axis ? out->height : out->width;
    const double last =
        (((axis ? component->height : component->width) - 1) << shift_of(out, c, axis)) +
        origin_of(out, c, axis);
    const double depth =
        fmin(at[axis], from - at[axis]) + fmax(last + 0.5 - to, 0) * fmax(from / to, 1);
    share *= isnan(at[axis]) ? 0
             : taps == 1     ? depth >= 0
                             : CLAMP(depth * warp->magnification + 0.5, 0, 1);
  }
  return share;
}

/* Component `c` and those on its grid. */
static void warp_grid(const RefJob *job, const RefWarp *warp, int c, const double border[4]) {
  const TestImage *input = job->input;
  TestImage *output = job->output;
  const GstVideoInfo *out = &output->info;
  const int taps = ref_is(job->settings, "method", "nearest-neighbour") ? 1
                   : ref_is(job->settings, "method", "catrom")          ? 4
                                                                        : 2;
  const gboolean converts =
      GST_VIDEO_INFO_FORMAT(&input->info) != GST_VIDEO_INFO_FORMAT(out) ||
      !gst_video_colorimetry_is_equal(&input->info.colorimetry, &out->colorimetry);
  for (int y = 0; y < output->components[c].height; y++) {
    for (int x = 0; x < output->components[c].width; x++) {
      double at[2] = {(x << shift_of(out, c, 0)) + origin_of(out, c, 0),
                      (y << shift_of(out, c, 1)) + origin_of(out, c, 1)};
      warp->find_source(warp->data, at);
      const double share = share_inside(job, warp, c, taps, at);
      const int field = GST_VIDEO_INFO_IS_INTERLACED(out) ? y % 2 : -1;
      double colour[4] = {0};
      for (int k = 0; share > 0 && k < input->n_components; k++)
        colour[k] = interpolate(input, k, taps, field, at);
      if (converts)
        ref_change_colour(&input->info, out, 1000, colour);
      colour[3] = output->maximum * (input->n_components == 4 ? colour[3] / input->maximum : 1);
      for (int k = 0; k < output->n_components; k++) {
        const double level = colour[k] * share + border[k] * (1 - share);
        if (shift_of(out, k, 0) == shift_of(out, c, 0))
          *test_image_at(output, k, x, y) =
              ref_round_inexact(job, CLAMP(level, 0, output->maximum));
      }
    }
  }
}

void ref_warp_with(const RefJob *job, const RefWarp *warp) {
  const guint argb = (guint)ref_number(job->settings, "border-color", 0xff000000);
  double border[] = {(argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0, (argb & 255) / 255.0,
                     (argb >> 24) / 255.0 * job->output->maximum};
  ref_from_rgb(&job->output->info, border);
  for (int c = 0; c <= shift_of(&job->output->info, 1, 0); c++)
    warp_grid(job, warp, c, border);
}

typedef struct {
  const GstVideoInfo *in, *out;
  double k1, k2, cosine, sine;
} Lens;

static void through_lens(gconstpointer data, double at[2]) {
  const Lens *lens = data;
  const GstVideoInfo *in = lens->in, *out = lens->out;
  const double aspect = (double)out->par_n / out->par_d;
  const double u = (at[0] - out->width / 2.0) * aspect, v = at[1] - out->height / 2.0;
  const double x = (u * lens->cosine + v * lens->sine) / aspect * in->width / out->width;
  const double y = (v * lens->cosine - u * lens->sine) * in->height / out->height;
  const double wide = (double)in->par_n / in->par_d;
  const double r2 = pow(2 * hypot(x * wide, y) / hypot(in->width * wide, in->height), 2);
  const double gain = 1 + lens->k1 * r2 + lens->k2 * r2 * r2;
  at[0] = in->width / 2.0 + x * gain;
  at[1] = in->height / 2.0 + y * gain;
}

void ref_warp(const RefJob *job) {
  const GstVideoInfo *in = &job->input->info, *out = &job->output->info;
  const double angle = ref_number(job->settings, "angle", 0) * G_PI / 180;
  const Lens lens = {
      in,         out,       ref_number(job->settings, "k1", 0), ref_number(job->settings, "k2", 0),
      cos(angle), sin(angle)};
  const double stretch = fmax((double)out->width / in->width, (double)out->height / in->height);
  ref_warp_with(job, &(RefWarp){through_lens, &lens, fmax(stretch, 1)});
}
