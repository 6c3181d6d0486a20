/* SPDX-License-Identifier: MIT */
/* Finds and chooses devices. Thread safety: any thread. */
#pragma once

#include "common/runtime/status.h"

typedef struct {
  ClpDevice public;
  cl_platform_id platform;
  char *driver; /* changes whenever compiled programs would */
  gboolean discrete;
  gboolean is_nvidia; /* with NVIDIA's own driver */
  guint compute_units;
  size_t max_group_size;
} ClpDeviceInfo;

ClpDeviceInfo *clp_device_info_new(cl_device_id id, GError **error);
void clp_device_info_free(ClpDeviceInfo *info);

/* The ClpDeviceInfo of each device that `selector` allows, best first; never empty. */
GPtrArray *clp_choose_devices(const char *selector, GError **error);

gboolean clp_device_matches(const ClpDevice *device, const char *selector);

gboolean clp_is_auto_selector(const char *selector);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpDeviceInfo, clp_device_info_free)
