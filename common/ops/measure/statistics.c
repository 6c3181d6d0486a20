/* SPDX-License-Identifier: MIT */
#include "common/ops/measure/statistics.h"

#include <math.h>

#include "common/image/arguments.h"
#include "common/ops/measure/totals.h"
#include "common/runtime/reading.h"

#define MAX_LENGTH ((size_t)1 << 31) /* so that every integer sum fits a gint64 */
#define GPU_ARRAY_GROUPS_PER_UNIT 8

typedef struct {
  cl_ulong low, high;
} Wide;

typedef union {
  cl_uint u;
  cl_int i;
  cl_float f;
} Element;

/* One result on the device, as in kernels/measure/summary.cl. */
typedef struct {
  cl_float rounded[4];
  Wide sum;     /* signed, in units of 2^sum_exponent */
  Wide scatter; /* the sum of squared distances, in 2^scatter_exponent, from the rounded mean */
  cl_uint count, type;
  Element min, max;
  cl_int excess; /* the sum of those distances */
  cl_int sum_exponent, scatter_exponent;
  cl_uint first_at[2]; /* the numbers of the first samples that are `min` and `max`, if asked for */
  cl_uint reserved[11];
} Summary;

G_STATIC_ASSERT(sizeof(Summary) == CLP_STATISTICS_SIZE);

static gboolean reduce_lanes(const ClpPass *pass, const ClpLanes *lanes, gboolean locates,
                             ClpAddress to, GError **error) {
  const ClpRaster *raster = &lanes->raster;
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", raster);
  clp_options_add(&options, "LOCATES", locates);
  ClpKernel *kernel =
      clp_kernel_get(pass, "measure/statistics_image.cl", "image_statistics", &options, error);
  const ClpArg args[] = {CLP_ARG_PLANE(raster->plane),          CLP_ARG(cl_uint, raster->width),
                         CLP_ARG(cl_uint, raster->height),      CLP_ARG_STRUCT(lanes->component),
                         CLP_ARG(cl_mem, pass->context->tally), CLP_ARG_ADDRESS(to)};
  return kernel && clp_kernel_launch_tallying(
                       pass, kernel, clp_raster_totals_groups(pass->context, kernel, raster), args,
                       G_N_ELEMENTS(args), error);
}

static gboolean reduce_frame(const ClpPass *pass, const ClpFrame *frame, const ClpRect *roi,
                             gboolean locates, ClpAddress to, GError **error) {
  ClpLanes passes[CLP_MAX_COLOURS];
  for (guint i = 0, count = clp_frame_lanes(frame, roi, passes); i < count; i++)
    if (!reduce_lanes(pass, &passes[i], locates, to, error))
      return FALSE;
  return TRUE;
}

/* `bounds` is NULL, or for floats the summary that a first pass gave. */
static gboolean reduce_array(const ClpPass *pass, const ClpArray *array, cl_mem bounds,
                             ClpAddress to, GError **error) {
  ClpOptions options = {0};
  clp_options_add(&options, "FIXED_POINT", bounds != NULL);
  ClpKernel *kernel =
      clp_kernel_get(pass, "measure/statistics_array.cl", "array_statistics", &options, error);
  const ClpArg args[] = {
      CLP_ARG_ADDRESS(*array), CLP_ARG(cl_uint, array->length),       CLP_ARG(cl_uint, array->type),
      CLP_ARG(cl_mem, bounds), CLP_ARG(cl_mem, pass->context->tally), CLP_ARG_ADDRESS(to)};
  guint64 bytes = (guint64)array->length * sizeof(cl_uint);
  return kernel && clp_kernel_launch_tallying(
                       pass, kernel,
                       clp_totals_groups(pass->context, kernel, bytes, GPU_ARRAY_GROUPS_PER_UNIT),
                       args, G_N_ELEMENTS(args), error);
}

static double wide_to_double(Wide wide) {
  if ((gint64)wide.high >= 0)
    return ldexp((double)wide.high, 64) + (double)wide.low;
  return -(ldexp((double)(~wide.high + (wide.low == 0)), 64) + (double)(0 - wide.low));
}

static double element_to_double(Element element, ClpType type) {
  if (type == CLP_TYPE_FLOAT)
    return element.f;
  return type == CLP_TYPE_INT32 ? (double)element.i : (double)element.u;
}

static ClpStatistics statistics_of(const Summary *summary) {
  double min = element_to_double(summary->min, summary->type);
  double max = element_to_double(summary->max, summary->type);
  ClpStatistics result = {summary->count, 0, NAN, NAN, summary->count ? NAN : 0, NAN, NAN};
  if (summary->count == 0 || isnan(min) || isnan(max))
    return result;
  result.min = min;
  result.max = max;
  if (isinf(min) || isinf(max)) {
    result.sum = result.mean = min + max;
    return result;
  }
  double count = summary->count, excess = summary->excess / count;
  double variance = wide_to_double(summary->scatter) / count - excess * excess;
  result.integer_sum = summary->type == CLP_TYPE_FLOAT ? 0 : (gint64)summary->sum.low;
  result.sum = ldexp(wide_to_double(summary->sum), summary->sum_exponent);
  result.mean = result.sum / count;
  result.deviation = ldexp(sqrt(variance), summary->scatter_exponent);
  return result;
}

ClpStatistics clp_statistics_of_counts(const guint32 *counts, guint levels) {
  Summary summary = {.min.u = levels};
  guint64 sum = 0, squares = 0;
  for (guint level = 0; level < levels; level++) {
    if (counts[level] == 0)
      continue;
    summary.min.u = MIN(summary.min.u, level);
    summary.max.u = level;
    summary.count += counts[level];
    sum += (guint64)counts[level] * level;
    squares += (guint64)counts[level] * level * level;
  }
  guint64 centre = (sum + summary.count / 2) / MAX(summary.count, 1);
  summary.excess = (cl_int)((gint64)sum - (gint64)(centre * summary.count));
  summary.sum.low = sum;
  summary.scatter.low = squares - centre * (sum + summary.excess);
  return statistics_of(&summary);
}

gboolean clp_frame_statistics(const ClpPass *pass, const ClpFrame *frame, const ClpRect *roi,
                              ClpStatistics statistics[CLP_MAX_COLOURS],
                              ClpExtremes extremes[CLP_MAX_COLOURS], GError **error) {
  Summary summaries[CLP_MAX_COLOURS] = {0};
  guint colours = frame->layout.n_colours;
  g_autoptr(ClpBuffer) work = clp_buffer_new_work(pass->context, sizeof summaries, error);
  if (!work || !reduce_frame(pass, frame, roi, TRUE, clp_buffer_address(work), error) ||
      !clp_read_at(pass, clp_buffer_address(work), colours * sizeof(Summary), summaries, error))
    return FALSE;
  for (guint c = 0; c < colours; c++) {
    statistics[c] = statistics_of(&summaries[c]);
    extremes[c] = clp_extremes_at(frame, c, roi, summaries[c].first_at);
  }
  return TRUE;
}

static gboolean validate_offset(size_t offset, GError **error) {
  return offset % 16 == 0 ||
         clp_reject(error, "offset is %zu. It counts bytes, and must be a multiple of 16.", offset);
}

/* Checks what both reductions take besides `src`, and gives the scratch. */
static gboolean prepare(ClpContext *context, ClpRegion src, ClpAddress results, guint channels,
                        cl_mem *scratch, ClpBuffer **owned, GError **error) {
  ClpRegion regions[] = {src, clp_region_at("results", results, channels * sizeof(Summary))};
  ClpAddress work;
  if (!validate_offset(results.offset, error) ||
      !clp_validate_mem(context, "results", results.mem, results.offset, regions[1].row,
                        CLP_ACCESS_WRITE, error) ||
      !clp_validate_apart(regions[1], src, FALSE, error) ||
      !clp_take_scratch(context, *scratch, sizeof(Summary), &work, owned, error) ||
      !clp_validate_scratch_apart(*scratch, regions[0], regions[1], error))
    return FALSE;
  *scratch = work.mem;
  return TRUE;
}

gboolean clp_image_statistics(ClpContext *context, const ClpImage *src, cl_mem results,
                              size_t offset, cl_mem scratch, GError **error) {
  ClpFrame frame;
  ClpAddress to = {results, offset};
  g_autoptr(ClpBuffer) owned = NULL;
  if (!clp_validate_image(context, "src", src, CLP_ACCESS_READ, &frame, error) ||
      !prepare(context, clp_image_region("src", &frame), to, frame.layout.n_colours, &scratch,
               &owned, error))
    return FALSE;
  for (guint c = 0; c < frame.layout.n_colours; c++)
    frame.layout.component[c].lane = c;
  return reduce_frame(CLP_PASS(context), &frame, NULL, FALSE, to, error);
}

gboolean clp_array_statistics(ClpContext *context, const ClpArray *src, cl_mem results,
                              size_t offset, cl_mem scratch, GError **error) {
  ClpAddress to = {results, offset};
  g_autoptr(ClpBuffer) owned = NULL;
  if (!clp_validate_array(context, "src", src, CLP_ACCESS_READ, error))
    return FALSE;
  if (src->length > MAX_LENGTH)
    return clp_reject(error, "src has %zu elements. Split it into parts of at most 2^31.",
                      src->length);
  if (!prepare(context, clp_array_region("src", src), to, 1, &scratch, &owned, error))
    return FALSE;
  if (src->type != CLP_TYPE_FLOAT)
    return reduce_array(CLP_PASS(context), src, NULL, to, error);
  return reduce_array(CLP_PASS(context), src, NULL, (ClpAddress){scratch, 0}, error) &&
         reduce_array(CLP_PASS(context), src, scratch, to, error);
}

gboolean clp_read_statistics(ClpContext *context, cl_mem results, size_t offset, guint count,
                             ClpStatistics *statistics, GError **error) {
  size_t size = (size_t)MIN((guint64)count * sizeof(Summary), G_MAXSIZE);
  if (!clp_validate_context(context, error) || !validate_offset(offset, error) ||
      !clp_validate_extent(context, "results", results, offset, size, error))
    return FALSE;
  if (count == 0)
    return TRUE;
  if (!statistics)
    return clp_reject(error, "statistics is NULL. Pass room for %u ClpStatistics.", count);
  g_autofree Summary *summaries = g_malloc(size);
  if (!clp_read_at(CLP_PASS(context), (ClpAddress){results, offset}, size, summaries, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    statistics[i] = statistics_of(&summaries[i]);
  return TRUE;
}
