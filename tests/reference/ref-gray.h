/* SPDX-License-Identifier: MIT */
/* Most rules are stated for a gray image. This turns a frame into such images and back. */
#pragma once

#include "reference.h"

typedef struct {
  const RefJob *job;
  const TestComponent *input;
  int left, top, right, bottom; /* the measured region; right and bottom lie just outside it */
} RefGray;

typedef void (*RefGrayFunction)(const RefGray *gray, guint16 *output);

/* Applies `function` as the `channels` setting says. `mask` asks for a colourless result. */
void ref_for_channels(const RefJob *job, RefGrayFunction function, gboolean mask);

/* Parts of that, for colour frames whose output is already a copy of the input. */
void ref_for_brightness(const RefJob *job, RefGrayFunction function);
void ref_for_rgb_of_yuv(const RefJob *job, RefGrayFunction function);
/* Moves chroma until no R, G or B is so near a tie that single precision might round otherwise. */
void ref_avoid_rgb_ties(TestImage *yuv);

RefGray ref_gray_of_component(const RefJob *job, int component);
/* Y, gray, or the gray value of R, G and B. Free `samples` with g_free(). */
TestComponent ref_luma(const TestImage *image);

/* The region's count of each input level, and its size. */
gint64 *ref_histogram(const RefGray *gray);
gint64 ref_region_size(const RefGray *gray);

void ref_apply_table(const TestComponent *input, const int *table, guint16 *output);
/* A table that leaves the picture as it is. */
int *ref_new_table(const RefJob *job);

/* The index that stands for `i` when a row of `size` is mirrored around its end samples. */
int ref_mirror(int i, int size);
