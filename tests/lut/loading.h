/* SPDX-License-Identifier: MIT */
/* Loads LUT files with no device. What goes otherwise than stated fails the running test. */
#pragma once

#include "common/ops/lut/read.h"
#include "lut-files.h"

#define ROWS_2 "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"

ClpLutData *load(const char *path, guint n_warnings);
ClpLutData *load_text(const char *text, guint n_warnings);
/* `warning` is a part of the only warning, or NULL for none. */
ClpLutData *load_as(const char *path, ClpPngLayout layout, const char *warning);

void assert_refused(const char *path, int code, const char *cause);
void assert_refused_as(const char *path, ClpPngLayout layout, int code, const char *cause);

/* `data` is just a cube, whose points are those of `look`. */
void assert_cube(const ClpLutData *data, guint size, LookFunction look, double tolerance);
