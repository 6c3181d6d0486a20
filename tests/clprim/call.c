/* SPDX-License-Identifier: MIT */
#include "call.h"

guint count_commands(void) {
  return test_shim_launches(NULL) + test_shim_calls("clEnqueueFillBuffer") +
         test_shim_calls("clEnqueueWriteBuffer");
}

static gboolean threshold(const Call *c, GError **error) {
  ClpThreshold params = {.mode = CLP_THRESHOLD_TRUNC, .threshold = {99}};
  return clp_threshold(c->context, &c->src, &c->dst, &params, error);
}

static gboolean tables(const Call *c, GError **error) {
  return clp_apply_tables(c->context, &c->src, &c->dst, &c->table, error);
}

static gboolean cube(const Call *c, GError **error) {
  return clp_apply_cube(c->context, &c->src, &c->dst, c->cube, CLP_INTERPOLATION_TETRAHEDRAL,
                        error);
}

static gboolean histogram(const Call *c, GError **error) {
  return clp_histogram(c->context, &c->src, &c->dst_array, c->scratch, error);
}

static gboolean equalize(const Call *c, GError **error) {
  return clp_equalize(c->context, &c->src, &c->dst, c->table, c->scratch, error);
}

static gboolean clahe(const Call *c, GError **error) {
  ClpClahe params = {.clip_limit = 2, .tiles_x = 2, .tiles_y = 2};
  return clp_clahe(c->context, &c->src, &c->dst, &params, c->scratch, error);
}

static gboolean image_statistics(const Call *c, GError **error) {
  return clp_image_statistics(c->context, &c->src, c->dst_array.mem, c->dst_array.offset,
                              c->scratch, error);
}

static gboolean array_statistics(const Call *c, GError **error) {
  return clp_array_statistics(c->context, &c->src_array, c->dst_array.mem, c->dst_array.offset,
                              c->scratch, error);
}

static gboolean scan(const Call *c, GError **error) {
  return clp_scan(c->context, &c->src_array, &c->dst_array, CLP_SCAN_INCLUSIVE, c->scratch, error);
}

static gboolean integral(const Call *c, GError **error) {
  return clp_integral(c->context, &c->src, &c->dst_array, 0, c->scratch, error);
}

#define IMAGE_TO_IMAGE (READS_IMAGE | WRITES_IMAGE | WORKS_IN_PLACE)
#define ARRAY_LENGTH 200

const Primitive primitives[N_PRIMITIVES] = {
    {"threshold", "dst", threshold, IMAGE_TO_IMAGE, CLP_FORMAT_GRAY8, 0},
    {"tables", "dst", tables, IMAGE_TO_IMAGE, CLP_FORMAT_GRAY8, 0},
    {"cube", "dst", cube, IMAGE_TO_IMAGE, CLP_FORMAT_RGBA8, 0},
    {"histogram", "counts", histogram, READS_IMAGE | TAKES_SCRATCH, CLP_FORMAT_GRAY8, 256},
    {"equalize", "dst", equalize, IMAGE_TO_IMAGE | TAKES_SCRATCH | GRAY_ONLY, CLP_FORMAT_GRAY8, 0},
    {"clahe", "dst", clahe, IMAGE_TO_IMAGE | TAKES_SCRATCH | GRAY_ONLY, CLP_FORMAT_GRAY8, 0},
    {"image statistics", "results", image_statistics, READS_IMAGE | TAKES_SCRATCH, CLP_FORMAT_GRAY8,
     0},
    {"array statistics", "results", array_statistics, READS_ARRAY | TAKES_SCRATCH, CLP_FORMAT_GRAY8,
     0},
    {"scan", "dst", scan, READS_ARRAY | TAKES_SCRATCH | WORKS_IN_PLACE, CLP_FORMAT_GRAY8,
     ARRAY_LENGTH},
    {"integral", "dst", integral, READS_IMAGE | TAKES_SCRATCH | GRAY_ONLY, CLP_FORMAT_GRAY8,
     (size_t)(CALL_SIDE + 1) * (CALL_SIDE + 1)},
};

Call call_new(ClpContext *context, const Primitive *primitive) {
  static const float corners[] = {1, 1, 1, 0, 1, 1, 1, 0, 1, 0, 0, 1,
                                  1, 1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0};
  guint16 inverted[256];
  for (guint level = 0; level < 256; level++)
    inverted[level] = 255 - level;
  Call call = {
      .context = context,
      .in = mirror_new(CALL_BUFFER_SIZE),
      .out = mirror_new(CALL_BUFFER_SIZE),
      .work = rig_scratch_new((ClpLimits){.width = CALL_SIDE,
                                          .height = CALL_SIDE,
                                          .bits = 8,
                                          .clahe_tiles = 4,
                                          .length = ARRAY_LENGTH}),
  };
  call.table = clp_table_new(context, 8, inverted, &rig_error);
  ASSERT_OK(call.table);
  call.cube = clp_cube_new(context, 2, corners, &rig_error);
  ASSERT_OK(call.cube);
  call.src = call.dst =
      (ClpImage){.width = CALL_SIDE, .height = CALL_SIDE, .format = primitive->format};
  call.src_array.length = ARRAY_LENGTH;
  call.dst_array.length = primitive->output_length;
  call.src.mem = call.src_array.mem = call.in->mem;
  call.dst.mem = call.dst_array.mem = call.out->mem;
  call.scratch = call.work->mem;
  return call;
}

void call_clear(Call *call) {
  clp_table_unref(call->table);
  clp_cube_unref(call->cube);
  mirror_free(call->in);
  mirror_free(call->out);
  mirror_free(call->work);
}
