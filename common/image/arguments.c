/* SPDX-License-Identifier: MIT */
#include "common/image/arguments.h"

#include "common/runtime/reading.h"

gboolean clp_validate_context(const ClpContext *context, GError **error) {
  return context || clp_reject(error, "context is NULL. Make one with clp_context_new().");
}

static gboolean query(cl_mem mem, cl_mem_info what, size_t size, void *value, GError **error) {
  return clp_check(clGetMemObjectInfo(mem, what, size, value, NULL), "clGetMemObjectInfo", error);
}

gboolean clp_validate_choice(const char *field, guint value, guint last, const char *type,
                             GError **error) {
  return value <= last || clp_reject(error, "params->%s is %d. Use a %s.", field, (int)value, type);
}

gboolean clp_validate_reserved(const char *name, const guint64 reserved[4], GError **error) {
  if (reserved[0] || reserved[1] || reserved[2] || reserved[3])
    return clp_reject(error, "%s->reserved is not 0. Fill the struct with an initialiser.", name);
  return TRUE;
}

gboolean clp_validate_extent(ClpContext *context, const char *name, cl_mem mem, size_t offset,
                             size_t size, GError **error) {
  cl_context owner;
  cl_mem_object_type type;
  size_t capacity;
  if (!mem)
    return clp_reject(error, "%s has no cl_mem. Give it an OpenCL buffer.", name);
  if (!query(mem, CL_MEM_CONTEXT, sizeof(cl_context), &owner, error) ||
      !query(mem, CL_MEM_TYPE, sizeof type, &type, error) ||
      !query(mem, CL_MEM_SIZE, sizeof capacity, &capacity, error)) {
    g_prefix_error(error, "%s: ", name);
    return FALSE;
  }
  if (owner != context->cl)
    return clp_reject(error,
                      "%s belongs to another OpenCL context. Create it in "
                      "clp_context_get_cl_context(), or use clp_context_new_for_queue().",
                      name);
  if (type != CL_MEM_OBJECT_BUFFER)
    return clp_reject(error, "%s is an OpenCL image. Copy it into a buffer.", name);
  if (offset > capacity || size > capacity - offset)
    return clp_reject(error,
                      "%s is too small: it needs %zu bytes at offset %zu, and its buffer has %zu.",
                      name, size, offset, capacity);
  return TRUE;
}

gboolean clp_validate_mem(ClpContext *context, const char *name, cl_mem mem, size_t offset,
                          size_t size, ClpAccess access, GError **error) {
  cl_mem_flags flags;
  if (!clp_validate_extent(context, name, mem, offset, size, error) ||
      !query(mem, CL_MEM_FLAGS, sizeof flags, &flags, error))
    return FALSE;
  gboolean writes = access == CLP_ACCESS_WRITE;
  if (flags & (writes ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
    return clp_reject(error, "%s is %s. Create its buffer with CL_MEM_READ_WRITE.", name,
                      writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
  return TRUE;
}

gboolean clp_read(ClpContext *context, cl_mem mem, size_t offset, size_t size, void *host,
                  GError **error) {
  if (!clp_validate_context(context, error) ||
      !clp_validate_extent(context, "mem", mem, offset, size, error))
    return FALSE;
  if (size == 0)
    return TRUE;
  if (!host)
    return clp_reject(error, "host is NULL. Pass room for %zu bytes.", size);
  return clp_read_at(CLP_PASS(context), (ClpAddress){mem, offset}, size, host, error);
}

gboolean clp_validate_area(const char *name, guint width, guint height, ClpRect given, ClpRect *roi,
                           GError **error) {
  *roi = given;
  if (MIN(width, height) < 1 || MAX(width, height) > CLP_MAX_IMAGE_SIDE)
    return clp_reject(error, "%s is %ux%u. Each side must be 1 to %d.", name, width, height,
                      CLP_MAX_IMAGE_SIDE);
  if (roi->x >= width || roi->y >= height || roi->width > width - roi->x ||
      roi->height > height - roi->y)
    return clp_reject(error, "%s has a %ux%u roi at %u,%u. It must lie within the %ux%u image.",
                      name, roi->width, roi->height, roi->x, roi->y, width, height);
  roi->width = roi->width ? roi->width : width - roi->x;
  roi->height = roi->height ? roi->height : height - roi->y;
  return TRUE;
}

gboolean clp_validate_plane(ClpContext *context, const char *name, ClpFrame *frame, guint index,
                            ClpAccess access, GError **error) {
  ClpRegion region = clp_plane_region(name, frame, index);
  ClpPlane *plane = &frame->plane[index];
  guint bytes = frame->layout.sample.bytes;
  plane->stride = plane->stride ? plane->stride : region.row;
  if (plane->stride < region.row || plane->stride > G_MAXINT32 || plane->stride % bytes != 0)
    return clp_reject(
        error, "%s has stride %zu. It counts bytes, and must be a multiple of %u from %zu to 2^31.",
        name, plane->stride, bytes, region.row);
  if (plane->offset % bytes != 0)
    return clp_reject(error, "%s has offset %zu. It must be a multiple of %u.", name, plane->offset,
                      bytes);
  return clp_validate_mem(context, name, plane->mem, plane->offset,
                          plane->stride * (region.rows - 1) + region.row, access, error);
}

gboolean clp_validate_image(ClpContext *context, const char *name, const ClpImage *image,
                            ClpAccess access, ClpFrame *frame, GError **error) {
  *frame = (ClpFrame){0};
  if (!clp_validate_context(context, error))
    return FALSE;
  if (!image)
    return clp_reject(error, "%s is NULL. Pass a ClpImage.", name);
  const ClpLayout *layout = clp_format_layout(image->format);
  if (!layout || layout->n_planes > 1)
    return clp_reject(error, "%s has format %d. Use a gray or RGB ClpFormat.", name,
                      (int)image->format);
  ClpFrame whole = {
      *layout, image->width, image->height, {{image->mem, image->offset, image->stride}}};
  ClpRect roi;
  if (!clp_validate_area(name, image->width, image->height, image->roi, &roi, error) ||
      !clp_validate_plane(context, name, &whole, 0, access, error))
    return FALSE;
  *frame = clp_frame_part(&whole, roi);
  return TRUE;
}

ClpRegion clp_region_at(const char *name, ClpAddress address, size_t size) {
  return (ClpRegion){name, {address.mem, address.offset, size}, size, size > 0};
}

ClpRegion clp_array_region(const char *name, const ClpArray *array) {
  return clp_region_at(name, (ClpAddress){array->mem, array->offset},
                       array->length * sizeof(cl_uint));
}

ClpRegion clp_plane_region(const char *name, const ClpFrame *frame, guint plane) {
  ClpRaster raster = clp_frame_plane(frame, plane);
  return (ClpRegion){name, raster.plane, clp_raster_row_bytes(&raster), raster.height};
}

ClpRegion clp_image_region(const char *name, const ClpFrame *frame) {
  return clp_plane_region(name, frame, 0);
}

/* Turns a place in a sub-buffer into the same place in its parent. */
static gboolean resolve(ClpPlane *plane, GError **error) {
  cl_mem parent;
  size_t origin = 0;
  if (!query(plane->mem, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, error) ||
      (parent && !query(plane->mem, CL_MEM_OFFSET, sizeof origin, &origin, error)))
    return FALSE;
  plane->mem = parent ? parent : plane->mem;
  plane->offset += origin;
  return TRUE;
}

/* Rows may interleave, as those of two ROIs side by side do. */
static gboolean share_bytes(ClpRegion a, ClpRegion b) {
  if (a.plane.offset + a.rows * a.plane.stride <= b.plane.offset ||
      b.plane.offset + b.rows * b.plane.stride <= a.plane.offset)
    return FALSE;
  while (a.rows > 0 && b.rows > 0) {
    ClpRegion *first = a.plane.offset < b.plane.offset ? &a : &b;
    if (first->plane.offset + first->row > MAX(a.plane.offset, b.plane.offset))
      return TRUE;
    first->plane.offset += first->plane.stride;
    first->rows--;
  }
  return FALSE;
}

gboolean clp_validate_apart(ClpRegion written, ClpRegion other, gboolean in_place, GError **error) {
  if (!resolve(&written.plane, error) || !resolve(&other.plane, error))
    return FALSE;
  gboolean same = written.plane.offset == other.plane.offset &&
                  (written.plane.stride == other.plane.stride || written.rows == 1);
  if (written.plane.mem != other.plane.mem || (same && in_place) || !share_bytes(written, other))
    return TRUE;
  return clp_reject(error, "%s overlaps %s. Use %sother memory.", written.name, other.name,
                    in_place ? "exactly the same bytes, or " : "");
}

gboolean clp_validate_scratch_apart(cl_mem scratch, ClpRegion in, ClpRegion out, GError **error) {
  size_t size;
  if (!scratch)
    return TRUE;
  if (!query(scratch, CL_MEM_SIZE, sizeof size, &size, error))
    return FALSE;
  ClpRegion all = clp_region_at("scratch", (ClpAddress){.mem = scratch}, size);
  return clp_validate_apart(all, in, FALSE, error) && clp_validate_apart(all, out, FALSE, error);
}

gboolean clp_validate_image_pair(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                                 gboolean in_place, ClpFrame *in, ClpFrame *out, GError **error) {
  if (!clp_validate_image(context, "src", src, CLP_ACCESS_READ, in, error) ||
      !clp_validate_image(context, "dst", dst, CLP_ACCESS_WRITE, out, error))
    return FALSE;
  if (src->format != dst->format)
    return clp_reject(error, "dst has another format than src. Give them the same one.");
  if (in->width != out->width || in->height != out->height)
    return clp_reject(error, "dst covers %ux%u pixels and src %ux%u. They must be the same size.",
                      out->width, out->height, in->width, in->height);
  return clp_validate_apart(clp_image_region("dst", out), clp_image_region("src", in), in_place,
                            error);
}

gboolean clp_validate_array(ClpContext *context, const char *name, const ClpArray *array,
                            ClpAccess access, GError **error) {
  if (!clp_validate_context(context, error))
    return FALSE;
  if (!array)
    return clp_reject(error, "%s is NULL. Pass a ClpArray.", name);
  if ((guint)array->type > CLP_TYPE_FLOAT)
    return clp_reject(error, "%s has type %d. Use a ClpType.", name, (int)array->type);
  if (array->offset % sizeof(cl_uint) != 0)
    return clp_reject(error, "%s has offset %zu. It counts bytes, and must be a multiple of 4.",
                      name, array->offset);
  size_t size = MIN(array->length, G_MAXSIZE / sizeof(cl_uint)) * sizeof(cl_uint);
  return clp_validate_mem(context, name, array->mem, array->offset, size, access, error);
}

gboolean clp_take_scratch(ClpContext *context, cl_mem scratch, size_t size, ClpAddress *address,
                          ClpBuffer **owned, GError **error) {
  *address = (ClpAddress){.mem = scratch};
  if (scratch)
    return clp_validate_mem(context, "scratch", scratch, 0, size, CLP_ACCESS_READ, error) &&
           clp_validate_mem(context, "scratch", scratch, 0, size, CLP_ACCESS_WRITE, error);
  if (size == 0)
    return TRUE;
  *owned = clp_buffer_new_work(context, size, error);
  *address = clp_buffer_address(*owned);
  return *owned != NULL;
}
