/* SPDX-License-Identifier: MIT */
/* Redaction, for any frame. Thread safety: any thread. */
#pragma once

#include "common/ops/local/patches.h"

/* `out` has the layout of `in`, or is GRAY8 from GRAY16. */
gboolean clp_redact_frame(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                          const ClpRedaction *redaction, GError **error);
