/* SPDX-License-Identifier: MIT */
#include "importer.h"

#include "cuda.h"

const GstCLImporter *const gst_cl_importers[] = {
#if HAVE_CUDA
    &gst_cl_cuda_importer,
#endif
    NULL,
};

const GstCLImporter *gst_cl_importer_for_caps(const GstCaps *caps, guint index) {
  const GstCapsFeatures *features = gst_caps_get_features(caps, index);
  for (const GstCLImporter *const *each = gst_cl_importers; *each; each++)
    if (!gst_caps_features_is_any(features) &&
        gst_caps_features_contains(features, (*each)->feature))
      return *each;
  return NULL;
}

static void explain_once(GstCLContext *context, const GError *cause) {
  GstDebugCategory *category = NULL;
  if (!g_atomic_int_compare_and_exchange(&context->has_explained_host_route, FALSE, TRUE))
    return;
  GST_DEBUG_CATEGORY_INIT(category, "climporter", 0, "Other APIs' device memory");
  GST_CAT_WARNING_OBJECT(category, context, "Frames go through the host. %s", cause->message);
}

const GstCLImporter *gst_cl_importer_for_buffer(GstBuffer *buffer, GstCLContext *context) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  for (const GstCLImporter *const *each = gst_cl_importers; memory && *each; each++) {
    g_autoptr(GError) cause = NULL;
    if (!gst_memory_is_type(memory, (*each)->memory_type))
      continue;
    if ((*each)->reaches(memory, context->clprim, &cause))
      return *each;
    explain_once(context, cause);
  }
  return NULL;
}
