/* SPDX-License-Identifier: MIT */
#include "common/runtime/cuda-memory.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

/* From cl_khr_external_memory_opaque_fd, which older headers lack. */
#define OPAQUE_FD_HANDLE 0x2060

/* OpenCL 3.0's clCreateBufferWithProperties(), which an older loader lacks. */
typedef cl_mem (*CreateBuffer)(cl_context context, const cl_ulong *properties, cl_mem_flags flags,
                               size_t size, void *host, cl_int *status);

static int no_device(GError **error, const char *format, const char *name) G_GNUC_PRINTF(2, 0);

static int no_device(GError **error, const char *format, const char *name) {
  g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE, format, name);
  return -1;
}

int clp_cuda_number_of(const ClpDeviceInfo *device, GError **error) {
  guint8 wanted[CLP_UUID_BYTES], uuid[CLP_UUID_BYTES];
  int count;
  if (!device->is_cuda_gpu)
    return no_device(error, "%s is not an NVIDIA GPU.", device->public.name);
  if (clGetDeviceInfo(device->public.id, CL_DEVICE_UUID_KHR, sizeof wanted, wanted, NULL))
    return no_device(error, "The OpenCL driver of %s gives no UUID. Install a newer one.",
                     device->public.name);
  if (!clp_cuda_driver(error) || !CLP_CUDA(error, cuDeviceGetCount, (&count)))
    return -1;
  for (int number = 0; number < count; number++)
    if (CLP_CUDA(NULL, cuDeviceGetUuid_v2, (uuid, number)) &&
        memcmp(uuid, wanted, sizeof uuid) == 0)
      return number;
  return no_device(error, "CUDA does not list %s. See CUDA_VISIBLE_DEVICES.", device->public.name);
}

/* The driver takes over the file descriptor if it succeeds. */
static gboolean import(ClpBuffer *buffer, guint64 handle, size_t size, GError **error) {
  CreateBuffer create;
  *(void **)&create = dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties");
  int fd;
  cl_int status = CL_INVALID_OPERATION;
  if (!CLP_CUDA(error, cuMemExportToShareableHandle,
                (&fd, handle, CLP_CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0)))
    return FALSE;
  if (create)
    buffer->mem = create(buffer->context->cl, (const cl_ulong[]){OPAQUE_FD_HANDLE, fd, 0},
                         CL_MEM_READ_WRITE, size, NULL, &status);
  if (!buffer->mem)
    close(fd);
  return clp_check(status, "clCreateBufferWithProperties", error);
}

static gboolean map(ClpBuffer *buffer, guint64 handle, size_t size, int device, GError **error) {
  const ClpCudaAccess access = {CLP_CU_MEM_LOCATION_TYPE_DEVICE, device,
                                CLP_CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  ClpCudaAddress address;
  if (!CLP_CUDA(error, cuMemAddressReserve, (&address, size, 0, 0, 0)))
    return FALSE;
  buffer->cuda_address = address;
  buffer->cuda_size = size;
  return CLP_CUDA(error, cuMemMap, (address, size, 0, handle, 0)) &&
         CLP_CUDA(error, cuMemSetAccess, (address, size, &access, 1));
}

/* Such memory belongs to no CUDA context, so it outlasts a decoder's restart. */
static gboolean allocate_on(int device, ClpBuffer *buffer, GError **error) {
  const ClpCudaAllocation kind = {.type = CLP_CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .handle_types = CLP_CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                  .location_type = CLP_CU_MEM_LOCATION_TYPE_DEVICE,
                                  .device = device};
  size_t step;
  guint64 handle;
  if (!CLP_CUDA(error, cuMemGetAllocationGranularity, (&step, &kind, 0)))
    return FALSE;
  size_t size = (buffer->size + step - 1) / step * step;
  if (!CLP_CUDA(error, cuMemCreate, (&handle, size, &kind, 0)))
    return FALSE;
  gboolean ok = map(buffer, handle, size, device, error) && import(buffer, handle, size, error);
  /* The mapping and the import each keep the memory alive. */
  CLP_CUDA(NULL, cuMemRelease, (handle));
  return ok;
}

gboolean clp_cuda_allocate(ClpBuffer *buffer, GError **error) {
  int device = clp_cuda_sharing_device(buffer->context, error);
  return device >= 0 && allocate_on(device, buffer, error);
}

void clp_cuda_release(ClpBuffer *buffer) {
  CLP_CUDA(NULL, cuMemUnmap, (buffer->cuda_address, buffer->cuda_size));
  CLP_CUDA(NULL, cuMemAddressFree, (buffer->cuda_address, buffer->cuda_size));
}

static int try_sharing(ClpContext *context, GError **error) {
  int device = clp_cuda_number_of(context->device, error);
  if (device < 0)
    return -1;
  if (context->shares_memory || context->maps_memory)
    return no_device(error, "Frames of %s stay in host memory. See CLPRIM_MEMORY.",
                     context->device->public.name);
  ClpBuffer trial = {.context = context, .size = 1};
  gboolean ok = allocate_on(device, &trial, error);
  if (trial.mem)
    clReleaseMemObject(trial.mem);
  if (trial.cuda_address)
    clp_cuda_release(&trial);
  return ok ? device : -1;
}

int clp_cuda_sharing_device(ClpContext *context, GError **error) {
  if (g_once_init_enter(&context->has_tried_cuda)) {
    context->cuda_device = try_sharing(context, &context->cuda_problem);
    g_once_init_leave(&context->has_tried_cuda, TRUE);
  }
  if (context->cuda_problem)
    g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE, "Memory cannot be shared with CUDA. %s",
                context->cuda_problem->message);
  return context->cuda_device;
}

/* cuStreamSynchronize() would spin a core. */
gboolean clp_cuda_wait(void *stream, GError **error) {
  void *event;
  if (!CLP_CUDA(error, cuEventCreate,
                (&event, CLP_CU_EVENT_BLOCKING_SYNC | CLP_CU_EVENT_DISABLE_TIMING)))
    return FALSE;
  gboolean ok = CLP_CUDA(error, cuEventRecord, (event, stream)) &&
                CLP_CUDA(error, cuEventSynchronize, (event));
  CLP_CUDA(NULL, cuEventDestroy_v2, (event));
  return ok;
}

static gboolean start_copy(ClpCudaCopy copy, void *stream, GError **error) {
  copy.from.memory_type = copy.to.memory_type = CLP_CU_MEMORYTYPE_DEVICE;
  return copy.rows == 1 ? CLP_CUDA(error, cuMemcpyDtoDAsync_v2,
                                   (copy.to.address, copy.from.address, copy.row_bytes, stream))
                        : CLP_CUDA(error, cuMemcpy2DAsync_v2, (&copy, stream));
}

gboolean clp_cuda_copy(void *cuda_context, void *stream, const ClpCudaCopy *copies, guint count,
                       GError **error) {
  if (!CLP_CUDA(error, cuCtxPushCurrent_v2, (cuda_context)))
    return FALSE;
  gboolean ok = TRUE;
  for (guint i = 0; ok && i < count; i++)
    ok = start_copy(copies[i], stream, error);
  /* After a failure too, since the earlier copies use memory that the caller will free. */
  ok = clp_cuda_wait(stream, ok ? error : NULL) && ok;
  CLP_CUDA(NULL, cuCtxPopCurrent_v2, (&cuda_context));
  return ok;
}
