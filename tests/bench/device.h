/* SPDX-License-Identifier: MIT */
/* The device that $GST_CL_DEVICE names, and the last failure. Not for more than one thread. */
#pragma once

#include <clprim/clprim.h>

#include "job.h"

ClpContext *bench_context(void);
const char *bench_device_name(void);
const char *bench_driver(void);
bool bench_device_is_cpu(void);

/* For the GError argument of a call whose failure bench_error() is to report. */
GError **bench_failure(void);

bool bench_fail(const char *message);
bool bench_check(cl_int status, const char *call);

/* A new buffer on the device, with `bytes` in it unless that is NULL. */
cl_mem bench_buffer(size_t size, const void *bytes);
void bench_release(cl_mem *buffers, int count);
