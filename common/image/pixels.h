/* SPDX-License-Identifier: MIT */
/* Builds and launches a kernel that loads and stores with kernels/lib/pixels.cl. It describes the
 * frames and other arguments one by one, in the order of the kernel's parameters:
 *
 *   ClpCall call;
 *   clp_call_start(&call);
 *   clp_call_add_frame(&call, "IN_", in);
 *   CLP_CALL_ADD(&call, gain);
 *   clp_call_run_on_blocks(pass, &call, "tone/gain.cl", "gain", in, error);
 *
 * Thread safety: a call belongs to one thread. */
#pragma once

#include "common/image/frame.h"

#define CLP_MAX_CALL_ARGS 32
#define CLP_MAX_CALL_FRAMES 3

/* As Format in pixels.cl. */
typedef struct {
  cl_ulong offset[4];
  cl_uint stride[4], lane[4];
  cl_int width, height, chroma_rows;
  cl_uint maximum, shift, interlaced;
} ClpFormatArg;

typedef struct {
  ClpOptions options;
  ClpArg args[CLP_MAX_CALL_ARGS];
  guint n_args;

  /* Private: what the arguments point to. */
  cl_mem mems[CLP_MAX_CALL_ARGS];
  ClpFormatArg formats[CLP_MAX_CALL_FRAMES];
  guint n_formats;
} ClpCall;

void clp_call_start(ClpCall *call);

guint clp_layout_form(const ClpLayout *layout);

/* Defines <prefix>FORM and <prefix>PLANES. */
void clp_options_add_form(ClpOptions *options, const char *prefix, const ClpLayout *layout);

/* Adds the arguments of IMAGE_PARAMS, and the form unless `prefix` is NULL. */
void clp_call_add_frame(ClpCall *call, const char *prefix, const ClpFrame *frame);

void clp_call_add_mem(ClpCall *call, cl_mem mem);

/* `variable` must last until the call has run. */
#define CLP_CALL_ADD(call, variable)                                                               \
  ((call)->args[(call)->n_args++] = (ClpArg)CLP_ARG_STRUCT(variable))

/* Groups for FOR_EACH_BLOCK over `frame`. */
guint clp_block_groups(const ClpContext *context, const ClpKernel *kernel, const ClpFrame *frame);

gboolean clp_call_run_on_blocks(const ClpPass *pass, const ClpCall *call, const char *file,
                                const char *name, const ClpFrame *frame, GError **error);
