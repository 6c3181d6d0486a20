/* SPDX-License-Identifier: MIT */
/* Properties that are levels, and the depth that they are written for. */
#pragma once

#include "filter.h"

/* Adds level-bits, a guint. */
void gst_cl_add_level_bits_property(GstCLFilterClass *klass, gsize offset);

/* A level, or -1 for the format's default. */
GParamSpec *gst_cl_level_param(const char *name, const char *nick, const char *blurb);
GParamSpec *gst_cl_max_gain_param(void);

/* Between levels as they are written and those of a frame. */
typedef struct {
  guint written_max, max;
  double unit; /* the frame's levels in a written one */
} GstCLDepth;

GstCLDepth gst_cl_depth(const ClpLayout *layout, guint level_bits);

/* The frame's level for a property. `fallback` is one of the frame's too. */
guint gst_cl_level(gint setting, guint fallback, GstCLDepth depth);

/* The way back. -1 stays. */
gint gst_cl_level_as_written(gint level, GstCLDepth depth);
