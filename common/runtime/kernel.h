/* SPDX-License-Identifier: MIT */
/* Builds and launches kernels. Thread safety: any thread.
 *
 * Each kernel is a program of its own, built with its options and these macros:
 *   KERNEL_<name>  so that a file can leave out its other kernels
 *   TUNE_CPU       1 or 0
 *   GROUP          the work-group size, a power of two: 1 for the CPU tuning, else 256 or as many
 *                  as the device allows this kernel
 *   HAVE_DEVICE_FENCE  1 or 0: see kernels/lib/fence.cl
 *   HOST_HAS_VBMI  1, or undefined: see kernels/lib/bytes_avx2.cl */
#pragma once

#include "common/runtime/pass.h"

typedef struct ClpKernel ClpKernel;

#define CLP_MAX_OPTIONS 32

/* Build options. Start from {0}. Every launch looks its kernel up by them, so they are not made
 * into text until something is built. Names, here and below, are kept without being copied. */
typedef struct {
  guint gpu_group_size; /* a power of two to ask for instead of 256 */
  guint count;
  guint value[CLP_MAX_OPTIONS];
  const char *prefix[CLP_MAX_OPTIONS], *name[CLP_MAX_OPTIONS];
} ClpOptions;

gboolean clp_options_equal(const ClpOptions *a, const ClpOptions *b);

/* Adds -D<prefix><name>=<value>. */
void clp_options_add_prefixed(ClpOptions *options, const char *prefix, const char *name,
                              guint value);
void clp_options_add(ClpOptions *options, const char *name, guint value);

/* The kernel `name` in `file` of kernels/, built on first use. The context owns it.
 * `options` may be NULL. */
ClpKernel *clp_kernel_get(const ClpPass *pass, const char *file, const char *name,
                          const ClpOptions *options, GError **error);

/* Where a context keeps those. */
GHashTable *clp_kernel_table_new(void);

/* A kernel from any source. The caller frees it, and keeps the context alive until then. */
ClpKernel *clp_kernel_new(const ClpPass *pass, const char *source, const char *name,
                          const ClpOptions *options, GError **error);
void clp_kernel_free(ClpKernel *kernel);

guint clp_kernel_group_size(const ClpKernel *kernel);

/* How many groups, tiles or strips of `divisor` cover `value`. */
static inline guint clp_divide_up(guint value, guint divisor) {
  return (value + divisor - 1) / divisor;
}

/* Enough groups for `items` work-items, but at most `per_unit` for each compute unit. */
guint clp_kernel_groups(const ClpKernel *kernel, guint64 items, guint per_unit);

/* Groups for a kernel that spends a few operations on each of `levels` table entries. */
guint clp_level_groups(const ClpKernel *kernel, guint levels);

typedef struct {
  size_t size;
  const void *value;
} ClpArg;

#define CLP_ARG(type, value)                                                                       \
  {                                                                                                \
    sizeof(type), &(type) {                                                                        \
      value                                                                                        \
    }                                                                                              \
  }
#define CLP_ARG_STRUCT(value)                                                                      \
  { sizeof(value), &(value) }
#define CLP_ARG_ADDRESS(address) CLP_ARG(cl_mem, (address).mem), CLP_ARG(cl_ulong, (address).offset)

/* Queues `groups` one-dimensional work-groups on the compute queue. A pass that only builds reads
 * no more of `args` than their sizes, and returns when the driver has nothing left to compile. */
gboolean clp_kernel_launch(const ClpPass *pass, ClpKernel *kernel, size_t groups,
                           const ClpArg *args, guint n_args, GError **error);

/* The same, for a kernel that uses the context's tally as kernels/lib/tally.cl says. */
gboolean clp_kernel_launch_tallying(const ClpPass *pass, ClpKernel *kernel, size_t groups,
                                    const ClpArg *args, guint n_args, GError **error);
