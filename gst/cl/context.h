/* SPDX-License-Identifier: MIT */
/* The OpenCL context that the elements of a pipeline share. Thread safety: any thread. */
#pragma once

#include <clprim/clprim.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/* The type of the GstContext that carries it. */
#define GST_CL_CONTEXT_TYPE "gst.cl.context"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type())
G_DECLARE_FINAL_TYPE(GstCLContext, gst_cl_context, GST_CL, CONTEXT, GstObject)

/* `device` is as for clp_context_new(). */
GstCLContext *gst_cl_context_new(const char *device, GError **error);

/* Works in the application's `context`, which it retains, with queues of its own. A NULL `device`
 * is the context's first. */
GstCLContext *gst_cl_context_new_wrapped(cl_context context, cl_device_id device, GError **error);

/* Gives the cl_context, the device and the queue that the elements' kernels run on, and runs
 * libclprim's primitives there. It belongs to `self`. */
ClpContext *gst_cl_context_get_clprim(GstCLContext *self);

/* A new, persistent GstContext to give to gst_element_set_context() before a pipeline starts. */
GstContext *gst_cl_context_to_gst_context(GstCLContext *self);

/* A new reference, or NULL if `context` is of another type. */
GstCLContext *gst_cl_context_from_gst_context(GstContext *context);

G_END_DECLS
