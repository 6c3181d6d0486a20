/* SPDX-License-Identifier: MIT */
/* Where an element puts the picture, so that metas and the mouse can follow. Plain values. */
#pragma once

#include <clprim/image.h>
#include <gst/video/video.h>

#include "common/ops/geometry/projection.h"

/* All zero where every pixel stays in its place. */
typedef struct {
  ClpRect from, to; /* this part of the input, turned, fills this part of the output */
  GstVideoOrientationMethod turn;
  gboolean converts;     /* to another format or colorimetry */
  gboolean keeps_fields; /* each row comes from its own field, wherever `from` starts */
  gboolean warps;        /* `projection` leads from all of the output to the part `from` */
  ClpProjection projection;
} GstCLMove;

/* Whether the parts and the turn are the same. */
gboolean gst_cl_move_has_same_frame(const GstCLMove *a, const GstCLMove *b);

gboolean gst_cl_turn_swaps_axes(GstVideoOrientationMethod turn);

/* Whether the top field of an interlaced frame becomes the bottom one. */
gboolean gst_cl_move_swaps_fields(const GstCLMove *move);

/* Gives `output` the flags, times and metas of `input`. A meta that cannot follow is left off. */
void gst_cl_move_metadata(const GstCLMove *move, GstBuffer *input, GstBuffer *output);

/* Takes a navigation event that points into the output, and gives one for the input. */
GstEvent *gst_cl_move_navigation_back(const GstCLMove *move, GstEvent *event);
