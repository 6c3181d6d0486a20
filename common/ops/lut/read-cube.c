/* SPDX-License-Identifier: MIT */
/* .cube files, in Adobe's form (one table, DOMAIN_MIN and DOMAIN_MAX) and in Resolve's (a shaper's
 * rows before the cube's, an INPUT_RANGE for each, and flags for video range). Panasonic's .vlt is
 * the same with 12-bit levels for rows, and only a comment says so. */
#include "common/ops/lut/read-text.h"
#include "common/ops/lut/read.h"

#define VIDEO_BLACK (64.0 / 1023)
#define VIDEO_WHITE (940.0 / 1023)
#define VLT_SIZE 17
#define VLT_WHITE 4095

typedef enum {
  SIZE_1D,
  SIZE_3D,
  RANGE_1D,
  RANGE_3D,
  DOMAIN_MIN,
  DOMAIN_MAX,
  VIDEO_IN,
  VIDEO_OUT,
  KEYWORD_COUNT,
} Keyword;

static const struct {
  const char *name;
  guint numbers;
} keywords[KEYWORD_COUNT] = {
    [SIZE_1D] = {"LUT_1D_SIZE", 1},         [SIZE_3D] = {"LUT_3D_SIZE", 1},
    [RANGE_1D] = {"LUT_1D_INPUT_RANGE", 2}, [RANGE_3D] = {"LUT_3D_INPUT_RANGE", 2},
    [DOMAIN_MIN] = {"DOMAIN_MIN", 3},       [DOMAIN_MAX] = {"DOMAIN_MAX", 3},
    [VIDEO_IN] = {"LUT_IN_VIDEO_RANGE", 0}, [VIDEO_OUT] = {"LUT_OUT_VIDEO_RANGE", 0},
};

typedef struct {
  guint line; /* 0 if the file does not have it */
  double numbers[3];
} Setting;

typedef struct {
  ClpLutText text;
  Setting settings[KEYWORD_COUNT];
} Parser;

/* One number may stand for three. A flag is 1, unless a number follows it. */
static gboolean read_values(const ClpLines *lines, guint count, double numbers[3], GError **error) {
  numbers[0] = 1;
  gboolean is_single = lines->count == 2 && count != 2;
  if (!clp_lines_get_numbers(lines, 1, is_single ? 1 : count, numbers, error))
    return FALSE;
  if (is_single && count == 3)
    numbers[1] = numbers[2] = numbers[0];
  return TRUE;
}

static gboolean read_setting(Parser *parser, Keyword keyword, GError **error) {
  const ClpLutText *text = &parser->text;
  Setting setting = {.line = text->lines->number};
  double *numbers = setting.numbers;
  if (!read_values(text->lines, keywords[keyword].numbers, numbers, error))
    return FALSE;

  const Setting *earlier = &parser->settings[keyword];
  if (earlier->line) {
    for (guint i = 0; i < 3; i++)
      if (earlier->numbers[i] != numbers[i])
        return clp_lut_text_fail(text, error, "%s contradicts line %u; keep one of them",
                                 keywords[keyword].name, earlier->line);
    return TRUE;
  }
  parser->settings[keyword] = setting;
  if (keyword == SIZE_1D)
    return clp_lut_text_set_size(text, numbers[0], CLP_LUT_MAX_1D_SIZE, &text->data->shaper.size,
                                 error);
  if (keyword == SIZE_3D)
    return clp_lut_text_set_size(text, numbers[0], CLP_LUT_MAX_3D_SIZE, &text->data->cube.size,
                                 error);
  return TRUE;
}

static gboolean read_keyword(gpointer state, GError **error) {
  Parser *parser = state;
  for (Keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
    if (clp_lines_starts_with(parser->text.lines, keywords[keyword].name))
      return read_setting(parser, keyword, error);
  return clp_lines_starts_with(parser->text.lines, "TITLE") ||
         clp_lut_text_skip_unknown(&parser->text, error);
}

static gboolean read_row(gpointer state, GError **error) {
  ClpLutText *text = state;
  if (clp_lut_text_expected_rows(text) == 0)
    return clp_lut_text_fail(text, error,
                             "a row before any LUT_1D_SIZE or LUT_3D_SIZE line; add that line, or "
                             "export the LUT as .cube");
  double row[3];
  return clp_lines_get_numbers(text->lines, 0, 3, row, error) &&
         clp_lut_text_add_row(text, row, error);
}

static const ClpLutStage *first_stage(const ClpLutData *data) {
  return data->shaper.size > 0 ? &data->shaper : &data->cube;
}

/* Sets one end of a stage's domain from its range, or from DOMAIN_MIN or DOMAIN_MAX. */
static gboolean set_bound(const Parser *parser, const Setting *range, guint end,
                          const Setting *domain, double bound[3], GError **error) {
  for (guint c = 0; c < 3; c++) {
    if (range->line && domain->line && range->numbers[end] != domain->numbers[c])
      return clp_lut_file_fail(parser->text.file, MAX(range->line, domain->line), error,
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
      clp_lut_file_warn(parser->text.file, range->line,
                        "%s is ignored, as the file has no such table",
                        keywords[range_keyword].name);
    return TRUE;
  }
  /* DOMAIN_MIN and DOMAIN_MAX describe the file's input, which only its first table sees. */
  static const Setting absent;
  gboolean is_first = stage == first_stage(parser->text.data);
  const Setting *min = is_first ? &parser->settings[DOMAIN_MIN] : &absent;
  const Setting *max = is_first ? &parser->settings[DOMAIN_MAX] : &absent;
  if (!set_bound(parser, range, 0, min, stage->min, error) ||
      !set_bound(parser, range, 1, max, stage->max, error))
    return FALSE;
  /* Frames come in full range, so video range is a domain that reaches beyond black and white. */
  for (guint c = 0; c < 3 && is_first && parser->settings[VIDEO_IN].numbers[0] != 0; c++) {
    stage->min[c] = (stage->min[c] - VIDEO_BLACK) / (VIDEO_WHITE - VIDEO_BLACK);
    stage->max[c] = (stage->max[c] - VIDEO_BLACK) / (VIDEO_WHITE - VIDEO_BLACK);
  }
  for (guint c = 0; c < 3; c++)
    if ((float)stage->min[c] >= (float)stage->max[c])
      return clp_lut_file_fail(parser->text.file, MAX(range->line, MAX(min->line, max->line)),
                               error, "domain minimum not below maximum");
  return TRUE;
}

/* The rows of the table that gives the result. */
static float *last_rows(const ClpLutData *data, gsize *count) {
  *count = data->cube.size > 0 ? clp_cubed(data->cube.size) : data->shaper.size;
  return data->cube.size > 0 ? data->cube.rows : data->shaper.rows;
}

/* Taken as shares of white, whole levels would turn nearly every pixel white. A few rows may well
 * mean such a gain, and with a domain in levels too, the scale cancels out. */
static gboolean normalize_levels(const ClpLutText *text, GError **error) {
  gsize count = 0;
  float *rows = last_rows(text->data, &count);
  if (!clp_lut_rows_are_whole(rows, count))
    return TRUE;
  double peak = clp_lut_rows_peak(rows, count);
  g_autofree char *mark = clp_lut_file_search(text->file, "#\\W*panasonic\\W+vlt");
  if (!mark || peak <= 1) {
    if (peak < 128 || count < 64 || first_stage(text->data)->max[0] >= 128)
      return TRUE;
    if (text->data->cube.size != VLT_SIZE || peak < 2048 || peak > VLT_WHITE + 1)
      return clp_lut_file_fail(text->file, 0, error,
                               "the rows are whole levels up to %.0f, where a .cube has 0 to 1; "
                               "divide them by the level of white, or for a 12-bit .vlt add the "
                               "line \"# panasonic vlt file version 1.0\"",
                               peak);
    clp_lut_file_warn(text->file, 0, "the rows are read as the 12-bit levels of a Panasonic .vlt");
  }
  clp_lut_rows_normalize(rows, count, 0, VLT_WHITE);
  return TRUE;
}

static gboolean finish(gpointer state, GError **error) {
  const Parser *parser = state;
  const ClpLutText *text = &parser->text;
  if (!clp_lut_text_check_rows(text, error) ||
      !set_domain(parser, &text->data->shaper, RANGE_1D, error) ||
      !set_domain(parser, &text->data->cube, RANGE_3D, error) || !normalize_levels(text, error))
    return FALSE;
  gsize count = 0;
  float *rows = last_rows(text->data, &count);
  if (parser->settings[VIDEO_OUT].numbers[0] != 0)
    clp_lut_rows_normalize(rows, count, VIDEO_BLACK, VIDEO_WHITE);
  return TRUE;
}

ClpLutData *clp_lut_read_cube(const ClpLutFile *file, GError **error) {
  Parser parser = {0};
  return clp_lut_text_read(&parser.text, file, &(ClpLutGrammar){read_row, read_keyword, finish},
                           error);
}
