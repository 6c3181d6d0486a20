/* SPDX-License-Identifier: MIT */
/* Devices, and the context that every primitive runs in.
 *
 * Thread safety: any thread may call these, and several may use one context at once. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <glib.h>

G_BEGIN_DECLS

/* Made by the library only, so that it can grow. */
typedef struct {
  cl_device_id id;
  cl_device_type type;
  const char *name;
} ClpDevice;

/* The ClpDevice of every usable device of every platform; a position is that device's index.
 * Free it with g_ptr_array_unref(). With no device it returns NULL and an error. */
GPtrArray *clp_list_devices(GError **error);

typedef struct ClpContext ClpContext;

/* Creates an OpenCL context and queue. `device` is "auto" or NULL (a discrete GPU, else any GPU,
 * else the CPU), "gpu", "cpu", an index, or part of a device's name in any case. */
ClpContext *clp_context_new(const char *device, GError **error);

/* Works on the caller's queue, in its context and on its device, and retains them. On an
 * out-of-order queue, barriers keep the primitives in order with the caller's commands. */
ClpContext *clp_context_new_for_queue(cl_command_queue queue, GError **error);

ClpContext *clp_context_ref(ClpContext *context);
void clp_context_unref(ClpContext *context);

/* These belong to the context. */
const ClpDevice *clp_context_get_device(ClpContext *context);
cl_context clp_context_get_cl_context(ClpContext *context);
cl_command_queue clp_context_get_queue(ClpContext *context);

/* Waits for the work queued so far, then copies `size` bytes of `mem` to the host. */
gboolean clp_read(ClpContext *context, cl_mem mem, size_t offset, size_t size, void *host,
                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpContext, clp_context_unref)

G_END_DECLS
