/* SPDX-License-Identifier: MIT */
/* cldebayer and clbalance, as docs/raw-cameras.md describes them. */
#include "ref-colour.h"

#include <math.h>

#define MARGIN 8
#define UNIT(value) fmin(fmax(value, 0), 1)

/* A value for each sample of the mosaic, and for MARGIN more on every side. */
typedef struct {
  char pattern[5];
  int width, height;
  double *values;
} Mosaic;

static double *at(const Mosaic *mosaic, int x, int y) {
  return &mosaic->values[(gsize)(y + MARGIN) * (mosaic->width + 2 * MARGIN + 1) + x + MARGIN];
}

static Mosaic empty_like(Mosaic mosaic) {
  mosaic.values =
      g_new0(double, (gsize)(mosaic.width + 2 * MARGIN + 1) * (mosaic.height + 2 * MARGIN + 1));
  return mosaic;
}

static int colour_at(const Mosaic *mosaic, int x, int y) {
  const char letter = mosaic->pattern[(y & 1) * 2 + (x & 1)];
  return letter == 'r' ? 0 : letter == 'g' ? 1 : 2;
}

static int reflect(int i, int size) {
  while (size > 1 && (i < 0 || i >= size))
    i = i < 0 ? -i : 2 * (size - 1) - i;
  return size > 1 ? i : 0;
}

/* Sums of red, green and blue, of the weights, and the count. */
typedef struct {
  double colour[3], weight, cells;
} GrayWorld;

static void add_cell(GrayWorld *world, const double colour[3], double brightest) {
  const double weight = UNIT((0.99 - brightest) / 0.04);
  for (int c = 0; c < 3; c++)
    world->colour[c] += weight * colour[c];
  world->weight += weight;
  world->cells++;
}

static void find_gains(const char *settings, const GrayWorld *world, double gains[3]) {
  const double *sum = world->colour;
  const gboolean tells = world->weight > 0.01 * world->cells &&
                         fmin(sum[0], fmin(sum[1], sum[2])) > 0.002 * world->weight;
  for (int c = 0; c < 3; c++)
    gains[c] = ref_is(settings, "white-balance", "auto")
                   ? (tells ? CLAMP(sum[1] / sum[c], 0.125, 8) : 1)
               : c == 1 ? 1
                        : ref_number(settings, c ? "blue-gain" : "red-gain", 1);
}

static GrayWorld measure_mosaic(const Mosaic *mosaic) {
  GrayWorld world = {0};
  for (int y = 0; y + 1 < mosaic->height; y += 2) {
    for (int x = 0; x + 1 < mosaic->width; x += 2) {
      double colour[3] = {0}, brightest = 0;
      for (int i = 0; i < 4; i++) {
        const int c = colour_at(mosaic, i % 2, i / 2);
        colour[c] += *at(mosaic, x + i % 2, y + i / 2) / (c == 1 ? 2 : 1);
        brightest = fmax(brightest, *at(mosaic, x + i % 2, y + i / 2));
      }
      add_cell(&world, colour, brightest);
    }
  }
  return world;
}

static void balance_cell(const Mosaic *mosaic, int x, int y, const double gains[3]) {
  double dimmest = 1;
  gboolean clipped[4];
  for (int i = 0; i < 4; i++) {
    double *value = at(mosaic, x + i % 2, y + i / 2);
    clipped[i] = *value >= 1;
    *value = UNIT(UNIT(*value) * gains[colour_at(mosaic, i % 2, i / 2)]);
    dimmest = clipped[i] ? dimmest : fmin(dimmest, *value);
  }
  for (int i = 0; i < 4; i++)
    if (clipped[i])
      *at(mosaic, x + i % 2, y + i / 2) = fmax(*at(mosaic, x + i % 2, y + i / 2), dimmest);
}

static Mosaic read_mosaic(const char *settings, const TestImage *input) {
  g_autofree char *pattern = ref_text(settings, "pattern", "rggb");
  Mosaic mosaic = empty_like((Mosaic){.width = input->info.width, .height = input->info.height});
  g_strlcpy(mosaic.pattern, pattern, sizeof mosaic.pattern);
  const int maximum = MIN((1 << (int)ref_number(settings, "bits", 16)) - 1, input->maximum);
  const double black = ref_number(settings, "black-level", 0);
  const double white = ref_level(settings, "white-level", maximum, maximum);
  for (int y = -MARGIN; y <= mosaic.height + MARGIN; y++)
    for (int x = -MARGIN; x <= mosaic.width + MARGIN; x++)
      *at(&mosaic, x, y) =
          (*test_image_at(input, 0, reflect(x, mosaic.width), reflect(y, mosaic.height)) - black) /
          (white - black);
  const GrayWorld world = measure_mosaic(&mosaic);
  double gains[3];
  find_gains(settings, &world, gains);
  for (int c = 0; c < 3; c++)
    gains[c] *= ref_number(settings, "gain", 1);
  for (int y = -MARGIN; y < mosaic.height + MARGIN; y += 2)
    for (int x = -MARGIN; x < mosaic.width + MARGIN; x += 2)
      balance_cell(&mosaic, x, y, gains);
  return mosaic;
}

/* The mean of the nearest samples of colour `c`. */
static double nearest_mean(const Mosaic *mosaic, int x, int y, int c) {
  double sum = 0, count = 0;
  if (colour_at(mosaic, x, y) == c)
    return *at(mosaic, x, y);
  for (int i = 0; i < 9; i++) {
    if (colour_at(mosaic, x + i % 3 - 1, y + i / 3 - 1) == c) {
      sum += *at(mosaic, x + i % 3 - 1, y + i / 3 - 1);
      count++;
    }
  }
  return sum / count;
}

/* The filters of "High-quality linear interpolation for demosaicing of Bayer-patterned color
 * images" (2004), in eighths. */
static double malvar(const Mosaic *mosaic, int x, int y, int c) {
  static const double green[5][5] = {
      {0, 0, -1, 0, 0}, {0, 0, 2, 0, 0}, {-1, 2, 4, 2, -1}, {0, 0, 2, 0, 0}, {0, 0, -1, 0, 0}};
  static const double in_row[5][5] = {
      {0, 0, .5, 0, 0}, {0, -1, 0, -1, 0}, {-1, 4, 5, 4, -1}, {0, -1, 0, -1, 0}, {0, 0, .5, 0, 0}};
  static const double opposite[5][5] = {{0, 0, -1.5, 0, 0},
                                        {0, 2, 0, 2, 0},
                                        {-1.5, 0, 6, 0, -1.5},
                                        {0, 2, 0, 2, 0},
                                        {0, 0, -1.5, 0, 0}};
  const int own = colour_at(mosaic, x, y);
  if (own == c)
    return *at(mosaic, x, y);
  const double(*filter)[5] = c == 1 ? green : own == 1 ? in_row : opposite;
  const gboolean turned = colour_at(mosaic, x + 1, y) != c;
  double sum = 0;
  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 5; i++)
      sum += (turned ? filter[i][j] : filter[j][i]) * *at(mosaic, x + i - 2, y + j - 2);
  return sum / 8;
}

/* Green less the other colour of the row (dy is 0) or column (dx is 0). */
static double line_difference(const Mosaic *mosaic, int x, int y, int dx, int dy) {
  static const double taps[] = {-5 / 32.0, 0.5, 5 / 16.0, 0.5, -5 / 32.0};
  double missing = 0;
  for (int i = -2; i <= 2; i++)
    missing += taps[i + 2] * *at(mosaic, x + i * dx, y + i * dy);
  return (missing - *at(mosaic, x, y)) * (colour_at(mosaic, x, y) == 1 ? -1 : 1);
}

static double directional_difference(const Mosaic *mosaic, int x, int y) {
  static const int sides[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  /* Steps towards the side, and at right angles to it. */
  static const int probes[8][2] = {{0, 0},  {1, 0}, {2, 0},  {3, 0},
                                   {1, -1}, {1, 1}, {3, -1}, {3, 1}};
  double sum = 0, weights = 0;
  for (int side = 0; side < 4; side++) {
    const int dx = sides[side][0], dy = sides[side][1];
    double change = 0, mean = 0;
    for (int i = 0; i < 3; i++)
      mean += line_difference(mosaic, x + i * dx, y + i * dy, dx, dy) / 3;
    for (int i = 0; i < 8; i++) {
      const int u = x + probes[i][0] * dx + probes[i][1] * dy,
                v = y + probes[i][0] * dy + probes[i][1] * dx;
      change += fabs(line_difference(mosaic, u + dx, v + dy, dx, dy) -
                     line_difference(mosaic, u - dx, v - dy, dx, dy));
    }
    sum += mean / (change * change + 1e-8);
    weights += 1 / (change * change + 1e-8);
  }
  return sum / weights;
}

static Mosaic find_differences(const Mosaic *mosaic) {
  Mosaic differences = empty_like(*mosaic);
  for (int y = -1; y <= mosaic->height; y++)
    for (int x = -1; x <= mosaic->width; x++)
      if (colour_at(mosaic, x, y) != 1)
        *at(&differences, x, y) = directional_difference(mosaic, x, y);
  return differences;
}

static double directional(const Mosaic *mosaic, const Mosaic *differences, int x, int y, int c) {
  const double green = *at(mosaic, x, y) + *at(differences, x, y);
  double sum = 0, weights = 0;
  if (c == 1)
    return green;
  for (int v = y - 1; v <= y + 1; v++) {
    for (int u = x - 1; u <= x + 1; u++) {
      const double step = fabs(*at(mosaic, u, v) + *at(differences, u, v) - green);
      const double weight = (colour_at(mosaic, u, v) == c) / (1 + 16 * step);
      sum += weight * *at(differences, u, v);
      weights += weight;
    }
  }
  return green - sum / weights;
}

static double srgb(double light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static double bt709(double light) {
  return light < 0.018 ? 4.5 * light : 1.099 * pow(light, 0.45) - 0.099;
}

void ref_debayer(const RefJob *job) {
  const char *settings = job->settings;
  const Mosaic mosaic = read_mosaic(settings, job->input);
  const Mosaic differences =
      ref_is(settings, "method", "directional") ? find_differences(&mosaic) : (Mosaic){0};
  const gboolean bilinear = ref_is(settings, "method", "bilinear");
  double (*curve)(double) = ref_is(settings, "transfer", "srgb")    ? srgb
                            : ref_is(settings, "transfer", "bt709") ? bt709
                                                                    : fabs;
  g_autofree char *text = ref_text(settings, "matrix", "1,0,0,0,1,0,0,0,1");
  g_auto(GStrv) entries = g_strsplit(text, ",", -1);
  double matrix[9];
  for (int i = 0; i < 9; i++)
    matrix[i] = g_ascii_strtod(entries[i], NULL);

  GstVideoInfo info;
  gst_video_info_set_interlaced_format(&info, GST_VIDEO_FORMAT_RGBA64_LE,
                                       job->output->info.interlace_mode, mosaic.width,
                                       mosaic.height);
  g_autoptr(TestImage) rgb = test_image_new_for_info(&info);
  for (int y = 0; y < mosaic.height; y++) {
    for (int x = 0; x < mosaic.width; x++) {
      double found[3];
      for (int c = 0; c < 3; c++)
        found[c] = UNIT(differences.values ? directional(&mosaic, &differences, x, y, c)
                        : bilinear         ? nearest_mean(&mosaic, x, y, c)
                                           : malvar(&mosaic, x, y, c));
      for (int c = 0; c < 3; c++) {
        const double *row = &matrix[3 * (gsize)c];
        const double light = row[0] * found[0] + row[1] * found[1] + row[2] * found[2];
        *test_image_at(rgb, c, x, y) = lrint(65535 * curve(UNIT(light)));
      }
      *test_image_at(rgb, 3, x, y) = 65535;
    }
  }
  ref_convert(&(RefJob){"add-borders=false", rgb, job->output, job->tie_side});
  g_free(mosaic.values);
  g_free(differences.values);
}

/* The pixels that share the chroma sample at `x` and `y`, as places in the first component. */
static int pixels_under(const TestImage *image, int x, int y, gsize places[4]) {
  const GstVideoInfo *info = &image->info;
  const int columns = 1 << info->finfo->w_sub[1], rows = 1 << info->finfo->h_sub[1];
  for (int i = 0; i < columns * rows; i++) {
    const int row = rows == 1 ? y
                              : test_row_under_chroma(y, i / columns, info->height,
                                                      GST_VIDEO_INFO_IS_INTERLACED(info));
    places[i] = (gsize)row * info->width + MIN(x * columns + i % columns, info->width - 1);
  }
  return columns * rows;
}

static void levels_at(const TestImage *image, gsize place, int x, int y, double levels[3]) {
  for (int c = 0; c < 3; c++)
    levels[c] = c == 0 || image->n_colours == 1 ? image->components[0].samples[place]
                                                : *test_image_at(image, c, x, y);
}

static GrayWorld measure_video(const TestImage *image) {
  GrayWorld world = {0};
  for (int y = 0; y < image->components[1].height; y++) {
    for (int x = 0; x < image->components[1].width; x++) {
      gsize places[4] = {0};
      const int count = pixels_under(image, x, y, places);
      double colour[3];
      levels_at(image, places[0], x, y, colour);
      for (int i = 1; i < count; i++)
        colour[0] += image->components[0].samples[places[i]];
      colour[0] /= count;
      ref_to_rgb(&image->info, colour);
      add_cell(&world, colour, fmax(colour[0], fmax(colour[1], colour[2])));
    }
  }
  return world;
}

static void apply_gains(const GstVideoInfo *info, const double gains[3], double colour[3]) {
  double clipped[3], dimmest = 1;
  ref_to_rgb(info, colour);
  for (int c = 0; c < 3; c++) {
    clipped[c] = UNIT((colour[c] - 0.92) / 0.06);
    colour[c] = fmin(colour[c] * gains[c], fmax(colour[c], 1));
    dimmest = fmin(dimmest, colour[c] * (1 - clipped[c]) + clipped[c]);
  }
  for (int c = 0; c < 3; c++)
    colour[c] += gains[c] < 1 ? clipped[c] * fmax(dimmest - colour[c], 0) : 0;
  ref_from_rgb(info, colour);
}

typedef struct {
  double brightness, contrast, hue, saturation;
} Adjustment;

/* On levels that are `unit` times those of 8 bits. */
static void adjust_yuv(const Adjustment *by, double unit, double yuv[3]) {
  const double u = yuv[1] / unit - 128, v = yuv[2] / unit - 128, angle = by->hue * G_PI;
  yuv[0] = unit * (16 + (yuv[0] / unit - 16) * by->contrast + by->brightness * 255);
  yuv[1] = unit * (128 + (u * cos(angle) + v * sin(angle)) * by->saturation);
  yuv[2] = unit * (128 + (v * cos(angle) - u * sin(angle)) * by->saturation);
}

static void adjust(const RefJob *job, const Adjustment *by, const GstVideoInfo *bt601,
                   double colour[3]) {
  if (GST_VIDEO_INFO_IS_YUV(&job->input->info)) {
    adjust_yuv(by, (job->input->maximum + 1) / 256.0, colour);
    return;
  }
  ref_to_rgb(&job->input->info, colour);
  ref_from_rgb(bt601, colour);
  adjust_yuv(by, 1, colour);
  ref_to_rgb(bt601, colour);
  ref_from_rgb(&job->output->info, colour);
}

void ref_balance(const RefJob *job) {
  const TestImage *input = job->input;
  const char *settings = job->settings;
  const Adjustment by = {ref_number(settings, "brightness", 0), ref_number(settings, "contrast", 1),
                         ref_number(settings, "hue", 0), ref_number(settings, "saturation", 1)};
  GstVideoInfo bt601;
  gst_video_info_set_format(&bt601, GST_VIDEO_FORMAT_Y444, 2, 2);
  double gains[3] = {1, 1, 1};
  if (input->n_colours == 3) {
    const GrayWorld world = measure_video(input);
    find_gains(settings, &world, gains);
  }
  ref_identity(job);
  const TestComponent *sites = &input->components[input->n_colours - 1];
  for (int y = 0; y < sites->height; y++) {
    for (int x = 0; x < sites->width; x++) {
      gsize places[4];
      const int count = pixels_under(input, x, y, places);
      double mean[3] = {0};
      for (int i = 0; i < count; i++) {
        double colour[3];
        levels_at(input, places[i], x, y, colour);
        if (gains[0] != 1 || gains[2] != 1)
          apply_gains(&input->info, gains, colour);
        adjust(job, &by, &bt601, colour);
        job->output->components[0].samples[places[i]] =
            lrint(CLAMP(colour[0], 0, job->output->maximum));
        for (int c = 1; c < 3; c++)
          mean[c] += colour[c] / count;
      }
      for (int c = 1; c < input->n_colours; c++)
        *test_image_at(job->output, c, x, y) = lrint(CLAMP(mean[c], 0, job->output->maximum));
    }
  }
}
