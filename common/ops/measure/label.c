/* SPDX-License-Identifier: MIT */
#include "common/ops/measure/label.h"

#include "common/image/arguments.h"

/* As in kernels/measure/mask.cl. */
#define WORD_BITS 32
#define RUNS_PER_WORD 16
#define CPU_TILE_COLUMNS 64
#define GPU_TILE_COLUMNS 4
#define TILE_ROWS 32

static size_t count_words(guint width, guint height) {
  return (size_t)clp_divide_up(width, WORD_BITS) * height;
}

/* It needs no areas and no list, which come last. */
size_t clp_hysteresis_size(guint width, guint height) {
  return count_words(width, height) * (2 + RUNS_PER_WORD) * sizeof(cl_uint);
}

size_t clp_mask_size(const ClpMask *mask) {
  size_t pixels = (size_t)mask->width * mask->height;
  size_t most_apart = mask->diagonal
                          ? (size_t)clp_divide_up(mask->width, 2) * clp_divide_up(mask->height, 2)
                          : (pixels + 1) / 2;
  size_t areas = count_words(mask->width, mask->height) * RUNS_PER_WORD;
  return clp_hysteresis_size(mask->width, mask->height) +
         (areas + MIN(most_apart, pixels / mask->min_area)) * sizeof(cl_uint);
}

ClpBuffer *clp_mask_allocate(ClpContext *context, ClpMask *mask, GError **error) {
  ClpBuffer *buffer = clp_buffer_new_work(context, clp_mask_size(mask), error);
  mask->memory = clp_buffer_address(buffer).mem;
  return buffer;
}

void clp_mask_call_start(ClpMaskCall *call, const ClpMask *mask) {
  clp_call_start(&call->call);
  call->call.options.gpu_group_size = GPU_TILE_COLUMNS * TILE_ROWS;
  call->size = (cl_uint2){{mask->width, mask->height}};
  clp_call_add_mem(&call->call, mask->memory);
  CLP_CALL_ADD(&call->call, call->size);
}

guint clp_mask_tiles(const ClpContext *context, const ClpMask *mask) {
  guint columns = context->tuning == CLP_TUNING_CPU ? CPU_TILE_COLUMNS : GPU_TILE_COLUMNS;
  return clp_divide_up(mask->width, columns * WORD_BITS) * clp_divide_up(mask->height, TILE_ROWS);
}

gboolean clp_mask_call_run(const ClpPass *pass, const ClpMaskCall *call, const ClpMask *mask,
                           const char *file, const char *name, GError **error) {
  ClpKernel *kernel = clp_kernel_get(pass, file, name, &call->call.options, error);
  return kernel && clp_kernel_launch(pass, kernel, clp_mask_tiles(pass->context, mask),
                                     call->call.args, call->call.n_args, error);
}

void clp_call_add_luma(ClpCall *call, const ClpFrame *luma) {
  clp_call_add_frame(call, "IN_", luma);
  clp_options_add(&call->options, "IN_IS_RGB", luma->layout.model == CLP_MODEL_RGB);
}

static gboolean label(const ClpPass *pass, const ClpMask *mask, const ClpFrame *luma,
                      cl_uint2 levels, gboolean seeded, GError **error) {
  ClpMaskCall tiles, seams;
  clp_mask_call_start(&tiles, mask);
  clp_options_add(&tiles.call.options, "SEEDED", seeded);
  CLP_CALL_ADD(&tiles.call, mask->diagonal);
  CLP_CALL_ADD(&tiles.call, mask->min_area);
  if (luma) {
    for (guint i = 0; i < 2; i++)
      levels.s[i] = MIN(levels.s[i], clp_layout_max(&luma->layout));
    clp_call_add_luma(&tiles.call, luma);
    CLP_CALL_ADD(&tiles.call, levels);
  }
  clp_mask_call_start(&seams, mask);
  CLP_CALL_ADD(&seams.call, mask->diagonal);
  return clp_mask_call_run(pass, &tiles, mask, "measure/label_tiles.cl", "label_tiles", error) &&
         clp_mask_call_run(pass, &seams, mask, "measure/label_seams.cl", "label_seams", error);
}

gboolean clp_label(const ClpPass *pass, const ClpMask *mask, const ClpFrame *luma, guint level,
                   GError **error) {
  return label(pass, mask, luma, (cl_uint2){{level, level}}, FALSE, error);
}

static gboolean paint(const ClpPass *pass, const ClpMask *mask, const ClpFrame *out,
                      gboolean seeded, GError **error) {
  cl_uint2 levels = {{out->layout.black, out->layout.white}};
  ClpMaskCall painting;
  clp_mask_call_start(&painting, mask);
  clp_options_add(&painting.call.options, "SEEDED", seeded);
  CLP_CALL_ADD(&painting.call, mask->min_area);
  clp_call_add_frame(&painting.call, "OUT_", out);
  CLP_CALL_ADD(&painting.call, levels);
  return clp_mask_call_run(pass, &painting, mask, "measure/paint.cl", "paint_objects", error);
}

gboolean clp_paint_objects(const ClpPass *pass, const ClpMask *mask, const ClpFrame *out,
                           GError **error) {
  return paint(pass, mask, out, FALSE, error);
}

gboolean clp_paint_labels(const ClpPass *pass, const ClpMask *mask, ClpAddress labels,
                          GError **error) {
  cl_ulong offset = labels.offset;
  ClpMaskCall painting;
  clp_mask_call_start(&painting, mask);
  CLP_CALL_ADD(&painting.call, mask->min_area);
  clp_call_add_mem(&painting.call, labels.mem);
  CLP_CALL_ADD(&painting.call, offset);
  return clp_mask_call_run(pass, &painting, mask, "measure/paint.cl", "paint_labels", error);
}

gboolean clp_hysteresis(const ClpPass *pass, const ClpFrame *map, guint weak, guint strong,
                        const ClpFrame *out, cl_mem scratch, GError **error) {
  g_autoptr(ClpBuffer) owned = NULL;
  ClpAddress memory;
  if (!clp_take_scratch(pass->context, scratch, clp_hysteresis_size(map->width, map->height),
                        &memory, &owned, error))
    return FALSE;
  ClpMask mask = {memory.mem, map->width, map->height, .diagonal = TRUE, .min_area = 1};
  return label(pass, &mask, map, (cl_uint2){{weak, strong}}, TRUE, error) &&
         paint(pass, &mask, out, TRUE, error);
}
