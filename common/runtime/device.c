/* SPDX-License-Identifier: MIT */
#include "common/runtime/device.h"

#include <CL/cl_ext.h>
#include <string.h>

#define MAX_PLATFORMS 32
#define MAX_DEVICES 64

static gboolean query(cl_device_id id, cl_device_info what, size_t size, void *value,
                      GError **error) {
  return clp_check(clGetDeviceInfo(id, what, size, value, NULL), "clGetDeviceInfo", error);
}

ClpDeviceInfo *clp_device_info_new(cl_device_id id, GError **error) {
  g_autoptr(ClpDeviceInfo) info = g_new0(ClpDeviceInfo, 1);
  char name[1024] = "", version[1024] = "", driver[1024] = "", platform[1024] = "";
  cl_bool unified, available, compiler, little_endian;
  size_t item_sizes[16];
  if (!query(id, CL_DEVICE_NAME, sizeof name - 1, name, error) ||
      !query(id, CL_DEVICE_VERSION, sizeof version - 1, version, error) ||
      !query(id, CL_DRIVER_VERSION, sizeof driver - 1, driver, error) ||
      !query(id, CL_DEVICE_TYPE, sizeof(cl_device_type), &info->public.type, error) ||
      !query(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &info->platform, error) ||
      !query(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info->compute_units, error) ||
      !query(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &info->max_group_size, error) ||
      !query(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_sizes, item_sizes, error) ||
      !query(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, error) ||
      !query(id, CL_DEVICE_AVAILABLE, sizeof available, &available, error) ||
      !query(id, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiler, &compiler, error) ||
      !query(id, CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian, error) ||
      !clp_check(clGetPlatformInfo(info->platform, CL_PLATFORM_VERSION, sizeof platform - 1,
                                   platform, NULL),
                 "clGetPlatformInfo", error))
    return NULL;

  gboolean too_old =
      g_str_has_prefix(version, "OpenCL 1.0") || g_str_has_prefix(version, "OpenCL 1.1");
  if (!available || !compiler || !little_endian || too_old) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
                "%s is not an available little-endian OpenCL 1.2 device with a compiler.", name);
    return NULL;
  }
  info->public.id = id;
  info->public.name = g_strdup(g_strstrip(name));
  info->driver = g_strjoin("\n", platform, version, driver, NULL);
  info->discrete = (info->public.type & CL_DEVICE_TYPE_GPU) && !unified;
  info->is_nvidia = strstr(platform, " CUDA ") && !strstr(platform, "PoCL");
  info->compute_units = MAX(info->compute_units, 1);
  info->max_group_size = MIN(info->max_group_size, item_sizes[0]);
  return g_steal_pointer(&info);
}

void clp_device_info_free(ClpDeviceInfo *info) {
  if (!info)
    return;
  g_free((char *)info->public.name);
  g_free(info->driver);
  g_free(info);
}

/* One broken driver must not hide the others, so its errors only go to `problem`. */
static void add_devices(GPtrArray *devices, cl_platform_id platform, GError **problem) {
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  if (status == CL_DEVICE_NOT_FOUND ||
      !clp_check(status, "clGetDeviceIDs", *problem ? NULL : problem))
    return;
  for (cl_uint i = 0; i < MIN(count, MAX_DEVICES); i++) {
    ClpDeviceInfo *info = clp_device_info_new(ids[i], *problem ? NULL : problem);
    if (info)
      g_ptr_array_add(devices, info);
  }
}

GPtrArray *clp_list_devices(GError **error) {
  /* Loaders and PoCL initialise themselves on the first call, and not safely from two threads. */
  static GMutex lock;
  g_autoptr(GPtrArray) devices =
      g_ptr_array_new_with_free_func((GDestroyNotify)clp_device_info_free);
  g_autoptr(GError) problem = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  g_mutex_lock(&lock);
  cl_int status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR && clp_check(status, "clGetPlatformIDs", &problem))
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
      add_devices(devices, platforms[i], &problem);
  g_mutex_unlock(&lock);

  if (devices->len > 0)
    return g_steal_pointer(&devices);
  g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
              "No OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to run on the "
              "CPU (Debian and Ubuntu: apt install pocl-opencl-icd).%s%s",
              problem ? " " : "", problem ? problem->message : "");
  return NULL;
}

gboolean clp_is_auto_selector(const char *selector) {
  return !selector || !*selector || g_ascii_strcasecmp(selector, "auto") == 0;
}

static gboolean allows(const char *selector, const ClpDevice *device, const GPtrArray *all) {
  guint64 index;
  if (clp_is_auto_selector(selector))
    return TRUE;
  if (g_ascii_strcasecmp(selector, "gpu") == 0)
    return (device->type & CL_DEVICE_TYPE_GPU) != 0;
  if (g_ascii_strcasecmp(selector, "cpu") == 0)
    return (device->type & CL_DEVICE_TYPE_CPU) != 0;
  /* Longer numbers are model names, such as 4090. */
  if (strlen(selector) <= 2 && g_ascii_string_to_unsigned(selector, 10, 0, 99, &index, NULL))
    return index < all->len && ((const ClpDevice *)all->pdata[index])->id == device->id;
  g_autofree char *name = g_ascii_strdown(device->name, -1);
  g_autofree char *part = g_ascii_strdown(selector, -1);
  return strstr(name, part) != NULL;
}

gboolean clp_device_matches(const ClpDevice *device, const char *selector) {
  if (clp_is_auto_selector(selector))
    return TRUE;
  g_autoptr(GPtrArray) all = clp_list_devices(NULL);
  return all && allows(selector, device, all);
}

static int rank(const ClpDeviceInfo *info) {
  if (info->public.type & CL_DEVICE_TYPE_GPU)
    return info->discrete ? 0 : 1;
  return info->public.type & CL_DEVICE_TYPE_CPU ? 2 : 3;
}

static int compare_ranks(gconstpointer a, gconstpointer b) {
  return rank(*(ClpDeviceInfo *const *)a) - rank(*(ClpDeviceInfo *const *)b);
}

static void report_no_match(const char *selector, const GPtrArray *all, GError **error) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < all->len; i++) {
    const ClpDeviceInfo *info = all->pdata[i];
    static const char *const kinds[] = {"GPU", "GPU", "CPU", "other"};
    g_string_append_printf(list, "\n  %u: %s (%s)", i, info->public.name, kinds[rank(info)]);
  }
  g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
              "No OpenCL device matches \"%s\". Use auto, gpu, cpu, or an index or part of a name "
              "from this list:%s",
              selector, list->str);
}

GPtrArray *clp_choose_devices(const char *selector, GError **error) {
  g_autoptr(GPtrArray) all = clp_list_devices(error);
  if (!all)
    return NULL;
  g_autoptr(GPtrArray) chosen =
      g_ptr_array_new_with_free_func((GDestroyNotify)clp_device_info_free);
  for (guint i = 0; i < all->len; i++) {
    const ClpDeviceInfo *info = all->pdata[i];
    if (!allows(selector, &info->public, all))
      continue;
    ClpDeviceInfo *copy = g_new(ClpDeviceInfo, 1);
    *copy = *info;
    copy->public.name = g_strdup(info->public.name);
    copy->driver = g_strdup(info->driver);
    g_ptr_array_add(chosen, copy);
  }
  if (chosen->len == 0) {
    report_no_match(selector, all, error);
    return NULL;
  }
  g_ptr_array_sort(chosen, compare_ranks);
  return g_steal_pointer(&chosen);
}
