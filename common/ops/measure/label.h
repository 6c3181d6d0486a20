/* SPDX-License-Identifier: MIT */
/* Connected-component labelling, of any picture, in two launches: each tile joins its own runs of
 * pixels by union-find, and then the tiles' edges are joined. Thread safety: any thread. */
#pragma once

#include "common/image/pixels.h"

/* A picture of one bit a pixel, at the start of the memory that labels it. A row is whole 32-bit
 * words with the leftmost pixel in bit 0, and the bits past its end are clear. */
typedef struct {
  cl_mem memory;
  guint width, height;
  gboolean diagonal; /* pixels that touch at a corner are connected */
  guint min_area;    /* of an object, in pixels; see clp_mask_min_area() */
} ClpMask;

/* An area that leaves out the same objects as `wanted`, in the range that kernels take. */
static inline guint clp_mask_min_area(guint wanted) {
  return CLAMP(wanted, 1, CLP_MAX_IMAGE_SIDE * CLP_MAX_IMAGE_SIDE + 1);
}

/* Bytes of `memory`. */
size_t clp_mask_size(const ClpMask *mask);

/* Gives `mask` the memory of a work buffer, which the caller unrefs once its launches are queued.
 */
ClpBuffer *clp_mask_allocate(ClpContext *context, ClpMask *mask, GError **error);

/* Labels the pixels of `luma`, from clp_frame_luma(), that are above `level`. If `luma` is NULL, a
 * kernel has written the bits. */
gboolean clp_label(const ClpPass *pass, const ClpMask *mask, const ClpFrame *luma, guint level,
                   GError **error);

/* These two follow clp_label() and clp_list_blobs(), and leave out objects under `min_area`. The
 * first draws the objects in the white of the gray frame `out`, on its black. The second writes a
 * uint for each pixel, in rows with no padding: its object's label, or 0. */
gboolean clp_paint_objects(const ClpPass *pass, const ClpMask *mask, const ClpFrame *out,
                           GError **error);
gboolean clp_paint_labels(const ClpPass *pass, const ClpMask *mask, ClpAddress labels,
                          GError **error);

/* Canny's last step. Of the 8-connected pixels of `map` that are above `weak`, it keeps the groups
 * with a pixel above `strong`, which is no lower. They get the white of `out->layout`, and the rest
 * its black. Both frames are gray and of one size, and they may be the same. `scratch` has
 * clp_hysteresis_size() bytes, or is NULL for the context's own. */
gboolean clp_hysteresis(const ClpPass *pass, const ClpFrame *map, guint weak, guint strong,
                        const ClpFrame *out, cl_mem scratch, GError **error);
size_t clp_hysteresis_size(guint width, guint height);

/* For other kernels on a mask. The call starts with MASK_PARAMS, and runs a group for each tile. */
typedef struct {
  ClpCall call;
  cl_uint2 size;
} ClpMaskCall;

void clp_mask_call_start(ClpMaskCall *call, const ClpMask *mask);
guint clp_mask_tiles(const ClpContext *context, const ClpMask *mask);
gboolean clp_mask_call_run(const ClpPass *pass, const ClpMaskCall *call, const ClpMask *mask,
                           const char *file, const char *name, GError **error);

/* Adds a frame as `in`, with the IN_IS_RGB that tells how to get its luma. */
void clp_call_add_luma(ClpCall *call, const ClpFrame *luma);
