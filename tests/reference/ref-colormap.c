/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <gst/check/gstcheck.h>
#include <math.h>

static int iron(int index, int c) {
  static const int stops[] = {0, 32, 80, 128, 176, 224, 255};
  static const int colours[][3] = {{0, 0, 0},     {32, 0, 128},   {160, 0, 152},  {224, 64, 32},
                                   {248, 144, 0}, {255, 224, 48}, {255, 255, 255}};
  int i = 0;
  while (index > stops[i + 1])
    i++;
  const double rise = colours[i + 1][c] - colours[i][c];
  return (int)lrint(colours[i][c] + rise * (index - stops[i]) / (stops[i + 1] - stops[i]));
}

static int palette_colour(const char *settings, int index, int c) {
  if (ref_is(settings, "palette", "white-hot"))
    return index;
  if (ref_is(settings, "palette", "black-hot"))
    return 255 - index;
  fail_unless(ref_is(settings, "palette", "iron"), "no reference for [%s]", settings);
  return iron(index, c);
}

static void convert_to_yuv(const RefJob *job, int colour[3]) {
  const gboolean limited = job->output->black > 0;
  const double chroma_span = limited ? 224 : 255;
  const double r = colour[0] / 255.0, g = colour[1] / 255.0, b = colour[2] / 255.0;
  double kr, kb;

  fail_unless(gst_video_color_matrix_get_Kr_Kb(job->output->info.colorimetry.matrix, &kr, &kb));
  const double y = kr * r + (1 - kr - kb) * g + kb * b;
  const double yuv[] = {
      job->output->black + y * (job->output->white - job->output->black),
      128 + chroma_span * (b - y) / (2 * (1 - kb)),
      128 + chroma_span * (r - y) / (2 * (1 - kr)),
  };
  /* Only a double's own error is allowed for. */
  for (int c = 0; c < 3; c++)
    colour[c] = (int)fmin(rint(yuv[c] + job->tie_side * 1e-9), 255);
}

static void paint_component(const TestComponent *indices, int palette[256][3], int c,
                            gboolean halved, gboolean interlaced, TestComponent *output) {
  const int side = halved ? 2 : 1;
  guint16 *sample = output->samples;

  for (int y = 0; y < output->height; y++) {
    for (int x = 0; x < output->width; x++) {
      double sum = 0;
      for (int v = 0; v < side; v++) {
        const guint16 *row =
            indices->samples +
            (gsize)(halved ? test_row_under_chroma(y, v, indices->height, interlaced) : y) *
                indices->width;
        for (int u = x * side; u < (x + 1) * side; u++)
          sum += palette[row[MIN(u, indices->width - 1)]][c];
      }
      *sample++ = lrint(sum / (side * side));
    }
  }
}

void ref_colormap(const RefJob *job) {
  const TestImage *input = job->input;
  const gboolean to_yuv = GST_VIDEO_INFO_IS_YUV(&job->output->info);
  const TestComponent indices = ref_luma(input);
  int palette[256][3];

  for (int index = 0; index < 256; index++) {
    for (int c = 0; c < 3; c++)
      palette[index][c] = palette_colour(job->settings, index, c);
    if (to_yuv)
      convert_to_yuv(job, palette[index]);
  }
  for (gsize i = 0; i < test_component_size(&indices); i++) {
    const double index =
        (indices.samples[i] - input->black) * 255.0 / (input->white - input->black);
    indices.samples[i] = lrint(CLAMP(index, 0, 255));
  }
  for (int c = 0; c < 3; c++)
    paint_component(&indices, palette, c, to_yuv && c > 0,
                    GST_VIDEO_INFO_IS_INTERLACED(&input->info), &job->output->components[c]);

  if (job->output->n_components == 4)
    for (gsize i = 0; i < test_component_size(&indices); i++)
      job->output->components[3].samples[i] =
          input->n_components == 4 ? lrint(ref_pass_on(job, input->components[3].samples[i])) : 255;
  g_free(indices.samples);
}
