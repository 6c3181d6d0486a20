/* SPDX-License-Identifier: MIT */
#include "common/runtime/cuda-driver.h"

#include <dlfcn.h>

#define ENTRY(name)                                                                                \
  { #name, offsetof(ClpCudaDriver, name) }

static const struct {
  const char *name;
  size_t offset;
} entries[] = {
    ENTRY(cuInit),
    ENTRY(cuGetErrorName),
    ENTRY(cuDeviceGetCount),
    ENTRY(cuDeviceGetUuid_v2),
    ENTRY(cuCtxPushCurrent_v2),
    ENTRY(cuCtxPopCurrent_v2),
    ENTRY(cuMemGetAllocationGranularity),
    ENTRY(cuMemCreate),
    ENTRY(cuMemExportToShareableHandle),
    ENTRY(cuMemRelease),
    ENTRY(cuMemAddressReserve),
    ENTRY(cuMemAddressFree),
    ENTRY(cuMemMap),
    ENTRY(cuMemUnmap),
    ENTRY(cuMemSetAccess),
    ENTRY(cuMemcpyDtoDAsync_v2),
    ENTRY(cuMemcpy2DAsync_v2),
    ENTRY(cuEventCreate),
    ENTRY(cuEventRecord),
    ENTRY(cuEventSynchronize),
    ENTRY(cuEventDestroy_v2),
};

G_STATIC_ASSERT(G_N_ELEMENTS(entries) == sizeof(ClpCudaDriver) / sizeof(void *));

static ClpCudaDriver driver;

static const char *name_of(int status) {
  const char *name;
  return driver.cuGetErrorName(status, &name) == 0 ? name : "an unknown status";
}

/* Gives the problem, or NULL. */
static gpointer load(G_GNUC_UNUSED gpointer nothing) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return g_strdup_printf("NVIDIA's driver is not installed (%s).", dlerror());
  for (guint i = 0; i < G_N_ELEMENTS(entries); i++) {
    void *function = dlsym(library, entries[i].name);
    if (!function)
      return g_strdup_printf("NVIDIA's driver lacks %s. Install a newer one.", entries[i].name);
    G_STRUCT_MEMBER(void *, &driver, entries[i].offset) = function;
  }
  int status = driver.cuInit(0);
  return status ? g_strdup_printf("CUDA cannot start: %s.", name_of(status)) : NULL;
}

const ClpCudaDriver *clp_cuda_driver(GError **error) {
  static GOnce once = G_ONCE_INIT;
  const char *problem = g_once(&once, load, NULL);
  if (problem)
    g_set_error_literal(error, CLP_ERROR, CLP_ERROR_NO_DEVICE, problem);
  return problem ? NULL : &driver;
}

gboolean clp_cuda_check(int status, const char *call, GError **error) {
  if (status)
    g_set_error(error, CLP_ERROR, CLP_ERROR_OPENCL,
                "CUDA's %s failed with %s. Check the GPU and its free memory with nvidia-smi.",
                call, name_of(status));
  return !status;
}
