/* SPDX-License-Identifier: MIT */
#include "common/ops/measure/scan.h"

#include "common/image/arguments.h"

/* As in kernels/measure/scan.cl, a tile is GPU_RUN for each work-item, or CPU_RUN squared. */
#define GPU_RUN 32
#define CPU_RUN 128
#define SMALLEST_GROUP 32
#define TILES_PER_CPU_ITEM 4
#define CPU_ITEMS_PER_UNIT 4 /* with one each, PoCL gives several to one thread */

/* Far longer than a running group ever takes to post its sum. */
#define PATIENCE 20000

/* What a launch does, as in kernels/measure/scan_status.cl. */
enum {
  APART,
  IN_PLACE,
  ONLY_SUM,
  ONLY_WRITE,
};

static size_t count_tiles(ClpContext *context, size_t length, size_t group_size) {
  size_t tile =
      context->tuning == CLP_TUNING_CPU ? (size_t)CPU_RUN * CPU_RUN : group_size * GPU_RUN;
  return length / tile + (length % tile != 0);
}

static size_t state_size(size_t tiles) {
  return (1 + tiles) * sizeof(cl_ulong);
}

size_t clp_scan_scratch_size(ClpContext *context, size_t length) {
  size_t group_size = context->device->max_group_size < SMALLEST_GROUP ? 1 : SMALLEST_GROUP;
  return state_size(count_tiles(context, length, group_size));
}

static gboolean validate(ClpContext *context, const ClpArray *src, const ClpArray *dst,
                         ClpScanKind kind, GError **error) {
  if (!clp_validate_array(context, "src", src, CLP_ACCESS_READ, error) ||
      !clp_validate_array(context, "dst", dst, CLP_ACCESS_WRITE, error))
    return FALSE;
  if (dst->type != src->type)
    return clp_reject(error, "dst has another type than src. Give them the same one.");
  if (dst->length != src->length)
    return clp_reject(error, "dst has %zu elements and src %zu. They must be the same length.",
                      dst->length, src->length);
  if ((guint)kind > CLP_SCAN_EXCLUSIVE)
    return clp_reject(error, "kind is %d. Use a ClpScanKind.", (int)kind);
  return clp_validate_apart(clp_array_region("dst", dst), clp_array_region("src", src), TRUE,
                            error);
}

gboolean clp_scan_with_patience(ClpContext *context, const ClpArray *src, const ClpArray *dst,
                                ClpScanKind kind, guint patience, cl_mem scratch, GError **error) {
  if (!validate(context, src, dst, kind, error))
    return FALSE;
  gboolean cpu = context->tuning == CLP_TUNING_CPU;
  ClpOptions options = {0};
  clp_options_add(&options, "FLOATS", src->type == CLP_TYPE_FLOAT);
  clp_options_add(&options, "RUN", cpu ? CPU_RUN : GPU_RUN);
  ClpKernel *kernel = clp_kernel_get(CLP_PASS(context), "measure/scan.cl", "scan", &options, error);
  if (!kernel)
    return FALSE;

  size_t tiles = count_tiles(context, src->length, clp_kernel_group_size(kernel));
  ClpRegion in = clp_array_region("src", src), out = clp_array_region("dst", dst);
  ClpAddress state;
  g_autoptr(ClpBuffer) owned = NULL;
  if (!clp_take_scratch(context, scratch, state_size(tiles), &state, &owned, error) ||
      !clp_validate_scratch_apart(scratch, in, out, error))
    return FALSE;
  if (tiles == 0)
    return TRUE;

  cl_uint step = clp_validate_apart(out, in, FALSE, NULL) ? APART
                 : context->device->has_device_fence      ? IN_PLACE
                                                          : ONLY_SUM;
  const ClpArg args[] = {
      CLP_ARG_ADDRESS(*src),          CLP_ARG_ADDRESS(*dst),
      CLP_ARG(cl_ulong, src->length), CLP_ARG(cl_uint, kind == CLP_SCAN_INCLUSIVE),
      CLP_ARG_STRUCT(step),           CLP_ARG(cl_uint, patience),
      CLP_ARG(cl_mem, state.mem)};
  size_t groups =
      cpu ? clp_kernel_groups(kernel, tiles / TILES_PER_CPU_ITEM, CPU_ITEMS_PER_UNIT) : tiles;
  if (!clp_zero(CLP_PASS(context), state, state_size(tiles), error) ||
      !clp_kernel_launch(CLP_PASS(context), kernel, groups, args, G_N_ELEMENTS(args), error))
    return FALSE;
  if (step != ONLY_SUM)
    return TRUE;
  step = ONLY_WRITE;
  return clp_kernel_launch(CLP_PASS(context), kernel, groups, args, G_N_ELEMENTS(args), error);
}

gboolean clp_scan(ClpContext *context, const ClpArray *src, const ClpArray *dst, ClpScanKind kind,
                  cl_mem scratch, GError **error) {
  return clp_scan_with_patience(context, src, dst, kind, PATIENCE, scratch, error);
}
