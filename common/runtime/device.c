/* SPDX-License-Identifier: MIT */
#include "common/runtime/device.h"

#include <string.h>

#define VENDOR_AMD 0x1002
#define VENDOR_INTEL 0x8086
#define VENDOR_NVIDIA 0x10de

#define LOCAL_MEMORY_NEEDED (16 << 10)

/* Intel's driver counts execution units, of which 8 or 16 share the memory that a group runs in. */
#define INTEL_EUS_PER_UNIT 8

/* Vulkan does not tell clvk how large a GPU is. Too many groups cost far less than too few. */
#define GUESSED_DISCRETE_UNITS 32
#define GUESSED_INTEGRATED_UNITS 8
#define GUESSED_MEGAHERTZ 1000

/* Mesa and older ROCm say that these have memory of their own. */
#define AMD_INTEGRATED                                                                             \
  "\\b(gfx(902|909|90c|103[3567]|1103|115\\d)|raven|picasso|renoir|vangogh|rembrandt|raphael|"     \
  "mendocino|phoenix)"

static gboolean matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static ClpDeviceClass class_of(const ClpDeviceFacts *facts) {
  if (matches("llvmpipe|swiftshader", facts->name))
    return CLP_DEVICE_EMULATED_GPU;
  if (!(facts->type & CL_DEVICE_TYPE_GPU))
    return facts->type & CL_DEVICE_TYPE_CPU ? CLP_DEVICE_CPU : CLP_DEVICE_OTHER;
  return facts->unified_memory ||
                 (facts->vendor == VENDOR_AMD && matches(AMD_INTEGRATED, facts->name))
             ? CLP_DEVICE_INTEGRATED_GPU
             : CLP_DEVICE_DISCRETE_GPU;
}

static guint units_of(const ClpDeviceFacts *facts, ClpDeviceClass class) {
  guint reported = MAX(facts->compute_units, 1);
  if (class > CLP_DEVICE_INTEGRATED_GPU)
    return reported;
  if (g_str_has_prefix(facts->platform_name, "Intel"))
    return (reported + INTEL_EUS_PER_UNIT - 1) / INTEL_EUS_PER_UNIT;
  if (reported == 1 && strstr(facts->platform_name, "clvk"))
    return class == CLP_DEVICE_DISCRETE_GPU ? GUESSED_DISCRETE_UNITS : GUESSED_INTEGRATED_UNITS;
  return reported;
}

/* Lanes times clock. A GPU can be listed twice, and its maker's driver is then the one to take. */
static guint64 speed_of(const ClpDeviceFacts *facts, guint units) {
  guint64 lanes = (guint64)units * (facts->vendor == VENDOR_NVIDIA ? 128 : 64);
  guint64 speed = lanes * (facts->megahertz ? facts->megahertz : GUESSED_MEGAHERTZ);
  return matches("rusticl|clover|clvk|OpenCLOn12|Portable", facts->platform_name) ? speed / 4
                                                                                  : speed;
}

static const char *lack_of(const ClpDeviceFacts *facts) {
  if (facts->lacks_int64)
    return "64-bit integers";
  if (!(facts->floats & CL_FP_ROUND_TO_NEAREST))
    return "floats that round to nearest";
  return facts->local_memory < LOCAL_MEMORY_NEEDED ? "16 KiB of local memory" : NULL;
}

ClpDeviceInfo *clp_device_info_from_facts(const ClpDeviceFacts *facts) {
  ClpDeviceInfo *info = g_new0(ClpDeviceInfo, 1);
  info->public.type = facts->type;
  info->public.name = g_strstrip(g_strdup(facts->name));
  info->driver =
      g_strjoin("\n", facts->platform_version, facts->version, facts->driver_version, NULL);
  info->class = class_of(facts);
  info->compute_units = units_of(facts, info->class);
  info->speed = info->class <= CLP_DEVICE_INTEGRATED_GPU ? speed_of(facts, info->compute_units) : 0;
  info->lack = lack_of(facts);
  info->is_cuda_gpu = facts->vendor == VENDOR_NVIDIA;
  info->is_pocl = g_str_equal(facts->platform_name, CLP_POCL_PLATFORM);
  info->is_nvidia = strstr(facts->platform_version, " CUDA ") && !info->is_pocl;
  /* AMD's driver says "LC" if its compiler is LLVM's. */
  gboolean is_amdgcn = (facts->type & CL_DEVICE_TYPE_GPU) &&
                       g_str_has_prefix(facts->platform_name, "AMD") &&
                       strstr(facts->driver_version, ",LC)");
  info->has_device_fence =
      info->is_nvidia || is_amdgcn || (info->is_pocl && info->class == CLP_DEVICE_CPU);
  return info;
}

int clp_device_compare(const ClpDeviceInfo *a, const ClpDeviceInfo *b) {
  if (a->class != b->class)
    return a->class < b->class ? -1 : 1;
  return (a->speed < b->speed) - (a->speed > b->speed);
}

static gboolean query(cl_device_id id, cl_device_info what, size_t size, void *value,
                      GError **error) {
  return clp_check(clGetDeviceInfo(id, what, size, value, NULL), "clGetDeviceInfo", error);
}

#define QUERY(what, field) query(id, what, sizeof(field), &(field), error)

static gboolean query_platform(cl_platform_id platform, cl_platform_info what, char *text,
                               GError **error) {
  return clp_check(clGetPlatformInfo(platform, what, CLP_FACT_LENGTH, text, NULL),
                   "clGetPlatformInfo", error);
}

/* Only the embedded profile may go without 64-bit integers. */
static gboolean query_int64(cl_device_id id, ClpDeviceFacts *facts, GError **error) {
  char profile[CLP_FACT_LENGTH], extensions[16 * CLP_FACT_LENGTH];
  if (!QUERY(CL_DEVICE_PROFILE, profile))
    return FALSE;
  if (!g_str_equal(profile, "EMBEDDED_PROFILE"))
    return TRUE;
  if (!QUERY(CL_DEVICE_EXTENSIONS, extensions))
    return FALSE;
  facts->lacks_int64 = !strstr(extensions, "cles_khr_int64");
  return TRUE;
}

static gboolean query_facts(cl_device_id id, cl_platform_id platform, ClpDeviceFacts *facts,
                            GError **error) {
  return QUERY(CL_DEVICE_NAME, facts->name) && QUERY(CL_DEVICE_VERSION, facts->version) &&
         QUERY(CL_DRIVER_VERSION, facts->driver_version) && QUERY(CL_DEVICE_TYPE, facts->type) &&
         QUERY(CL_DEVICE_VENDOR_ID, facts->vendor) &&
         QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, facts->compute_units) &&
         QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, facts->megahertz) &&
         QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, facts->unified_memory) &&
         QUERY(CL_DEVICE_LOCAL_MEM_SIZE, facts->local_memory) &&
         QUERY(CL_DEVICE_SINGLE_FP_CONFIG, facts->floats) && query_int64(id, facts, error) &&
         query_platform(platform, CL_PLATFORM_NAME, facts->platform_name, error) &&
         query_platform(platform, CL_PLATFORM_VERSION, facts->platform_version, error);
}

/* NVIDIA has it from Hopper on. */
static gboolean has_paired_minimum(cl_device_id id) {
  const cl_device_info compute_capability_major = 0x4000;
  cl_uint major;
  return query(id, compute_capability_major, sizeof major, &major, NULL) && major >= 9;
}

ClpDeviceInfo *clp_device_info_new(cl_device_id id, GError **error) {
  ClpDeviceFacts facts = {0};
  cl_platform_id platform;
  cl_bool available, compiler, little_endian;
  size_t group_size, item_sizes[16];
  if (!query(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, error) ||
      !query_facts(id, platform, &facts, error) ||
      !QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size) ||
      !QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes) || !QUERY(CL_DEVICE_AVAILABLE, available) ||
      !QUERY(CL_DEVICE_COMPILER_AVAILABLE, compiler) ||
      !QUERY(CL_DEVICE_ENDIAN_LITTLE, little_endian))
    return NULL;

  if (!available || !compiler || !little_endian || g_str_has_prefix(facts.version, "OpenCL 1.0") ||
      g_str_has_prefix(facts.version, "OpenCL 1.1")) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
                "%s is not an available little-endian OpenCL 1.2 device with a compiler.",
                facts.name);
    return NULL;
  }
  ClpDeviceInfo *info = clp_device_info_from_facts(&facts);
  info->public.id = id;
  info->platform = platform;
  info->compares_pairs = info->is_nvidia && has_paired_minimum(id);
  info->max_group_size = MIN(group_size, item_sizes[0]);
  return info;
}

void clp_device_info_free(ClpDeviceInfo *info) {
  if (!info)
    return;
  g_free((char *)info->public.name);
  g_free(info->driver);
  g_free(info);
}
