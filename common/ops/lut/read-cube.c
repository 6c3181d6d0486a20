/* SPDX-License-Identifier: MIT */
/* .cube files, in Adobe's form (one table, DOMAIN_MIN and DOMAIN_MAX) and in Resolve's (a shaper's
 * rows before the cube's, and an INPUT_RANGE for each). */
#include "common/ops/lut/read.h"

#include <math.h>

typedef enum {
  SIZE_1D,
  SIZE_3D,
  RANGE_1D,
  RANGE_3D,
  DOMAIN_MIN,
  DOMAIN_MAX,
  KEYWORD_COUNT,
} Keyword;

static const struct {
  const char *name;
  guint numbers;
} keywords[KEYWORD_COUNT] = {
    [SIZE_1D] = {"LUT_1D_SIZE", 1},         [SIZE_3D] = {"LUT_3D_SIZE", 1},
    [RANGE_1D] = {"LUT_1D_INPUT_RANGE", 2}, [RANGE_3D] = {"LUT_3D_INPUT_RANGE", 2},
    [DOMAIN_MIN] = {"DOMAIN_MIN", 3},       [DOMAIN_MAX] = {"DOMAIN_MAX", 3},
};

typedef struct {
  guint line; /* 0 if the file does not have it */
  double numbers[3];
} Setting;

typedef struct {
  const ClpLutFile *file;
  ClpLines *lines;
  ClpLutData *data;
  Setting settings[KEYWORD_COUNT];
  gsize rows;
} Parser;

static gsize expected_rows(const Parser *parser) {
  return parser->data->shaper.size + clp_cubed(parser->data->cube.size);
}

static gboolean set_size(Parser *parser, ClpLutStage *stage, double size, guint limit,
                         GError **error) {
  guint line = parser->lines->number;
  if (parser->rows > 0)
    return clp_lut_file_fail(parser->file, line, error, "sizes must come before the first row");
  if (size > limit)
    return clp_lut_file_fail(parser->file, line, error,
                             "size above %u; export the LUT with fewer points", limit);
  if (size < 2 || size != floor(size))
    return clp_lut_file_fail(parser->file, line, error,
                             "the size must be a whole number from 2 to %u", limit);
  stage->size = (guint)size;
  return TRUE;
}

static gboolean read_setting(Parser *parser, Keyword keyword, GError **error) {
  Setting setting = {.line = parser->lines->number};
  double *numbers = setting.numbers;
  gboolean one_for_all = keywords[keyword].numbers == 3 && parser->lines->count == 2;
  guint count = one_for_all ? 1 : keywords[keyword].numbers;
  if (!clp_lines_get_numbers(parser->lines, 1, count, numbers, error))
    return FALSE;
  if (one_for_all)
    numbers[1] = numbers[2] = numbers[0];

  const Setting *earlier = &parser->settings[keyword];
  if (earlier->line) {
    for (guint i = 0; i < 3; i++)
      if (earlier->numbers[i] != numbers[i])
        return clp_lut_file_fail(parser->file, setting.line, error,
                                 "%s contradicts line %u; keep one of them", keywords[keyword].name,
                                 earlier->line);
    return TRUE;
  }
  parser->settings[keyword] = setting;
  if (keyword == SIZE_1D)
    return set_size(parser, &parser->data->shaper, numbers[0], CLP_LUT_MAX_1D_SIZE, error);
  if (keyword == SIZE_3D)
    return set_size(parser, &parser->data->cube, numbers[0], CLP_LUT_MAX_3D_SIZE, error);
  return TRUE;
}

static gboolean read_keyword(Parser *parser, GError **error) {
  for (Keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
    if (clp_lines_starts_with(parser->lines, keywords[keyword].name))
      return read_setting(parser, keyword, error);
  gboolean among_rows = parser->rows > 0 && parser->rows < expected_rows(parser);
  return clp_lines_starts_with(parser->lines, "TITLE") ||
         clp_lines_skip_unknown(parser->lines, among_rows, error);
}

static gboolean read_row(Parser *parser, GError **error) {
  ClpLutData *data = parser->data;
  guint line = parser->lines->number;
  if (expected_rows(parser) == 0)
    return clp_lut_file_fail(parser->file, line, error,
                             "a row before any LUT_1D_SIZE or LUT_3D_SIZE line");
  if (parser->rows == expected_rows(parser))
    return clp_lut_file_fail(parser->file, line, error, "more rows than the size says (%zu)",
                             parser->rows);
  gsize row = parser->rows++;
  if (row < data->shaper.size)
    return clp_lut_append_row(parser->lines, &data->shaper, row, data->shaper.size, error);
  return clp_lut_append_row(parser->lines, &data->cube, row - data->shaper.size,
                            clp_cubed(data->cube.size), error);
}

/* Sets one end of a stage's domain from its range, or from DOMAIN_MIN or DOMAIN_MAX. */
static gboolean set_bound(const Parser *parser, const Setting *range, guint end,
                          const Setting *domain, double bound[3], GError **error) {
  for (guint c = 0; c < 3; c++) {
    if (range->line && domain->line && range->numbers[end] != domain->numbers[c])
      return clp_lut_file_fail(parser->file, MAX(range->line, domain->line), error,
                               "the domain contradicts line %u; keep one of them",
                               MIN(range->line, domain->line));
    if (range->line)
      bound[c] = range->numbers[end];
    else if (domain->line)
      bound[c] = domain->numbers[c];
  }
  return TRUE;
}

static gboolean set_domain(const Parser *parser, ClpLutStage *stage, Keyword range_keyword,
                           GError **error) {
  const Setting *range = &parser->settings[range_keyword];
  if (stage->size == 0) {
    if (range->line)
      clp_lut_file_warn(parser->file, range->line, "%s is ignored, as the file has no such table",
                        keywords[range_keyword].name);
    return TRUE;
  }
  /* DOMAIN_MIN and DOMAIN_MAX describe the file's input, which only its first table sees. */
  static const Setting absent;
  gboolean is_first = stage == &parser->data->shaper || parser->data->shaper.size == 0;
  const Setting *min = is_first ? &parser->settings[DOMAIN_MIN] : &absent;
  const Setting *max = is_first ? &parser->settings[DOMAIN_MAX] : &absent;
  if (!set_bound(parser, range, 0, min, stage->min, error) ||
      !set_bound(parser, range, 1, max, stage->max, error))
    return FALSE;
  for (guint c = 0; c < 3; c++)
    if ((float)stage->min[c] >= (float)stage->max[c])
      return clp_lut_file_fail(parser->file, MAX(range->line, MAX(min->line, max->line)), error,
                               "domain minimum not below maximum");
  return TRUE;
}

static gboolean finish(const Parser *parser, GError **error) {
  if (expected_rows(parser) == 0)
    return clp_lut_file_fail(parser->file, 0, error, "no LUT_1D_SIZE or LUT_3D_SIZE line");
  if (parser->rows < expected_rows(parser))
    return clp_lut_file_fail(parser->file, parser->lines->number, error,
                             "%zu rows expected, %zu found; the file may be cut short",
                             expected_rows(parser), parser->rows);
  return set_domain(parser, &parser->data->shaper, RANGE_1D, error) &&
         set_domain(parser, &parser->data->cube, RANGE_3D, error);
}

ClpLutData *clp_lut_read_cube(const ClpLutFile *file, GError **error) {
  g_autoptr(ClpLines) lines = clp_lines_new(file);
  g_autoptr(ClpLutData) data = clp_lut_data_new();
  Parser parser = {.file = file, .lines = lines, .data = data};
  while (clp_lines_next(lines, error)) {
    if (lines->count == 0)
      return finish(&parser, error) ? g_steal_pointer(&data) : NULL;
    if (!(lines->is_row ? read_row(&parser, error) : read_keyword(&parser, error)))
      break;
  }
  return NULL;
}
