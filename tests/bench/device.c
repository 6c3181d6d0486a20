/* SPDX-License-Identifier: MIT */
#include "device.h"

static GError *failure;

GError **bench_failure(void) {
  g_clear_error(&failure);
  return &failure;
}

const char *bench_error(void) {
  return failure ? failure->message : "unknown failure";
}

bool bench_fail(const char *message) {
  g_set_error_literal(bench_failure(), CLP_ERROR, CLP_ERROR_ARGUMENT, message);
  return false;
}

bool bench_check(cl_int status, const char *call) {
  if (status != CL_SUCCESS)
    g_set_error(bench_failure(), CLP_ERROR, CLP_ERROR_OPENCL, "%s gave %d", call, status);
  return status == CL_SUCCESS;
}

ClpContext *bench_context(void) {
  static ClpContext *context;
  if (!context)
    context = clp_context_new(g_getenv("GST_CL_DEVICE"), bench_failure());
  return context;
}

const char *bench_device_name(void) {
  return bench_context() ? clp_context_get_device(bench_context())->name : NULL;
}

const char *bench_driver(void) {
  static char text[512];
  char name[200] = "", version[200] = "";
  cl_device_id device = clp_context_get_device(bench_context())->id;
  cl_platform_id platform = NULL;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL);
  g_snprintf(text, sizeof text, "%s %s", name, version);
  return text;
}

bool bench_device_is_cpu(void) {
  return (clp_context_get_device(bench_context())->type & CL_DEVICE_TYPE_CPU) != 0;
}

cl_mem bench_buffer(size_t size, const void *bytes) {
  cl_int status;
  cl_mem mem = clCreateBuffer(clp_context_get_cl_context(bench_context()),
                              CL_MEM_READ_WRITE | (bytes ? CL_MEM_COPY_HOST_PTR : 0), size,
                              (void *)bytes, &status);
  return bench_check(status, "clCreateBuffer") ? mem : NULL;
}

void bench_release(cl_mem *buffers, int count) {
  for (int i = 0; i < count; i++)
    if (buffers[i])
      bench_check(clReleaseMemObject(buffers[i]), "clReleaseMemObject");
}
