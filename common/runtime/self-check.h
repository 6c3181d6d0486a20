/* SPDX-License-Identifier: MIT */
/* Finds out whether a driver builds and runs our kind of kernel correctly, before any frame depends
 * on it. Thread safety: any thread. */
#pragma once

#include "common/runtime/context.h"

/* FALSE if the cache says that this driver has passed, or if CLPRIM_SELF_CHECK is 0. */
gboolean clp_self_check_is_due(ClpContext *context);

/* Runs one small kernel on the context's queue and waits for it. Only a pass is remembered. */
gboolean clp_self_check(ClpContext *context, GError **error);
