/* SPDX-License-Identifier: MIT */
/* Finds and measures the connected objects of an image.
 *
 * Thread safety: any thread, but calls that run at once need different `scratch` buffers. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

#define CLP_MAX_BLOBS (1 << 20)

/* Bytes of the `results` of a search. What they hold is private. */
#define CLP_BLOBS_SIZE(max_blobs) (16 + 40 * (size_t)(max_blobs))

typedef struct {
  guint threshold;     /* an object's pixels are above it; in RGB, their gray values */
  guint connectivity;  /* 8 or 4; 0 is 8 */
  guint min_area;      /* smaller objects are left out */
  guint max_blobs;     /* how many of the largest are measured; 0 only counts */
  guint64 reserved[4]; /* must be 0 */
} ClpBlobSearch;

/* Positions count from the ROI's corner, and a pixel's centre is at whole numbers. */
typedef struct {
  guint label; /* not 0, and higher for an object that starts later in reading order */
  guint area;
  ClpRect bounds;
  double centroid_x, centroid_y;
} ClpBlob;

/* `offset` is a multiple of 4. If `labels` is not NULL, it has a CLP_TYPE_UINT32 for each pixel of
 * the ROI, row after row, and gets the label of that pixel's object, or 0. */
gboolean clp_find_blobs(ClpContext *context, const ClpImage *src, const ClpBlobSearch *params,
                        cl_mem results, size_t offset, const ClpArray *labels, cl_mem scratch,
                        GError **error);

/* Waits for the work queued so far. `*count` gets the number of objects, which may be more than
 * `max_blobs`, and `blobs` as many of them as it can: the largest first, and equal ones by label.
 * `max_blobs` is the search's. */
gboolean clp_read_blobs(ClpContext *context, cl_mem results, size_t offset, guint max_blobs,
                        ClpBlob *blobs, guint *count, GError **error);

/* Bytes of `scratch` for any search of a ROI up to this size. On an error it returns 0. */
size_t clp_blobs_scratch_size(ClpContext *context, guint width, guint height, GError **error);

G_END_DECLS
