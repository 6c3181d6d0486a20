/* SPDX-License-Identifier: MIT */
/* A libcuda.so.1 for machines without NVIDIA's driver, over host memory. It is as strict as the
 * real one where we could go wrong: copies happen only when somebody waits for them, they need a
 * current context, and it numbers its two GPUs in the other order than OpenCL does. */
#define _GNU_SOURCE
#include "common/runtime/cuda-driver.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEVICES 2
#define GRANULARITY (64 << 10)
#define PITCH 512
#define CAPACITY ((size_t)1 << 34)
#define NOT_YET_WRITTEN 0xee

enum {
  SUCCESS,
  INVALID_VALUE,
  INVALID_CONTEXT = 201,
  NOT_SUPPORTED = 801
};

static GMutex lock;
static GQueue waiting; /* of ClpCudaCopy */
static _Thread_local int contexts_pushed;
static atomic_size_t bytes_in_use;

int stand_in_lacks(void) {
  return NOT_SUPPORTED;
}

int stand_in_succeeds(void) {
  return SUCCESS;
}

int cuGetErrorName(int status, const char **name) {
  *name = status == INVALID_CONTEXT ? "CUDA_ERROR_INVALID_CONTEXT" : "CUDA_ERROR_UNKNOWN";
  return SUCCESS;
}

int cuDeviceGetCount(int *count) {
  *count = DEVICES;
  return SUCCESS;
}

int cuDeviceGet(int *device, int number) {
  *device = number;
  return number < DEVICES ? SUCCESS : INVALID_VALUE;
}

/* test_shim_pose_as_nvidia() gives OpenCL's first device the UUID of ones, and so on. */
int cuDeviceGetUuid_v2(guint8 uuid[CLP_UUID_BYTES], int device) {
  memset(uuid, DEVICES - device, CLP_UUID_BYTES);
  return SUCCESS;
}

int cuDeviceGetName(char *name, int size, int device) {
  g_snprintf(name, size, "Stand-in %d", device);
  return SUCCESS;
}

int cuDeviceGetAttribute(int *value, G_GNUC_UNUSED int attribute, G_GNUC_UNUSED int device) {
  *value = 0;
  return SUCCESS;
}

int cuDeviceCanAccessPeer(int *can, int device, int peer) {
  return cuDeviceGetAttribute(can, peer, device);
}

int cuCtxPushCurrent_v2(void *context) {
  contexts_pushed += context != NULL;
  return context ? SUCCESS : INVALID_CONTEXT;
}

int cuCtxPopCurrent_v2(G_GNUC_UNUSED void **context) {
  return contexts_pushed-- > 0 ? SUCCESS : INVALID_CONTEXT;
}

int cuCtxCreate_v2(void **context, G_GNUC_UNUSED unsigned flags, G_GNUC_UNUSED int device) {
  return cuCtxPushCurrent_v2(*context = g_malloc(1));
}

int cuCtxDestroy_v2(void *context) {
  g_free(context);
  return SUCCESS;
}

int cuMemGetInfo_v2(size_t *free, size_t *total) {
  *total = CAPACITY;
  *free = CAPACITY - bytes_in_use;
  return SUCCESS;
}

int cuMemAllocHost_v2(void **memory, size_t size) {
  *memory = memset(g_malloc(size), NOT_YET_WRITTEN, size);
  return SUCCESS;
}

int cuMemAllocPitch_v2(void **memory, size_t *pitch, size_t row_bytes, size_t rows,
                       G_GNUC_UNUSED unsigned element_size) {
  *pitch = (row_bytes + PITCH - 1) / PITCH * PITCH;
  return cuMemAllocHost_v2(memory, *pitch * rows);
}

int cuMemFreeHost(void *memory) {
  g_free(memory);
  return SUCCESS;
}

int cuMemGetAllocationGranularity(size_t *bytes, G_GNUC_UNUSED const ClpCudaAllocation *kind,
                                  G_GNUC_UNUSED int option) {
  *bytes = GRANULARITY;
  return SUCCESS;
}

/* A handle is a file descriptor. */
int cuMemCreate(guint64 *handle, size_t size, G_GNUC_UNUSED const ClpCudaAllocation *kind,
                G_GNUC_UNUSED guint64 flags) {
  if (size % GRANULARITY)
    return INVALID_VALUE;
  *handle = memfd_create("cuda", 0);
  return ftruncate((int)*handle, (off_t)size) ? INVALID_VALUE : SUCCESS;
}

int cuMemExportToShareableHandle(int *fd, guint64 handle, G_GNUC_UNUSED int type,
                                 G_GNUC_UNUSED guint64 flags) {
  *fd = dup((int)handle);
  return SUCCESS;
}

int cuMemRelease(guint64 handle) {
  return close((int)handle) ? INVALID_VALUE : SUCCESS;
}

int cuMemAddressReserve(void **address, size_t size, G_GNUC_UNUSED size_t alignment, void *wish,
                        G_GNUC_UNUSED guint64 flags) {
  *address = mmap(wish, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return SUCCESS;
}

int cuMemAddressFree(void *address, size_t size) {
  return munmap(address, size) ? INVALID_VALUE : SUCCESS;
}

int cuMemMap(void *address, size_t size, size_t offset, guint64 handle,
             G_GNUC_UNUSED guint64 flags) {
  bytes_in_use += size;
  void *mapped = mmap(address, size, PROT_NONE, MAP_SHARED | MAP_FIXED, (int)handle, (off_t)offset);
  return mapped == address ? SUCCESS : INVALID_VALUE;
}

int cuMemSetAccess(void *address, size_t size, G_GNUC_UNUSED const ClpCudaAccess *who,
                   G_GNUC_UNUSED size_t count) {
  return mprotect(address, size, PROT_READ | PROT_WRITE) ? INVALID_VALUE : SUCCESS;
}

int cuMemUnmap(void *address, size_t size) {
  bytes_in_use -= size;
  return mprotect(address, size, PROT_NONE) ? INVALID_VALUE : SUCCESS;
}

int cuMemcpy2DAsync_v2(const ClpCudaCopy *copy, G_GNUC_UNUSED void *stream) {
  if (contexts_pushed == 0)
    return INVALID_CONTEXT;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  g_queue_push_tail(&waiting, g_memdup2(copy, sizeof *copy));
  return SUCCESS;
}

int cuMemcpyDtoDAsync_v2(ClpCudaAddress to, ClpCudaAddress from, size_t size, void *stream) {
  return cuMemcpy2DAsync_v2(
      &(ClpCudaCopy){.from = {.memory_type = CLP_CU_MEMORYTYPE_DEVICE, .address = from},
                     .to = {.memory_type = CLP_CU_MEMORYTYPE_DEVICE, .address = to},
                     .row_bytes = size,
                     .rows = 1},
      stream);
}

static guint8 *row_of(const ClpCudaPlace *place, size_t row) {
  guint8 *start = place->memory_type == CLP_CU_MEMORYTYPE_DEVICE ? GSIZE_TO_POINTER(place->address)
                                                                 : place->host;
  return start + (place->y + row) * place->stride + place->x;
}

int cuStreamSynchronize(G_GNUC_UNUSED void *stream) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  for (ClpCudaCopy *copy; (copy = g_queue_pop_head(&waiting)); g_free(copy))
    for (size_t row = 0; row < copy->rows; row++)
      memcpy(row_of(&copy->to, row), row_of(&copy->from, row), copy->row_bytes);
  return SUCCESS;
}

int cuMemcpy2D_v2(const ClpCudaCopy *copy) {
  int status = cuMemcpy2DAsync_v2(copy, NULL);
  return status ? status : cuStreamSynchronize(NULL);
}

int cuEventCreate(void **event, G_GNUC_UNUSED unsigned flags) {
  return contexts_pushed > 0 ? cuMemAllocHost_v2(event, 1) : INVALID_CONTEXT;
}
