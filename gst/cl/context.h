/* SPDX-License-Identifier: MIT */
/* The OpenCL context that the elements of a pipeline share. Thread safety: any thread.
 *
 * The words in brackets are for GObject introspection, which passes OpenCL's handles as integers.
 */
#pragma once

#include <clprim/clprim.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/* The type of the GstContext that carries it. */
#define GST_CL_CONTEXT_TYPE "gst.cl.context"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type())
G_DECLARE_FINAL_TYPE(GstCLContext, gst_cl_context, GST_CL, CONTEXT, GstObject)

/**
 * gst_cl_context_new:
 * @device: (nullable): as for clp_context_new(): "auto", "gpu", "cpu", an index or part of a name
 *
 * Returns: (transfer full): a context on the best such device that starts
 */
GstCLContext *gst_cl_context_new(const char *device, GError **error);

/**
 * gst_cl_context_new_wrapped:
 * @context: (type guintptr): the application's cl_context, which is retained
 * @device: (type guintptr): one of its devices, or NULL for the first
 *
 * Returns: (transfer full): a context that works in @context, with queues of its own
 */
GstCLContext *gst_cl_context_new_wrapped(cl_context context, cl_device_id device, GError **error);

/**
 * gst_cl_context_get_clprim: (skip)
 *
 * Gives the cl_context, the device and the queue that the elements' kernels run on, and runs
 * libclprim's primitives there. It belongs to @self.
 */
ClpContext *gst_cl_context_get_clprim(GstCLContext *self);

/**
 * gst_cl_context_to_gst_context:
 *
 * Returns: (transfer full): a persistent GstContext to give to gst_element_set_context() before a
 *   pipeline starts
 */
GstContext *gst_cl_context_to_gst_context(GstCLContext *self);

/**
 * gst_cl_context_from_gst_context:
 *
 * Returns: (transfer full) (nullable): what @context carries, or NULL if it is of another type
 */
GstCLContext *gst_cl_context_from_gst_context(GstContext *context);

G_END_DECLS
