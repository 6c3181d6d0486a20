/* SPDX-License-Identifier: MIT */
/* Colour as docs/clconvertscale.md describes it, from the standards' formulas and in doubles. */
#pragma once

#include "reference.h"

/* From a frame's levels to R, G and B of 0 to 1, and back. Neither clips. */
void ref_to_rgb(const GstVideoInfo *info, double colour[3]);
void ref_from_rgb(const GstVideoInfo *info, double colour[3]);

/* From one frame's levels to another's. `peak` is in nits, or 0 for no tone mapping. */
void ref_change_colour(const GstVideoInfo *in, const GstVideoInfo *out, double peak,
                       double colour[3]);
