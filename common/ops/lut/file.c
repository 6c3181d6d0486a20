/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/file.h"

#include <clprim/error.h>

#define MAX_WARNINGS 8
#define SEARCHED_BYTES 16384

static char *search(const GRegex *regex, const char *bytes, gsize size) {
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match_full(regex, bytes, (gssize)size, 0, 0, &match, NULL))
    return NULL;
  return g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
}

char *clp_lut_file_search(const ClpLutFile *file, const char *pattern) {
  g_autoptr(GRegex) regex =
      g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
  char bytes[SEARCHED_BYTES];
  rewind(file->stream);
  gsize size = fread(bytes, 1, sizeof bytes, file->stream);
  char *found = search(regex, bytes, size);
  /* ASCII in UTF-16 or UTF-32 is the same bytes with zeros between them. */
  gsize length = 0;
  for (gsize i = 0; i < size; i++)
    if (bytes[i])
      bytes[length++] = bytes[i];
  return found || length == size ? found : search(regex, bytes, length);
}

G_GNUC_PRINTF(3, 0)
static char *describe(const ClpLutFile *file, guint line, const char *format, va_list arguments) {
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  if (line == 0)
    return g_strdup_printf("%s: %s", file->name, cause);
  return g_strdup_printf("%s, line %u: %s", file->name, line, cause);
}

gboolean clp_lut_file_fail(const ClpLutFile *file, guint line, GError **error, const char *format,
                           ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = describe(file, line, format, arguments);
  va_end(arguments);
  g_set_error_literal(error, CLP_ERROR, CLP_ERROR_PARSE, message);
  return FALSE;
}

gboolean clp_lut_file_fail_to_read(const ClpLutFile *file, const char *cause, GError **error) {
  g_set_error(error, CLP_ERROR, CLP_ERROR_FILE, "cannot read %s: %s", file->name, cause);
  return FALSE;
}

void clp_lut_file_warn(const ClpLutFile *file, guint line, const char *format, ...) {
  if (!file->warnings || file->warnings->len >= MAX_WARNINGS)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(file->warnings, describe(file, line, format, arguments));
  va_end(arguments);
}
