/* SPDX-License-Identifier: MIT */
/* The OpenCL functions that queue commands and wait for them. */
#include "quirks.h"

static cl_int queued(cl_command_queue queue, const cl_event *event, cl_int status) {
  if (status == CL_SUCCESS && event)
    ledger_created(*event, 0, ledger_failure(queue));
  return status;
}

/* Whether the command is not to run. A marker then stands in for it, unless the call fails. */
static gboolean is_stopped(const char *function, cl_command_queue queue, cl_bool blocking,
                           cl_uint n_waits, const cl_event *waits, cl_event *event,
                           cl_int *status) {
  *status = ledger_command(function, queue, n_waits, waits);
  if (*status == CL_SUCCESS && ledger_failure(queue) == CL_SUCCESS)
    return FALSE;
  if (*status == CL_SUCCESS)
    *status = blocking ? ledger_failure(queue)
                       : queued(queue, event,
                                REAL(clEnqueueMarkerWithWaitList)(queue, n_waits, waits, event));
  return TRUE;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, blocking_read, num_events_in_wait_list, event_wait_list,
                 event, &status))
    return status;
  ledger_transferred(FALSE, size);
  return queued(command_queue, event,
                REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size, ptr,
                                          num_events_in_wait_list, event_wait_list, event));
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, blocking_write, num_events_in_wait_list, event_wait_list,
                 event, &status))
    return status;
  ledger_transferred(TRUE, size);
  if (blocking_write && num_events_in_wait_list == 0 && ledger_delays_writes())
    return queued(command_queue, event,
                  quirk_write_late(command_queue, buffer, offset, size, ptr, event));
  return queued(command_queue, event,
                REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                           num_events_in_wait_list, event_wait_list, event));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, CL_FALSE, num_events_in_wait_list, event_wait_list, event,
                 &status))
    return status;
  char name[128] = "";
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  /* Two dimensions only make PoCL compile the kernel. */
  if (work_dim == 1)
    ledger_launched(kernel, name);
  return queued(command_queue, event,
                REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                             global_work_size, local_work_size,
                                             num_events_in_wait_list, event_wait_list, event));
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, CL_FALSE, num_events_in_wait_list, event_wait_list, event,
                 &status))
    return status;
  return queued(command_queue, event,
                REAL(clEnqueueFillBuffer)(command_queue, buffer, pattern, pattern_size, offset,
                                          size, num_events_in_wait_list, event_wait_list, event));
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, CL_FALSE, num_events_in_wait_list, event_wait_list, event,
                 &status))
    return status;
  return queued(command_queue, event,
                REAL(clEnqueueCopyBuffer)(command_queue, src_buffer, dst_buffer, src_offset,
                                          dst_offset, size, num_events_in_wait_list,
                                          event_wait_list, event));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, CL_FALSE, num_events_in_wait_list, event_wait_list, event,
                 &status))
    return status;
  return queued(command_queue, event,
                REAL(clEnqueueMarkerWithWaitList)(command_queue, num_events_in_wait_list,
                                                  event_wait_list, event));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, CL_FALSE, num_events_in_wait_list, event_wait_list, event,
                 &status))
    return status;
  return queued(command_queue, event,
                REAL(clEnqueueBarrierWithWaitList)(command_queue, num_events_in_wait_list,
                                                   event_wait_list, event));
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event) {
  cl_int status;
  if (is_stopped(__func__, command_queue, CL_FALSE, num_events_in_wait_list, event_wait_list, event,
                 &status))
    return status;
  if (quirk_is_a_mapped_copy(mapped_ptr))
    return queued(command_queue, event,
                  quirk_unmap_the_copy(command_queue, memobj, mapped_ptr, event));
  return queued(command_queue, event,
                REAL(clEnqueueUnmapMemObject)(command_queue, memobj, mapped_ptr,
                                              num_events_in_wait_list, event_wait_list, event));
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret) {
  cl_int ignored;
  if (!errcode_ret)
    errcode_ret = &ignored;
  if (is_stopped(__func__, command_queue, CL_TRUE, num_events_in_wait_list, event_wait_list, event,
                 errcode_ret))
    return NULL;
  void *host =
      !blocking_map && num_events_in_wait_list == 0
          ? quirk_map_a_copy(command_queue, buffer, map_flags, offset, size, event, errcode_ret)
          : REAL(clEnqueueMapBuffer)(command_queue, buffer, blocking_map, map_flags, offset, size,
                                     num_events_in_wait_list, event_wait_list, event, errcode_ret);
  queued(command_queue, event, *errcode_ret);
  return host;
}

cl_int clFlush(cl_command_queue command_queue) {
  cl_int status = ledger_call(__func__);
  return status ? status : REAL(clFlush)(command_queue);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void(CL_CALLBACK *pfn_notify)(cl_event event, cl_int event_command_status,
                                                        void *user_data),
                          void *user_data) {
  cl_int status = ledger_call(__func__);
  return status
             ? status
             : REAL(clSetEventCallback)(event, command_exec_callback_type, pfn_notify, user_data);
}

/* It waits even when it fails, since a lost device touches no more memory. */
cl_int clFinish(cl_command_queue command_queue) {
  cl_int status = ledger_call(__func__);
  cl_int real_status = REAL(clFinish)(command_queue);
  if (status == CL_SUCCESS)
    status = ledger_failure(command_queue);
  return status ? status : real_status;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list) {
  cl_int status = ledger_call(__func__);
  if (status == CL_SUCCESS)
    status = REAL(clWaitForEvents)(num_events, event_list);
  for (cl_uint i = 0; i < num_events && status == CL_SUCCESS; i++)
    if (ledger_failure(event_list[i]))
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  if (status == CL_SUCCESS)
    status = REAL(clGetEventInfo)(event, param_name, param_value_size, param_value,
                                  param_value_size_ret);
  cl_int *state = param_value;
  if (status == CL_SUCCESS && param_name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
      *state == CL_COMPLETE)
    *state = ledger_failure(event);
  return status;
}
