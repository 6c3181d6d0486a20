/* SPDX-License-Identifier: MIT */
#include "context-private.h"

#include "common/runtime/status.h"

G_DEFINE_TYPE(GstCLContext, gst_cl_context, GST_TYPE_OBJECT)

static void finalize(GObject *object) {
  g_slist_free(GST_CL_CONTEXT(object)->told_of_failure);
  clp_context_unref(GST_CL_CONTEXT(object)->clprim);
  G_OBJECT_CLASS(gst_cl_context_parent_class)->finalize(object);
}

static void gst_cl_context_class_init(GstCLContextClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
}

static void gst_cl_context_init(G_GNUC_UNUSED GstCLContext *self) {}

GstCLContext *gst_cl_context_take(ClpContext *clprim) {
  if (!clprim)
    return NULL;
  GstCLContext *self = gst_object_ref_sink(g_object_new(GST_TYPE_CL_CONTEXT, NULL));
  self->clprim = clprim;
  return self;
}

GstCLContext *gst_cl_context_new(const char *device, GError **error) {
  return gst_cl_context_take(clp_context_new(device, error));
}

GstCLContext *gst_cl_context_new_wrapped(cl_context context, cl_device_id device, GError **error) {
  if (!context) {
    clp_reject(error, "context is NULL. Pass an OpenCL context.");
    return NULL;
  }
  GstCLContext *self = gst_cl_context_take(clp_context_adopt(context, device, error));
  if (self)
    self->wrapped = TRUE;
  return self;
}

ClpContext *gst_cl_context_get_clprim(GstCLContext *self) {
  g_return_val_if_fail(GST_CL_IS_CONTEXT(self), NULL);
  return self->clprim;
}

GstContext *gst_cl_context_pack(GstCLContext *self, gboolean persistent) {
  GstContext *context = gst_context_new(GST_CL_CONTEXT_TYPE, persistent);
  gst_structure_set(gst_context_writable_structure(context), "context", GST_TYPE_CL_CONTEXT, self,
                    "device-name", G_TYPE_STRING, self->clprim->device->public.name, NULL);
  return context;
}

GstContext *gst_cl_context_to_gst_context(GstCLContext *self) {
  g_return_val_if_fail(GST_CL_IS_CONTEXT(self), NULL);
  return gst_cl_context_pack(self, TRUE);
}

GstCLContext *gst_cl_context_from_gst_context(GstContext *context) {
  g_return_val_if_fail(GST_IS_CONTEXT(context), NULL);
  GstCLContext *self = NULL;
  if (gst_context_has_context_type(context, GST_CL_CONTEXT_TYPE))
    gst_structure_get(gst_context_get_structure(context), "context", GST_TYPE_CL_CONTEXT, &self,
                      NULL);
  return self;
}
