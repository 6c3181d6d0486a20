/* SPDX-License-Identifier: MIT */
/* Reads a text LUT line by line in bounded memory, in any Unicode or ASCII-based encoding and with
 * any line ending. It gives up on a file that goes on and on without rows of numbers. */
#pragma once

#include "common/ops/lut/file.h"

typedef struct {
  const ClpLutFile *file;
  guint number;       /* of the current line, from 1 */
  const char **words; /* on the current line */
  guint count;        /* of words; 0 at the end of the file */
  gboolean is_row;    /* the line starts with a number */

  /* private */
  GIConv decoder;
  GString *undecoded, *text;
  gsize position; /* in text */
  gboolean at_end;
  gssize allowance; /* of bytes before the file counts as endless */
  GPtrArray *word_array;
} ClpLines;

/* Starts at the top of the file. */
ClpLines *clp_lines_new(const ClpLutFile *file);
void clp_lines_free(ClpLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpLines, clp_lines_free)

/* Moves to the next line that has words, or to the end of the file. */
gboolean clp_lines_next(ClpLines *lines, GError **error);

gboolean clp_lines_starts_with(const ClpLines *lines, const char *keyword);

/* Reads the words from `first` on, which must be exactly `count` finite numbers. */
gboolean clp_lines_get_numbers(const ClpLines *lines, guint first, guint count, double *numbers,
                               GError **error);

/* Warns of a line with an unknown keyword, unless it looks like a mistyped row: that fails. */
gboolean clp_lines_skip_unknown(const ClpLines *lines, gboolean among_rows, GError **error);
