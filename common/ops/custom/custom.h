/* SPDX-License-Identifier: MIT */
/* A user's pixel function, as docs/clkernel.md describes it.
 * Thread safety: a source and a kernel never change, so any thread may use them. */
#pragma once

#include "common/ops/custom/inputs.h"

#define CLP_CUSTOM_MAX_PARAMS 32

typedef struct ClpCustomSource ClpCustomSource;

/* `name` stands for the text in the compiler's log. Both read the files that it includes. */
ClpCustomSource *clp_custom_source_new(const char *text, const char *name, GError **error);
ClpCustomSource *clp_custom_source_load(const char *path, GError **error);
ClpCustomSource *clp_custom_source_ref(ClpCustomSource *source);
void clp_custom_source_unref(ClpCustomSource *source);

/* The names that it gives to param(), ending with NULL. */
const char *const *clp_custom_source_params(const ClpCustomSource *source);

/* A source, built for a kind of format. It holds references to the source and the context. */
typedef struct ClpCustomKernel ClpCustomKernel;

ClpCustomKernel *clp_custom_kernel_new(const ClpPass *pass, ClpCustomSource *source,
                                       const ClpLayout *in, const ClpLayout *out, GError **error);
void clp_custom_kernel_free(ClpCustomKernel *kernel);

/* Whether clp_custom_kernel_new() would build the same. `kernel` may be NULL. */
gboolean clp_custom_kernel_fits(const ClpCustomKernel *kernel, ClpContext *context,
                                const ClpCustomSource *source, const ClpLayout *in,
                                const ClpLayout *out);

gboolean clp_custom_kernel_reads_image(const ClpCustomKernel *kernel);

/* `params` follows clp_custom_source_params(), with NaN for one that is not set. `inputs` has an
 * image, and afterwards holds `out` as the previous frame if the kernel reads that. */
gboolean clp_custom_kernel_run(const ClpPass *pass, const ClpCustomKernel *kernel,
                               const ClpFrame *in, const ClpFrame *out, float time,
                               const float params[CLP_CUSTOM_MAX_PARAMS], ClpCustomInputs *inputs,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpCustomSource, clp_custom_source_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpCustomKernel, clp_custom_kernel_free)
