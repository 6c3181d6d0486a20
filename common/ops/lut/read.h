/* SPDX-License-Identifier: MIT */
/* The LUT file readers. They keep no state, so any thread may call them. */
#pragma once

#include "common/ops/lut/data.h"
#include "common/ops/lut/file.h"

/* Loads a regular file. `warnings` takes allocated strings and may be NULL. */
ClpLutData *clp_lut_load(const char *path, ClpPngLayout png_layout, GPtrArray *warnings,
                         GError **error);

/* Tells the kind of file from its content, and calls one of the readers below. */
ClpLutData *clp_lut_read(const ClpLutFile *file, GError **error);

ClpLutData *clp_lut_read_cube(const ClpLutFile *file, GError **error); /* and .vlt */
ClpLutData *clp_lut_read_3dl(const ClpLutFile *file, GError **error);
ClpLutData *clp_lut_read_spi1d(const ClpLutFile *file, GError **error);
ClpLutData *clp_lut_read_spi3d(const ClpLutFile *file, GError **error);
ClpLutData *clp_lut_read_csp(const ClpLutFile *file, GError **error);
ClpLutData *clp_lut_read_png(const ClpLutFile *file, GError **error);

/* If the file is of a known kind that no reader takes, these set an error that names it and return
 * TRUE. A container, such as XML, may hold lines that a reader would mistake for its own. */
gboolean clp_lut_refuse_container(const ClpLutFile *file, GError **error);
gboolean clp_lut_refuse_foreign(const ClpLutFile *file, GError **error);
