/* SPDX-License-Identifier: MIT */
/* A PNG does not say whether it is a HaldCLUT, a grid of tiles or a photograph, and all three come
 * as 512x512. But a table is smooth between the points that are neighbours in its cube, and jumps
 * at the seams where an axis starts again. A picture is smooth across those seams instead. */
#include <math.h>

#include "common/ops/lut/data.h"
#include "common/ops/lut/read-png.h"

/* So many columns of each tile are enough to judge by. */
#define SAMPLED_REDS 16
/* Images below 64x64 are too coarse to judge, and hardly ever photographs. */
#define SMALLEST_JUDGED_HALD 16

enum {
  RED,
  GREEN,
  BLUE
};

static void get_pixel(const ClpPng *image, gsize index, float rgb[3]) {
  for (gsize c = 0; c < 3; c++)
    rgb[c] = (float)image->samples[3 * index + c] / 65535;
}

static gsize index_of(const ClpLutGrid *grid, guint red, guint green, guint blue) {
  gsize size = grid->size, width = grid->image->width, columns = width / size;
  if (!grid->tiled)
    return (blue * size + green) * size + red;
  gsize y = blue / columns * size + green;
  return (grid->upside_down ? grid->image->height - 1 - y : y) * width + blue % columns * size +
         red;
}

void clp_lut_grid_get(const ClpLutGrid *grid, guint red, guint green, guint blue, float rgb[3]) {
  get_pixel(grid->image, index_of(grid, red, green, blue), rgb);
}

/* The mean squared difference between pairs of pixels. */
typedef struct {
  double sum, count;
} Contrast;

static void add_pair(Contrast *contrast, const ClpPng *image, gsize first, gsize second) {
  float a[3], b[3];
  get_pixel(image, first, a);
  get_pixel(image, second, b);
  for (guint c = 0; c < 3; c++)
    contrast->sum += (a[c] - b[c]) * (a[c] - b[c]);
  contrast->count++;
}

static double mean(Contrast contrast) {
  return contrast.count > 0 ? contrast.sum / contrast.count : 0;
}

static guint red_stride(const ClpLutGrid *grid) {
  return MAX(grid->size / SAMPLED_REDS, 1);
}

/* Between points that lie `greens` and `blues` apart in the cube. */
static double cube_contrast(const ClpLutGrid *grid, guint greens, guint blues) {
  Contrast contrast = {0};
  for (guint blue = blues; blue < grid->size; blue++)
    for (guint green = greens; green < grid->size; green++)
      for (guint red = red_stride(grid) / 2; red < grid->size; red += red_stride(grid))
        add_pair(&contrast, grid->image, index_of(grid, red, green, blue),
                 index_of(grid, red, green - greens, blue - blues));
  return mean(contrast);
}

static double roughness(const ClpLutGrid *grid) {
  return cube_contrast(grid, 1, 0) + cube_contrast(grid, 0, 1);
}

/* The same for the means along red, in which a table's grain cancels out. */
static double roughness_of_rows(const ClpLutGrid *grid) {
  gsize size = grid->size;
  g_autofree double *means = g_new0(double, 3 * size * size);
  for (gsize i = 0; i < clp_cubed(size); i++) {
    float rgb[3];
    clp_lut_grid_get(grid, i % size, i / size % size, i / size / size, rgb);
    for (guint c = 0; c < 3; c++)
      means[i / size * 3 + c] += rgb[c];
  }
  double sum = 0;
  for (gsize i = 3 * size; i < 3 * size * size; i++)
    if (i / 3 % size > 0)
      sum += pow(means[i] - means[i - 3], 2) + pow(means[i] - means[i - 3 * size], 2);
  return sum;
}

/* Between the same point of two readings of one image. */
static double disagreement(const ClpLutGrid *one, const ClpLutGrid *other) {
  Contrast contrast = {0};
  for (guint i = 0; i < one->size * one->size; i++)
    for (guint red = red_stride(one) / 2; red < one->size; red += red_stride(one))
      add_pair(&contrast, one->image, index_of(one, red, i % one->size, i / one->size),
               index_of(other, red, i % one->size, i / one->size));
  return mean(contrast);
}

/* Between pixels that touch in the image but not in the cube, for the kind that differs most. */
static double seam_contrast(const ClpLutGrid *grid) {
  const ClpPng *image = grid->image;
  gsize width = image->width, rows_per_blue = grid->tiled ? grid->size : image->height / grid->size;
  Contrast across = {0}, down = {0};
  for (gsize y = 0; y < image->height; y++)
    for (gsize x = grid->size; x < width; x += grid->size)
      add_pair(&across, image, y * width + x, y * width + x - 1);
  for (gsize y = rows_per_blue; y < image->height; y += rows_per_blue)
    for (gsize x = 0; x < width; x++)
      add_pair(&down, image, y * width + x, (y - 1) * width + x);
  /* A HaldCLUT's row holds several greens, so even rows of one blue meet in a seam. */
  double rows = grid->tiled ? 0 : cube_contrast(grid, image->width / grid->size, 0);
  return MAX(MAX(mean(across), mean(down)), rows);
}

/* Between pixels that have nothing to do with each other. */
static double overall_contrast(const ClpPng *image) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  gint32 count = (gint32)(image->width * image->height);
  Contrast contrast = {0};
  for (guint i = 0; i < 4096; i++) {
    gsize first = g_rand_int_range(random, 0, count);
    add_pair(&contrast, image, first, g_rand_int_range(random, 0, count));
  }
  return mean(contrast);
}

/* Between points that touch in the cube but not in the image. */
static double step_contrast(const ClpLutGrid *grid) {
  double green = grid->tiled ? 0 : cube_contrast(grid, 1, 0), blue = cube_contrast(grid, 0, 1);
  return MAX(green, blue);
}

/* What a channel does along an axis of the cube. */
typedef struct {
  double rise;  /* from end to end, on average */
  double jumps; /* the sum of the squared steps, on average */
  double range; /* the most that it strays from where it starts */
} Course;

static Course course_of(const ClpLutGrid *grid, guint axis, guint channel) {
  Course course = {0};
  guint lines = 0;
  for (guint i = 0; i < grid->size; i += red_stride(grid))
    for (guint j = 0; j < grid->size; j++, lines++) {
      guint point[3];
      point[(axis + 1) % 3] = i;
      point[(axis + 2) % 3] = j;
      float rgb[3], first = 0, last = 0;
      for (point[axis] = 0; point[axis] < grid->size; point[axis]++) {
        clp_lut_grid_get(grid, point[RED], point[GREEN], point[BLUE], rgb);
        if (point[axis] == 0)
          first = last = rgb[channel];
        course.jumps += (rgb[channel] - last) * (rgb[channel] - last);
        course.range = MAX(course.range, fabsf(rgb[channel] - first));
        last = rgb[channel];
      }
      course.rise += last - first;
    }
  return (Course){course.rise / lines, course.jumps / lines, course.range};
}

static double trend(const ClpLutGrid *grid, guint channel) {
  return course_of(grid, channel, channel).rise;
}

/* A look that follows only blue, or ends each axis as it began, jumps no more at a seam than at any
 * step. The same goes for noise, but there a step is as large as any other difference. */
static gboolean is_table(const ClpLutGrid *grid) {
  /* No picture climbs so far in every tile, and grain cancels out of a trend. */
  if (MIN(MIN(trend(grid, RED), trend(grid, GREEN)), trend(grid, BLUE)) > 0.5)
    return TRUE;
  double seam = seam_contrast(grid), step = step_contrast(grid);
  return seam > 1.5 * step ||
         (seam >= 0.8 * step && step <= MIN(6.0 / grid->size, 0.7) * overall_contrast(grid->image));
}

/* A chessboard, stripes or a grid can repeat just where an axis starts again. Such a picture is the
 * same all along one axis, and on another has hard edges that lead nowhere. */
static gboolean is_pattern(const ClpLutGrid *grid) {
  Course courses[3][3];
  double range = 0, least_range = 1;
  for (guint axis = 0; axis < 3; axis++) {
    double axis_range = 0;
    for (guint c = 0; c < 3; c++) {
      courses[axis][c] = course_of(grid, axis, c);
      axis_range = MAX(axis_range, courses[axis][c].range);
    }
    range = MAX(range, axis_range);
    least_range = MIN(least_range, axis_range);
  }
  double smooth_return = 6.0 / grid->size * range; /* allows for a solarised look */
  gboolean goes_to_and_fro = FALSE;
  for (guint i = 0; i < 9; i++) {
    const Course *course = &courses[i / 3][i % 3];
    goes_to_and_fro |= course->jumps > (fabs(course->rise) + smooth_return) * range;
  }
  return goes_to_and_fro && least_range <= 0.02 * range;
}

/* The size of a cube with a point for each pixel, or 0. */
static guint cube_size(const ClpPng *image) {
  gsize pixels = (gsize)image->width * image->height;
  guint size = (guint)lround(cbrt((double)pixels));
  gboolean fits =
      clp_cubed(size) == pixels && image->width % size == 0 && image->height % size == 0;
  return fits && size >= 2 ? size : 0;
}

/* ReShade's atlases stack the strips of several tables. Gives the strips' height, or 0. */
static guint atlas_size(const ClpPng *image) {
  guint size = (guint)lround(sqrt(image->width));
  gboolean fits = size * size == image->width && image->height % size == 0 && image->height > size;
  return fits && size >= 16 ? size : 0;
}

static gboolean fail_as_atlas(const ClpPng *image, const ClpLutFile *file, GError **error) {
  return clp_lut_file_fail(file, 0, error,
                           "a %ux%u image is not one table; if it is an atlas of strips, cut "
                           "one out: ffmpeg -i FILE -vf crop=%u:%u:0:0 out.png%s",
                           image->width, image->height, image->width, atlas_size(image),
                           cube_size(image) ? "; or else set png-layout to tiles" : "");
}

gboolean clp_lut_image_check_shape(const ClpPng *image, const ClpLutFile *file, GError **error) {
  static const char *const shapes[] = {
      [CLP_PNG_LAYOUT_AUTO] = "a HaldCLUT, tiles or a strip, whose sizes are such as 512x512, "
                              "1728x1728 and 1024x32; use the table at its original size",
      [CLP_PNG_LAYOUT_HALD] = "a HaldCLUT, which is a square with a side such as 512 (8^3) or 1728 "
                              "(12^3); change png-layout",
      [CLP_PNG_LAYOUT_TILES] = "a grid of N tiles of NxN, such as 512x512; change png-layout",
      [CLP_PNG_LAYOUT_STRIP] = "a strip of N tiles of NxN, such as 1024x32 or 16x256; change "
                               "png-layout",
  };
  ClpPngLayout layout = file->png_layout;
  guint size = cube_size(image);
  if (size == 0 && atlas_size(image) && image->width != image->height)
    return fail_as_atlas(image, file, error);
  if (size == 0 || (layout == CLP_PNG_LAYOUT_HALD && image->width != image->height) ||
      (layout == CLP_PNG_LAYOUT_STRIP && MIN(image->width, image->height) != size))
    return clp_lut_file_fail(file, 0, error, "a %ux%u image is not %s", image->width, image->height,
                             shapes[layout]);
  return size <= CLP_LUT_MAX_3D_SIZE ||
         clp_lut_file_fail(file, 0, error,
                           "size above %d; use a HaldCLUT of level 16 or less, or fewer tiles",
                           CLP_LUT_MAX_3D_SIZE);
}

static gboolean fail_in_doubt(const ClpPng *image, const ClpLutFile *file, const char *doubt,
                              GError **error) {
  gboolean is_strip = MIN(image->width, image->height) == cube_size(image);
  const char *other = is_strip ? "strip" : "tiles";
  return clp_lut_file_fail(file, 0, error, "%s; if it is a table, set png-layout to %s", doubt,
                           image->width == image->height ? "hald or tiles" : other);
}

static gboolean is_atlas(const ClpPng *image) {
  guint size = atlas_size(image);
  ClpPng top = {image->width, size, image->samples};
  ClpLutGrid strip = {.image = &top, .size = size, .tiled = TRUE};
  return size > 0 && seam_contrast(&strip) > 5 * step_contrast(&strip);
}

/* Unity and OpenGL count rows from the bottom. Hardly a look inverts green and keeps red. */
static gboolean find_way_up(ClpLutGrid *grid, const ClpLutFile *file, GError **error) {
  double red = trend(grid, RED);
  if (red < 0 || trend(grid, GREEN) > -MAX(red / 2, 0.1))
    return TRUE;
  grid->upside_down = TRUE;
  if (red == 0 || trend(grid, BLUE) < 0)
    return fail_in_doubt(grid->image, file, "green seems to run up each tile instead of down",
                         error);
  clp_lut_file_warn(file, 0,
                    "green runs up each tile, as in Unity, so the image is read upside down; set "
                    "png-layout to read it as it is");
  return TRUE;
}

/* Of the two readings of a square, the right one is the smoother. */
static gboolean looks_tiled(const ClpLutGrid *hald, const ClpLutGrid *tiles, gboolean *is_clear) {
  double as_hald = roughness(hald), as_tiles = roughness(tiles);
  if (as_hald > 2 * as_tiles || as_tiles > 2 * as_hald)
    return as_hald > as_tiles;
  if (hald->size >= SMALLEST_JUDGED_HALD && roughness_of_rows(hald) > 2 * roughness_of_rows(tiles))
    return TRUE;
  /* With noise on a look that follows only red, either is right and neither is smoother. */
  *is_clear = as_hald <= 1.1 * as_tiles ||
              disagreement(hald, tiles) <= 0.02 * overall_contrast(hald->image);
  return !*is_clear;
}

gboolean clp_lut_image_find_grid(const ClpPng *image, const ClpLutFile *file, ClpLutGrid *grid,
                                 GError **error) {
  ClpLutGrid hald = {.image = image, .size = cube_size(image)};
  *grid = hald;
  grid->tiled = file->png_layout != CLP_PNG_LAYOUT_HALD;
  if (file->png_layout != CLP_PNG_LAYOUT_AUTO)
    return TRUE;

  gboolean is_clear = TRUE;
  if (image->width == image->height)
    grid->tiled = looks_tiled(&hald, grid, &is_clear);
  if (grid->tiled && is_atlas(image))
    return fail_as_atlas(image, file, error);
  gboolean is_large = grid->size >= SMALLEST_JUDGED_HALD;
  if (((grid->tiled || is_large) && !is_table(grid)) || (is_large && is_pattern(grid)))
    return fail_in_doubt(image, file, "this looks like an ordinary picture, not like a LUT", error);
  if (!is_clear)
    return fail_in_doubt(image, file, "this could be a HaldCLUT or a grid of tiles", error);
  return !grid->tiled || find_way_up(grid, file, error);
}
