/* SPDX-License-Identifier: MIT */
/* What a device is, beyond what its driver says of it. Thread safety: any thread. */
#pragma once

#include "common/runtime/status.h"

#define CLP_FACT_LENGTH 1024
#define CLP_POCL_PLATFORM "Portable Computing Language"

/* A driver's answers, as it gives them. */
typedef struct {
  char name[CLP_FACT_LENGTH], version[CLP_FACT_LENGTH], driver_version[CLP_FACT_LENGTH];
  char platform_name[CLP_FACT_LENGTH], platform_version[CLP_FACT_LENGTH];
  cl_device_type type;
  cl_uint vendor, compute_units, megahertz;
  cl_bool unified_memory;
  cl_ulong local_memory;
  cl_device_fp_config floats;
  gboolean lacks_int64;
} ClpDeviceFacts;

/* In the order that `auto` prefers them. */
typedef enum {
  CLP_DEVICE_DISCRETE_GPU,
  CLP_DEVICE_INTEGRATED_GPU,
  CLP_DEVICE_CPU,
  CLP_DEVICE_OTHER,
  CLP_DEVICE_EMULATED_GPU, /* a graphics driver that runs on the CPU, far slower than PoCL */
} ClpDeviceClass;

typedef struct {
  ClpDevice public;
  cl_platform_id platform;
  char *driver; /* changes whenever compiled programs would */
  ClpDeviceClass class;
  guint64 speed;       /* a rough figure, to compare GPUs of one class; 0 for the rest */
  const char *lack;    /* NULL, or something that our kernels need and it has not */
  guint compute_units; /* cores, or parts of a GPU that each run several work-groups at once */
  size_t max_group_size;
  gboolean is_nvidia;   /* with NVIDIA's own driver */
  gboolean is_cuda_gpu; /* NVIDIA made it, whoever's the driver is */
  gboolean is_pocl;
  gboolean compares_pairs;   /* NVIDIA's min.u16x2: see kernels/lib/packs.cl */
  gboolean has_device_fence; /* see kernels/lib/fence.cl */
} ClpDeviceInfo;

/* Fails for a device that is not even worth listing. */
ClpDeviceInfo *clp_device_info_new(cl_device_id id, GError **error);
void clp_device_info_free(ClpDeviceInfo *info);

/* All but the handles and `max_group_size`. It makes no OpenCL call. */
ClpDeviceInfo *clp_device_info_from_facts(const ClpDeviceFacts *facts);

/* Negative if `a` is the better one. */
int clp_device_compare(const ClpDeviceInfo *a, const ClpDeviceInfo *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpDeviceInfo, clp_device_info_free)
