/* SPDX-License-Identifier: MIT */
/* Checks what docs/porting.md says of NPP, by running NPP and libclprim on the same data. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <clprim/clprim.h>
#include <cuda_runtime_api.h>
#include <npp.h>

#define WIDTH 640
#define HEIGHT 200
#define BYTES ((size_t)WIDTH * HEIGHT)
#define CAPACITY (8 << 20)
#define LENGTH (BYTES / 4)
#define CUBE_SIDE 18 /* so that its points lie on whole levels */

static const NppiSize gray_size = {WIDTH, HEIGHT}, rgba_size = {WIDTH / 4, HEIGHT};

/* The same source on the host and both sides, and where each side writes. */
static guint8 source[BYTES];
static Npp8u *npp_src, *npp_dst, *npp_scratch;
static NppStreamContext npp;
static ClpContext *context;
static ClpImage src, dst;
static GError *error;
static int failures;

static void cuda_ok(cudaError_t status) {
  if (status != cudaSuccess)
    g_error("CUDA: %s", cudaGetErrorString(status));
}

static void npp_ok(NppStatus status) {
  if (status != NPP_SUCCESS)
    g_error("NPP gave status %d", status);
}

static void clp_ok(gboolean ok) {
  if (!ok)
    g_error("libclprim: %s", error ? error->message : "an OpenCL call failed");
}

static void claim(gboolean holds, const char *statement) {
  g_print("%s: %s\n", holds ? "ok" : "WRONG", statement);
  failures += !holds;
}

static void use_source(const void *bytes, ClpFormat format) {
  cuda_ok(cudaMemcpy(npp_src, bytes, BYTES, cudaMemcpyHostToDevice));
  cuda_ok(cudaMemset(npp_dst, 0, CAPACITY));
  clp_ok(clEnqueueWriteBuffer(clp_context_get_queue(context), src.mem, CL_TRUE, 0, BYTES, bytes, 0,
                              NULL, NULL) == CL_SUCCESS);
  src.format = dst.format = format;
  src.width = dst.width = format == CLP_FORMAT_GRAY8 ? WIDTH : WIDTH / 4;
}

/* For the small tables that NPP wants on the device. `slot` keeps them apart. */
static void *on_device(guint slot, const void *host, size_t size) {
  Npp8u *place = npp_scratch + (size_t)slot * 65536;
  cuda_ok(cudaMemcpy(place, host, size, cudaMemcpyHostToDevice));
  return place;
}

static void *npp_result(size_t size) {
  void *host = g_malloc(size);
  cuda_ok(cudaMemcpy(host, npp_dst, size, cudaMemcpyDeviceToHost));
  return host;
}

static void *our_result(size_t size) {
  void *host = g_malloc(size);
  clp_ok(clp_read(context, dst.mem, 0, size, host, &error));
  return host;
}

/* The largest difference between the two results' bytes. */
static int difference(size_t size) {
  g_autofree guint8 *theirs = npp_result(size), *ours = our_result(size);
  int most = 0;
  for (size_t i = 0; i < size; i++)
    most = MAX(most, abs(theirs[i] - ours[i]));
  if (most > 0)
    g_print("  (bytes differ by up to %d)\n", most);
  return most;
}

static void threshold_is(NppStatus status, ClpThreshold params, const char *statement) {
  npp_ok(status);
  clp_ok(clp_threshold(context, &src, &dst, &params, &error));
  claim(difference(BYTES) == 0, statement);
}

static void check_thresholds(void) {
  use_source(source, CLP_FORMAT_GRAY8);
  threshold_is(
      nppiThreshold_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, 99, NPP_CMP_GREATER, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_TRUNC, .threshold = {99}},
      "Threshold, GREATER is TRUNC");
  threshold_is(
      nppiThreshold_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, 99, NPP_CMP_LESS, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_RAISE, .threshold = {99}}, "Threshold, LESS is RAISE");
  threshold_is(
      nppiThreshold_GTVal_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, 99, 7, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_TO_ZERO_INV, .threshold = {99}, .low = {7}},
      "GTVal is TO_ZERO_INV");
  threshold_is(
      nppiThreshold_LTVal_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, 99, 7, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_TO_ZERO, .threshold = {98}, .low = {7}},
      "LTVal is TO_ZERO at T - 1");
  threshold_is(nppiThreshold_LTValGTVal_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, 50, 7,
                                                   200, 240, npp),
               (ClpThreshold){.mode = CLP_THRESHOLD_OUTSIDE,
                              .threshold = {49},
                              .upper = {200},
                              .low = {7},
                              .high = {240}},
               "LTValGTVal is OUTSIDE from T - 1");
  threshold_is(
      nppiCompareC_8u_C1R_Ctx(npp_src, WIDTH, 99, npp_dst, WIDTH, gray_size, NPP_CMP_GREATER, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_BINARY, .threshold = {99}, .high = {255}},
      "CompareC, GREATER is BINARY");
  threshold_is(
      nppiCompareC_8u_C1R_Ctx(npp_src, WIDTH, 99, npp_dst, WIDTH, gray_size, NPP_CMP_LESS_EQ, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_BINARY_INV, .threshold = {99}, .high = {255}},
      "CompareC, LESS_EQ is BINARY_INV");
}

static void check_alpha(void) {
  use_source(source, CLP_FORMAT_RGBA8);
  npp_ok(nppiThreshold_GTVal_8u_AC4R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, rgba_size,
                                         (Npp8u[]){50, 99, 200}, (Npp8u[]){1, 2, 3}, npp));
  ClpThreshold params = {.mode = CLP_THRESHOLD_TO_ZERO_INV,
                         .threshold = {50, 99, 200},
                         .low = {1, 2, 3},
                         .keep_alpha = TRUE};
  clp_ok(clp_threshold(context, &src, &dst, &params, &error));
  g_autofree guint8 *theirs = npp_result(BYTES), *ours = our_result(BYTES);
  gboolean holds = TRUE;
  for (size_t i = 0; i < BYTES; i++)
    holds &= i % 4 < 3 ? theirs[i] == ours[i] : theirs[i] == 0 && ours[i] == source[i];
  claim(holds, "AC4 is keep_alpha, but leaves the destination's alpha where we copy the source's");
}

static void apply_table(ClpTable *table) {
  clp_ok(table && clp_apply_tables(context, &src, &dst, &table, &error));
  clp_table_unref(table);
}

static gboolean stays_within(guint8 *result, const ClpLevels *curve) {
  gboolean within = TRUE;
  for (size_t i = 0; i < BYTES; i++)
    if (source[i] >= curve->levels[0] && source[i] < curve->levels[curve->count - 1])
      within &= result[i] >= curve->values[0] && result[i] <= curve->values[curve->count - 1];
  g_free(result);
  return within;
}

static void check_tables(void) {
  static const gint32 levels[] = {20, 60, 90, 170, 230}, values[] = {40, 41, 200, 207, 207};
  ClpLevels curve = {.levels = levels,
                     .values = values,
                     .count = G_N_ELEMENTS(levels),
                     .shape = CLP_CURVE_STEP,
                     .outside = CLP_OUTSIDE_PASS};
  const Npp32s *npp_levels = on_device(0, levels, sizeof levels),
               *npp_values = on_device(1, values, sizeof values);
  use_source(source, CLP_FORMAT_GRAY8);
  npp_ok(nppiLUT_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, npp_values, npp_levels, 5,
                            npp));
  apply_table(clp_table_new_from_levels(context, 8, &curve, &error));
  claim(difference(BYTES) == 0, "LUT is STEP with OUTSIDE_PASS");

  curve.shape = CLP_CURVE_LINEAR;
  npp_ok(nppiLUT_Linear_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, npp_values,
                                   npp_levels, 5, npp));
  apply_table(clp_table_new_from_levels(context, 8, &curve, &error));
  claim(difference(BYTES) == 1, "LUT_Linear is LINEAR, but for 1 level of rounding");

  curve.shape = CLP_CURVE_CUBIC;
  npp_ok(nppiLUT_Cubic_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size, npp_values, npp_levels,
                                  5, npp));
  apply_table(clp_table_new_from_levels(context, 8, &curve, &error));
  claim(!stays_within(npp_result(BYTES), &curve) && stays_within(our_result(BYTES), &curve),
        "LUT_Cubic overshoots, and CUBIC does not");
}

static void check_palette(void) {
  guint8 palette[256];
  guint16 values[256];
  for (guint level = 0; level < 256; level++)
    values[level] = palette[level] = (guint8)(level * 37);
  use_source(source, CLP_FORMAT_GRAY8);
  npp_ok(nppiLUTPalette_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, gray_size,
                                   on_device(0, palette, 256), 8, npp));
  apply_table(clp_table_new(context, 8, values, &error));
  claim(difference(BYTES) == 0, "LUTPalette is clp_table_new()");
}

static void check_cube(void) {
  static Npp32u packed[CUBE_SIDE * CUBE_SIDE * CUBE_SIDE];
  static float rgb[3 * G_N_ELEMENTS(packed)];
  Npp8u levels[CUBE_SIDE];
  for (guint i = 0; i < CUBE_SIDE; i++)
    levels[i] = (Npp8u)(15 * i);
  for (guint i = 0; i < G_N_ELEMENTS(packed); i++) {
    guint r = levels[i % CUBE_SIDE], g = levels[i / CUBE_SIDE % CUBE_SIDE],
          b = levels[i / CUBE_SIDE / CUBE_SIDE];
    const guint colour[] = {g * g / 255, (r + 2 * b) / 3, 255 - r * b / 255};
    packed[i] = colour[0] | colour[1] << 8 | colour[2] << 16;
    for (guint c = 0; c < 3; c++)
      rgb[3 * i + c] = (float)colour[c] / 255;
  }
  use_source(source, CLP_FORMAT_RGBA8);
  npp_ok(nppiLUT_Trilinear_8u_C4R_Ctx(
      npp_src, WIDTH, npp_dst, WIDTH, rgba_size, on_device(0, packed, sizeof packed),
      (Npp8u *[]){levels, levels, levels}, (int[]){CUBE_SIDE, CUBE_SIDE, CUBE_SIDE}, npp));
  g_autoptr(ClpCube) cube = clp_cube_new(context, CUBE_SIDE, rgb, &error);
  clp_ok(cube && clp_apply_cube(context, &src, &dst, cube, CLP_INTERPOLATION_TRILINEAR, &error));
  claim(difference(BYTES) <= 1, "LUT_Trilinear is TRILINEAR, within 1 level, and copies alpha");
}

static void check_sums(void) {
  use_source(source, CLP_FORMAT_GRAY8);
  ClpArray out = {.mem = dst.mem, .length = 256};
  npp_ok(nppiHistogramEven_8u_C1R_Ctx(npp_src, WIDTH, gray_size, (Npp32s *)npp_dst, 257, 0, 256,
                                      npp_scratch, npp));
  clp_ok(clp_histogram(context, &src, &out, NULL, &error));
  claim(difference(4 * out.length) == 0, "HistogramEven with 257 levels is clp_histogram()");

  out.length = (size_t)(WIDTH + 1) * (HEIGHT + 1);
  npp_ok(nppiIntegral_8u32s_C1R_Ctx(npp_src, WIDTH, (Npp32s *)npp_dst, 4 * (WIDTH + 1), gray_size,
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
  use_source(source, CLP_FORMAT_GRAY8);
  ClpStatistics ours =
      our_statistics(clp_image_statistics(context, &src, dst.mem, 0, NULL, &error));
  npp_ok(nppiMinMax_8u_C1R_Ctx(npp_src, WIDTH, gray_size, npp_dst, npp_dst + 1, npp_scratch, npp));
  g_autofree guint8 *bounds = npp_result(2);
  claim(bounds[0] == ours.min && bounds[1] == ours.max, "MinMax is min and max");

  Npp64f *doubles = (Npp64f *)npp_dst;
  npp_ok(nppiSum_8u_C1R_Ctx(npp_src, WIDTH, gray_size, npp_scratch, doubles, npp));
  npp_ok(nppiMean_StdDev_8u_C1R_Ctx(npp_src, WIDTH, gray_size, npp_scratch, doubles + 1,
                                    doubles + 2, npp));
  g_autofree double *theirs = npp_result(3 * sizeof(double));
  claim(theirs[0] == ours.sum, "Sum is sum");
  claim(is_near(theirs[1], ours.mean, 1e-9) && is_near(theirs[2], ours.deviation, 1e-9),
        "Mean_StdDev is mean and deviation, over N");
}

static void check_array_statistics(void) {
  static float values[LENGTH];
  for (size_t i = 0; i < LENGTH; i++)
    values[i] = (float)source[i] / 3;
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

static void start_npp(void) {
  struct cudaDeviceProp device;
  cuda_ok(cudaGetDeviceProperties(&device, 0));
  npp = (NppStreamContext){.nMultiProcessorCount = device.multiProcessorCount,
                           .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
                           .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
                           .nSharedMemPerBlock = device.sharedMemPerBlock,
                           .nCudaDevAttrComputeCapabilityMajor = device.major,
                           .nCudaDevAttrComputeCapabilityMinor = device.minor};
  cuda_ok(cudaMalloc((void **)&npp_src, BYTES));
  cuda_ok(cudaMalloc((void **)&npp_dst, CAPACITY));
  cuda_ok(cudaMalloc((void **)&npp_scratch, CAPACITY));
  const NppLibraryVersion *version = nppGetLibVersion();
  g_print("NPP %d.%d on %s\n", version->major, version->minor, device.name);
}

static void start_clprim(void) {
  context = clp_context_new(NULL, &error);
  clp_ok(context != NULL);
  cl_context cl = clp_context_get_cl_context(context);
  src = (ClpImage){.mem = clCreateBuffer(cl, 0, BYTES, NULL, NULL), .height = HEIGHT};
  dst = (ClpImage){.mem = clCreateBuffer(cl, 0, CAPACITY, NULL, NULL), .height = HEIGHT};
  clp_ok(src.mem && dst.mem);
  g_print("libclprim on %s\n", clp_context_get_device(context)->name);
}

int main(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < BYTES; i++)
    source[i] = (guint8)g_rand_int_range(random, 3, 254);
  start_npp();
  start_clprim();
  check_thresholds();
  check_alpha();
  check_tables();
  check_palette();
  check_sums();
  check_image_statistics();
  check_array_statistics();
  check_cube();
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
