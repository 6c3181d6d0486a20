/* SPDX-License-Identifier: MIT */
/* Settings for cllut, with a plain reference for their result that follows docs/cllut.md. */
#pragma once

#include "lut-files.h"
#include "test-image.h"

typedef struct {
  guint size; /* 0 if absent */
  LookFunction look;
  double min, max; /* the input range; both 0 for the default */
} RecipeTable;

typedef struct {
  gboolean master_curve, channel_curves; /* fixed ones, scaled to the format */
  RecipeTable shaper, cube;
  const char *interpolation; /* NULL for the default */
  double weakness;           /* 1 - strength */
  gboolean clamps;
  const char *colorimetry; /* of a YUV output; NULL for the input's */
} Recipe;

/* Writes the recipe's file, and gives properties as "name=value ...". */
char *recipe_settings(const Recipe *recipe, int maximum);

/* `nudge` is added to each position in the cube, to get either side of a tie in `nearest`. */
TestImage *recipe_apply(const Recipe *recipe, const TestImage *in, double nudge);

/* An RGB picture as YUV by the colorimetry in `info`, with chroma averaged as an encoder would. */
TestImage *recipe_encode_yuv(const TestImage *rgb, const GstVideoInfo *info);
