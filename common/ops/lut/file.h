/* SPDX-License-Identifier: MIT */
/* An open LUT file, and how its readers report on it. */
#pragma once

#include <glib.h>
#include <stdio.h>

#define CLP_LUT_KINDS "a .cube, .3dl, .vlt, .spi1d, .spi3d or .csp text file, or a table as a PNG"

typedef enum {
  CLP_PNG_LAYOUT_AUTO,
  CLP_PNG_LAYOUT_HALD,
  CLP_PNG_LAYOUT_TILES,
  CLP_PNG_LAYOUT_STRIP,
} ClpPngLayout;

typedef struct {
  FILE *stream;        /* seekable */
  const char *name;    /* UTF-8, for messages */
  GPtrArray *warnings; /* takes allocated strings; may be NULL */
  ClpPngLayout png_layout;
} ClpLutFile;

/* Looks for a regular expression in the file's first bytes, in any case and with ^ at each line.
 * This finds signatures, and the comments that ClpLines drops. Gives the last group that matched,
 * or the whole match, or NULL. It moves the stream. */
char *clp_lut_file_search(const ClpLutFile *file, const char *pattern);

/* Sets a CLP_ERROR_PARSE that names the file and the line, unless that is 0. Returns FALSE. */
gboolean clp_lut_file_fail(const ClpLutFile *file, guint line, GError **error, const char *format,
                           ...) G_GNUC_PRINTF(4, 5);

/* Sets a CLP_ERROR_FILE. Returns FALSE. */
gboolean clp_lut_file_fail_to_read(const ClpLutFile *file, const char *cause, GError **error);

/* Only a file's first few warnings are kept. */
void clp_lut_file_warn(const ClpLutFile *file, guint line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
