/* SPDX-License-Identifier: MIT */
/* What NVIDIA's OpenCL driver has for sharing memory with CUDA, acted out on top of PoCL. */
#include "quirks.h"

#include <CL/cl_ext.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define VENDOR_NVIDIA 0x10de

static gboolean poses;

void test_shim_pose_as_nvidia(void) {
  poses = TRUE;
}

static int place_of(cl_device_id device) {
  cl_platform_id platform;
  cl_device_id all[8] = {0};
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, G_N_ELEMENTS(all), all, NULL);
  int place = 0;
  while (all[place] != device)
    place++;
  return place;
}

gboolean quirk_answer_as_nvidia(cl_device_id device, cl_device_info question, void *answer) {
  if (poses && question == CL_DEVICE_VENDOR_ID)
    *(cl_uint *)answer = VENDOR_NVIDIA;
  else if (poses && question == CL_DEVICE_UUID_KHR)
    memset(answer, place_of(device) + 1, CL_UUID_SIZE_KHR);
  else
    return FALSE;
  return TRUE;
}

typedef struct {
  void *bytes;
  size_t size;
} Import;

static void CL_CALLBACK end_import(G_GNUC_UNUSED cl_mem mem, void *data) {
  g_autofree Import *import = data;
  munmap(import->bytes, import->size);
}

static cl_mem import_file(cl_context context, int fd, size_t size, cl_int *status) {
  Import import = {mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), size};
  close(fd);
  cl_mem mem = REAL(clCreateBuffer)(context, CL_MEM_USE_HOST_PTR, size, import.bytes, status);
  REAL(clSetMemObjectDestructorCallback)(mem, end_import, g_memdup2(&import, sizeof import));
  return mem;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_ulong *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status) {
  *status = ledger_call(__func__);
  if (*status != CL_SUCCESS)
    return NULL;
  cl_mem mem =
      poses ? import_file(context, (int)properties[1], size, status)
            : REAL(clCreateBufferWithProperties)(context, properties, flags, size, host, status);
  ledger_created(mem, size, CL_SUCCESS);
  return mem;
}
