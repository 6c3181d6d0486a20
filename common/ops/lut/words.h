/* SPDX-License-Identifier: MIT */
/* The words and numbers on one line of a text LUT, whatever the process's locale. */
#pragma once

#include <glib.h>

/* Splits `line` in place into `words`, and drops its comment. */
void clp_words_split(char *line, GPtrArray *words);

/* Whether `word` is a number in any usual spelling. Infinity and NaN count as numbers. */
gboolean clp_word_to_number(const char *word, double *number);

/* `text` in quotes for a message: shortened, printable and valid UTF-8. */
char *clp_quote(const char *text);
