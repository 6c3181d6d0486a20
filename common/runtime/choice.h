/* SPDX-License-Identifier: MIT */
/* Finds devices, and chooses among them by a selector. Thread safety: any thread. */
#pragma once

#include "common/runtime/device.h"

/* The ClpDeviceInfo of each device that `selector` allows, best first; never empty. */
GPtrArray *clp_choose_devices(const char *selector, GError **error);

/* Sentences on why a driver may list fewer devices than there are, and the cure. May be empty. */
char *clp_missing_device_hints(void);

gboolean clp_device_matches(const ClpDevice *device, const char *selector);

gboolean clp_is_auto_selector(const char *selector);
