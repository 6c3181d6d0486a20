/* SPDX-License-Identifier: MIT */
/* .3dl files, as Flame, Lustre and Nuke write them: perhaps a Mesh line, perhaps a line of input
 * levels, then rows of integer levels with blue varying fastest. Where the format leaves room for
 * doubt, this reader decides as OpenColorIO does. */
#include "common/ops/lut/read.h"

#include <math.h>
#include <string.h>

#include "common/ops/lut/words.h"

/* Bounds the memory for a file that does not announce a larger size. */
#define MAX_UNANNOUNCED_SIZE 129
#define LOWEST_PLAUSIBLE_PEAK 128

typedef struct {
  const ClpLutFile *file;
  ClpLines *lines;
  ClpLutData *data;
  guint mesh_line, mesh_size, mesh_bits; /* 0 without a Mesh line */
  guint shaper_line;
  gsize rows;
} Parser;

static gboolean read_mesh(Parser *parser, GError **error) {
  double bits[2];
  guint line = parser->lines->number;
  if (!clp_lines_get_numbers(parser->lines, 1, 2, bits, error))
    return FALSE;
  if (parser->rows > 0)
    return clp_lut_file_fail(parser->file, line, error, "Mesh must come before the first row");
  if (bits[0] > 7)
    return clp_lut_file_fail(parser->file, line, error,
                             "size above %d; export the LUT with fewer points",
                             CLP_LUT_MAX_3D_SIZE);
  if (bits[0] < 0 || bits[0] != floor(bits[0]) || bits[1] < 1 || bits[1] > 32 ||
      bits[1] != floor(bits[1]))
    return clp_lut_file_fail(parser->file, line, error,
                             "Mesh needs the grid's bits and the output's bits, as in Mesh 4 12");
  parser->mesh_line = line;
  parser->mesh_size = (1U << (guint)bits[0]) + 1;
  parser->mesh_bits = (guint)bits[1];
  return TRUE;
}

static gboolean read_keyword(Parser *parser, GError **error) {
  const ClpLines *lines = parser->lines;
  if (clp_lines_starts_with(lines, "Mesh"))
    return read_mesh(parser, error);
  double gamma = 0;
  gboolean harmless = clp_lines_starts_with(lines, "3DMESH") ||
                      clp_lines_starts_with(lines, "LUT8") ||
                      (clp_lines_starts_with(lines, "gamma") &&
                       clp_lines_get_numbers(lines, 1, 1, &gamma, NULL) && gamma == 1);
  return harmless || clp_lines_skip_unknown(lines, parser->rows > 0, error);
}

static void set_shaper(ClpLutStage *shaper, const double *levels, guint count) {
  shaper->size = count;
  shaper->rows = g_new(float, 3 * (gsize)count);
  for (guint i = 0; i < 3 * count; i++)
    shaper->rows[i] = (float)levels[i / 3];
}

static gboolean read_shaper(Parser *parser, GError **error) {
  guint count = parser->lines->count;
  parser->shaper_line = parser->lines->number;
  if (count > CLP_LUT_MAX_1D_SIZE)
    return clp_lut_file_fail(parser->file, parser->shaper_line, error, "more than %d input levels",
                             CLP_LUT_MAX_1D_SIZE);
  g_autofree double *levels = g_new(double, count);
  if (!clp_lines_get_numbers(parser->lines, 0, count, levels, error))
    return FALSE;
  set_shaper(&parser->data->shaper, levels, count);
  return TRUE;
}

static gboolean read_numbers(Parser *parser, GError **error) {
  const ClpLines *lines = parser->lines;
  for (guint i = 0; i < lines->count; i++) {
    if (strchr(lines->words[i], ',')) {
      g_autofree char *quoted = clp_quote(lines->words[i]);
      return clp_lut_file_fail(parser->file, lines->number, error,
                               "%s is ambiguous; write levels with no comma in them", quoted);
    }
  }
  guint levels = parser->data->shaper.size;
  if (parser->rows == 0 && levels == 0 && (lines->count == 2 || lines->count > 3))
    return read_shaper(parser, error);

  guint size =
      levels <= CLP_LUT_MAX_3D_SIZE ? MAX(levels, MAX_UNANNOUNCED_SIZE) : MAX_UNANNOUNCED_SIZE;
  size = parser->mesh_size ? parser->mesh_size : size;
  gsize limit = clp_cubed(size) + (size == 3 && levels == 0); /* see split_off_three_levels() */
  if (parser->rows >= limit)
    return clp_lut_file_fail(parser->file, lines->number, error,
                             "more rows than a cube of %u points has", size);
  return clp_lut_append_row(lines, &parser->data->cube, parser->rows++, limit, error);
}

/* A 3-point cube's line of input levels looks like a row, and shows only by the count. */
static void split_off_three_levels(Parser *parser) {
  float *rows = parser->data->cube.rows;
  if (parser->data->shaper.size > 0 || parser->rows != clp_cubed(3) + 1 || rows[0] >= rows[1] ||
      rows[1] >= rows[2])
    return;
  set_shaper(&parser->data->shaper, (double[]){rows[0], rows[1], rows[2]}, 3);
  parser->rows--;
  memmove(rows, rows + 3, parser->rows * 3 * sizeof(float));
}

static gboolean find_size(const Parser *parser, GError **error) {
  guint size = (guint)lround(cbrt((double)parser->rows));
  if (size >= 2 && clp_cubed(size) == parser->rows &&
      (!parser->mesh_size || size == parser->mesh_size)) {
    parser->data->cube.size = size;
    return TRUE;
  }
  guint announced = parser->mesh_size ? parser->mesh_size : parser->data->shaper.size;
  if (announced && announced <= CLP_LUT_MAX_3D_SIZE)
    return clp_lut_file_fail(parser->file, parser->lines->number, error,
                             "%zu rows expected, %zu found", clp_cubed(announced), parser->rows);
  return clp_lut_file_fail(parser->file, parser->lines->number, error,
                           "%zu rows do not make a cube; the file may be cut short", parser->rows);
}

static double find_peak(const float *rows, gsize count) {
  float peak = 0;
  for (gsize i = 0; i < 3 * count; i++)
    peak = MAX(peak, rows[i]);
  return peak;
}

/* The level that means 1.0. Tables may overshoot it twofold, and nobody writes 14 bits. */
static gboolean guess_full_scale(const Parser *parser, double peak, guint line, double *scale,
                                 GError **error) {
  *scale = peak < 512 ? 255 : peak < 2048 ? 1023 : peak < 8192 ? 4095 : 65535;
  return peak >= LOWEST_PLAUSIBLE_PEAK ||
         clp_lut_file_fail(parser->file, line, error,
                           "the levels are too low to tell their bit depth; a .3dl needs a line "
                           "such as Mesh 4 12 then, and a .cube needs LUT_3D_SIZE");
}

static gboolean normalize_shaper(const Parser *parser, GError **error) {
  ClpLutStage *shaper = &parser->data->shaper;
  double scale = 0;
  if (!guess_full_scale(parser, find_peak(shaper->rows, shaper->size), parser->shaper_line, &scale,
                        error))
    return FALSE;
  /* Writers round even steps in many ways, and mean no curve by it. */
  gboolean even = TRUE;
  for (guint i = 0; i < 3 * shaper->size; i++) {
    guint point = i / 3;
    even &= fabs(shaper->rows[i] - point * scale / (shaper->size - 1)) < 2;
    shaper->rows[i] = (float)(shaper->rows[i] / scale);
  }
  if (even) {
    g_clear_pointer(&shaper->rows, g_free);
    shaper->size = 0;
  }
  return TRUE;
}

static void swap_red_and_blue_axes(ClpLutStage *cube) {
  gsize size = cube->size;
  for (gsize green = 0; green < size; green++) {
    for (gsize blue = 0; blue < size; blue++) {
      for (gsize red = 0; red < blue; red++) {
        float *a = cube->rows + 3 * (red + size * (green + size * blue));
        float *b = cube->rows + 3 * (blue + size * (green + size * red));
        float row[3];
        memcpy(row, a, sizeof row);
        memcpy(a, b, sizeof row);
        memcpy(b, row, sizeof row);
      }
    }
  }
}

static gboolean normalize_cube(const Parser *parser, GError **error) {
  ClpLutStage *cube = &parser->data->cube;
  double peak = find_peak(cube->rows, parser->rows);
  double scale = exp2(parser->mesh_bits) - 1;
  if (!parser->mesh_line || peak > 2 * scale + 1) {
    if (!guess_full_scale(parser, peak, 0, &scale, error))
      return FALSE;
    if (parser->mesh_line)
      clp_lut_file_warn(parser->file, parser->mesh_line,
                        "the levels do not fit %u bits, and are read as 0 to %.0f",
                        parser->mesh_bits, scale);
  }
  for (gsize i = 0; i < 3 * parser->rows; i++)
    cube->rows[i] = (float)(cube->rows[i] / scale);
  swap_red_and_blue_axes(cube);
  return TRUE;
}

static gboolean finish(Parser *parser, GError **error) {
  split_off_three_levels(parser);
  return find_size(parser, error) &&
         (parser->data->shaper.size == 0 || normalize_shaper(parser, error)) &&
         normalize_cube(parser, error);
}

ClpLutData *clp_lut_read_3dl(const ClpLutFile *file, GError **error) {
  g_autoptr(ClpLines) lines = clp_lines_new(file);
  g_autoptr(ClpLutData) data = clp_lut_data_new();
  Parser parser = {.file = file, .lines = lines, .data = data};
  while (clp_lines_next(lines, error)) {
    if (lines->count == 0)
      return finish(&parser, error) ? g_steal_pointer(&data) : NULL;
    if (!(lines->is_row ? read_numbers(&parser, error) : read_keyword(&parser, error)))
      break;
  }
  return NULL;
}
