/* SPDX-License-Identifier: MIT */
/* The OpenCL functions that make, hold and describe objects. */
#include "quirks.h"

#include <string.h>

static char broken_gpu_handle;
static cl_device_id broken_gpu = (cl_device_id)&broken_gpu_handle;
static cl_device_id understudy; /* a real device, which answers most questions for it */

static gboolean admits(cl_int status, cl_int *errcode_ret) {
  if (errcode_ret)
    *errcode_ret = status;
  return status == CL_SUCCESS;
}

static void *created(void *object, size_t bytes) {
  ledger_created(object, bytes, CL_SUCCESS);
  return object;
}

static cl_int retained(const void *object, cl_int status) {
  if (status == CL_SUCCESS)
    ledger_retained(object);
  return status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices) {
  cl_int status = ledger_call(__func__);
  if (status == CL_SUCCESS)
    status = REAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
  if (status != CL_SUCCESS || !ledger_has_broken_gpu() || *num_devices >= num_entries)
    return status;
  g_atomic_pointer_set(&understudy, devices[0]);
  memmove(devices + 1, devices, (*num_devices)++ * sizeof(cl_device_id));
  devices[0] = broken_gpu;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  if (status == CL_SUCCESS && quirk_answer_as_nvidia(device, param_name, param_value))
    return status;
  gboolean imaginary = device == broken_gpu;
  if (imaginary)
    device = g_atomic_pointer_get(&understudy);
  if (status == CL_SUCCESS)
    status = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                   param_value_size_ret);
  if (param_name == CL_DEVICE_TYPE && param_value && ledger_poses_as_gpu())
    *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
  if (status != CL_SUCCESS || !imaginary || !param_value)
    return status;
  if (param_name == CL_DEVICE_NAME)
    g_strlcpy(param_value, TEST_SHIM_BROKEN_GPU, param_value_size);
  else if (param_name == CL_DEVICE_TYPE)
    *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
  else if (param_name == CL_DEVICE_HOST_UNIFIED_MEMORY)
    *(cl_bool *)param_value = CL_FALSE;
  return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *errinfo,
                                                         const void *private_info, size_t cb,
                                                         void *user_data),
                           void *user_data, cl_int *errcode_ret) {
  cl_int status = ledger_call(__func__);
  if (!admits(devices[0] == broken_gpu ? CL_DEVICE_NOT_AVAILABLE : status, errcode_ret))
    return NULL;
  return created(
      REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret),
      0);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  return created(REAL(clCreateCommandQueue)(context, device, properties, errcode_ret), 0);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  return created(REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret), size);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  return created(
      REAL(clCreateImage)(context, flags, image_format, image_desc, host_ptr, errcode_ret), 0);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  return created(
      REAL(clCreateSubBuffer)(buffer, flags, buffer_create_type, buffer_create_info, errcode_ret),
      0);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  g_autofree char *misread = count == 1 && !lengths ? quirk_misread(context, strings[0]) : NULL;
  const char **sources = misread ? (const char **)&misread : strings;
  return created(REAL(clCreateProgramWithSource)(context, count, sources, lengths, errcode_ret), 0);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret) {
  cl_int status = ledger_call(__func__);
  if (!admits(ledger_refuses_binaries() ? CL_INVALID_BINARY : status, errcode_ret))
    return NULL;
  return created(REAL(clCreateProgramWithBinary)(context, num_devices, device_list, lengths,
                                                 binaries, binary_status, errcode_ret),
                 0);
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  return created(REAL(clCreateKernel)(program, kernel_name, errcode_ret), 0);
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
  if (!admits(ledger_call(__func__), errcode_ret))
    return NULL;
  return created(REAL(clCreateUserEvent)(context, errcode_ret), 0);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  cl_int status = ledger_call(__func__);
  return status ? status : REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  if (status == CL_SUCCESS)
    status = REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value,
                                     param_value_size_ret);
  if (param_name == CL_PLATFORM_NAME && param_value && ledger_platform_name())
    g_strlcpy(param_value, ledger_platform_name(), param_value_size);
  return status;
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clGetContextInfo)(context, param_name, param_value_size, param_value,
                                         param_value_size_ret);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clGetCommandQueueInfo)(command_queue, param_name, param_value_size,
                                              param_value, param_value_size_ret);
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clGetMemObjectInfo)(memobj, param_name, param_value_size, param_value,
                                           param_value_size_ret);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clGetProgramInfo)(program, param_name, param_value_size, param_value,
                                         param_value_size_ret);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clGetProgramBuildInfo)(program, device, param_name, param_value_size,
                                              param_value, param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size,
                                                 param_value, param_value_size_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options,
                      void(CL_CALLBACK *pfn_notify)(cl_program program, void *user_data),
                      void *user_data) {
  cl_int status = ledger_call(__func__);
  return status ? status
                : REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify,
                                       user_data);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
  cl_int status = ledger_call(__func__);
  return status ? status : REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

cl_int clRetainContext(cl_context context) {
  cl_int status = ledger_call(__func__);
  return status ? status : retained(context, REAL(clRetainContext)(context));
}

cl_int clRetainCommandQueue(cl_command_queue command_queue) {
  cl_int status = ledger_call(__func__);
  return status ? status : retained(command_queue, REAL(clRetainCommandQueue)(command_queue));
}

cl_int clRetainMemObject(cl_mem memobj) {
  cl_int status = ledger_call(__func__);
  return status ? status : retained(memobj, REAL(clRetainMemObject)(memobj));
}

cl_int clRetainEvent(cl_event event) {
  cl_int status = ledger_call(__func__);
  return status ? status : retained(event, REAL(clRetainEvent)(event));
}

/* A release that fails still releases: its caller could do nothing more. */

cl_int clReleaseContext(cl_context context) {
  ledger_released(context);
  REAL(clReleaseContext)(context);
  return ledger_call(__func__);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) {
  ledger_released(command_queue);
  REAL(clReleaseCommandQueue)(command_queue);
  return ledger_call(__func__);
}

cl_int clReleaseMemObject(cl_mem memobj) {
  ledger_released(memobj);
  REAL(clReleaseMemObject)(memobj);
  return ledger_call(__func__);
}

cl_int clReleaseProgram(cl_program program) {
  ledger_released(program);
  REAL(clReleaseProgram)(program);
  return ledger_call(__func__);
}

cl_int clReleaseKernel(cl_kernel kernel) {
  ledger_released(kernel);
  REAL(clReleaseKernel)(kernel);
  return ledger_call(__func__);
}

cl_int clReleaseEvent(cl_event event) {
  ledger_released(event);
  REAL(clReleaseEvent)(event);
  return ledger_call(__func__);
}
