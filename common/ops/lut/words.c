/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/words.h"

#include <string.h>

#define MAX_NUMBER_LENGTH 400
#define MAX_QUOTED_LENGTH 40
#define MAX_EXACT_DIGITS 15 /* so many decimal digits always fit a double */

#define MINUS_SIGN 0x2212
#define BYTE_ORDER_MARK 0xFEFF
#define LATIN1_NO_BREAK_SPACE '\xA0'

static gboolean is_separator(char c) {
  return (guchar)c <= ' ' || c == ';' || c == '"' || c == '=' || c == ':';
}

/* Cuts the comment off, and turns typographic spaces and minus signs into ASCII ones. */
static void simplify(char *line) {
  char *out = line;
  const char *in = line;
  while (*in && *in != '#' && !(in[0] == '/' && in[1] == '/')) {
    gunichar c = (guchar)*in < 0x80 ? 0 : g_utf8_get_char_validated(in, -1);
    if (c == MINUS_SIGN || c == BYTE_ORDER_MARK || (c && g_unichar_isspace(c))) {
      in = g_utf8_next_char(in);
      *out++ = c == MINUS_SIGN ? '-' : ' ';
    } else {
      *out++ = (char)(*in == LATIN1_NO_BREAK_SPACE ? ' ' : *in);
      in++;
    }
  }
  *out = '\0';
}

/* A lone comma inside a number with no point is a decimal comma. Any other one separates. */
static void add_at_commas(char *word, GPtrArray *words) {
  char *end = word + strlen(word);
  while (end > word && end[-1] == ',')
    *--end = '\0';
  gboolean decimal =
      strchr(word, ',') == strrchr(word, ',') && !strchr(word, '.') && (!g_ascii_isalpha(*word));
  if (decimal && *word) {
    g_ptr_array_add(words, word);
    return;
  }
  char *rest = NULL;
  for (char *part = strtok_r(word, ",", &rest); part; part = strtok_r(NULL, ",", &rest))
    g_ptr_array_add(words, part);
}

void clp_words_split(char *line, GPtrArray *words) {
  g_ptr_array_set_size(words, 0);
  simplify(line);
  while (*line) {
    char *word = line;
    gboolean has_comma = FALSE;
    for (; !is_separator(*line); line++)
      has_comma |= *line == ',';
    if (*line)
      *line++ = '\0';
    if (has_comma)
      add_at_commas(word, words);
    else if (*word)
      g_ptr_array_add(words, word);
  }
}

/* Nearly every number is like 0.123456, and strtod() would be most of the time to load a file. */
static gboolean read_plain_decimal(const char *word, double *number) {
  guint64 digits = 0;
  guint64 divisor = 1;
  guint count = 0;
  const char *at = word;
  for (; g_ascii_isdigit(*at) && count < MAX_EXACT_DIGITS; at++, count++)
    digits = digits * 10 + (guint)(*at - '0');
  if (*at == '.')
    for (at++; g_ascii_isdigit(*at) && count < MAX_EXACT_DIGITS; at++, count++, divisor *= 10)
      digits = digits * 10 + (guint)(*at - '0');
  *number = (double)digits / (double)divisor;
  return count > 0 && *at == '\0';
}

gboolean clp_word_to_number(const char *word, double *number) {
  if (read_plain_decimal(word, number))
    return TRUE;
  char text[MAX_NUMBER_LENGTH];
  if (g_strlcpy(text, word, sizeof text) >= sizeof text)
    return FALSE;
  g_strdelimit(text, ",", '.');
  if (!strpbrk(text, "xX"))
    g_strdelimit(text, "dD", 'e'); /* Fortran's exponent */
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  return end != text && (*end == '\0' || g_ascii_strcasecmp(end, "f") == 0);
}

char *clp_quote(const char *text) {
  gsize length = strnlen(text, MAX_QUOTED_LENGTH);
  g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
  for (char *c = valid; *c; c++)
    if (g_ascii_iscntrl(*c))
      *c = '?';
  return g_strdup_printf("\"%s%s\"", valid, text[length] ? "..." : "");
}
