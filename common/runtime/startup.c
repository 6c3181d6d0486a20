/* SPDX-License-Identifier: MIT */
#include "common/runtime/startup.h"

#include "common/runtime/kernel.h"
#include "common/runtime/self-check.h"
#include "common/runtime/storage.h"

static gboolean choose_tuning(ClpContext *context, GError **error) {
  const char *forced = g_getenv("CLPRIM_TUNING");
  cl_device_type type = context->device->public.type;
  gboolean cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);
  if (forced && *forced) {
    cpu = g_ascii_strcasecmp(forced, "cpu") == 0;
    if (!cpu && g_ascii_strcasecmp(forced, "gpu") != 0)
      return clp_reject(error, "CLPRIM_TUNING is \"%s\". Set it to gpu or cpu, or unset it.",
                        forced);
  }
  context->tuning = cpu ? CLP_TUNING_CPU : CLP_TUNING_GPU;
  return TRUE;
}

/* OpenCL lets a driver keep a copy of CL_MEM_USE_HOST_PTR memory, so see whether this one does,
 * even at an odd address. The probe has its own queue, as the caller's may be blocked. A blocking
 * write promises only to have taken the bytes, and Intel's CPU driver does write them later. */
static gboolean works_in_host_memory(ClpContext *context) {
  guint32 storage[17] = {0};
  guint8 *host = (guint8 *)storage + 1;
  const guint8 written = 0x5a;
  guint8 seen = 0;
  cl_command_queue queue = clp_context_queue(context, CLP_QUEUE_UPLOAD, NULL);
  cl_mem mem = queue ? clCreateBuffer(context->cl, CL_MEM_USE_HOST_PTR, 64, host, NULL) : NULL;
  if (!mem)
    return FALSE;
  cl_int status = clEnqueueWriteBuffer(queue, mem, CL_TRUE, 0, 1, &written, 0, NULL, NULL);
  gboolean shared = clFinish(queue) == CL_SUCCESS && status == CL_SUCCESS && host[0] == written;
  host[1] = written;
  shared = shared &&
           clEnqueueReadBuffer(queue, mem, CL_TRUE, 1, 1, &seen, 0, NULL, NULL) == CL_SUCCESS &&
           seen == written;
  clReleaseMemObject(mem);
  return shared;
}

static gboolean choose_memory(ClpContext *context, GError **error) {
  const char *way = g_getenv("CLPRIM_MEMORY");
  ClpDeviceClass class = context->device->class;
  if (!way || !*way)
    way = class == CLP_DEVICE_INTEGRATED_GPU                                      ? "map"
          : class != CLP_DEVICE_DISCRETE_GPU && context->tuning == CLP_TUNING_CPU ? "share"
                                                                                  : "copy";
  gboolean may_share = g_ascii_strcasecmp(way, "share") == 0;
  context->maps_memory = g_ascii_strcasecmp(way, "map") == 0;
  context->shares_memory = may_share && works_in_host_memory(context);
  return may_share || context->maps_memory || g_ascii_strcasecmp(way, "copy") == 0 ||
         clp_reject(error, "CLPRIM_MEMORY is \"%s\". Set it to copy, map or share, or unset it.",
                    way);
}

static gboolean describe_queue(ClpContext *context, GError **error) {
  cl_context cl;
  cl_device_id device;
  cl_command_queue_properties properties;
  cl_command_queue queue = context->queue;
  const char *call = "clGetCommandQueueInfo";
  if (!clp_check(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl, NULL),
                 call, error) ||
      !clp_check(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL),
                 call, error) ||
      !clp_check(
          clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL),
          call, error) ||
      !clp_check(clRetainContext(cl), "clRetainContext", error))
    return FALSE;
  context->cl = cl;
  context->out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  context->device = clp_device_info_new(device, error);
  return context->device != NULL;
}

static ClpContext *unchecked_context(cl_command_queue queue, GError **error) {
  if (!clp_check(clRetainCommandQueue(queue), "clRetainCommandQueue", error))
    return NULL;

  g_autoptr(ClpContext) context = g_new0(ClpContext, 1);
  g_atomic_ref_count_init(&context->refs);
  g_mutex_init(&context->tally_lock);
  g_mutex_init(&context->lock);
  context->queue = queue;
  context->kernels = clp_kernel_table_new();
  if (!describe_queue(context, error) || !choose_tuning(context, error))
    return NULL;

  cl_int status;
  cl_uint zeros[CLP_TALLY_WORDS] = {0};
  context->tally = clCreateBuffer(context->cl, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &status);
  if (!clp_check(status, "clCreateBuffer", error) || !choose_memory(context, error))
    return NULL;
  return g_steal_pointer(&context);
}

ClpContext *clp_context_adopt(cl_context cl, cl_device_id device, GError **error) {
  cl_device_id devices[64];
  if (!device) {
    if (!clp_check(clGetContextInfo(cl, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL),
                   "clGetContextInfo", error))
      return NULL;
    device = devices[0];
  }
  cl_int status;
  cl_command_queue queue = clCreateCommandQueue(cl, device, 0, &status);
  if (!clp_check(status, "clCreateCommandQueue", error))
    return NULL;
  g_autoptr(ClpContext) context = unchecked_context(queue, error);
  clReleaseCommandQueue(queue);
  if (!context || (clp_self_check_is_due(context) && !clp_self_check(context, error)))
    return NULL;
  return g_steal_pointer(&context);
}

ClpContext *clp_context_new_for_queue(cl_command_queue queue, GError **error) {
  if (!queue) {
    clp_reject(error, "queue is NULL. Pass an OpenCL command queue.");
    return NULL;
  }
  g_autoptr(ClpContext) context = unchecked_context(queue, error);
  /* The caller's queue may be blocked, so another context takes the check. */
  if (context && clp_self_check_is_due(context)) {
    g_autoptr(ClpContext) twin = clp_context_adopt(context->cl, context->device->public.id, error);
    if (!twin)
      return NULL;
  }
  return g_steal_pointer(&context);
}

static ClpContext *start_device(const ClpDeviceInfo *device, GError **error) {
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)device->platform, 0};
  ClpContext *context = NULL;
  if (device->lack) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE, "%s cannot start: it lacks %s.",
                device->public.name, device->lack);
    return NULL;
  }
  cl_int status;
  cl_context cl = clCreateContext(properties, 1, &device->public.id, NULL, NULL, &status);
  if (clp_check(status, "clCreateContext", error)) {
    context = clp_context_adopt(cl, device->public.id, error);
    clReleaseContext(cl);
  }
  if (!context)
    g_prefix_error(error, "%s cannot start: ", device->public.name);
  return context;
}

ClpContext *clp_context_open(const char *selector, GError **passed_over, GError **error) {
  g_autoptr(GPtrArray) devices = clp_choose_devices(selector, error);
  if (!devices)
    return NULL;
  GError *first = NULL;
  ClpContext *context = NULL;
  for (guint i = 0; i < devices->len && !context; i++)
    context = start_device(devices->pdata[i], first ? NULL : &first);
  if (first)
    g_propagate_error(context ? passed_over : error, first);
  return context;
}

ClpContext *clp_context_new(const char *device, GError **error) {
  g_autoptr(GError) passed_over = NULL;
  ClpContext *context = clp_context_open(device, &passed_over, error);
  if (passed_over)
    g_warning("Using %s, because %s", context->device->public.name, passed_over->message);
  return context;
}

void clp_context_unref(ClpContext *context) {
  if (!context || !g_atomic_ref_count_dec(&context->refs))
    return;
  clp_context_release_fillings(context, TRUE);
  clp_context_trim(context);
  g_hash_table_unref(context->kernels);
  clp_event_unref(context->mark);
  clp_event_unref(context->last_download);
  if (context->tally)
    clReleaseMemObject(context->tally);
  for (int i = 0; i < CLP_N_QUEUES; i++)
    if (context->transfer_queues[i])
      clReleaseCommandQueue(context->transfer_queues[i]);
  clReleaseCommandQueue(context->queue);
  if (context->cl)
    clReleaseContext(context->cl);
  clp_device_info_free(context->device);
  g_clear_error(&context->failure);
  g_clear_error(&context->cuda_problem);
  g_mutex_clear(&context->tally_lock);
  g_mutex_clear(&context->lock);
  g_free(context);
}
