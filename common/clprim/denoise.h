/* SPDX-License-Identifier: MIT */
/* Denoising of video: over time where the picture is still, and in space where it moves.
 *
 * Thread safety: a denoiser belongs to one stream, and to one thread at a time. */
#pragma once

#include <clprim/frame.h>

G_BEGIN_DECLS

typedef struct {
  double noise;        /* its deviation, on a scale of 0 to 255; below 0 it is estimated */
  double strength;     /* the noise counts this many times, to 10. 1 is usual, 0 changes nothing */
  gboolean restart;    /* this frame does not follow on from the last */
  guint64 reserved[4]; /* must be 0 */
} ClpDenoise;

/* What is kept of a stream's earlier frames: up to 2.75 bytes for each sample. */
typedef struct ClpDenoiser ClpDenoiser;

ClpDenoiser *clp_denoiser_new(ClpContext *context, GError **error);

/* A denoiser may be freed as soon as the calls that use it have returned. */
void clp_denoiser_free(ClpDenoiser *denoiser);

/* Denoises the next frame. `src` and `dst` have one format and size of ROI, and share no byte. Only
 * the first call allocates, and one with another format or size, which also restarts. NULL `params`
 * estimates the noise, with a strength of 1. */
gboolean clp_denoise(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     ClpDenoiser *denoiser, const ClpDenoise *params, GError **error);

/* Waits for the deviation that the last frame's first component was taken to have; -1 if none. */
gboolean clp_denoiser_read_noise(ClpDenoiser *denoiser, double *noise, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpDenoiser, clp_denoiser_free)

G_END_DECLS
