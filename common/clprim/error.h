/* SPDX-License-Identifier: MIT */
/* The library's GError domain. Thread safety: any thread. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define CLP_ERROR (clp_error_quark())

typedef enum {
  CLP_ERROR_NO_DEVICE, /* no driver, or no such device */
  CLP_ERROR_ARGUMENT,  /* the message names the argument */
  CLP_ERROR_BUILD,     /* the message has the compiler's log */
  CLP_ERROR_OPENCL,    /* the message names the call and its status */
  CLP_ERROR_FILE,      /* a file cannot be read */
  CLP_ERROR_PARSE,     /* a file or a text is malformed */
} ClpError;

GQuark clp_error_quark(void);

G_END_DECLS
