/* SPDX-License-Identifier: MIT */
/* Turns OpenCL status codes into GErrors. Thread safety: any thread. */
#pragma once

#include <clprim/context.h>
#include <clprim/error.h>

/* TRUE for CL_SUCCESS. Otherwise sets an error that names `what` failed, the status and a cure. */
gboolean clp_check(cl_int status, const char *what, GError **error);

/* Sets CLP_ERROR_ARGUMENT and returns FALSE. */
gboolean clp_reject(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
