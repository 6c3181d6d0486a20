/* SPDX-License-Identifier: MIT */
#include "statistics.h"

#include <math.h>

#include "validate.h"

#define TOTALS_SIZE 40 /* as in kernels/totals.cl */
#define GROUPS_PER_UNIT 4
#define MAX_LENGTH ((size_t)1 << 31) /* so that every integer sum fits a gint64 */
#define MAX_PARTIAL_ROWS 6           /* YUY2 is walked as two lanes, and again as four */

typedef struct {
  cl_ulong low, high;
} Wide;

typedef union {
  cl_uint u;
  cl_int i;
  cl_float f;
} Element;

/* One result on the device, as in kernels/statistics.cl. */
typedef struct {
  cl_float rounded[4];
  Wide sum;     /* signed, in units of 2^sum_exponent */
  Wide scatter; /* the sum of squared distances, in 2^scatter_exponent, from the rounded mean */
  cl_uint count, type;
  Element min, max;
  cl_int excess; /* the sum of those distances */
  cl_int sum_exponent, scatter_exponent;
  cl_uint reserved[13];
} Summary;

G_STATIC_ASSERT(sizeof(Summary) == CLP_STATISTICS_SIZE);

/* Where each channel's partial totals are, and how many elements they cover. */
typedef struct {
  ClpSpan span;
  cl_uint4 firsts, parts, counts;
  guint channels;
  ClpType type;
} Partials;

/* The scratch holds a summary for each colour, then the partial totals. */
#define PARTIALS_OFFSET (CLP_MAX_COLOURS * sizeof(Summary))

size_t clp_statistics_scratch_size(ClpContext *context) {
  size_t groups = (size_t)GROUPS_PER_UNIT * context->device->compute_units;
  return PARTIALS_OFFSET + MAX_PARTIAL_ROWS * groups * TOTALS_SIZE;
}

static guint groups_for(ClpContext *context, const ClpKernel *kernel, guint64 bytes) {
  guint bytes_per_item = context->tuning == CLP_TUNING_CPU ? 128 << 10 : 32;
  return clp_kernel_groups(kernel, bytes / bytes_per_item, GROUPS_PER_UNIT);
}

static gboolean summarize(ClpContext *context, const Partials *partials, ClpSpan results,
                          GError **error) {
  ClpKernel *kernel = clp_kernel_get(context, "statistics.cl", "summarize", NULL, error);
  const ClpArg args[] = {CLP_ARG_SPAN(partials->span),     CLP_ARG_STRUCT(partials->firsts),
                         CLP_ARG_STRUCT(partials->parts),  CLP_ARG_STRUCT(partials->counts),
                         CLP_ARG(cl_uint, partials->type), CLP_ARG_SPAN(results)};
  return kernel && clp_kernel_launch(kernel, partials->channels, args, G_N_ELEMENTS(args), error);
}

/* Returns how many totals it writes for each lane, or 0. */
static guint total_lanes(ClpContext *context, const ClpRaster *raster, ClpSpan to, GError **error) {
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", raster);
  ClpKernel *kernel =
      clp_kernel_get(context, "statistics_image.cl", "image_totals", &options, error);
  if (!kernel)
    return 0;
  guint groups =
      groups_for(context, kernel,
                 (guint64)raster->width * raster->height * raster->lanes * raster->sample.bytes);
  const ClpArg args[] = {CLP_ARG_PLANE(raster->plane), CLP_ARG(cl_uint, raster->width),
                         CLP_ARG(cl_uint, raster->height), CLP_ARG_SPAN(to)};
  return clp_kernel_launch(kernel, groups, args, G_N_ELEMENTS(args), error) ? groups : 0;
}

static gboolean reduce_frame(ClpContext *context, const ClpFrame *frame, const ClpRect *roi,
                             ClpSpan results, cl_mem scratch, GError **error) {
  Partials partials = {.span = {scratch, PARTIALS_OFFSET}, .channels = frame->layout.n_colours};
  guint first = 0, end = 0, groups = 0;
  for (guint c = 0; c < partials.channels; c++) {
    const ClpComponent *place = &frame->layout.component[c];
    ClpRaster raster = clp_frame_component(frame, c, roi);
    /* One pass serves all the components that lie between the same pixels. */
    if (c == 0 || place->plane != place[-1].plane || place->step != place[-1].step) {
      first = end;
      ClpSpan to = {scratch, PARTIALS_OFFSET + (size_t)first * TOTALS_SIZE};
      groups = total_lanes(context, &raster, to, error);
      if (groups == 0)
        return FALSE;
      end += groups * raster.lanes;
    }
    partials.firsts.s[c] = first + place->lane * groups;
    partials.parts.s[c] = groups;
    partials.counts.s[c] = raster.width * raster.height;
  }
  return summarize(context, &partials, results, error);
}

/* `fixed_point` needs the array's bounds, as a summary at the start of `scratch`. */
static gboolean reduce_array(ClpContext *context, const ClpArray *array, gboolean fixed_point,
                             ClpSpan results, cl_mem scratch, GError **error) {
  ClpOptions options = {0};
  clp_options_add(&options, "FIXED_POINT", fixed_point);
  ClpKernel *kernel = clp_kernel_get(context, "statistics.cl", "array_totals", &options, error);
  if (!kernel)
    return FALSE;
  guint groups = groups_for(context, kernel, (guint64)array->length * sizeof(cl_uint));
  Partials partials = {.span = {scratch, PARTIALS_OFFSET},
                       .parts = {{groups}},
                       .counts = {{(cl_uint)array->length}},
                       .channels = 1,
                       .type = array->type};
  const ClpArg args[] = {CLP_ARG_SPAN(*array), CLP_ARG(cl_uint, array->length),
                         CLP_ARG(cl_uint, array->type), CLP_ARG(cl_mem, scratch),
                         CLP_ARG_SPAN(partials.span)};
  return clp_kernel_launch(kernel, groups, args, G_N_ELEMENTS(args), error) &&
         summarize(context, &partials, results, error);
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

gboolean clp_frame_statistics(ClpContext *context, const ClpFrame *frame, const ClpRect *roi,
                              ClpStatistics statistics[CLP_MAX_COLOURS], GError **error) {
  Summary summaries[CLP_MAX_COLOURS];
  guint colours = frame->layout.n_colours;
  g_autoptr(ClpBuffer) work =
      clp_buffer_new_work(context, clp_statistics_scratch_size(context), error);
  if (!work || !reduce_frame(context, frame, roi, clp_buffer_span(work), work->mem, error) ||
      !clp_read_span(context, clp_buffer_span(work), colours * sizeof(Summary), summaries, error))
    return FALSE;
  for (guint c = 0; c < colours; c++)
    statistics[c] = statistics_of(&summaries[c]);
  return TRUE;
}

static gboolean validate_offset(size_t offset, GError **error) {
  return offset % 16 == 0 ||
         clp_reject(error, "offset is %zu. It counts bytes, and must be a multiple of 16.", offset);
}

/* Checks what both reductions take besides `src`, and gives the scratch. */
static gboolean prepare(ClpContext *context, ClpRegion src, ClpSpan results, guint channels,
                        cl_mem *scratch, ClpBuffer **owned, GError **error) {
  ClpRegion regions[] = {src, clp_span_region("results", results, channels * sizeof(Summary))};
  ClpSpan work;
  if (!validate_offset(results.offset, error) ||
      !clp_validate_mem(context, "results", results.mem, results.offset, regions[1].row,
                        CLP_ACCESS_WRITE, error) ||
      !clp_validate_apart(regions[1], src, FALSE, error) ||
      !clp_take_scratch(context, *scratch, clp_statistics_scratch_size(context), &work, owned,
                        error) ||
      !clp_validate_scratch_apart(*scratch, regions[0], regions[1], error))
    return FALSE;
  *scratch = work.mem;
  return TRUE;
}

gboolean clp_image_statistics(ClpContext *context, const ClpImage *src, cl_mem results,
                              size_t offset, cl_mem scratch, GError **error) {
  ClpFrame frame;
  ClpSpan to = {results, offset};
  g_autoptr(ClpBuffer) owned = NULL;
  if (!clp_validate_image(context, "src", src, CLP_ACCESS_READ, &frame, error) ||
      !prepare(context, clp_image_region("src", &frame), to, frame.layout.n_colours, &scratch,
               &owned, error))
    return FALSE;
  for (guint c = 0; c < frame.layout.n_colours; c++)
    frame.layout.component[c].lane = c;
  return reduce_frame(context, &frame, NULL, to, scratch, error);
}

gboolean clp_array_statistics(ClpContext *context, const ClpArray *src, cl_mem results,
                              size_t offset, cl_mem scratch, GError **error) {
  ClpSpan to = {results, offset};
  g_autoptr(ClpBuffer) owned = NULL;
  if (!clp_validate_array(context, "src", src, CLP_ACCESS_READ, error))
    return FALSE;
  if (src->length > MAX_LENGTH)
    return clp_reject(error, "src has %zu elements. Split it into parts of at most 2^31.",
                      src->length);
  if (!prepare(context, clp_array_region("src", src), to, 1, &scratch, &owned, error))
    return FALSE;
  gboolean floats = src->type == CLP_TYPE_FLOAT;
  return (!floats || reduce_array(context, src, FALSE, (ClpSpan){scratch, 0}, scratch, error)) &&
         reduce_array(context, src, floats, to, scratch, error);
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
  if (!clp_read_span(context, (ClpSpan){results, offset}, size, summaries, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    statistics[i] = statistics_of(&summaries[i]);
  return TRUE;
}
