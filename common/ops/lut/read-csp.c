/* SPDX-License-Identifier: MIT */
/* cineSpace's .csp files: CSPLUTV100, 1D or 3D, perhaps metadata, a pre-LUT for each channel, the
 * table's size, and its rows with red varying fastest. A pre-LUT is a count, then that many inputs
 * at any spacing, then their outputs. */
#include <float.h>
#include <math.h>

#include "common/ops/lut/read-text.h"
#include "common/ops/lut/read.h"

/* Pre-LUTs become an evenly spaced shaper of this size, as in OpenColorIO. */
#define SHAPER_SIZE 65536

typedef struct {
  guint size, filled;
  double *numbers; /* `size` inputs, then their outputs */
} PreLut;

typedef struct {
  ClpLutText text;
  guint dimensions;
  gboolean in_metadata;
  guint channel; /* whose pre-LUT is being read; 3 after the last */
  PreLut pre_luts[3];
} Parser;

static gboolean is_metadata_mark(const ClpLines *lines, const char *keyword) {
  return lines->count >= 2 && clp_lines_starts_with(lines, keyword) &&
         g_ascii_strcasecmp(lines->words[1], "METADATA") == 0;
}

static gboolean read_keyword(gpointer state, GError **error) {
  Parser *parser = state;
  const ClpLines *lines = parser->text.lines;
  if (parser->in_metadata)
    parser->in_metadata = !is_metadata_mark(lines, "END");
  else if (is_metadata_mark(lines, "BEGIN"))
    parser->in_metadata = TRUE;
  else if (parser->dimensions == 0 && clp_lines_starts_with(lines, "1D"))
    parser->dimensions = 1;
  else if (parser->dimensions == 0 && clp_lines_starts_with(lines, "3D"))
    parser->dimensions = 3;
  else if (!clp_lines_starts_with(lines, "CSPLUTV100"))
    return clp_lut_text_skip_unknown(&parser->text, error);
  return TRUE;
}

/* A count of 0 stands for no pre-LUT. */
static gboolean start_pre_lut(Parser *parser, PreLut *pre_lut, GError **error) {
  double count = 0;
  if (!clp_lines_get_numbers(parser->text.lines, 0, 1, &count, error))
    return FALSE;
  if (count == 0) {
    static const double identity[] = {0, 1, 0, 1};
    *pre_lut = (PreLut){.size = 2, .filled = 4, .numbers = g_memdup2(identity, sizeof identity)};
    parser->channel++;
    return TRUE;
  }
  if (!clp_lut_text_set_size(&parser->text, count, CLP_LUT_MAX_1D_SIZE, &pre_lut->size, error))
    return FALSE;
  pre_lut->numbers = g_new(double, 2 * (gsize)pre_lut->size);
  return TRUE;
}

/* Neighbours may be equal, as they are where a logarithmic spacing was written with few digits. */
static gboolean inputs_rise(const PreLut *pre_lut) {
  const double *in = pre_lut->numbers;
  for (guint i = 1; i < pre_lut->size; i++)
    if (in[i] < in[i - 1])
      return FALSE;
  return (float)in[0] < (float)in[pre_lut->size - 1];
}

/* The inputs, and likewise the outputs, may go on over several lines. */
static gboolean continue_pre_lut(Parser *parser, PreLut *pre_lut, GError **error) {
  const ClpLines *lines = parser->text.lines;
  guint count = MIN(lines->count, pre_lut->size - pre_lut->filled % pre_lut->size);
  if (!clp_lines_get_numbers(lines, 0, count, pre_lut->numbers + pre_lut->filled, error))
    return FALSE;
  pre_lut->filled += count;
  parser->channel += pre_lut->filled == 2 * pre_lut->size;
  return pre_lut->filled != pre_lut->size || inputs_rise(pre_lut) ||
         clp_lut_text_fail(&parser->text, error, "the pre-LUT's inputs must rise");
}

static gboolean read_numbers(gpointer state, GError **error) {
  Parser *parser = state;
  ClpLutText *text = &parser->text;
  double row[3];
  if (parser->in_metadata)
    return TRUE;
  if (parser->dimensions == 0)
    return clp_lut_text_fail(text, error, "a line with 1D or 3D must follow CSPLUTV100");
  if (parser->channel < 3) {
    PreLut *pre_lut = &parser->pre_luts[parser->channel];
    return (pre_lut->size ? continue_pre_lut : start_pre_lut)(parser, pre_lut, error);
  }
  if (clp_lut_text_expected_rows(text) > 0)
    return clp_lines_get_numbers(text->lines, 0, 3, row, error) &&
           clp_lut_text_add_row(text, row, error);
  if (parser->dimensions == 3)
    return clp_lut_text_set_cube_size(text, error);
  return clp_lines_get_numbers(text->lines, 0, 1, row, error) &&
         clp_lut_text_set_size(text, row[0], CLP_LUT_MAX_CURVE_SIZE, &text->data->shaper.size,
                               error);
}

static gboolean is_identity(const PreLut *pre_lut) {
  for (guint i = 0; i < pre_lut->size; i++)
    if (pre_lut->numbers[i] != pre_lut->numbers[pre_lut->size + i])
      return FALSE;
  return TRUE;
}

/* cineSpace's spline between points `left` and `left` + 1. Its slope at a point is that of the line
 * through the point's neighbours, and the first and last pieces are parabolas. */
static double interpolate(const PreLut *pre_lut, guint left, double input) {
  const double *x = pre_lut->numbers + left, *y = x + pre_lut->size;
  double width = x[1] - x[0], rise = y[1] - y[0];
  if (width == 0)
    return y[1];
  gboolean is_first = left == 0, is_last = left + 2 == pre_lut->size;
  double start = is_first ? rise : (y[1] - y[-1]) * (width / (x[1] - x[-1]));
  double end = is_last ? 2 * rise - start : (y[2] - y[0]) * (width / (x[2] - x[0]));
  if (is_first)
    start = 2 * rise - end;
  double t = CLAMP((input - x[0]) / width, 0, 1);
  return y[0] + t * rise + t * (1 - t) * ((1 - t) * (start - rise) - t * (end - rise));
}

/* Fills a channel of `shaper` with the pre-LUT, followed by the 1D table in `data` if it has one.
 */
static void sample(const PreLut *pre_lut, const ClpLutData *data, guint channel,
                   ClpLutStage *shaper) {
  const double *in = pre_lut->numbers;
  double min = shaper->min[channel] = in[0];
  double max = shaper->max[channel] = in[pre_lut->size - 1];
  guint left = 0;
  for (gsize i = 0; i < shaper->size; i++) {
    double input = min + (max - min) * (double)i / (shaper->size - 1);
    while (left + 2 < pre_lut->size && input >= in[left + 1])
      left++;
    double value = clp_lut_data_apply_shaper(data, channel, interpolate(pre_lut, left, input));
    shaper->rows[3 * i + channel] = (float)CLAMP(value, -FLT_MAX, FLT_MAX);
  }
}

static gboolean finish(gpointer state, GError **error) {
  const Parser *parser = state;
  const PreLut *pre_luts = parser->pre_luts;
  ClpLutData *data = parser->text.data;
  if (parser->in_metadata)
    return clp_lut_text_fail(&parser->text, error, "END METADATA is missing");
  if (!clp_lut_text_check_rows(&parser->text, error))
    return FALSE;
  if (is_identity(&pre_luts[0]) && is_identity(&pre_luts[1]) && is_identity(&pre_luts[2]))
    return TRUE;
  ClpLutStage shaper = {.size = MAX(SHAPER_SIZE, data->shaper.size)};
  shaper.rows = g_new(float, 3 * (gsize)shaper.size);
  for (guint c = 0; c < 3; c++)
    sample(&pre_luts[c], data, c, &shaper);
  g_free(data->shaper.rows);
  data->shaper = shaper;
  return TRUE;
}

ClpLutData *clp_lut_read_csp(const ClpLutFile *file, GError **error) {
  Parser parser = {0};
  ClpLutData *data = clp_lut_text_read(&parser.text, file,
                                       &(ClpLutGrammar){read_numbers, read_keyword, finish}, error);
  for (guint c = 0; c < 3; c++)
    g_free(parser.pre_luts[c].numbers);
  return data;
}
