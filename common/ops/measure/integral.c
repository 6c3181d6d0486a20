/* SPDX-License-Identifier: MIT */
#include "common/image/arguments.h"
#include "common/ops/measure/scan.h"

#define GPU_BAND 4     /* rows for a group of integrate() */
#define GPU_COLUMNS 32 /* for a group of sum_columns() */
#define GPU_COLUMNS_GROUP 512
#define CPU_PIXELS_PER_BAND (128 << 10)
#define CPU_BANDS_PER_UNIT 12 /* PoCL shares fewer groups out unevenly */
#define MAX_CPU_BANDS 96

/* As in kernels/measure/integral.cl. */
typedef struct {
  cl_uint width, height;
  cl_uint bands, band_height;
  cl_uint tops_stride;
} Shape;

/* It never falls as the image grows. */
static guint most_bands(ClpContext *context, guint width, guint height) {
  if (context->tuning != CLP_TUNING_CPU)
    return clp_divide_up(height, GPU_BAND);
  return CLAMP(width * height / CPU_PIXELS_PER_BAND, 1,
               MIN(CPU_BANDS_PER_UNIT * context->device->compute_units, MAX_CPU_BANDS));
}

static guint tops_stride(guint width) {
  return 16 * clp_divide_up(width, 16);
}

size_t clp_integral_scratch_size(ClpContext *context, guint width, guint height) {
  guint rows_per_band = context->tuning == CLP_TUNING_CPU ? 2 : 1;
  return sizeof(cl_uint) * rows_per_band * most_bands(context, width, height) * tops_stride(width);
}

static Shape shape_of(ClpContext *context, guint width, guint height) {
  guint band_height = context->tuning == CLP_TUNING_CPU
                          ? 4 * clp_divide_up(height, 4 * most_bands(context, width, height))
                          : GPU_BAND;
  return (Shape){width, height, clp_divide_up(height, band_height), band_height,
                 tops_stride(width)};
}

static gboolean integrate(const ClpPass *pass, const ClpFrame *frame, ClpPlane out, cl_mem tops,
                          GError **error) {
  ClpOptions options = {.gpu_group_size = GPU_COLUMNS_GROUP};
  clp_options_add(&options, "IN_BYTES", frame->layout.sample.bytes);
  clp_options_add(&options, "BAND", GPU_BAND);
  clp_options_add(&options, "COLUMNS", GPU_COLUMNS);
  ClpKernel *first = clp_kernel_get(pass, "measure/integral.cl", "sum_columns", &options, error);
  options.gpu_group_size = 0;
  ClpKernel *second =
      first ? clp_kernel_get(pass, "measure/integral.cl", "integrate", &options, error) : NULL;
  if (!second)
    return FALSE;

  Shape shape = shape_of(pass->context, frame->width, frame->height);
  guint groups =
      pass->context->tuning == CLP_TUNING_CPU
          ? shape.bands - 1
          : clp_divide_up(shape.width, MIN(GPU_COLUMNS, 4 * clp_kernel_group_size(first)));
  const ClpArg args[] = {CLP_ARG_PLANE(frame->plane[0]), CLP_ARG_STRUCT(shape),
                         CLP_ARG(cl_mem, tops), CLP_ARG_PLANE(out)};
  const guint plane_args = 3;
  return (shape.bands == 1 ||
          clp_kernel_launch(pass, first, groups, args, G_N_ELEMENTS(args) - plane_args, error)) &&
         clp_kernel_launch(pass, second, shape.bands, args, G_N_ELEMENTS(args), error);
}

static gboolean validate_dst(ClpContext *context, const ClpFrame *frame, const ClpArray *dst,
                             size_t stride, ClpRegion *region, GError **error) {
  if (!clp_validate_array(context, "dst", dst, CLP_ACCESS_WRITE, error))
    return FALSE;
  if (dst->type == CLP_TYPE_FLOAT)
    return clp_reject(error, "dst holds floats. Use CLP_TYPE_UINT32 or CLP_TYPE_INT32.");
  size_t row = (frame->width + 1) * sizeof(cl_uint);
  stride = stride ? stride : row;
  if (stride < row || stride > G_MAXINT32 || stride % sizeof(cl_uint) != 0)
    return clp_reject(
        error, "stride is %zu. It counts bytes, and must be a multiple of 4 from %zu to 2^31.",
        stride, row);
  guint64 length = ((guint64)stride * frame->height + row) / sizeof(cl_uint);
  if (dst->length < length)
    return clp_reject(error,
                      "dst is too small: it has %zu elements, and %u rows of %u at this stride "
                      "need %" G_GUINT64_FORMAT ".",
                      dst->length, frame->height + 1, frame->width + 1, length);
  *region = (ClpRegion){"dst", {dst->mem, dst->offset, stride}, row, frame->height + 1};
  return TRUE;
}

gboolean clp_integral(ClpContext *context, const ClpImage *src, const ClpArray *dst, size_t stride,
                      cl_mem scratch, GError **error) {
  ClpFrame frame;
  if (!clp_validate_image(context, "src", src, CLP_ACCESS_READ, &frame, error))
    return FALSE;
  if (frame.layout.model != CLP_MODEL_GRAY)
    return clp_reject(error, "src is a colour image. Use CLP_FORMAT_GRAY8 or CLP_FORMAT_GRAY16.");
  ClpRegion in = clp_image_region("src", &frame), out = {0};
  ClpAddress tops;
  g_autoptr(ClpBuffer) owned = NULL;
  size_t size = clp_integral_scratch_size(context, frame.width, frame.height);
  return validate_dst(context, &frame, dst, stride, &out, error) &&
         clp_validate_apart(out, in, FALSE, error) &&
         clp_take_scratch(context, scratch, size, &tops, &owned, error) &&
         clp_validate_scratch_apart(scratch, in, out, error) &&
         integrate(CLP_PASS(context), &frame, out.plane, tops.mem, error);
}
