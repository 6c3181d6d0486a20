/* SPDX-License-Identifier: MIT */
/* What holds for every primitive: order with the caller's commands, no waiting, no allocation, and
 * any number of threads. The other suites say whether the results are right. */
#include <string.h>

#include "call.h"

#define THREADS 4
#define ROUNDS 20

/* NULL, after printing a skip, if the device has no such queue. */
static ClpContext *context_on_new_queue(gboolean out_of_order) {
  cl_int status;
  cl_command_queue queue =
      clCreateCommandQueue(rig_cl, clp_context_get_device(rig_context)->id,
                           out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, &status);
  if (status == CL_INVALID_QUEUE_PROPERTIES) {
    g_print("SKIP: the device has no out-of-order queue\n");
    return NULL;
  }
  ClpContext *context = clp_context_new_for_queue(queue, &rig_error);
  ASSERT_OK(context);
  fail_unless(clp_context_get_queue(context) == queue &&
              clp_context_get_cl_context(context) == rig_cl);
  ASSERT_CL(clReleaseCommandQueue(queue));
  return context;
}

/* Leaves in the host's copy of the output what the call writes, and on the device what was there.
 */
static void learn_result(const Primitive *primitive, Call *call) {
  guint8 result[CALL_BUFFER_SIZE];
  ASSERT_OK(primitive->run(call, &rig_error));
  ASSERT_OK(clp_read(call->context, call->out->mem, 0, sizeof result, result, &rig_error));
  fail_if(memcmp(result, call->out->host, sizeof result) == 0, "%s wrote nothing", primitive->name);
  mirror_upload(call->out);
  memcpy(call->out->host, result, sizeof result);
}

static void check_order(ClpContext *context, const Primitive *primitive) {
  cl_command_queue queue = clp_context_get_queue(context);
  g_auto(Call) call = call_new(context, primitive);
  learn_result(primitive, &call);

  /* The source holds other bytes until the gate lets the caller's own copy run. */
  g_autoptr(Mirror) late = mirror_new(CALL_BUFFER_SIZE);
  g_autoptr(Mirror) copy = mirror_new(CALL_BUFFER_SIZE);
  call.src.mem = call.src_array.mem = late->mem;
  cl_event gate = clCreateUserEvent(rig_cl, NULL), copied;
  ASSERT_CL(clEnqueueCopyBuffer(queue, call.in->mem, late->mem, 0, 0, late->size, 1, &gate, NULL));
  ASSERT_OK(primitive->run(&call, &rig_error));
  ASSERT_CL(
      clEnqueueCopyBuffer(queue, call.out->mem, copy->mem, 0, 0, copy->size, 0, NULL, &copied));
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_CL(clWaitForEvents(1, &copied));
  ASSERT_CL(clReleaseEvent(copied));
  ASSERT_CL(clReleaseEvent(gate));
  memcpy(copy->host, call.out->host, copy->size);
  mirror_assert_same(copy);
}

GST_START_TEST(calls_return_at_once_and_run_in_order_with_the_callers_commands) {
  g_autoptr(ClpContext) context = context_on_new_queue(__i__);
  for (guint i = 0; context && i < N_PRIMITIVES; i++)
    check_order(context, &primitives[i]);
}
GST_END_TEST

GST_START_TEST(calls_with_scratch_allocate_nothing) {
  /* A new context has no spare buffers that could hide an allocation. */
  g_autoptr(ClpContext) context = context_on_new_queue(FALSE);
  const Primitive *primitive = &primitives[__i__];
  g_auto(Call) call = call_new(context, primitive);
  guint buffers = test_shim_calls("clCreateBuffer"), commands = count_commands();
  ASSERT_OK(primitive->run(&call, &rig_error));
  fail_unless(buffers > 0 && count_commands() > commands, "OpenCL calls are not being counted");
  fail_unless(test_shim_calls("clCreateBuffer") == buffers, "%s allocated", primitive->name);
  /* Only now, since a GPU's first clp_read() takes pinned memory. */
  mirror_upload(call.out);
  learn_result(primitive, &call);

  /* The library's own scratch gives the same, and is made only once. */
  call.scratch = NULL;
  ASSERT_OK(primitive->run(&call, &rig_error));
  buffers = test_shim_calls("clCreateBuffer");
  ASSERT_OK(primitive->run(&call, &rig_error));
  fail_unless(test_shim_calls("clCreateBuffer") == buffers, "%s allocated again", primitive->name);
  ASSERT_CL(clFinish(clp_context_get_queue(context)));
  mirror_assert_same(call.out);
}
GST_END_TEST

/* Gives the name of a primitive that went wrong, or NULL. */
static gpointer repeat_calls(gpointer data) {
  const Call *calls = data;
  guint8 result[CALL_BUFFER_SIZE];
  for (guint step = 0; step < ROUNDS * N_PRIMITIVES; step++) {
    guint i = (guint)g_random_int_range(0, N_PRIMITIVES);
    Call call = calls[i];
    call.scratch = step % 2 ? call.scratch : NULL;
    if (!primitives[i].run(&call, NULL) ||
        !clp_read(call.context, call.out->mem, 0, sizeof result, result, NULL) ||
        memcmp(result, call.out->host, sizeof result) != 0)
      return (gpointer)primitives[i].name;
  }
  return NULL;
}

GST_START_TEST(threads_share_a_context) {
  g_autoptr(ClpContext) context = context_on_new_queue(__i__);
  if (!context)
    return;
  Call calls[THREADS][N_PRIMITIVES];
  for (guint t = 0; t < THREADS; t++)
    for (guint i = 0; i < N_PRIMITIVES; i++) {
      calls[t][i] = call_new(context, &primitives[i]);
      learn_result(&primitives[i], &calls[t][i]);
    }
  GThread *threads[THREADS];
  const char *wrong[THREADS];
  for (guint t = 0; t < THREADS; t++)
    threads[t] = g_thread_new("caller", repeat_calls, calls[t]);
  for (guint t = 0; t < THREADS; t++)
    wrong[t] = g_thread_join(threads[t]);
  for (guint t = 0; t < THREADS; t++) {
    fail_if(wrong[t], "%s went wrong", wrong[t]);
    for (guint i = 0; i < N_PRIMITIVES; i++)
      call_clear(&calls[t][i]);
  }
}
GST_END_TEST

GST_START_TEST(every_listed_device_opens_by_its_index) {
  g_autoptr(GPtrArray) devices = clp_list_devices(&rig_error);
  ASSERT_OK(devices && devices->len > 0);
  for (guint i = 0; i < devices->len; i++) {
    const ClpDevice *listed = devices->pdata[i];
    g_autofree char *index = g_strdup_printf("%u", i);
    g_autoptr(ClpContext) context = clp_context_new(index, &rig_error);
    ASSERT_OK(context);
    fail_unless(clp_context_get_device(context)->id == listed->id);
    fail_unless_equals_string(clp_context_get_device(context)->name, listed->name);
  }
  g_autoptr(GError) error = NULL;
  fail_if(clp_context_new("no such device", &error));
  fail_unless(g_error_matches(error, CLP_ERROR, CLP_ERROR_NO_DEVICE));
  fail_unless(strstr(error->message, ((const ClpDevice *)devices->pdata[0])->name) != NULL);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-calls");
  TCase *tcase = test_add_case(suite, "calls");
  tcase_add_loop_test(tcase, calls_return_at_once_and_run_in_order_with_the_callers_commands, 0, 2);
  tcase_add_loop_test(tcase, calls_with_scratch_allocate_nothing, 0, N_PRIMITIVES);
  tcase_add_loop_test(tcase, threads_share_a_context, 0, 2);
  tcase_add_test(tcase, every_listed_device_opens_by_its_index);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
