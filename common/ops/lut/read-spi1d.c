/* SPDX-License-Identifier: MIT */
/* Imageworks' .spi1d files: Version, From, Length and Components in any order, then the rows of a
 * 1D table between braces. */
#include "common/ops/lut/read-text.h"
#include "common/ops/lut/read.h"

typedef struct {
  ClpLutText text;
  guint components;
} Parser;

static gboolean read_domain(const ClpLutText *text, GError **error) {
  double ends[2];
  if (!clp_lines_get_numbers(text->lines, 1, 2, ends, error))
    return FALSE;
  for (guint c = 0; c < 3; c++) {
    text->data->shaper.min[c] = ends[0];
    text->data->shaper.max[c] = ends[1];
  }
  return (float)ends[0] < (float)ends[1] ||
         clp_lut_text_fail(text, error, "domain minimum not below maximum");
}

static gboolean read_components(Parser *parser, GError **error) {
  double count = 0;
  if (!clp_lines_get_numbers(parser->text.lines, 1, 1, &count, error))
    return FALSE;
  if (count != 1 && count != 2 && count != 3)
    return clp_lut_text_fail(&parser->text, error, "Components must be 1, 2 or 3");
  parser->components = (guint)count;
  return TRUE;
}

static gboolean read_keyword(gpointer state, GError **error) {
  Parser *parser = state;
  const ClpLutText *text = &parser->text;
  const ClpLines *lines = text->lines;
  double number = 0;
  if (clp_lines_starts_with(lines, "Version"))
    return clp_lines_get_numbers(lines, 1, 1, &number, error) &&
           (number == 1 || clp_lut_text_fail(text, error,
                                             "only version 1 of .spi1d is read; export the LUT "
                                             "as .cube"));
  if (clp_lines_starts_with(lines, "From"))
    return read_domain(text, error);
  if (clp_lines_starts_with(lines, "Length"))
    return clp_lines_get_numbers(lines, 1, 1, &number, error) &&
           clp_lut_text_set_size(text, number, CLP_LUT_MAX_CURVE_SIZE, &text->data->shaper.size,
                                 error);
  if (clp_lines_starts_with(lines, "Components"))
    return read_components(parser, error);
  return clp_lines_starts_with(lines, "{") || clp_lines_starts_with(lines, "}") ||
         clp_lut_text_skip_unknown(text, error);
}

/* One component serves R, G and B. Two leave blue at 0, as in OpenColorIO. */
static gboolean read_row(gpointer state, GError **error) {
  Parser *parser = state;
  ClpLutText *text = &parser->text;
  if (text->data->shaper.size == 0 || parser->components == 0)
    return clp_lut_text_fail(text, error, "a row before the Length and Components lines");
  double row[3] = {0};
  if (!clp_lines_get_numbers(text->lines, 0, parser->components, row, error))
    return FALSE;
  if (parser->components == 1)
    row[1] = row[2] = row[0];
  return clp_lut_text_add_row(text, row, error);
}

static gboolean finish(gpointer state, GError **error) {
  return clp_lut_text_check_rows(state, error);
}

ClpLutData *clp_lut_read_spi1d(const ClpLutFile *file, GError **error) {
  Parser parser = {0};
  return clp_lut_text_read(&parser.text, file, &(ClpLutGrammar){read_row, read_keyword, finish},
                           error);
}
