/* SPDX-License-Identifier: MIT */
/* Redaction, for any frame. Thread safety: one thread at a time for each ClpRedactor. */
#pragma once

#include "common/ops/local/patches.h"

/* The last frame's patches, which go to the device only when they change. Start from {0}. */
typedef struct {
  GBytes *words;
  ClpBuffer *uploaded;
} ClpRedactor;

void clp_redactor_clear(ClpRedactor *redactor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClpRedactor, clp_redactor_clear)

/* `out` has the layout of `in`, or is GRAY8 from GRAY16. */
gboolean clp_redact_frame(const ClpPass *pass, ClpRedactor *redactor, const ClpFrame *in,
                          const ClpFrame *out, const ClpRedaction *redaction, GError **error);
