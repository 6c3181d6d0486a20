/* SPDX-License-Identifier: MIT */
/* LUT files for tests, in a temporary folder that goes when the process ends. */
#pragma once

#include <glib.h>

/* Gives a table's output for the point at `in`, which runs from 0 to 1 on each axis. */
typedef void (*LookFunction)(const double in[3], double out[3]);

void look_identity(const double in[3], double out[3]);
/* Curved, with crosstalk between all channels, and within 0 to 1. */
void look_film(const double in[3], double out[3]);

char *lut_file_path(const char *name);
/* These return the path. A `size` of -1 means a string. */
char *lut_file_write(const char *name, const char *contents, gssize size);
char *lut_file_write_cube(const char *name, guint size, LookFunction look);

void lut_text_append_1d(GString *text, guint size, LookFunction look);
void lut_text_append_3d(GString *text, guint size, LookFunction look);
/* Rows of whole levels up to `white`. */
void lut_text_append_levels(GString *text, guint size, double white, gboolean blue_fastest,
                            LookFunction look);

typedef struct {
  guint size;
  guint columns;   /* of tiles; 0 for a HaldCLUT */
  int bits;        /* 8 or 16 */
  int colour_type; /* libpng's, but no palette */
  gboolean interlaced, upside_down;
} PngOptions;

char *lut_file_write_png(const char *name, const PngOptions *options, LookFunction look);
