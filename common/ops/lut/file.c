/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/file.h"

#include <clprim/error.h>

#define MAX_WARNINGS 8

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
