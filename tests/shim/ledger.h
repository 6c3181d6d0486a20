/* SPDX-License-Identifier: MIT */
/* The shim's records, as the interposed functions see them. Thread safety: any thread. */
#pragma once

#include "test-shim.h"

/* The loader's own `function`. */
#define REAL(function) ((__typeof__(&(function)))ledger_real(#function))
void *ledger_real(const char *function);

/* Counts a call, and gives the status to fail it with, or CL_SUCCESS. */
cl_int ledger_call(const char *function);

/* The same for a command. If it is to be accepted and fail later, its queue is marked as failed. */
cl_int ledger_command(const char *function, cl_command_queue queue, cl_uint n_waits,
                      const cl_event *waits);

/* The status that a queue or an event has been made to fail with, or CL_SUCCESS. */
cl_int ledger_failure(const void *object);

/* `object` may be NULL. `bytes` is for buffers. */
void ledger_created(const void *object, size_t bytes, cl_int failure);
void ledger_retained(const void *object);
void ledger_released(const void *object);

void ledger_launched(cl_kernel kernel, const char *name);
void ledger_transferred(gboolean up, size_t bytes);
gboolean ledger_refuses_binaries(void);
const char *ledger_platform_name(void); /* or NULL */
gboolean ledger_has_broken_gpu(void);
gboolean ledger_delays_writes(void);
const TestMistake *ledger_mistake(void); /* or NULL */
gboolean ledger_poses_as_gpu(void);
