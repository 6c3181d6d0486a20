/* SPDX-License-Identifier: MIT */
/* Imageworks' .spi3d files: SPILUT, the numbers of input and output channels, the sizes, and then
 * rows in any order, each with its point's three indices before its colour. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "common/ops/lut/read-text.h"
#include "common/ops/lut/read.h"

typedef struct {
  ClpLutText text;
  gboolean has_channels;
  ClpLutStage points; /* each row's indices */
} Parser;

static gboolean read_keyword(gpointer state, GError **error) {
  const ClpLutText *text = state;
  return clp_lines_starts_with(text->lines, "SPILUT") || clp_lut_text_skip_unknown(text, error);
}

static gboolean read_channels(Parser *parser, GError **error) {
  double channels[2];
  parser->has_channels = TRUE;
  return clp_lines_get_numbers(parser->text.lines, 0, 2, channels, error) &&
         ((channels[0] == 3 && channels[1] == 3) ||
          clp_lut_text_fail(&parser->text, error,
                            "the channels must be 3 3; export the LUT from RGB to RGB"));
}

static gboolean read_row(Parser *parser, GError **error) {
  ClpLutText *text = &parser->text;
  guint size = text->data->cube.size;
  double numbers[6];
  if (!clp_lines_get_numbers(text->lines, 0, 6, numbers, error))
    return FALSE;
  for (guint c = 0; c < 3; c++)
    if (numbers[c] < 0 || numbers[c] >= size || numbers[c] != floor(numbers[c]))
      return clp_lut_text_fail(text, error, "an index must be a whole number from 0 to %u",
                               size - 1);
  return clp_lut_text_add_row(text, numbers + 3, error) &&
         clp_lut_text_append(text, numbers, &parser->points, text->rows - 1, clp_cubed(size),
                             error);
}

static gboolean read_numbers(gpointer state, GError **error) {
  Parser *parser = state;
  if (!parser->has_channels)
    return read_channels(parser, error);
  if (parser->text.data->cube.size == 0)
    return clp_lut_text_set_cube_size(&parser->text, error);
  return read_row(parser, error);
}

static gboolean put_rows_in_order(const Parser *parser, GError **error) {
  const ClpLutText *text = &parser->text;
  ClpLutStage *cube = &text->data->cube;
  g_autofree float *as_read = cube->rows;
  cube->rows = g_try_new(float, 3 * text->rows);
  if (!cube->rows)
    return clp_lut_file_fail_to_read(text->file, g_strerror(ENOMEM), error);
  for (gsize i = 0; i < text->rows; i++)
    cube->rows[3 * i] = NAN;
  for (gsize i = 0; i < text->rows; i++) {
    const float *at = parser->points.rows + 3 * i;
    float *row =
        cube->rows + 3 * ((gsize)at[0] + cube->size * ((gsize)at[1] + cube->size * (gsize)at[2]));
    if (!isnan(row[0]))
      return clp_lut_file_fail(text->file, 0, error,
                               "point %.0f %.0f %.0f has two rows, so another has none", at[0],
                               at[1], at[2]);
    memcpy(row, as_read + 3 * i, 3 * sizeof(float));
  }
  return TRUE;
}

static gboolean finish(gpointer state, GError **error) {
  return clp_lut_text_check_rows(state, error) && put_rows_in_order(state, error);
}

ClpLutData *clp_lut_read_spi3d(const ClpLutFile *file, GError **error) {
  Parser parser = {0};
  ClpLutData *data = clp_lut_text_read(&parser.text, file,
                                       &(ClpLutGrammar){read_numbers, read_keyword, finish}, error);
  g_free(parser.points.rows);
  return data;
}
