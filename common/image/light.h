/* SPDX-License-Identifier: MIT */
/* HDR for an SDR display. Light is in units of SDR's white, as in kernels/lib/light.cl. */
#pragma once

#include "common/image/format.h"

#define CLP_WHITE_NITS 203.0 /* ITU-R BT.2408's reference white */
#define CLP_TONE_STEPS 4096

/* The brightest that frames of `layout` get. */
double clp_peak_light(const ClpLayout *layout);

/* What ITU-R BT.2390's curve multiplies light by to bring `peak` down to 1. Entry i is for light of
 * peak * (i / CLP_TONE_STEPS)^2. */
void clp_tone_gains(double peak, float gains[CLP_TONE_STEPS + 1]);
