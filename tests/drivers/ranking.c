/* SPDX-License-Identifier: MIT */
/* What is made of the answers of drivers that are not here. The figures are typical, not recorded.
 */
#include "test-support.h"

#include "common/runtime/device.h"

#define DEVICE(its_name, platform, its_type, its_vendor, units, clock, unified)                    \
  .name = {its_name}, .platform_name = {platform}, .type = CL_DEVICE_TYPE_##its_type,              \
  .vendor = (its_vendor), .compute_units = (units), .megahertz = (clock),                          \
  .unified_memory = (unified), .local_memory = 32 << 10, .floats = CL_FP_ROUND_TO_NEAREST
#define AMD_PLATFORM "AMD Accelerated Parallel Processing"
#define INTEL_PLATFORM "Intel(R) OpenCL Graphics"

typedef struct {
  ClpDeviceClass class;
  guint units;
  gboolean has_fence;
  ClpDeviceFacts facts;
} Known;

/* Best first. */
static const Known known[] = {
    {CLP_DEVICE_DISCRETE_GPU,
     128,
     TRUE,
     {DEVICE("NVIDIA GeForce RTX 4090", "NVIDIA CUDA", GPU, 0x10de, 128, 2520, FALSE),
      .platform_version = "OpenCL 3.0 CUDA 12.4.89"}},
    {CLP_DEVICE_DISCRETE_GPU,
     64,
     FALSE,
     {DEVICE("Intel(R) Arc(TM) A770 Graphics", INTEL_PLATFORM, GPU, 0x8086, 512, 2400, FALSE)}},
    {CLP_DEVICE_DISCRETE_GPU,
     30,
     TRUE,
     {DEVICE("gfx1030", AMD_PLATFORM, GPU, 0x1002, 30, 2475, FALSE),
      .driver_version = "3602.0 (HSA1.1,LC)"}},
    {CLP_DEVICE_DISCRETE_GPU,
     60,
     FALSE,
     {DEVICE("AMD Radeon RX 6800 (radeonsi, navi21)", "rusticl", GPU, 0x1002, 60, 2475, FALSE)}},
    {CLP_DEVICE_DISCRETE_GPU,
     32,
     FALSE,
     {DEVICE("AMD Radeon RX 6800 (RADV NAVI21)", "clvk", GPU, 0x1002, 1, 0, FALSE)}},
    {CLP_DEVICE_INTEGRATED_GPU,
     12,
     FALSE,
     {DEVICE("Intel(R) Iris(R) Xe Graphics", INTEL_PLATFORM, GPU, 0x8086, 96, 1300, TRUE)}},
    {CLP_DEVICE_INTEGRATED_GPU,
     6,
     TRUE,
     {DEVICE("gfx1035", AMD_PLATFORM, GPU, 0x1002, 6, 2200, FALSE),
      .driver_version = "3452.0 (HSA1.1,LC)"}},
    {CLP_DEVICE_INTEGRATED_GPU,
     4,
     FALSE,
     {DEVICE("Mali-G610 r0p0", "ARM Platform", GPU, 0x13b5, 4, 1000, TRUE)}},
    {CLP_DEVICE_INTEGRATED_GPU,
     7,
     FALSE,
     {DEVICE("AMD Radeon Graphics (radeonsi, renoir)", "rusticl", GPU, 0x1002, 7, 1600, FALSE)}},
    {CLP_DEVICE_INTEGRATED_GPU,
     8,
     FALSE,
     {DEVICE("Intel(R) UHD Graphics 620", "clvk", GPU, 0x8086, 1, 0, TRUE)}},
    {CLP_DEVICE_CPU, 64, TRUE, {DEVICE("pthread", CLP_POCL_PLATFORM, CPU, 0x1022, 64, 3000, TRUE)}},
    {CLP_DEVICE_OTHER,
     16,
     FALSE,
     {DEVICE("Intel(R) FPGA Emulation Device", "Intel(R) FPGA Emulation Platform for OpenCL(TM)",
             ACCELERATOR, 0x1172, 16, 3000, TRUE)}},
    {CLP_DEVICE_EMULATED_GPU,
     8,
     FALSE,
     {DEVICE("llvmpipe (LLVM 19.1.7, 256 bits)", "rusticl", CPU, 0, 8, 300, TRUE)}},
};

GST_START_TEST(a_device_gets_its_class_its_launch_size_and_its_fence) {
  const Known *device = &known[__i__];
  g_autoptr(ClpDeviceInfo) info = clp_device_info_from_facts(&device->facts);
  fail_unless_equals_int(info->class, device->class);
  fail_unless_equals_int(info->compute_units, device->units);
  fail_unless_equals_int(info->has_device_fence, device->has_fence);
  fail_unless(info->lack == NULL);
}
GST_END_TEST

GST_START_TEST(a_device_ranks_above_all_that_follow_it) {
  g_autoptr(ClpDeviceInfo) better = clp_device_info_from_facts(&known[__i__].facts);
  for (guint i = __i__ + 1; i < G_N_ELEMENTS(known); i++) {
    g_autoptr(ClpDeviceInfo) worse = clp_device_info_from_facts(&known[i].facts);
    fail_unless(clp_device_compare(better, worse) < 0 && clp_device_compare(worse, better) > 0,
                "%s is not above %s", better->public.name, worse->public.name);
  }
}
GST_END_TEST

GST_START_TEST(what_a_small_device_lacks_is_named) {
  static const char *const lacks[] = {"64-bit integers", "round to nearest", "local memory"};
  ClpDeviceFacts facts = {DEVICE("V3D 4.2", "rusticl", GPU, 0x14e4, 1, 500, TRUE)};
  facts.lacks_int64 = __i__ == 0;
  facts.floats = __i__ == 1 ? CL_FP_ROUND_TO_ZERO : facts.floats;
  facts.local_memory = (16 << 10) - (__i__ == 2);
  g_autoptr(ClpDeviceInfo) info = clp_device_info_from_facts(&facts);
  fail_unless(info->lack && strstr(info->lack, lacks[__i__]));
}
GST_END_TEST

static Suite *ranking_suite(void) {
  Suite *suite = suite_create("ranking");
  TCase *tcase = test_add_case(suite, "ranking");
  tcase_add_loop_test(tcase, a_device_gets_its_class_its_launch_size_and_its_fence, 0,
                      G_N_ELEMENTS(known));
  tcase_add_loop_test(tcase, a_device_ranks_above_all_that_follow_it, 0, G_N_ELEMENTS(known) - 1);
  tcase_add_loop_test(tcase, what_a_small_device_lacks_is_named, 0, 3);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, ranking_suite);
}
