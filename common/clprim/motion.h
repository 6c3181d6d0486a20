/* SPDX-License-Identifier: MIT */
/* Finds what moves in front of a still camera.
 *
 * Thread safety: a ClpBackground belongs to one thread at a time. */
#pragma once

#include <clprim/blobs.h>
#include <clprim/frame.h>

G_BEGIN_DECLS

#define CLP_MAX_MOTION_THRESHOLD 1000

/* As clmotion's properties of the same names, whose defaults are given here. */
typedef struct {
  double learning_rate; /* 0 to 1; 0.01 */
  double threshold;     /* in deviations; 4 */
  double min_deviation; /* in levels of 255; 3 */
  guint min_area;       /* 100 */
  guint max_blobs;      /* how many of the largest moving objects are measured */
  guint64 reserved[4];  /* must be 0 */
} ClpMotion;

/* What has been learnt of a scene. It keeps its context alive. */
typedef struct ClpBackground ClpBackground;

ClpBackground *clp_background_new(ClpContext *context, GError **error);

/* It may be freed as soon as the calls that use it have returned. */
void clp_background_free(ClpBackground *background);

/* Compares the ROI of `src` with `background`, which then learns from it. The first frame, and one
 * of another format or size than the last, starts it anew and has no motion.
 *
 * The moving objects go to `results` as those of clp_find_blobs() do. Unless `mask` is NULL, it is
 * a gray image of the ROI's size, and gets their pixels in white on black. `scratch` is NULL, or
 * has clp_blobs_scratch_size() bytes. */
gboolean clp_find_motion(ClpContext *context, const ClpVideoFrame *src, ClpBackground *background,
                         const ClpMotion *params, cl_mem results, size_t offset,
                         const ClpImage *mask, cl_mem scratch, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpBackground, clp_background_free)

G_END_DECLS
