/* SPDX-License-Identifier: MIT */
/* The LUT file readers. They keep no state, so any thread may call them. */
#pragma once

#include "common/ops/lut/data.h"
#include "common/ops/lut/lines.h"

/* Loads a regular file. `warnings` takes allocated strings and may be NULL. */
ClpLutData *clp_lut_load(const char *path, GPtrArray *warnings, GError **error);

/* Tells the kind of file from its content, and calls one of the three below. */
ClpLutData *clp_lut_read(const ClpLutFile *file, GError **error);

ClpLutData *clp_lut_read_cube(const ClpLutFile *file, GError **error);
ClpLutData *clp_lut_read_3dl(const ClpLutFile *file, GError **error);
ClpLutData *clp_lut_read_hald(const ClpLutFile *file, GError **error);

/* Appends the current line's three numbers to the `count` rows of `stage`. Memory grows with the
 * rows that a file really has, never beyond `limit`, and not with what its header claims. */
gboolean clp_lut_append_row(const ClpLines *lines, ClpLutStage *stage, gsize count, gsize limit,
                            GError **error);
