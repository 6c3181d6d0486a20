/* SPDX-License-Identifier: MIT */
#include "sides.h"

#define LENGTH (BYTES / 4)

static void check_counts(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  ClpArray out = {.mem = dst.mem, .length = 256};
  npp_ok(nppiHistogramEven_8u_C1R_Ctx(npp_src, WIDTH, GRAY_SIZE, (Npp32s *)npp_dst, 257, 0, 256,
                                      npp_scratch, npp));
  clp_ok(clp_histogram(context, &src, &out, NULL, &error));
  claim(difference(4 * out.length) == 0, "HistogramEven with 257 levels is clp_histogram()");

  out.length = (size_t)(WIDTH + 1) * (HEIGHT + 1);
  npp_ok(nppiIntegral_8u32s_C1R_Ctx(npp_src, WIDTH, (Npp32s *)npp_dst, 4 * (WIDTH + 1), GRAY_SIZE,
                                    0, npp));
  clp_ok(clp_integral(context, &src, &out, 0, NULL, &error));
  claim(difference(4 * out.length) == 0, "Integral with nVal 0 is clp_integral()");

  ClpArray in = {.mem = src.mem, .length = LENGTH, .type = CLP_TYPE_INT32};
  out = (ClpArray){.mem = dst.mem, .length = LENGTH, .type = CLP_TYPE_INT32};
  npp_ok(nppsIntegral_32s_Ctx((Npp32s *)npp_src, (Npp32s *)npp_dst, LENGTH, npp_scratch, npp));
  clp_ok(clp_scan(context, &in, &out, CLP_SCAN_EXCLUSIVE, NULL, &error));
  claim(difference(BYTES) == 0, "nppsIntegral is the exclusive scan");
}

static ClpStatistics our_statistics(gboolean queued) {
  ClpStatistics statistics;
  clp_ok(queued && clp_read_statistics(context, dst.mem, 0, 1, &statistics, &error));
  return statistics;
}

static gboolean is_near(double theirs, double ours, double tolerance) {
  g_print("  (NPP %.12g, libclprim %.12g)\n", theirs, ours);
  return fabs(theirs - ours) <= tolerance * fabs(ours);
}

static void check_image_statistics(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  ClpStatistics ours =
      our_statistics(clp_image_statistics(context, &src, dst.mem, 0, NULL, &error));
  npp_ok(nppiMinMax_8u_C1R_Ctx(npp_src, WIDTH, GRAY_SIZE, npp_dst, npp_dst + 1, npp_scratch, npp));
  g_autofree guint8 *bounds = npp_result(2);
  claim(bounds[0] == ours.min && bounds[1] == ours.max, "MinMax is min and max");

  Npp64f *doubles = (Npp64f *)npp_dst;
  npp_ok(nppiSum_8u_C1R_Ctx(npp_src, WIDTH, GRAY_SIZE, npp_scratch, doubles, npp));
  npp_ok(nppiMean_StdDev_8u_C1R_Ctx(npp_src, WIDTH, GRAY_SIZE, npp_scratch, doubles + 1,
                                    doubles + 2, npp));
  g_autofree double *theirs = npp_result(3 * sizeof(double));
  claim(theirs[0] == ours.sum, "Sum is sum");
  claim(is_near(theirs[1], ours.mean, 1e-9) && is_near(theirs[2], ours.deviation, 1e-9),
        "Mean_StdDev is mean and deviation, over N");
}

static void check_array_statistics(void) {
  static float values[LENGTH];
  for (size_t i = 0; i < LENGTH; i++)
    values[i] = (float)noise[i] / 3;
  use_source(values, CLP_FORMAT_GRAY8);
  /* So few that dividing by N - 1 shows. */
  ClpArray in = {.mem = src.mem, .length = 1000, .type = CLP_TYPE_FLOAT};
  ClpStatistics ours = our_statistics(clp_array_statistics(context, &in, dst.mem, 0, NULL, &error));
  Npp32f *floats = (Npp32f *)npp_src, *results = (Npp32f *)npp_dst;
  npp_ok(nppsMinMax_32f_Ctx(floats, in.length, results, results + 1, npp_scratch, npp));
  npp_ok(nppsSum_32f_Ctx(floats, in.length, results + 2, npp_scratch, npp));
  npp_ok(nppsMeanStdDev_32f_Ctx(floats, in.length, results + 3, results + 4, npp_scratch, npp));
  g_autofree float *theirs = npp_result(5 * sizeof(float));
  claim(theirs[0] == ours.min && theirs[1] == ours.max, "nppsMinMax is min and max");
  claim(is_near(theirs[2], ours.sum, 1e-5), "nppsSum is sum, as a float");
  claim(is_near(theirs[3], ours.mean, 1e-5) &&
            is_near(theirs[4], ours.deviation * sqrt(1000.0 / 999), 1e-5),
        "nppsMeanStdDev is mean and deviation, as floats and over N - 1");
}

void check_sums(void) {
  check_counts();
  check_image_statistics();
  check_array_statistics();
}
