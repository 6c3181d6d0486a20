/* SPDX-License-Identifier: MIT */
/* Where an image holds a cube's points, and how its content shows that. */
#pragma once

#include "common/image/png.h"
#include "common/ops/lut/file.h"

/* Red always runs to the right, and starts again every `size` pixels. */
typedef struct {
  const ClpPng *image;
  guint size;
  gboolean tiled;       /* a square for each blue, with green running down; or else reading order */
  gboolean upside_down; /* rows count from the bottom */
} ClpLutGrid;

/* The colour of a point, from 0 to 1. */
void clp_lut_grid_get(const ClpLutGrid *grid, guint red, guint green, guint blue, float rgb[3]);

/* Whether an image of this shape can have the file's layout. It needs no pixels yet. */
gboolean clp_lut_image_check_shape(const ClpPng *image, const ClpLutFile *file, GError **error);

/* The grid of such an image. With CLP_PNG_LAYOUT_AUTO, this fails unless its content shows one. */
gboolean clp_lut_image_find_grid(const ClpPng *image, const ClpLutFile *file, ClpLutGrid *grid,
                                 GError **error);
