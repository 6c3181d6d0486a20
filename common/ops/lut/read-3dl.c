/* SPDX-License-Identifier: MIT */
/* .3dl files, as Flame, Lustre and Nuke write them: perhaps a Mesh line, perhaps a line of input
 * levels, then rows of integer levels with blue varying fastest. Where the format leaves room for
 * doubt, this reader decides as OpenColorIO does. */
#include <math.h>
#include <string.h>

#include "common/ops/lut/read-text.h"
#include "common/ops/lut/read.h"
#include "common/ops/lut/words.h"

/* Bounds the memory for a file that does not announce a larger size. */
#define MAX_UNANNOUNCED_SIZE 129
#define LOWEST_PLAUSIBLE_PEAK 128

typedef struct {
  ClpLutText text;
  guint mesh_line, mesh_size, mesh_bits; /* 0 without a Mesh line */
  guint shaper_line;
  guint unknown_line; /* the last one before the rows that has an unknown keyword, or 0 */
} Parser;

static gboolean read_mesh(Parser *parser, GError **error) {
  double bits[2];
  if (!clp_lines_get_numbers(parser->text.lines, 1, 2, bits, error))
    return FALSE;
  if (parser->text.rows > 0)
    return clp_lut_text_fail(&parser->text, error, "Mesh must come before the first row");
  if (bits[0] > 7)
    return clp_lut_text_fail(&parser->text, error,
                             "size above %d; export the LUT with fewer points",
                             CLP_LUT_MAX_3D_SIZE);
  if (bits[0] < 0 || bits[0] != floor(bits[0]) || bits[1] < 1 || bits[1] > 32 ||
      bits[1] != floor(bits[1]))
    return clp_lut_text_fail(&parser->text, error,
                             "Mesh needs the grid's bits and the output's bits, as in Mesh 4 12");
  parser->mesh_line = parser->text.lines->number;
  parser->mesh_size = (1U << (guint)bits[0]) + 1;
  parser->mesh_bits = (guint)bits[1];
  return TRUE;
}

static gboolean read_keyword(gpointer state, GError **error) {
  Parser *parser = state;
  const ClpLines *lines = parser->text.lines;
  if (clp_lines_starts_with(lines, "Mesh"))
    return read_mesh(parser, error);
  double gamma = 0;
  gboolean harmless = clp_lines_starts_with(lines, "3DMESH") ||
                      clp_lines_starts_with(lines, "LUT8") ||
                      (clp_lines_starts_with(lines, "gamma") &&
                       clp_lines_get_numbers(lines, 1, 1, &gamma, NULL) && gamma == 1);
  if (!harmless && parser->text.rows == 0)
    parser->unknown_line = lines->number;
  return harmless || clp_lines_skip_unknown(lines, parser->text.rows > 0, error);
}

static void set_shaper(ClpLutStage *shaper, const double *levels, guint count) {
  shaper->size = count;
  shaper->rows = g_new(float, 3 * (gsize)count);
  for (guint i = 0; i < 3 * count; i++)
    shaper->rows[i] = (float)levels[i / 3];
}

static gboolean read_shaper(Parser *parser, GError **error) {
  guint count = parser->text.lines->count;
  parser->shaper_line = parser->text.lines->number;
  if (count > CLP_LUT_MAX_1D_SIZE)
    return clp_lut_text_fail(&parser->text, error, "more than %d input levels",
                             CLP_LUT_MAX_1D_SIZE);
  g_autofree double *levels = g_new(double, count);
  if (!clp_lines_get_numbers(parser->text.lines, 0, count, levels, error))
    return FALSE;
  set_shaper(&parser->text.data->shaper, levels, count);
  return TRUE;
}

static gboolean read_numbers(gpointer state, GError **error) {
  Parser *parser = state;
  const ClpLines *lines = parser->text.lines;
  for (guint i = 0; i < lines->count; i++) {
    if (strchr(lines->words[i], ',')) {
      g_autofree char *quoted = clp_quote(lines->words[i]);
      return clp_lut_text_fail(&parser->text, error,
                               "%s is ambiguous; write levels with no comma in them", quoted);
    }
  }
  guint levels = parser->text.data->shaper.size;
  if (parser->text.rows == 0 && levels == 0 && (lines->count == 2 || lines->count > 3))
    return read_shaper(parser, error);

  guint size =
      levels <= CLP_LUT_MAX_3D_SIZE ? MAX(levels, MAX_UNANNOUNCED_SIZE) : MAX_UNANNOUNCED_SIZE;
  size = parser->mesh_size ? parser->mesh_size : size;
  gsize limit = clp_cubed(size) + (size == 3 && levels == 0); /* see split_off_three_levels() */
  if (parser->text.rows >= limit)
    return clp_lut_text_fail(&parser->text, error, "more rows than a cube of %u points has", size);
  double row[3];
  return clp_lines_get_numbers(lines, 0, 3, row, error) &&
         clp_lut_text_append(&parser->text, row, &parser->text.data->cube, parser->text.rows++,
                             limit, error);
}

/* A 3-point cube's line of input levels looks like a row, and shows only by the count. */
static void split_off_three_levels(Parser *parser) {
  float *rows = parser->text.data->cube.rows;
  if (parser->text.data->shaper.size > 0 || parser->text.rows != clp_cubed(3) + 1 ||
      rows[0] >= rows[1] || rows[1] >= rows[2])
    return;
  set_shaper(&parser->text.data->shaper, (double[]){rows[0], rows[1], rows[2]}, 3);
  parser->text.rows--;
  memmove(rows, rows + 3, parser->text.rows * 3 * sizeof(float));
}

static gboolean find_size(const Parser *parser, GError **error) {
  guint size = (guint)lround(cbrt((double)parser->text.rows));
  if (size >= 2 && clp_cubed(size) == parser->text.rows &&
      (!parser->mesh_size || size == parser->mesh_size)) {
    parser->text.data->cube.size = size;
    return TRUE;
  }
  guint announced = parser->mesh_size ? parser->mesh_size : parser->text.data->shaper.size;
  if (announced && announced <= CLP_LUT_MAX_3D_SIZE)
    return clp_lut_text_fail(&parser->text, error, "%zu rows expected, %zu found",
                             clp_cubed(announced), parser->text.rows);
  return clp_lut_text_fail(&parser->text, error,
                           "%zu rows do not make a cube; the file may be cut short",
                           parser->text.rows);
}

/* In a cube, the rows start again with each green. In a curve they go on rising. */
static gboolean is_curve(const ClpLutStage *cube) {
  gsize slab = 3 * (gsize)cube->size * cube->size;
  for (gsize i = 3; i < slab * cube->size; i++)
    if (cube->rows[i] < cube->rows[i - 3])
      return FALSE;
  const float *first = cube->rows + slab * (cube->size / 2), *last = first + slab - 3;
  return cube->size > 2 && (last[0] > first[0] || last[1] > first[1] || last[2] > first[2]);
}

/* Other kinds of file have rows of levels too, mostly with red varying fastest. */
static gboolean check_kind(const Parser *parser, GError **error) {
  const ClpLutStage *cube = &parser->text.data->cube;
  const ClpLutFile *file = parser->text.file;
  if (parser->mesh_line || parser->text.data->shaper.size > 0)
    return TRUE;
  if (is_curve(cube))
    return clp_lut_file_fail(
        file, 0, error,
        "the rows only rise, as in a 1D table; to make it a .cube, divide them "
        "by the level of white and add the line LUT_1D_SIZE %zu",
        parser->text.rows);
  gsize last = cube->size - 1;
  const float *black = cube->rows, *blue = black + 3 * last,
              *red = black + 3 * last * cube->size * cube->size;
  if (fabsf(blue[2] - black[2]) >= fabsf(blue[0] - black[0]))
    return TRUE;
  if (parser->unknown_line)
    return clp_lut_file_fail(file, parser->unknown_line, error,
                             "a table of an unknown kind; export the LUT as .cube, or if it is a "
                             ".3dl, start the lines above its rows with #");
  if (fabsf(red[2] - black[2]) > fabsf(red[0] - black[0]))
    clp_lut_file_warn(file, 0,
                      "read as a .3dl, these bare rows swap red and blue; if that is not meant, "
                      "export the LUT as .cube");
  return TRUE;
}

/* The level that means 1.0. Tables may overshoot it twofold, and nobody writes 14 bits. */
static gboolean guess_full_scale(const Parser *parser, double peak, guint line, double *scale,
                                 GError **error) {
  *scale = peak < 512 ? 255 : peak < 2048 ? 1023 : peak < 8192 ? 4095 : 65535;
  return peak >= LOWEST_PLAUSIBLE_PEAK ||
         clp_lut_file_fail(parser->text.file, line, error,
                           "the levels are too low to tell their bit depth; a .3dl needs a line "
                           "such as Mesh 4 12 then, and a .cube needs LUT_3D_SIZE");
}

static gboolean normalize_shaper(const Parser *parser, GError **error) {
  ClpLutStage *shaper = &parser->text.data->shaper;
  double scale = 0;
  if (!guess_full_scale(parser, clp_lut_rows_peak(shaper->rows, shaper->size), parser->shaper_line,
                        &scale, error))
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

/* The level of white by a comment such as "OUTPUT RANGE: 12" or "output [0..4095]", or 0. */
static double commented_full_scale(const ClpLutFile *file) {
  static const char pattern[] =
      "(?x) \\# \\W* output [\\ _]*"
      "(?: (?:range | (?:bit[\\ _]*)? depth | bits) [\\ \\t:=]* (8|10|12|14|16)"
      "  | (?:range)? [\\ \\t:=[]* (?:0 [-.,\\ to]+)? (255|1023|4095|16383|65535) )"
      "(?! [.,]? \\d | \\ * (?:-|to|\\.\\.) \\ * \\d)"; /* as in 16-235 */
  g_autofree char *found = clp_lut_file_search(file, pattern);
  double number = found ? g_ascii_strtod(found, NULL) : 0;
  return number <= 16 ? exp2(number) - 1 : number;
}

static gboolean normalize_cube(const Parser *parser, GError **error) {
  const ClpLutText *text = &parser->text;
  ClpLutStage *cube = &text->data->cube;
  double peak = clp_lut_rows_peak(cube->rows, text->rows);
  if (peak < 2 && !clp_lut_rows_are_whole(cube->rows, text->rows))
    return clp_lut_file_fail(text->file, 0, error,
                             "the rows are fractions, where a .3dl has whole levels; export the "
                             "LUT as .cube");
  double stated =
      parser->mesh_line ? exp2(parser->mesh_bits) - 1 : commented_full_scale(text->file);
  double scale = stated;
  if (stated == 0 || peak > 2 * stated + 1) {
    if (!guess_full_scale(parser, peak, 0, &scale, error))
      return FALSE;
    if (stated > 0)
      clp_lut_file_warn(text->file, parser->mesh_line,
                        "the levels do not fit %.0f bits, and are read as 0 to %.0f",
                        log2(stated + 1), scale);
    else if (peak > 1.25 * scale)
      clp_lut_file_warn(text->file, 0,
                        "white is taken to be %.0f, though levels reach %.0f; if the table is "
                        "deeper, state its bits in a line such as \"# OUTPUT RANGE: 12\"",
                        scale, peak);
  }
  clp_lut_rows_normalize(cube->rows, text->rows, 0, scale);
  swap_red_and_blue_axes(cube);
  return TRUE;
}

static gboolean finish(gpointer state, GError **error) {
  Parser *parser = state;
  split_off_three_levels(parser);
  return find_size(parser, error) && check_kind(parser, error) &&
         (parser->text.data->shaper.size == 0 || normalize_shaper(parser, error)) &&
         normalize_cube(parser, error);
}

ClpLutData *clp_lut_read_3dl(const ClpLutFile *file, GError **error) {
  Parser parser = {0};
  return clp_lut_text_read(&parser.text, file, &(ClpLutGrammar){read_numbers, read_keyword, finish},
                           error);
}
