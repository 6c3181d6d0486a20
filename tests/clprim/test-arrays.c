/* SPDX-License-Identifier: MIT */
/* Scans and statistics of arrays, against plain loops. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/ops/measure/scan.h" /* only to take away the patience that hides the scan's fallback */
#include "rig.h"

/* Around every size of vector and tile, then many tiles. */
static const size_t lengths[] = {0, 1, 7, 16389, 1023, 8192, 16384, 300007, 1100003};

static guint count_lengths(void) {
  return test_is_small() ? 4 : G_N_ELEMENTS(lengths);
}

/* With `margin` elements before it and one after. */
static Mirror *array_new(ClpArray *array, ClpType type, size_t length, size_t margin) {
  Mirror *mirror = mirror_new(4 * (margin + length + 1));
  *array = (ClpArray){.mem = mirror->mem, .offset = 4 * margin, .length = length, .type = type};
  return mirror;
}

static void *elements(const Mirror *mirror, const ClpArray *array) {
  return mirror->host + array->offset;
}

/* Small whole numbers, whose sums are exact in any order. */
static void make_small_floats(Mirror *mirror, const ClpArray *array) {
  for (size_t i = 0; i < array->length; i++) {
    guint8 *at = (guint8 *)elements(mirror, array) + 4 * i;
    memcpy(at, &(float){(float)(at[0] % 8) - 2}, 4);
  }
  mirror_upload(mirror);
}

static void expect_scan(const void *from, void *to, const ClpArray *array, ClpScanKind kind) {
  guint32 integer = 0;
  float real = 0;
  for (size_t i = 0; i < array->length; i++) {
    if (array->type == CLP_TYPE_FLOAT) {
      float before = real;
      real += ((const float *)from)[i];
      ((float *)to)[i] = kind == CLP_SCAN_INCLUSIVE ? real : before;
    } else {
      guint32 before = integer;
      integer += ((const guint32 *)from)[i];
      ((guint32 *)to)[i] = kind == CLP_SCAN_INCLUSIVE ? integer : before;
    }
  }
}

GST_START_TEST(scans_match_a_loop) {
  for (guint n = 0; n < count_lengths(); n++) {
    g_autoptr(Mirror) scratch = rig_scratch_new((ClpLimits){.length = lengths[n]});
    for (guint way = 0; way < 4; way++) {
      ClpArray src, dst;
      g_autoptr(Mirror) in = array_new(&src, __i__, lengths[n], (way + n) % 3 ? 0 : 1);
      g_autoptr(Mirror) other = array_new(&dst, __i__, lengths[n], (way + n) % 2 ? 4 : 3);
      Mirror *out = way < 2 ? other : in;
      dst = way < 2 ? dst : src;
      if (src.type == CLP_TYPE_FLOAT)
        make_small_floats(in, &src);
      ASSERT_OK(clp_scan(rig_context, &src, &dst, way % 2, way ? scratch->mem : NULL, &rig_error));
      expect_scan(elements(in, &src), elements(out, &dst), &src, way % 2);
      mirror_assert_same(out);
      mirror_assert_same(in);
    }
  }
}
GST_END_TEST

GST_START_TEST(scan_needs_no_other_group_to_answer) {
  for (guint round = 0; round < 6; round++) {
    ClpArray src, dst;
    g_autoptr(Mirror) in = array_new(&src, CLP_TYPE_UINT32, 2000003, 0);
    g_autoptr(Mirror) other = array_new(&dst, CLP_TYPE_UINT32, src.length, 0);
    Mirror *out = round % 2 ? other : in;
    dst.mem = out->mem;
    ASSERT_OK(clp_scan_with_patience(rig_context, &src, &dst, CLP_SCAN_INCLUSIVE, round / 2, NULL,
                                     &rig_error));
    expect_scan(in->host, out->host, &src, CLP_SCAN_INCLUSIVE);
    mirror_assert_same(out);
  }
}
GST_END_TEST

GST_START_TEST(float_scan_keeps_small_terms_and_what_precedes_an_infinity) {
  ClpArray array;
  g_autoptr(Mirror) mirror = array_new(&array, CLP_TYPE_FLOAT, 1000000, 0);
  float *values = elements(mirror, &array);
  const size_t infinite = array.length - 6;
  for (size_t i = 0; i < array.length; i++)
    values[i] = i == infinite ? INFINITY : 0.1F;
  mirror_upload(mirror);
  ASSERT_OK(clp_scan(rig_context, &array, &array, CLP_SCAN_EXCLUSIVE, NULL, &rig_error));
  g_autofree float *sums = mirror_download(mirror);
  /* A plain loop in floats is 1% off by the end. */
  for (size_t i = 0; i < array.length; i++)
    if (i > infinite ? sums[i] != INFINITY : !(fabs(sums[i] - 0.1 * (double)i) <= 1e-5 * (double)i))
      ck_abort_msg("sum %zu is %.9g", i, sums[i]);
}
GST_END_TEST

static double element(const Mirror *mirror, const ClpArray *array, size_t i) {
  const void *first = elements(mirror, array);
  if (array->type == CLP_TYPE_FLOAT)
    return ((const float *)first)[i];
  return array->type == CLP_TYPE_INT32 ? (double)((const gint32 *)first)[i]
                                       : (double)((const guint32 *)first)[i];
}

static ClpStatistics expect_statistics(const Mirror *mirror, const ClpArray *array) {
  ClpStatistics expected = {.count = array->length, .min = INFINITY, .max = -INFINITY};
  long double sum = 0, squares = 0;
  for (size_t i = 0; i < array->length; i++) {
    double value = element(mirror, array, i);
    expected.min = MIN(expected.min, value);
    expected.max = MAX(expected.max, value);
    expected.integer_sum += array->type == CLP_TYPE_FLOAT ? 0 : (gint64)value;
    sum += value;
  }
  for (size_t i = 0; i < array->length; i++) {
    long double distance = element(mirror, array, i) - sum / array->length;
    squares += distance * distance;
  }
  expected.sum = (double)sum;
  expected.mean = (double)(sum / array->length);
  expected.deviation = (double)sqrtl(squares / array->length);
  return expected;
}

static void assert_near(const char *name, double actual, double expected, double tolerance) {
  fail_unless(isfinite(expected) ? fabs(actual - expected) <= tolerance
                                 : actual == expected || (isnan(actual) && isnan(expected)),
              "%s is %.17g, not %.17g", name, actual, expected);
}

static void check_statistics(const ClpArray *array, ClpStatistics expected) {
  g_autoptr(Mirror) scratch = rig_scratch_new((ClpLimits){.length = array->length});
  g_autoptr(Mirror) results = mirror_new(16 + CLP_STATISTICS_SIZE);
  ClpStatistics actual;
  ASSERT_OK(clp_array_statistics(rig_context, array, results->mem, 16,
                                 array->length % 2 ? scratch->mem : NULL, &rig_error));
  ASSERT_OK(clp_read_statistics(rig_context, results->mem, 16, 1, &actual, &rig_error));
  fail_unless_equals_uint64(actual.count, expected.count);
  fail_unless_equals_int64(actual.integer_sum, expected.integer_sum);
  assert_near("min", actual.min, expected.min, 0);
  assert_near("max", actual.max, expected.max, 0);
  assert_near("sum", actual.sum, expected.sum, 1e-12 * fabs(expected.sum));
  assert_near("mean", actual.mean, expected.mean, 1e-12 * fabs(expected.mean));
  assert_near("deviation", actual.deviation, expected.deviation, 1e-8 * expected.deviation);

  g_autofree float *floats = mirror_download(results);
  fail_unless(memcmp((void *)floats, results->host, 16) == 0, "bytes before the offset changed");
  const double rounded[] = {expected.min, expected.max, expected.mean, expected.deviation};
  for (guint i = 0; i < 4; i++)
    assert_near("the float4", floats[4 + i], rounded[i], 1e-6 * fabs(rounded[i]) + FLT_MIN);
}

GST_START_TEST(integer_statistics_match_a_loop) {
  static const guint32 flat[] = {0, 0x7fffffff, 0x80000000, 0xffffffff};
  for (guint n = 1; n < count_lengths(); n++) {
    ClpArray array;
    g_autoptr(Mirror) mirror = array_new(&array, __i__, lengths[n], n % 3);
    check_statistics(&array, expect_statistics(mirror, &array));

    /* All but one alike, at the ends of both types' ranges. */
    for (size_t i = 0; i < array.length; i++)
      ((guint32 *)elements(mirror, &array))[i] = flat[n % 4] ^ (i == 5);
    mirror_upload(mirror);
    check_statistics(&array, expect_statistics(mirror, &array));
  }
}
GST_END_TEST

static const struct {
  double centre, spread;
} clouds[] = {
    {0, 1}, {1e7, 3}, {-1e30, 1e25}, {0, 3e38}, {1e-30, 1e-33}, {0, 1e-42}, {-2.5, 0}, {0, 0},
};

GST_START_TEST(float_statistics_keep_their_precision_at_any_scale) {
  ClpArray array;
  g_autoptr(GRand) random = g_rand_new_with_seed(__i__);
  g_autoptr(Mirror) mirror =
      array_new(&array, CLP_TYPE_FLOAT, test_is_small() ? 301 : 300007 + __i__, 1);
  float *values = elements(mirror, &array);
  for (size_t i = 0; i < array.length; i++)
    values[i] =
        (float)(clouds[__i__].centre + clouds[__i__].spread * g_rand_double_range(random, -1, 1));
  mirror_upload(mirror);
  check_statistics(&array, expect_statistics(mirror, &array));
}
GST_END_TEST

static const struct {
  float values[3];
  ClpStatistics expected;
} specials[] = {
    {{0}, {0, 0, NAN, NAN, 0, NAN, NAN}},
    {{1, NAN, 2}, {3, 0, NAN, NAN, NAN, NAN, NAN}},
    {{1, -NAN, INFINITY}, {3, 0, NAN, NAN, NAN, NAN, NAN}},
    {{1, INFINITY, -2}, {3, 0, -2, INFINITY, INFINITY, INFINITY, NAN}},
    {{1, -INFINITY}, {2, 0, -INFINITY, 1, -INFINITY, -INFINITY, NAN}},
    {{INFINITY, -INFINITY}, {2, 0, -INFINITY, INFINITY, NAN, NAN, NAN}},
    {{0x1p40F, 3, -0x1p40F}, {3, 0, -0x1p40, 0x1p40, 3, 1, 0x1p40 * 0.816496580927726}},
    {{FLT_MAX, FLT_MAX}, {2, 0, FLT_MAX, FLT_MAX, 2.0 * FLT_MAX, FLT_MAX, 0}},
};

GST_START_TEST(special_floats_have_the_documented_statistics) {
  ClpArray array;
  g_autoptr(Mirror) mirror = array_new(&array, CLP_TYPE_FLOAT, specials[__i__].expected.count, 0);
  memcpy(mirror->host, specials[__i__].values, 4 * array.length);
  mirror_upload(mirror);
  check_statistics(&array, specials[__i__].expected);
  for (array.type = 0; array.length == 0 && array.type < CLP_TYPE_FLOAT; array.type++)
    check_statistics(&array, specials[__i__].expected);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-arrays");
  TCase *scan = test_add_case(suite, "scan"), *statistics = test_add_case(suite, "statistics");
  tcase_add_loop_test(scan, scans_match_a_loop, test_is_small(), CLP_TYPE_FLOAT + 1);
  if (!test_is_small()) {
    tcase_add_test(scan, scan_needs_no_other_group_to_answer);
    tcase_add_test(scan, float_scan_keeps_small_terms_and_what_precedes_an_infinity);
  }
  tcase_add_loop_test(statistics, integer_statistics_match_a_loop, 0, CLP_TYPE_FLOAT);
  tcase_add_loop_test(statistics, float_statistics_keep_their_precision_at_any_scale, 0,
                      G_N_ELEMENTS(clouds));
  tcase_add_loop_test(statistics, special_floats_have_the_documented_statistics, 0,
                      G_N_ELEMENTS(specials));
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
