/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/lines.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/ops/lut/words.h"

#define CHUNK_BYTES 16384
#define MAX_LINE_BYTES (1 << 20)
#define LONGEST_LINE_ENDING 3

/* Each row earns room for itself and a comment, up to the allowance that a file starts with. */
#define ALLOWANCE_BYTES (4 << 20)
#define BYTES_PER_ROW 1024

/* A LUT starts with a byte-order mark or an ASCII character, and either shows a wide encoding.
 * NULL is any encoding that extends ASCII, which is all that keywords and numbers need. */
static const char *wide_encoding(const guchar start[4]) {
  gboolean little = (start[0] == 0xFF && start[1] == 0xFE) || (start[0] && !start[1]);
  gboolean big = (start[0] == 0xFE && start[1] == 0xFF) || (!start[0] && start[1]);
  if (little)
    return start[2] || start[3] ? "UTF-16LE" : "UTF-32LE";
  if (big)
    return "UTF-16BE";
  return !start[0] && start[3] ? "UTF-32BE" : NULL;
}

ClpLines *clp_lines_new(const ClpLutFile *file) {
  ClpLines *lines = g_new(ClpLines, 1);
  *lines = (ClpLines){.file = file,
                      .undecoded = g_string_new(NULL),
                      .text = g_string_new(NULL),
                      .allowance = ALLOWANCE_BYTES,
                      .word_array = g_ptr_array_new()};
  guchar start[4];
  rewind(file->stream);
  const char *encoding = fread(start, sizeof start, 1, file->stream) ? wide_encoding(start) : NULL;
  rewind(file->stream);
  GIConv decoder = encoding ? g_iconv_open("UTF-8", encoding) : NULL;
  lines->decoder = (gintptr)decoder == -1 ? NULL : decoder;
  return lines;
}

void clp_lines_free(ClpLines *lines) {
  if (lines->decoder)
    g_iconv_close(lines->decoder);
  g_string_free(lines->undecoded, TRUE);
  g_string_free(lines->text, TRUE);
  g_ptr_array_unref(lines->word_array);
  g_free(lines);
}

static gboolean fail_as_binary(const ClpLines *lines, guint line, GError **error) {
  return clp_lut_file_fail(lines->file, line, error, "binary data; expected " CLP_LUT_KINDS);
}

/* A character that the chunk's end cuts in two waits in `undecoded`. */
static gboolean decode(ClpLines *lines, const char *chunk, gsize size, GError **error) {
  GString *undecoded = g_string_append_len(lines->undecoded, chunk, (gssize)size);
  gsize used = 0;
  gsize length = 0;
  g_autofree char *text = g_convert_with_iconv(undecoded->str, (gssize)undecoded->len,
                                               lines->decoder, &used, &length, NULL);
  if (!text)
    return fail_as_binary(lines, 0, error);
  g_string_append_len(lines->text, text, (gssize)length);
  g_string_erase(undecoded, 0, (gssize)used);
  return TRUE;
}

static gboolean read_chunk(ClpLines *lines, GError **error) {
  char chunk[CHUNK_BYTES];
  gsize size = fread(chunk, 1, sizeof chunk, lines->file->stream);
  if (ferror(lines->file->stream))
    return clp_lut_file_fail_to_read(lines->file, g_strerror(errno), error);
  lines->at_end = size < sizeof chunk;
  g_string_erase(lines->text, 0, (gssize)lines->position);
  lines->position = 0;
  if (lines->decoder)
    return decode(lines, chunk, size, error);
  g_string_append_len(lines->text, chunk, (gssize)size);
  return TRUE;
}

/* The length of the line ending at `text`, or 0. */
static gsize line_ending(const char *text) {
  switch (*text) {
  case '\n':
    return 1;
  case '\r':
    return text[1] == '\n' ? 2 : 1;
  case '\xC2':
    return text[1] == '\x85' ? 2 : 0; /* next line */
  case '\xE2':
    return strncmp(text, "\u2028", 3) == 0 || strncmp(text, "\u2029", 3) == 0 ? 3 : 0;
  default:
    return 0;
  }
}

/* Reads on until the text holds a whole line and its ending, and gives the line's length. */
static gboolean find_line(ClpLines *lines, gsize *length, GError **error) {
  for (*length = 0;;) {
    const char *line = lines->text->str + lines->position;
    gsize available = lines->text->len - lines->position;
    gsize certain = lines->at_end ? available : available - MIN(available, LONGEST_LINE_ENDING);
    gsize end = *length;
    while (end < certain && !line_ending(line + end))
      end++;
    *length = end;
    if (end < certain || lines->at_end)
      return TRUE;
    if (end > MAX_LINE_BYTES)
      return clp_lut_file_fail(lines->file, lines->number, error,
                               "the line is longer than 1 MiB; this is not a LUT file");
    if (!read_chunk(lines, error))
      return FALSE;
  }
}

static gboolean read_line(ClpLines *lines, GError **error) {
  gsize length = 0;
  lines->number++;
  if (!find_line(lines, &length, error))
    return FALSE;
  char *line = lines->text->str + lines->position;
  gsize used = length + line_ending(line + length);
  lines->position += used;
  lines->allowance -= (gssize)used;
  if (lines->allowance < 0)
    return clp_lut_file_fail(lines->file, lines->number, error,
                             "over 4 MiB of text that is not table rows; this is not a LUT file");
  line[length] = '\0';
  while (length > 0 && line[length - 1] == '\0') /* padding */
    length--;
  if (strlen(line) < length)
    return fail_as_binary(lines, lines->number, error);
  clp_words_split(line, lines->word_array);
  return TRUE;
}

gboolean clp_lines_next(ClpLines *lines, GError **error) {
  lines->count = 0;
  while (lines->count == 0 && !(lines->at_end && lines->position == lines->text->len)) {
    if (!read_line(lines, error))
      return FALSE;
    lines->words = (const char **)lines->word_array->pdata;
    lines->count = lines->word_array->len;
  }
  double number = 0;
  lines->is_row = lines->count > 0 && clp_word_to_number(lines->words[0], &number);
  if (lines->is_row)
    lines->allowance = MIN(lines->allowance + BYTES_PER_ROW, ALLOWANCE_BYTES);
  return TRUE;
}

gboolean clp_lines_starts_with(const ClpLines *lines, const char *keyword) {
  return g_ascii_strcasecmp(lines->words[0], keyword) == 0;
}

gboolean clp_lines_get_numbers(const ClpLines *lines, guint first, guint count, double *numbers,
                               GError **error) {
  guint found = lines->count - first;
  for (guint i = 0; i < MIN(count, found); i++) {
    const char *word = lines->words[first + i];
    if (!clp_word_to_number(word, &numbers[i]) || !(fabs(numbers[i]) <= FLT_MAX)) {
      g_autofree char *quoted = clp_quote(word);
      return clp_lut_file_fail(lines->file, lines->number, error, "%s is not a finite number",
                               quoted);
    }
  }
  return found == count ||
         clp_lut_file_fail(lines->file, lines->number, error, "%u number%s expected, %u found",
                           count, count == 1 ? "" : "s", found);
}

gboolean clp_lines_skip_unknown(const ClpLines *lines, gboolean among_rows, GError **error) {
  double row[3];
  if (among_rows && lines->count == 3 && clp_lines_get_numbers(lines, 1, 2, row, NULL))
    return clp_lines_get_numbers(lines, 0, 3, row, error);
  g_autofree char *quoted = clp_quote(lines->words[0]);
  clp_lut_file_warn(lines->file, lines->number, "unknown keyword %s is ignored", quoted);
  return TRUE;
}
