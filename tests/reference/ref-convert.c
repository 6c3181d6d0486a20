/* SPDX-License-Identifier: MIT */
#include "ref-convert.h"
#include "ref-colour.h"

#include <math.h>

typedef struct {
  gboolean transposes, reverses_x, reverses_y; /* x and y are the input's */
} Turn;

static Turn turn_of(const char *settings) {
  static const struct {
    const char *name;
    Turn turn;
  } turns[] = {{"90r", {TRUE, FALSE, TRUE}},   {"180", {FALSE, TRUE, TRUE}},
               {"90l", {TRUE, TRUE, FALSE}},   {"horiz", {FALSE, TRUE, FALSE}},
               {"vert", {FALSE, FALSE, TRUE}}, {"ul-lr", {TRUE, FALSE, FALSE}},
               {"ur-ll", {TRUE, TRUE, TRUE}}};
  for (guint i = 0; i < G_N_ELEMENTS(turns); i++)
    if (ref_is(settings, "video-direction", turns[i].name))
      return turns[i].turn;
  return (Turn){0};
}

static RefSide side_of(const GstVideoInfo *info, int c, RefRect part, gboolean along_y) {
  return along_y ? (RefSide){part.y, part.height, info->finfo->h_sub[c] > 0,
                             (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0}
                 : (RefSide){part.x, part.width, info->finfo->w_sub[c] > 0,
                             (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0};
}

static RefPlane resample_component(const RefConversion *conversion, int in_c, int out_c) {
  const TestComponent *component = &conversion->input->components[in_c];
  const GstVideoInfo *in = &conversion->input->info, *out = conversion->out;
  const RefRect from = conversion->from, to = conversion->to;
  const Turn turn = turn_of(conversion->settings);
  const gboolean only_turns = (turn.transposes || turn.reverses_x || turn.reverses_y) &&
                              from.width == (turn.transposes ? to.height : to.width) &&
                              from.height == (turn.transposes ? to.width : to.height);
  g_autofree char *method = ref_text(conversion->settings, "method", "bilinear");
  RefPlane plane = {component->width, component->height,
                    g_new(double, test_component_size(component))};
  for (gsize i = 0; i < test_component_size(component); i++)
    plane.values[i] = component->samples[i];

  for (int along_y = 0; along_y < 2; along_y++) {
    const gboolean out_y = along_y != turn.transposes;
    RefAxis axis = {
        .in = side_of(in, in_c, from, along_y),
        .out = side_of(out, out_c, to, out_y),
        .reversed = along_y ? turn.reverses_y : turn.reverses_x,
        .by_fields = along_y && out_y && GST_VIDEO_INFO_IS_INTERLACED(in),
        .nearest_chroma = ref_is(conversion->settings, "chroma-resampler", "nearest"),
        .method = method,
    };
    if (only_turns && axis.in.subsampled && axis.out.subsampled) {
      axis.method = "nearest-neighbour";
      axis.in.cosited = axis.out.cosited = FALSE;
    }
    plane = ref_resample_rows(&axis, plane,
                              out_y ? test_component_height(out, out_c)
                                    : GST_VIDEO_INFO_COMP_WIDTH(out, out_c));
  }
  return turn.transposes ? ref_transposed(plane) : plane;
}

void ref_convert_at(const RefConversion *conversion, int c, RefPlane planes[4]) {
  const TestImage *input = conversion->input;
  const double maximum = (1 << GST_VIDEO_INFO_COMP_DEPTH(conversion->out, 0)) - 1;
  const double peak = ref_is(conversion->settings, "tone-mapping", "none") ? 0 : 1000;
  for (int i = 0; i < 4; i++)
    planes[i] = resample_component(conversion, i < input->n_components ? i : 0, c);
  for (gsize i = 0; i < (gsize)planes[0].width * planes[0].height; i++) {
    double colour[] = {planes[0].values[i], planes[1].values[i], planes[2].values[i]};
    if (isnan(colour[0]))
      continue;
    ref_change_colour(&input->info, conversion->out, peak, colour);
    for (int k = 0; k < 3; k++)
      planes[k].values[i] = colour[k];
    planes[3].values[i] =
        maximum * (input->n_components == 4 ? planes[3].values[i] / input->maximum : 1);
  }
}

/* A border's start is a multiple of `step`. */
static void centre(double wanted, int step, int *start, int *length) {
  const int fitted = (int)fmax(round(wanted), 1);
  *start = (*length - fitted) / (2 * step) * step;
  *length = fitted;
}

static RefRect place_picture(const RefJob *job, RefRect from) {
  const GstVideoInfo *in = &job->input->info, *out = &job->output->info;
  RefRect to = {0, 0, out->width, out->height};
  double shape = (double)from.width * in->par_n / in->par_d / from.height;
  shape = (turn_of(job->settings).transposes ? 1 / shape : shape) * out->par_d / out->par_n;
  if (ref_is(job->settings, "add-borders", "false") || round(to.height * shape) == to.width ||
      round(to.width / shape) == to.height)
    return to;
  if (to.height * shape < to.width)
    centre(to.height * shape, 1 << out->finfo->w_sub[1], &to.x, &to.width);
  else
    centre(to.width / shape, 1 << (out->finfo->h_sub[1] + GST_VIDEO_INFO_IS_INTERLACED(out)), &to.y,
           &to.height);
  return to;
}

void ref_convert(const RefJob *job) {
  const char *settings = job->settings;
  const int left = (int)ref_number(settings, "left", 0), top = (int)ref_number(settings, "top", 0);
  const RefRect from = {left, top,
                        job->input->info.width - left - (int)ref_number(settings, "right", 0),
                        job->input->info.height - top - (int)ref_number(settings, "bottom", 0)};
  TestImage *output = job->output;
  const RefConversion conversion = {settings, job->input, &output->info, from,
                                    place_picture(job, from)};
  const guint argb = (guint)ref_number(settings, "border-color", 0xff000000);
  double border[] = {(argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0, (argb & 255) / 255.0,
                     (argb >> 24) / 255.0 * output->maximum};
  ref_from_rgb(&output->info, border);

  for (int grid = 0; grid <= (output->info.finfo->w_sub[1] > 0); grid++) {
    RefPlane planes[4];
    ref_convert_at(&conversion, grid, planes);
    for (int c = 0; c < output->n_components; c++) {
      const TestComponent *component = &output->components[c];
      for (gsize i = 0;
           output->info.finfo->w_sub[c] == (guint)grid && i < test_component_size(component); i++) {
        const double level = isnan(planes[c].values[i]) ? border[c] : planes[c].values[i];
        component->samples[i] = ref_round_inexact(job, CLAMP(level, 0, output->maximum));
      }
    }
    for (int c = 0; c < 4; c++)
      g_free(planes[c].values);
  }
}
