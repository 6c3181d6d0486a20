/* SPDX-License-Identifier: MIT */
/* Changes to a program that make PoCL compile it sooner and in less time.
 * Thread safety: any thread. */
#pragma once

#include "common/runtime/device.h"

/* For a kernel whose groups have one work-item.
 *
 * PoCL makes machine code only at a kernel's first launch, and not for an empty one. So there a
 * kernel starts by returning if the launch has two dimensions, which no real one has. Gives NULL if
 * `source` does not define the kernel in so many words. */
char *clp_pocl_add_idle_exit(const char *source, const char *name);

/* PoCL reads clang's header of some 15,000 built-in functions for each program, which takes as long
 * as compiling a small kernel. This option is that header's include guard. The program must then
 * declare the functions that it calls. */
#define CLP_POCL_SKIP_HEADER "-D_OPENCL_H_"

gboolean clp_pocl_can_skip_header(const ClpDeviceInfo *device);
