/* SPDX-License-Identifier: MIT */
/* Makes contexts, and takes them apart again. Thread safety: any thread. */
#pragma once

#include "common/runtime/choice.h"
#include "common/runtime/context.h"

/* As clp_context_new(). `passed_over` gets the error of a better device that did not start. */
ClpContext *clp_context_open(const char *selector, GError **passed_over, GError **error);

/* With a queue of its own in the caller's OpenCL context. A NULL `device` is its first one. */
ClpContext *clp_context_adopt(cl_context cl, cl_device_id device, GError **error);
