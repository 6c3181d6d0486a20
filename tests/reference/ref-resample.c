/* SPDX-License-Identifier: MIT */
#include "ref-resample.h"

#include <math.h>

#define BOTH_FIELDS (-1)
#define LONGEST_LINE 16384

/* Evenly spaced samples. Positions are in pixels of the frame, whose first centre is at 0.5. */
typedef struct {
  int count;
  double first, pitch;
  double values[LONGEST_LINE];
} Line;

typedef enum {
  NEAREST,
  BILINEAR,
  AREA,
  BILINEAR2,
  CATROM,
  LANCZOS
} Method;

static Method method_named(const char *name) {
  static const char *const names[] = {"nearest-neighbour", "bilinear", "area",
                                      "bilinear2",         "catrom",   "lanczos"};
  Method method = NEAREST;
  while (!g_str_equal(name, names[method]))
    method++;
  return method;
}

static double repeating_edges(const Line *line, double index) {
  return line->values[(int)CLAMP(index, 0, line->count - 1)];
}

static double mean_between(const Line *line, double from, double to) {
  double sum = 0;
  for (int i = (int)floor(from); i < to; i++)
    sum += repeating_edges(line, i) * (fmin(to, i + 1) - fmax(from, i));
  return sum / (to - from);
}

static double pillow_kernel(Method method, double x) {
  if (method == BILINEAR2)
    return 1 - x;
  if (method == LANCZOS)
    return x == 0 ? 1 : 3 * sin(G_PI * x) * sin(G_PI * x / 3) / (G_PI * G_PI * x * x);
  return x < 1 ? (3 * x * x * x - 5 * x * x + 2) / 2 : (-x * x * x + 5 * x * x - 8 * x + 4) / 2;
}

/* The line's value for an output sample at `position` that is `width` pixels wide. */
static double value_at(const Line *line, Method method, double position, double width) {
  double at = (position - line->first) / line->pitch, span = width / line->pitch;
  if (method == NEAREST)
    return repeating_edges(line, floor(at + 0.5 + 1e-9));
  if (method == BILINEAR || method == AREA) {
    span = method == BILINEAR ? 1 : span;
    return mean_between(line, at + 0.5 - span / 2, at + 0.5 + span / 2);
  }
  at = CLAMP(at, -0.5, line->count - 0.5);
  const double stretch = fmax(span, 1), support = (method - AREA) * stretch;
  double sum = 0, weights = 0;
  for (int i = (int)fmax(ceil(at - support), 0); i < line->count && i <= at + support; i++) {
    const double weight = pillow_kernel(method, fabs(i - at) / stretch);
    sum += weight * line->values[i];
    weights += weight;
  }
  return sum / weights;
}

static int sample_of(const RefSide *side, int field, int pixel) {
  if (!side->subsampled)
    return pixel;
  return field == BOTH_FIELDS ? pixel / 2 : (pixel / 2 & ~1) | (pixel & 1);
}

static double sample_position(const RefSide *side, int sample) {
  return side->subsampled ? 2 * sample + (side->cosited ? 0.5 : 1) : sample + 0.5;
}

/* The field's pixels, with no values yet. A picture of one row serves as both fields. */
static void lay_pixels(Line *line, const RefSide *side, int field) {
  const gboolean skips = field != BOTH_FIELDS && side->length > 1 && side->start % 2 != field;
  line->first = side->start + skips + 0.5;
  line->pitch = field == BOTH_FIELDS ? 1 : 2;
  line->count = (int)ceil((side->length - skips) / line->pitch);
}

static int pixel_at(const Line *pixels, int i) {
  return (int)(pixels->first + i * pixels->pitch);
}

static void take_samples(Line *line, const RefSide *side, int field, const Line *pixels,
                         const double *row) {
  const int first = sample_of(side, field, pixel_at(pixels, 0)), step = (int)pixels->pitch;
  const int last = sample_of(side, field, pixel_at(pixels, pixels->count - 1));
  line->first = sample_position(side, first);
  line->pitch = step * (side->subsampled ? 2 : 1);
  line->count = 0;
  for (int sample = first; sample <= last; sample += step)
    line->values[line->count++] = row[sample];
}

static double scaled(const RefAxis *axis, Method method, const Line *from, double position,
                     double width) {
  const double ratio = (double)axis->in.length / axis->out.length;
  const double along = (position - axis->out.start) * axis->in.length / axis->out.length;
  return value_at(from, method, axis->in.start + (axis->reversed ? axis->in.length - along : along),
                  width * ratio);
}

static void resample_field(const RefAxis *axis, int field, const double *row, double *out,
                           size_t out_step) {
  static Line samples, in_pixels, out_pixels;
  const Method method = method_named(axis->method);
  const int first_read = axis->in.start + (axis->reversed ? axis->in.length - 1 : 0);
  const int in_field = field == BOTH_FIELDS ? field : (first_read + axis->out.start + field) % 2;
  lay_pixels(&in_pixels, &axis->in, in_field);
  lay_pixels(&out_pixels, &axis->out, field);
  take_samples(&samples, &axis->in, in_field, &in_pixels, row);

  for (int i = 0; i < in_pixels.count; i++) {
    const int pixel = pixel_at(&in_pixels, i);
    in_pixels.values[i] = axis->in.subsampled && !axis->nearest_chroma
                              ? value_at(&samples, BILINEAR, pixel + 0.5, 1)
                              : row[sample_of(&axis->in, in_field, pixel)];
  }
  for (int i = 0; i < out_pixels.count; i++)
    out_pixels.values[i] =
        scaled(axis, method, &in_pixels, pixel_at(&out_pixels, i) + 0.5, out_pixels.pitch);

  /* Backwards, so that the first of the pixels that share a sample is the one that stays. */
  for (int i = out_pixels.count - 1; i >= 0; i--) {
    const int sample = sample_of(&axis->out, field, pixel_at(&out_pixels, i));
    const double position = sample_position(&axis->out, sample), width = 2 * out_pixels.pitch;
    double *value = &out[sample * out_step];
    if (axis->out.subsampled && axis->in.subsampled)
      *value = scaled(axis, method, &samples, position, width);
    else if (axis->out.subsampled && !axis->nearest_chroma)
      *value = value_at(&out_pixels, AREA, position, width);
    else
      *value = out_pixels.values[i];
  }
}

RefPlane ref_resample_rows(const RefAxis *axis, RefPlane in, int length) {
  RefPlane out = {in.height, length, g_new(double, (gsize)in.height *length)};
  for (gsize i = 0; i < (gsize)in.height * length; i++)
    out.values[i] = NAN;
  for (int y = 0; y < in.height; y++) {
    const double *row = in.values + (gsize)y * in.width;
    if (!axis->by_fields)
      resample_field(axis, BOTH_FIELDS, row, out.values + y, out.width);
    for (int i = 0; axis->by_fields && i < MIN(axis->out.length, 2); i++)
      resample_field(axis, (axis->out.start + i) % 2, row, out.values + y, out.width);
  }
  g_free(in.values);
  return out;
}

RefPlane ref_transposed(RefPlane plane) {
  RefPlane out = {plane.height, plane.width, g_new(double, (gsize)plane.height *plane.width)};
  for (gsize y = 0; y < (gsize)plane.height; y++)
    for (gsize x = 0; x < (gsize)plane.width; x++)
      out.values[x * out.width + y] = plane.values[y * plane.width + x];
  g_free(plane.values);
  return out;
}
