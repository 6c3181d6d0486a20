/* SPDX-License-Identifier: MIT */
/* Checks the arguments of public calls. Each error names the argument. Thread safety: any thread.
 */
#pragma once

#include "common/image/frame.h"
#include "common/runtime/storage.h"

gboolean clp_validate_context(const ClpContext *context, GError **error);

/* `params->field` is a value of the enum `type`, which ends with `last`. */
gboolean clp_validate_choice(const char *field, guint value, guint last, const char *type,
                             GError **error);

/* The `reserved` field of the struct `name` is zero, so that a later release can give it a use. */
gboolean clp_validate_reserved(const char *name, const guint64 reserved[4], GError **error);

/* `mem` is a buffer of this context, with `size` bytes at `offset`. */
gboolean clp_validate_extent(ClpContext *context, const char *name, cl_mem mem, size_t offset,
                             size_t size, GError **error);

/* The same, and kernels may access it so. */
gboolean clp_validate_mem(ClpContext *context, const char *name, cl_mem mem, size_t offset,
                          size_t size, ClpAccess access, GError **error);

/* Checks the sides of an image and its ROI, and gives that with no side left at 0. */
gboolean clp_validate_area(const char *name, guint width, guint height, ClpRect given, ClpRect *roi,
                           GError **error);

/* Checks a plane that the caller described, and fills in a stride of 0. */
gboolean clp_validate_plane(ClpContext *context, const char *name, ClpFrame *frame, guint index,
                            ClpAccess access, GError **error);

/* Also checks `context`. Gives the image's ROI as a frame. */
gboolean clp_validate_image(ClpContext *context, const char *name, const ClpImage *image,
                            ClpAccess access, ClpFrame *frame, GError **error);

/* The arguments "src" and "dst": one format and size, and no shared pixel unless `in_place` allows
 * them to be the very same. */
gboolean clp_validate_image_pair(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                                 gboolean in_place, ClpFrame *in, ClpFrame *out, GError **error);

/* Also checks `context`. */
gboolean clp_validate_array(ClpContext *context, const char *name, const ClpArray *array,
                            ClpAccess access, GError **error);

/* `size` bytes of scratch: the caller's `scratch` after checking it, or else a work buffer, which
 * goes into `*owned` for the caller to unref once its launches are queued. */
gboolean clp_take_scratch(ClpContext *context, cl_mem scratch, size_t size, ClpAddress *address,
                          ClpBuffer **owned, GError **error);

/* The bytes of an argument that has passed its own checks: `rows` rows of `row` bytes. */
typedef struct {
  const char *name;
  ClpPlane plane;
  size_t row;
  guint rows;
} ClpRegion;

ClpRegion clp_region_at(const char *name, ClpAddress address, size_t size);
ClpRegion clp_array_region(const char *name, const ClpArray *array);
ClpRegion clp_plane_region(const char *name, const ClpFrame *frame, guint plane);
ClpRegion clp_image_region(const char *name, const ClpFrame *frame);

/* They share no byte, even through sub-buffers, unless `in_place` lets them be the very same. */
gboolean clp_validate_apart(ClpRegion written, ClpRegion other, gboolean in_place, GError **error);

/* The caller's `scratch`, which clp_take_scratch() has passed, shares no byte with either. */
gboolean clp_validate_scratch_apart(cl_mem scratch, ClpRegion in, ClpRegion out, GError **error);
