/* SPDX-License-Identifier: MIT */
/* What the readers of text LUTs share. */
#pragma once

#include "common/ops/lut/data.h"
#include "common/ops/lut/lines.h"

/* The first member of each reader's own state. */
typedef struct {
  const ClpLutFile *file;
  ClpLines *lines;
  ClpLutData *data;
  gsize rows; /* of table values so far */
} ClpLutText;

/* Each function gets the reader's state. */
typedef struct {
  gboolean (*numbers)(gpointer parser, GError **error); /* a line that starts with a number */
  gboolean (*keyword)(gpointer parser, GError **error); /* any other line */
  gboolean (*finish)(gpointer parser, GError **error);
} ClpLutGrammar;

/* Takes every line of `file` through `grammar`, and gives the table that it filled. */
ClpLutData *clp_lut_text_read(ClpLutText *text, const ClpLutFile *file,
                              const ClpLutGrammar *grammar, GError **error);

/* Fails at the current line. */
#define clp_lut_text_fail(text, error, ...)                                                        \
  clp_lut_file_fail((text)->file, (text)->lines->number, error, __VA_ARGS__)

/* Takes `number` as a size of up to `limit`. */
gboolean clp_lut_text_set_size(const ClpLutText *text, double number, guint limit, guint *size,
                               GError **error);

/* Takes the current line as the cube's size along each of its three axes. */
gboolean clp_lut_text_set_cube_size(const ClpLutText *text, GError **error);

/* Appends `row` to the `count` rows of `stage`. Memory grows with the rows that a file really has,
 * never beyond `limit`, and not with what its header claims. */
gboolean clp_lut_text_append(const ClpLutText *text, const double row[3], ClpLutStage *stage,
                             gsize count, gsize limit, GError **error);

/* For a file whose header gave the sizes: appends a row to the shaper, or once that is full to the
 * cube, and checks at the end that both are full. */
gboolean clp_lut_text_add_row(ClpLutText *text, const double row[3], GError **error);
gboolean clp_lut_text_check_rows(const ClpLutText *text, GError **error);

/* Warns of the current line's keyword, or fails if the line is a mistyped row. */
gboolean clp_lut_text_skip_unknown(const ClpLutText *text, GError **error);

static inline gsize clp_lut_text_expected_rows(const ClpLutText *text) {
  return text->data->shaper.size + clp_cubed(text->data->cube.size);
}

double clp_lut_rows_peak(const float *rows, gsize count);
gboolean clp_lut_rows_are_whole(const float *rows, gsize count);

/* Rescales the values so that `black` becomes 0 and `white` becomes 1. */
void clp_lut_rows_normalize(float *rows, gsize count, double black, double white);
