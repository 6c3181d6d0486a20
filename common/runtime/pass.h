/* SPDX-License-Identifier: MIT */
/* What every operation is handed to queue its work with. A plain value that borrows its context. */
#pragma once

#include "common/runtime/context.h"

typedef struct {
  ClpContext *context;
  /* An operation then gets its kernels ready, but reads and writes no pixel, so its frames need no
   * memory. Tables and histograms that it gives hold no meaningful values. */
  gboolean builds_only;
  /* May be NULL. Called in the pass's thread, with `data`, before each kernel that no cache holds
   * is compiled, which can take seconds. It must not use the context. */
  void (*before_compiling)(gpointer data);
  gpointer data;
} ClpPass;

/* A pass that does the work, for the rest of the enclosing block. */
#define CLP_PASS(owner) (&(const ClpPass){.context = (owner)})
