/* SPDX-License-Identifier: MIT */
/* An open LUT file, and how its readers report on it. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
  FILE *stream;        /* seekable */
  const char *name;    /* UTF-8, for messages */
  GPtrArray *warnings; /* takes allocated strings; may be NULL */
} ClpLutFile;

/* Sets a CLP_ERROR_PARSE that names the file and the line, unless that is 0. Returns FALSE. */
gboolean clp_lut_file_fail(const ClpLutFile *file, guint line, GError **error, const char *format,
                           ...) G_GNUC_PRINTF(4, 5);

/* Sets a CLP_ERROR_FILE. Returns FALSE. */
gboolean clp_lut_file_fail_to_read(const ClpLutFile *file, const char *cause, GError **error);

/* Only a file's first few warnings are kept. */
void clp_lut_file_warn(const ClpLutFile *file, guint line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
