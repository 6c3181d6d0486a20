/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/read-text.h"

#include <errno.h>
#include <float.h>
#include <math.h>

ClpLutData *clp_lut_text_read(ClpLutText *text, const ClpLutFile *file,
                              const ClpLutGrammar *grammar, GError **error) {
  g_autoptr(ClpLines) lines = clp_lines_new(file);
  g_autoptr(ClpLutData) data = clp_lut_data_new();
  *text = (ClpLutText){.file = file, .lines = lines, .data = data};
  while (clp_lines_next(lines, error)) {
    if (lines->count == 0)
      return grammar->finish(text, error) ? g_steal_pointer(&data) : NULL;
    if (!(lines->is_row ? grammar->numbers : grammar->keyword)(text, error))
      break;
  }
  return NULL;
}

gboolean clp_lut_text_set_size(const ClpLutText *text, double number, guint limit, guint *size,
                               GError **error) {
  if (text->rows > 0)
    return clp_lut_text_fail(text, error, "sizes must come before the first row");
  if (number > limit)
    return clp_lut_text_fail(text, error, "size above %u; export the LUT with fewer points", limit);
  if (number < 2 || number != floor(number))
    return clp_lut_text_fail(text, error, "the size must be a whole number from 2 to %u", limit);
  *size = (guint)number;
  return TRUE;
}

gboolean clp_lut_text_set_cube_size(const ClpLutText *text, GError **error) {
  double sizes[3];
  if (!clp_lines_get_numbers(text->lines, 0, 3, sizes, error))
    return FALSE;
  if (sizes[0] != sizes[1] || sizes[0] != sizes[2])
    return clp_lut_text_fail(text, error,
                             "the axes differ in size; export the LUT with the same size on each");
  return clp_lut_text_set_size(text, sizes[0], CLP_LUT_MAX_3D_SIZE, &text->data->cube.size, error);
}

gboolean clp_lut_text_append(const ClpLutText *text, const double row[3], ClpLutStage *stage,
                             gsize count, gsize limit, GError **error) {
  gboolean is_full = (count & (count - 1)) == 0;
  if (is_full) {
    float *rows = g_try_realloc_n(stage->rows, CLAMP(2 * count, 1, limit), 3 * sizeof(float));
    if (!rows)
      return clp_lut_file_fail_to_read(text->file, g_strerror(ENOMEM), error);
    stage->rows = rows;
  }
  for (guint c = 0; c < 3; c++)
    stage->rows[3 * count + c] = (float)row[c];
  return TRUE;
}

gboolean clp_lut_text_add_row(ClpLutText *text, const double row[3], GError **error) {
  ClpLutData *data = text->data;
  if (text->rows == clp_lut_text_expected_rows(text))
    return clp_lut_text_fail(text, error, "more rows than the size says (%zu)", text->rows);
  gsize index = text->rows++;
  if (index < data->shaper.size)
    return clp_lut_text_append(text, row, &data->shaper, index, data->shaper.size, error);
  return clp_lut_text_append(text, row, &data->cube, index - data->shaper.size,
                             clp_cubed(data->cube.size), error);
}

gboolean clp_lut_text_check_rows(const ClpLutText *text, GError **error) {
  gsize expected = clp_lut_text_expected_rows(text);
  if (expected == 0)
    return clp_lut_text_fail(text, error, "the table's size is missing; the file may be cut short");
  return text->rows == expected ||
         clp_lut_text_fail(text, error, "%zu rows expected, %zu found; the file may be cut short",
                           expected, text->rows);
}

gboolean clp_lut_text_skip_unknown(const ClpLutText *text, GError **error) {
  gboolean among_rows = text->rows > 0 && text->rows < clp_lut_text_expected_rows(text);
  return clp_lines_skip_unknown(text->lines, among_rows, error);
}

double clp_lut_rows_peak(const float *rows, gsize count) {
  float peak = 0;
  for (gsize i = 0; i < 3 * count; i++)
    peak = MAX(peak, rows[i]);
  return peak;
}

gboolean clp_lut_rows_are_whole(const float *rows, gsize count) {
  for (gsize i = 0; i < 3 * count; i++)
    if (rows[i] != floorf(rows[i]))
      return FALSE;
  return TRUE;
}

void clp_lut_rows_normalize(float *rows, gsize count, double black, double white) {
  for (gsize i = 0; i < 3 * count; i++) {
    double value = (rows[i] - black) / (white - black);
    rows[i] = (float)CLAMP(value, -FLT_MAX, FLT_MAX);
  }
}
