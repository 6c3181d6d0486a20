/* SPDX-License-Identifier: MIT */
#include "common/runtime/choice.h"

#include <CL/cl_ext.h>
#include <string.h>

#include "common/runtime/folders.h"

#define MAX_PLATFORMS 32
#define MAX_DEVICES 64

/* Says why a platform may be short of devices, where the user can mend that. */
static void add_hint(GString *hints, cl_platform_id platform, gboolean is_empty) {
  char name[CLP_FACT_LENGTH] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  if (g_str_equal(name, "rusticl") && !g_getenv("RUSTICL_ENABLE"))
    g_string_append(hints, "Mesa lists a GPU only if RUSTICL_ENABLE names its driver, such as "
                           "radeonsi, iris or panfrost. ");
  g_autofree char *problem =
      is_empty && g_str_equal(name, CLP_POCL_PLATFORM) ? clp_pocl_folder_problem() : NULL;
  if (problem)
    g_string_append_printf(hints, "%s ", problem);
}

/* One broken driver must not hide the others, so its errors only go to `problem`. */
static void add_devices(GPtrArray *devices, cl_platform_id platform, GString *hints,
                        GError **problem) {
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  add_hint(hints, platform, status != CL_SUCCESS);
  if (status == CL_DEVICE_NOT_FOUND ||
      !clp_check(status, "clGetDeviceIDs", *problem ? NULL : problem))
    return;
  for (cl_uint i = 0; i < MIN(count, MAX_DEVICES); i++) {
    ClpDeviceInfo *info = clp_device_info_new(ids[i], *problem ? NULL : problem);
    if (info)
      g_ptr_array_add(devices, info);
  }
}

/* `hints` gets sentences that each end in a space. */
static GPtrArray *list_devices(GString *hints, GError **error) {
  /* Loaders and PoCL initialise themselves on the first call, and not safely from two threads. */
  static GMutex lock;
  static gboolean has_listed;
  g_autoptr(GPtrArray) devices =
      g_ptr_array_new_with_free_func((GDestroyNotify)clp_device_info_free);
  g_autoptr(GError) problem = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  g_mutex_lock(&lock);
  if (!has_listed)
    clp_provide_pocl_folder();
  has_listed = TRUE;
  cl_int status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR && clp_check(status, "clGetPlatformIDs", &problem))
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
      add_devices(devices, platforms[i], hints, &problem);
  g_mutex_unlock(&lock);

  if (problem)
    g_string_append_printf(hints, "A driver's devices are not all listed: %s ", problem->message);
  if (devices->len > 0)
    return g_steal_pointer(&devices);
  g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
              "No OpenCL device was found. %s%s your GPU's OpenCL driver, or PoCL to run on the "
              "CPU (Debian and Ubuntu: apt install pocl-opencl-icd).",
              hints->str, hints->len ? "Otherwise install" : "Install");
  return NULL;
}

GPtrArray *clp_list_devices(GError **error) {
  g_autoptr(GString) hints = g_string_new(NULL);
  return list_devices(hints, error);
}

char *clp_missing_device_hints(void) {
  GString *hints = g_string_new(NULL);
  GPtrArray *devices = list_devices(hints, NULL);
  g_clear_pointer(&devices, g_ptr_array_unref);
  return g_string_free(hints, FALSE);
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

static int best_first(gconstpointer a, gconstpointer b) {
  return clp_device_compare(*(ClpDeviceInfo *const *)a, *(ClpDeviceInfo *const *)b);
}

static void report_no_match(const char *selector, const GPtrArray *all, const char *hints,
                            GError **error) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < all->len; i++) {
    const ClpDeviceInfo *info = all->pdata[i];
    cl_device_type type = info->public.type;
    const char *kind = type & CL_DEVICE_TYPE_GPU   ? "GPU"
                       : type & CL_DEVICE_TYPE_CPU ? "CPU"
                                                   : "other";
    g_string_append_printf(list, "\n  %u: %s (%s)", i, info->public.name, kind);
  }
  g_set_error(
      error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
      "No OpenCL device matches \"%s\". %sUse auto, gpu, cpu, or an index or part of a name "
      "from this list:%s",
      selector, hints, list->str);
}

GPtrArray *clp_choose_devices(const char *selector, GError **error) {
  g_autoptr(GString) hints = g_string_new(NULL);
  g_autoptr(GPtrArray) all = list_devices(hints, error);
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
    report_no_match(selector, all, hints->str, error);
    return NULL;
  }
  g_ptr_array_sort(chosen, best_first);
  return g_steal_pointer(&chosen);
}
