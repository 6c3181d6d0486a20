/* SPDX-License-Identifier: MIT */
/* A bad argument gives an error that starts with its name, and nothing is queued. */
#include <string.h>

#include "call.h"

static guint commands_before;

/* Pass `&rig_error` to the call. */
#define ASSERT_REFUSED(name, call)                                                                 \
  (commands_before = count_commands(), assert_refused(name, (call) != 0, #call))

static void assert_refused(const char *name, gboolean ok, const char *what) {
  g_autoptr(GError) error = g_steal_pointer(&rig_error);
  fail_if(ok || !error, "%s took a bad %s", what, name);
  fail_unless(g_error_matches(error, CLP_ERROR, CLP_ERROR_ARGUMENT) &&
                  g_str_has_prefix(error->message, name),
              "%s blames \"%s\" instead of %s", what, error->message, name);
  fail_unless(count_commands() == commands_before, "%s queued work", what);
}

static void refuse(const Primitive *primitive, const char *name, const Call *call) {
  commands_before = count_commands();
  assert_refused(name, primitive->run(call, &rig_error), primitive->name);
}

static cl_mem buffer_in(cl_context context, cl_mem_flags flags, size_t size) {
  cl_int status;
  cl_mem mem = clCreateBuffer(context, flags, size, NULL, &status);
  ASSERT_CL(status);
  return mem;
}

static Call with_input(Call call, cl_mem mem, size_t offset) {
  call.src.mem = call.src_array.mem = mem;
  call.src.offset = call.src_array.offset = offset;
  return call;
}

static Call with_output(Call call, cl_mem mem, size_t offset) {
  call.dst.mem = call.dst_array.mem = mem;
  call.dst.offset = call.dst_array.offset = offset;
  return call;
}

GST_START_TEST(unusable_buffers_are_refused) {
  const Primitive *primitive = &primitives[__i__];
  g_auto(Call) good = call_new(rig_context, primitive);
  cl_context other =
      clCreateContext(NULL, 1, &clp_context_get_device(rig_context)->id, NULL, NULL, NULL);
  size_t ample = good.work->size + CALL_BUFFER_SIZE;
  cl_mem foreign = buffer_in(other, 0, ample), tiny = buffer_in(rig_cl, 0, 4);
  cl_mem read_only = buffer_in(rig_cl, CL_MEM_READ_ONLY, ample);
  cl_mem write_only = buffer_in(rig_cl, CL_MEM_WRITE_ONLY, ample);

  const cl_mem inputs[] = {NULL, foreign, tiny, write_only},
               outputs[] = {NULL, foreign, tiny, read_only};
  const cl_mem scratches[] = {foreign, read_only, write_only, tiny};
  const size_t offsets[] = {CALL_BUFFER_SIZE - 16, CALL_BUFFER_SIZE, CALL_BUFFER_SIZE + 16,
                            G_MAXSIZE - 15};
  for (guint i = 0; i < 4; i++) {
    const Call bad[] = {with_input(good, inputs[i], 0), with_input(good, good.in->mem, offsets[i]),
                        with_output(good, outputs[i], 0),
                        with_output(good, good.out->mem, offsets[i])};
    for (guint j = 0; j < G_N_ELEMENTS(bad); j++)
      refuse(primitive, j < 2 ? "src" : primitive->output, &bad[j]);
    Call call = good;
    call.scratch = scratches[i];
    /* A histogram on a GPU needs no scratch, so none is too small. */
    if ((primitive->traits & TAKES_SCRATCH) &&
        (call.scratch != tiny || strcmp(primitive->name, "histogram") != 0))
      refuse(primitive, "scratch", &call);
  }
  for (guint i = 0; i < G_N_ELEMENTS(scratches); i++)
    clReleaseMemObject(scratches[i]);
  clReleaseContext(other);
  good.context = NULL;
  refuse(primitive, "context", &good);
}
GST_END_TEST

GST_START_TEST(overlapping_arguments_are_refused) {
  const Primitive *primitive = &primitives[__i__];
  g_auto(Call) good = call_new(rig_context, primitive);
  cl_mem alias = clCreateSubBuffer(good.in->mem, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                   &(cl_buffer_region){0, CALL_BUFFER_SIZE / 2}, NULL);
  const Call bad[] = {with_output(good, good.in->mem, 16), with_output(good, alias, 16),
                      with_input(good, good.out->mem, 16), with_output(good, good.in->mem, 0)};
  for (guint i = 0; i < G_N_ELEMENTS(bad) - (primitive->traits & WORKS_IN_PLACE ? 1 : 0); i++)
    refuse(primitive, primitive->output, &bad[i]);
  clReleaseMemObject(alias);

  g_autoptr(Mirror) shared = mirror_new(good.work->size + CALL_BUFFER_SIZE);
  good.scratch = shared->mem;
  const Call in_scratch[] = {with_input(good, shared->mem, 0), with_output(good, shared->mem, 0)};
  for (guint i = 0; (primitive->traits & TAKES_SCRATCH) && i < G_N_ELEMENTS(in_scratch); i++)
    refuse(primitive, "scratch", &in_scratch[i]);
}
GST_END_TEST

GST_START_TEST(regions_side_by_side_do_not_overlap) {
  g_auto(Call) call = call_new(rig_context, &primitives[0]);
  call.dst.mem = call.src.mem;
  call.src.roi = (ClpRect){.width = CALL_SIDE / 2};
  call.dst.roi = (ClpRect){.x = CALL_SIDE / 2 - 1, .width = CALL_SIDE / 2};
  refuse(&primitives[0], "dst", &call);
  call.dst.roi = (ClpRect){.x = CALL_SIDE / 2};
  ASSERT_OK(clp_apply_tables(rig_context, &call.src, &call.dst, &call.table, &rig_error));
  for (guint i = 0; i < CALL_SIDE * CALL_SIDE; i++)
    if (i % CALL_SIDE >= CALL_SIDE / 2)
      call.in->host[i] = 255 - call.in->host[i - CALL_SIDE / 2];
  mirror_assert_same(call.in);
}
GST_END_TEST

static const ClpImage bad_images[] = {
    {.width = 0, .height = 1},
    {.width = 1, .height = CLP_MAX_IMAGE_SIDE + 1},
    {.width = 4, .height = 4, .format = (ClpFormat)99},
    {.width = 4, .height = 4, .stride = 3},
    {.width = 4, .height = 4, .stride = CALL_BUFFER_SIZE},
    {.width = 4, .height = 4, .stride = G_MAXSIZE / 2 + 5},
    {.width = 4, .height = 4, .stride = 9, .format = CLP_FORMAT_GRAY16},
    {.width = 4, .height = 4, .offset = 1, .format = CLP_FORMAT_GRAY16},
    {.width = 4, .height = 4, .roi = {.x = 4}},
    {.width = 4, .height = 4, .roi = {.y = 2, .height = 3}},
    {.width = 4, .height = 4, .roi = {.x = 2, .width = G_MAXUINT}},
};

static const ClpArray bad_arrays[] = {
    {.length = 1, .type = (ClpType)3},
    {.length = 1, .offset = 2},
    {.length = G_MAXSIZE / 4 + 2},
};

GST_START_TEST(malformed_descriptions_are_refused) {
  const Primitive *primitive = &primitives[__i__];
  g_auto(Call) good = call_new(rig_context, primitive);
  for (guint i = 0; i < G_N_ELEMENTS(bad_images); i++) {
    Call in = good, out = good;
    in.src = out.dst = bad_images[i];
    in.src_array = out.dst_array = bad_arrays[i % G_N_ELEMENTS(bad_arrays)];
    in.src.mem = in.src_array.mem = good.in->mem;
    out.dst.mem = out.dst_array.mem = good.out->mem;
    refuse(primitive, "src", &in);
    if ((primitive->traits & WRITES_IMAGE) || primitive->output_length)
      refuse(primitive, primitive->output, &out);
  }
}
GST_END_TEST

GST_START_TEST(an_output_that_does_not_suit_the_input_is_refused) {
  const Primitive *primitive = &primitives[__i__];
  g_auto(Call) good = call_new(rig_context, primitive);
  Call small = good, other = good, colour = good;
  small.dst.roi.y = 1;
  small.dst_array.length--;
  other.dst.format = CLP_FORMAT_GRAY16;
  other.dst_array.type = CLP_TYPE_FLOAT;
  colour.src.format = colour.dst.format = CLP_FORMAT_RGB8;
  if ((primitive->traits & WRITES_IMAGE) || primitive->output_length) {
    refuse(primitive, primitive->output, &small);
    refuse(primitive, primitive->output, &other);
  }
  if (primitive->traits & GRAY_ONLY)
    refuse(primitive, "src", &colour);
}
GST_END_TEST

GST_START_TEST(bad_parameters_are_refused) {
  g_auto(Call) c = call_new(rig_context, &primitives[0]);
  ClpContext *context = rig_context;
  GError **error = &rig_error;
  ClpStatistics statistics;
  ASSERT_REFUSED("queue", clp_context_new_for_queue(NULL, error));
  ASSERT_REFUSED("mem", clp_read(context, c.in->mem, 1, CALL_BUFFER_SIZE, c.in->host, error));
  ASSERT_REFUSED("host", clp_read(context, c.in->mem, 0, 1, NULL, error));
  ASSERT_REFUSED("src", clp_threshold(context, NULL, &c.dst, &(ClpThreshold){0}, error));
  ASSERT_REFUSED("params", clp_threshold(context, &c.src, &c.dst, NULL, error));
  ASSERT_REFUSED("params",
                 clp_threshold(context, &c.src, &c.dst, &(ClpThreshold){.mode = 8}, error));
  ASSERT_REFUSED("params",
                 clp_threshold(context, &c.src, &c.dst, &(ClpThreshold){.high = {256}}, error));
  ASSERT_REFUSED("params", clp_clahe(context, &c.src, &c.dst, NULL, NULL, error));
  ASSERT_REFUSED("params", clp_clahe(context, &c.src, &c.dst,
                                     &(ClpClahe){.clip_limit = 2, .tiles_y = 1}, NULL, error));
  ASSERT_REFUSED("params",
                 clp_clahe(context, &c.src, &c.dst,
                           &(ClpClahe){.clip_limit = -1, .tiles_x = 1, .tiles_y = 1}, NULL, error));
  ASSERT_REFUSED("dst", clp_scan(context, &c.src_array, NULL, CLP_SCAN_INCLUSIVE, NULL, error));
  ASSERT_REFUSED("kind", clp_scan(context, &c.src_array, &c.src_array, 2, NULL, error));
  ASSERT_REFUSED("stride",
                 clp_integral(context, &c.src, &c.dst_array, (size_t)4 * CALL_SIDE, NULL, error));
  ASSERT_REFUSED("stride", clp_integral(context, &c.src, &c.dst_array, 101, NULL, error));
  ASSERT_REFUSED("offset", clp_image_statistics(context, &c.src, c.out->mem, 8, NULL, error));
  ASSERT_REFUSED("results",
                 clp_read_statistics(context, c.out->mem, 0, G_MAXUINT, &statistics, error));
  ASSERT_REFUSED("statistics", clp_read_statistics(context, c.out->mem, 0, 1, NULL, error));
  ASSERT_REFUSED("limits", clp_scratch_size(context, NULL, error));
  ASSERT_REFUSED("limits", clp_scratch_size(context, &(ClpLimits){.bits = 12}, error));
  ASSERT_REFUSED("limits", clp_scratch_size(context, &(ClpLimits){.width = 16385}, error));
  ASSERT_REFUSED("limits", clp_scratch_size(context, &(ClpLimits){.clahe_tiles = 4097}, error));
}
GST_END_TEST

GST_START_TEST(a_reserved_field_must_be_zero) {
  g_auto(Call) c = call_new(rig_context, &primitives[0]);
  GError **error = &rig_error;
  ClpThreshold threshold = {0};
  ClpClahe clahe = {.tiles_x = 1, .tiles_y = 1};
  ClpLevels levels = {.levels = (gint32[]){1}, .values = (gint32[]){2}, .count = 1};
  ClpLimits limits = {0};
  threshold.reserved[__i__] = clahe.reserved[__i__] = levels.reserved[__i__] =
      limits.reserved[__i__] = G_GUINT64_CONSTANT(1) << 21 * __i__;
  ASSERT_REFUSED("params->reserved", clp_threshold(c.context, &c.src, &c.dst, &threshold, error));
  ASSERT_REFUSED("params->reserved", clp_clahe(c.context, &c.src, &c.dst, &clahe, NULL, error));
  ASSERT_REFUSED("params->reserved", clp_table_new_from_levels(c.context, 8, &levels, error));
  ASSERT_REFUSED("limits->reserved", clp_scratch_size(c.context, &limits, error));
}
GST_END_TEST

GST_START_TEST(bad_tables_are_refused) {
  g_autoptr(ClpContext) other =
      clp_context_new_for_queue(clp_context_get_queue(rig_context), &rig_error);
  ASSERT_OK(other);
  g_auto(Call) c = call_new(other, &primitives[0]);
  GError **error = &rig_error;
  const guint16 values[256] = {[9] = 256};
  ASSERT_REFUSED("bits", clp_table_new(other, 10, values, error));
  ASSERT_REFUSED("values", clp_table_new(other, 8, NULL, error));
  ASSERT_REFUSED("values[9]", clp_table_new(other, 8, values, error));
  ASSERT_REFUSED("tables", clp_apply_tables(other, &c.src, &c.dst, NULL, error));
  ASSERT_REFUSED("tables", clp_apply_tables(rig_context, &c.src, &c.dst, &c.table, error));
  ASSERT_REFUSED("then", clp_equalize(rig_context, &c.src, &c.dst, c.table, NULL, error));
  c.src.format = c.dst.format = CLP_FORMAT_GRAY16;
  ASSERT_REFUSED("tables", clp_apply_tables(other, &c.src, &c.dst, &c.table, error));
  ASSERT_REFUSED("then", clp_equalize(other, &c.src, &c.dst, c.table, NULL, error));
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-errors");
  TCase *tcase = test_add_case(suite, "errors");
  tcase_add_loop_test(tcase, unusable_buffers_are_refused, 0, N_PRIMITIVES);
  tcase_add_loop_test(tcase, overlapping_arguments_are_refused, 0, N_PRIMITIVES);
  tcase_add_test(tcase, regions_side_by_side_do_not_overlap);
  tcase_add_loop_test(tcase, malformed_descriptions_are_refused, 0, N_PRIMITIVES);
  tcase_add_loop_test(tcase, an_output_that_does_not_suit_the_input_is_refused, 0, N_PRIMITIVES);
  tcase_add_test(tcase, bad_parameters_are_refused);
  tcase_add_loop_test(tcase, a_reserved_field_must_be_zero, 0, 4);
  tcase_add_test(tcase, bad_tables_are_refused);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
