/* SPDX-License-Identifier: MIT */
/* The working memory of the primitives that take a `scratch` argument.
 *
 * With NULL the library uses buffers that it keeps and reuses. Otherwise `scratch` is a read-write
 * buffer that shares no byte with another argument, and the call allocates no device memory. Its
 * contents do not matter before a call and mean nothing after it.
 *
 * Thread safety: any thread. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

/* The most that the calls will be given. Leave at 0 what is not used. */
typedef struct {
  guint width, height; /* of an image's ROI */
  guint bits;          /* of an image's samples, 8 or 16; 0 is 8 */
  guint clahe_tiles;   /* tiles_x * tiles_y */
  size_t length;       /* of an array */
  guint64 reserved[4]; /* leave at 0 */
} ClpLimits;

/* Bytes of one buffer that serves every call within `limits`, but for those of blobs.h and
 * motion.h. On an error it returns 0. */
size_t clp_scratch_size(ClpContext *context, const ClpLimits *limits, GError **error);

G_END_DECLS
