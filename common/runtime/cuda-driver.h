/* SPDX-License-Identifier: MIT */
/* The part of NVIDIA's driver interface that we use. It is declared here and found at run time, so
 * that building needs no CUDA toolkit and running no driver. Thread safety: any thread. */
#pragma once

#include "common/runtime/status.h"

#define CLP_UUID_BYTES 16

typedef guint64 ClpCudaAddress; /* CUdeviceptr */

/* The driver's numbers, named after its own. */
enum {
  CLP_CU_MEMORYTYPE_DEVICE = 2,
  CLP_CU_MEM_ALLOCATION_TYPE_PINNED = 1,
  CLP_CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
  CLP_CU_MEM_LOCATION_TYPE_DEVICE = 1,
  CLP_CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
  CLP_CU_EVENT_BLOCKING_SYNC = 1,
  CLP_CU_EVENT_DISABLE_TIMING = 2,
};

typedef struct { /* CUmemAllocationProp */
  int type, handle_types, location_type, device;
  guint64 unused[2];
} ClpCudaAllocation;

typedef struct { /* CUmemAccessDesc */
  int location_type, device, flags;
} ClpCudaAccess;

typedef struct {
  size_t x, y;
  int memory_type;
  void *host;
  ClpCudaAddress address;
  void *array;
  size_t stride;
} ClpCudaPlace;

typedef struct { /* CUDA_MEMCPY2D */
  ClpCudaPlace from, to;
  size_t row_bytes, rows;
} ClpCudaCopy;

/* Each gives 0 for success. Contexts, streams and events are pointers that only the driver reads.
 */
typedef struct {
  int (*cuInit)(unsigned flags);
  int (*cuGetErrorName)(int status, const char **name);
  int (*cuDeviceGetCount)(int *count);
  int (*cuDeviceGetUuid_v2)(guint8 uuid[CLP_UUID_BYTES], int device);
  int (*cuCtxPushCurrent_v2)(void *context);
  int (*cuCtxPopCurrent_v2)(void **context);
  int (*cuMemGetAllocationGranularity)(size_t *bytes, const ClpCudaAllocation *kind, int option);
  int (*cuMemCreate)(guint64 *handle, size_t size, const ClpCudaAllocation *kind, guint64 flags);
  int (*cuMemExportToShareableHandle)(void *fd, guint64 handle, int type, guint64 flags);
  int (*cuMemRelease)(guint64 handle);
  int (*cuMemAddressReserve)(ClpCudaAddress *address, size_t size, size_t alignment,
                             ClpCudaAddress wish, guint64 flags);
  int (*cuMemAddressFree)(ClpCudaAddress address, size_t size);
  int (*cuMemMap)(ClpCudaAddress address, size_t size, size_t offset, guint64 handle,
                  guint64 flags);
  int (*cuMemUnmap)(ClpCudaAddress address, size_t size);
  int (*cuMemSetAccess)(ClpCudaAddress address, size_t size, const ClpCudaAccess *who,
                        size_t count);
  int (*cuMemcpyDtoDAsync_v2)(ClpCudaAddress to, ClpCudaAddress from, size_t size, void *stream);
  int (*cuMemcpy2DAsync_v2)(const ClpCudaCopy *copy, void *stream);
  int (*cuEventCreate)(void **event, unsigned flags);
  int (*cuEventRecord)(void *event, void *stream);
  int (*cuEventSynchronize)(void *event);
  int (*cuEventDestroy_v2)(void *event);
} ClpCudaDriver;

/* Loads and starts it on first use. NULL, with CLP_ERROR_NO_DEVICE, if that has failed. */
const ClpCudaDriver *clp_cuda_driver(GError **error);

/* TRUE for 0. Otherwise sets an error that names the `call` and the status. */
gboolean clp_cuda_check(int status, const char *call, GError **error);

/* Calls one of the driver's functions, once it is loaded. */
#define CLP_CUDA(error, call, arguments)                                                           \
  clp_cuda_check(clp_cuda_driver(NULL)->call arguments, #call, error)
