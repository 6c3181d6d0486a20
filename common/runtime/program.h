/* SPDX-License-Identifier: MIT */
/* Compiles OpenCL C, through a cache on disk. Thread safety: any thread, any number of processes.
 */
#pragma once

#include "common/runtime/pass.h"

/* A failed build gives CLP_ERROR_BUILD with the compiler's log. */
cl_program clp_program_build(const ClpPass *pass, const char *source, const char *options,
                             GError **error);

/* NVIDIA's compiler ignores #line, so this puts the files and lines that `source` names in a log.
 */
char *clp_name_log_lines(const char *log, const char *source);

/* The text of a file in kernels/, with its includes expanded. Generated at build time. */
const char *clp_kernel_source(const char *file);

/* Declarations of the built-in functions that such a file names. */
const char *clp_kernel_builtins(const char *file);
