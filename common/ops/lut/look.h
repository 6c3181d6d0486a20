/* SPDX-License-Identifier: MIT */
/* A look is curves, then a LUT, then a blend with the input. This is its arithmetic on the host. */
#pragma once

#include "common/image/frame.h"
#include "common/ops/lut/curve.h"
#include "common/ops/lut/data.h"

/* It borrows its pointers. Each may be NULL, which changes nothing. */
typedef struct {
  ClpCurve *master;     /* for gray, Y, or each of R, G and B */
  ClpCurve *channel[3]; /* for R, G and B, after `master` */
  ClpCurveShape shape;
  guint level_bits; /* the depth that the curves are written for; 0 is the frame's */
  ClpLutData *data;
  ClpInterpolation interpolation;
  gboolean clamps; /* YUV beyond the table stops at its edge, and is not extended */
  double strength;
} ClpLook;

/* A copy that holds references, until it is cleared. */
ClpLook clp_look_copy(const ClpLook *look);
void clp_look_clear(ClpLook *copy);

gboolean clp_look_has_cube(const ClpLook *look);

/* Whether R, G or B goes through anything other than `master` and the cube. */
gboolean clp_look_has_channel_stages(const ClpLook *look);

/* Whether each output sample depends on one input sample, so that plain tables can do the work. */
gboolean clp_look_is_separable(const ClpLook *look, const ClpLayout *in, const ClpLayout *out);

/* The values of R, G or B for which the look has an answer of its own. They include 0 to 1. */
void clp_look_get_domain(const ClpLook *look, guint channel, double *low, double *high);

/* Fills the table of a separable look for one colour component, with an entry per input level. */
void clp_look_fill_table(const ClpLook *look, const ClpLayout *in, const ClpLayout *out,
                         guint component, guint16 *values);

/* A level of `layout` through `master`. */
double clp_look_apply_master(const ClpLook *look, const ClpLayout *layout, double level);

/* A level of `rgb` through a channel's curve and the shaper: the input to the cube. */
double clp_look_apply_channel(const ClpLook *look, guint channel, const ClpLayout *rgb,
                              double level);
