/* SPDX-License-Identifier: MIT */
/* Stands between the product and the OpenCL loader, to count calls and to make them fail. A test
 * that links it defines the OpenCL functions itself, so nothing has to be preloaded.
 *
 * Thread safety: any thread. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

#define TEST_SHIM_BROKEN_GPU "Imaginary GPU"

/* Zeroes the counts, but for live references, and ends every fault. Objects that have failed stay
 * so. From now on, a transfer of `frame_size` bytes or more counts as a frame. */
void test_shim_reset(size_t frame_size);

/* For these two, NULL counts all. */
guint test_shim_calls(const char *function);
guint test_shim_launches(const char *kernel);
/* How many different kernel objects those launches were of. */
guint test_shim_kernels_used(void);

guint test_shim_uploads(void);
guint test_shim_downloads(void);

/* The functions called since the reset, sorted. Free it with g_strfreev(). */
char **test_shim_called_functions(void);

/* References to OpenCL objects of every kind that were taken and not released. */
int test_shim_live_references(void);
/* The size of the buffers among them. */
size_t test_shim_live_bytes(void);

typedef enum {
  TEST_FAULT_ONCE,        /* that call returns the status */
  TEST_FAULT_FROM_THEN,   /* so does every later call of that function */
  TEST_FAULT_DEVICE_LOST, /* so does every later call of any function */
  /* The command is accepted but never runs. Its event reports the status, and every command that
   * follows it in its queue or waits for it fares the same. Only for clEnqueue functions. */
  TEST_FAULT_EVENT,
} TestFault;

/* Strikes at the `nth` call of `function` from now, counting from 1. */
void test_shim_fail(const char *function, guint nth, TestFault kind, cl_int status);
gboolean test_shim_has_struck(void);

/* Refuses every program binary, so that each program is compiled from its source. */
void test_shim_refuse_binaries(void);

/* Gives every platform another name, so that PoCL is treated as any other driver would be. */
void test_shim_rename_platforms(const char *name);

/* Lists first a discrete GPU named TEST_SHIM_BROKEN_GPU, on which no context can be made. */
void test_shim_add_broken_gpu(void);

/* A blocking write then returns before its bytes are in place, as with Intel's CPU driver. */
void test_shim_delay_writes(void);

typedef struct {
  cl_device_id device;
  const char *written, *understood; /* pieces of OpenCL C */
} TestMistake;

/* Makes one device's compiler err. `mistake` must last until the next reset. */
void test_shim_miscompile(const TestMistake *mistake);

/* Every device then says that it is a GPU. PoCL's also say that they have the host's memory. */
void test_shim_pose_as_integrated_gpu(void);

/* From now on, whatever is reset, devices say that NVIDIA made them, and import memory from a file
 * descriptor. A platform's first device has a UUID of all ones, its second of twos, and so on. */
void test_shim_pose_as_nvidia(void);
