/* SPDX-License-Identifier: MIT */
/* Denoising, for any frame. Thread safety: as in clprim/denoise.h. */
#pragma once

#include <clprim/denoise.h>

#include "common/image/frame.h"

#define CLP_DENOISE_MAX_STRENGTH 10

/* Start from {0}. */
struct ClpDenoiser {
  ClpContext *context; /* a reference, if clp_denoiser_new() made it */
  /* For clp_read_found_levels(), it starts with the noise in CLP_NOISE_STEPS. NULL with no frame.
   */
  ClpBuffer *history;
  ClpFrame like;
  gboolean has_estimate;
};

#define CLP_NOISE_STEPS 1000.0 /* to a level of 0 to 255 */

/* `out` has the layout of `in`, or both are gray. The noise is estimated within `visible`. */
gboolean clp_denoise_frame(const ClpPass *pass, ClpDenoiser *denoiser, const ClpFrame *in,
                           ClpRect visible, const ClpFrame *out, const ClpDenoise *params,
                           GError **error);

/* Forgets the earlier frames. */
void clp_denoiser_clear(ClpDenoiser *denoiser);
