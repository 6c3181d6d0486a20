/* SPDX-License-Identifier: MIT */
/* The primitives of libclprim 1.0. They are a module of their own so that it loads against that
 * release too. */
#include <string.h>

#include "calls.h"

typedef struct {
  ClpImage src, dst;
  ClpArray src_array, dst_array;
} Views;

static Views views_of(const Operands *on) {
  const Job *job = on->job;
  ClpFormat format = g_str_equal(job->in.format, "RGBA")        ? CLP_FORMAT_RGBA8
                     : g_str_equal(job->in.format, "GRAY16_LE") ? CLP_FORMAT_GRAY16
                                                                : CLP_FORMAT_GRAY8;
  size_t length = job->out.size / sizeof(cl_uint);
  return (Views){
      {.mem = on->src, .width = job->in.width, .height = job->in.height, .format = format},
      {.mem = on->dst, .width = job->in.width, .height = job->in.height, .format = format},
      {.mem = on->src, .length = length},
      {.mem = on->dst, .length = length},
  };
}

static bool threshold_in(const Operands *on, ClpThresholdMode mode) {
  Views v = views_of(on);
  ClpThreshold params = {.mode = mode, .threshold = {THRESHOLD}, .high = {255}};
  return clp_threshold(on->context, &v.src, &v.dst, &params, bench_failure());
}

static bool binary(const Operands *on) {
  return threshold_in(on, CLP_THRESHOLD_BINARY);
}

static bool truncate_levels(const Operands *on) {
  return threshold_in(on, CLP_THRESHOLD_TRUNC);
}

static bool table(const Operands *on) {
  Views v = views_of(on);
  ClpTable *curve = on->state;
  return clp_apply_tables(on->context, &v.src, &v.dst, &curve, bench_failure());
}

static bool histogram(const Operands *on) {
  Views v = views_of(on);
  return clp_histogram(on->context, &v.src, &v.dst_array, NULL, bench_failure());
}

static bool equalize(const Operands *on) {
  Views v = views_of(on);
  return clp_equalize(on->context, &v.src, &v.dst, on->state, NULL, bench_failure());
}

static bool clahe(const Operands *on) {
  Views v = views_of(on);
  ClpClahe params = {.clip_limit = 2, .tiles_x = 8, .tiles_y = 8};
  return clp_clahe(on->context, &v.src, &v.dst, &params, NULL, bench_failure());
}

static bool statistics(const Operands *on) {
  Views v = views_of(on);
  return clp_image_statistics(on->context, &v.src, on->dst, 0, NULL, bench_failure());
}

static bool read_statistics(const Operands *on, uint8_t *out) {
  ClpStatistics found;
  if (!clp_read_statistics(on->context, on->dst, 0, 1, &found, bench_failure()))
    return false;
  double values[] = {found.min, found.max, found.mean, found.deviation};
  memcpy(out, values, sizeof values);
  return true;
}

static bool integral(const Operands *on) {
  Views v = views_of(on);
  return clp_integral(on->context, &v.src, &v.dst_array, 0, NULL, bench_failure());
}

static bool scan(const Operands *on) {
  Views v = views_of(on);
  return clp_scan(on->context, &v.src_array, &v.dst_array, CLP_SCAN_INCLUSIVE, NULL,
                  bench_failure());
}

static bool cube(const Operands *on, ClpInterpolation interpolation) {
  Views v = views_of(on);
  return clp_apply_cube(on->context, &v.src, &v.dst, on->state, interpolation, bench_failure());
}

static bool trilinear(const Operands *on) {
  return cube(on, CLP_INTERPOLATION_TRILINEAR);
}

static bool tetrahedral(const Operands *on) {
  return cube(on, CLP_INTERPOLATION_TETRAHEDRAL);
}

static void *new_curve(const Job *job) {
  return clp_table_new(bench_context(), 8, job->table, bench_failure());
}

static void *new_curve_then_threshold(const Job *job) {
  const guint16 *levels = job->table;
  guint16 mask[256];
  for (int i = 0; i < 256; i++)
    mask[i] = levels[i] > THRESHOLD ? 255 : 0;
  return clp_table_new(bench_context(), 8, mask, bench_failure());
}

static void *new_cube(const Job *job) {
  return clp_cube_new(bench_context(), job->cube_size, job->table, bench_failure());
}

const Recipe bench_recipes[] = {
    {"binary", .call = binary},
    {"trunc", .call = truncate_levels},
    {"table", table, new_curve, .free = (GDestroyNotify)clp_table_unref},
    {"histogram", .call = histogram},
    {"equalize", .call = equalize},
    {"chain", equalize, new_curve_then_threshold, .free = (GDestroyNotify)clp_table_unref},
    {"clahe", .call = clahe},
    {"statistics", statistics, .read = read_statistics},
    {"integral", .call = integral},
    {"scan", .call = scan},
    {"trilinear", trilinear, new_cube, .free = (GDestroyNotify)clp_cube_unref},
    {"tetrahedral", tetrahedral, new_cube, .free = (GDestroyNotify)clp_cube_unref},
    {0},
};
