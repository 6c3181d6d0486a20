/* SPDX-License-Identifier: MIT */
/* The base class of every element. A subclass is its settings and its process(). */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "caps.h"
#include "job.h"
#include "settings.h"

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type())
G_DECLARE_DERIVABLE_TYPE(GstCLFilter, gst_cl_filter, GST_CL, FILTER, GstBaseTransform)

typedef enum {
  GST_CL_RESET_FLUSH, /* the next frame does not follow on from the last */
  GST_CL_RESET_ALL,   /* new caps, or a stop: release everything that belongs to the context */
} GstCLReset;

struct _GstCLFilterClass {
  GstBaseTransformClass parent_class;

  /* Optional. Runs at the state change, before any caps. */
  gboolean (*start)(GstCLFilter *filter, ClpContext *context, GError **error);

  /* Queues one frame's work. With new caps it is first rehearsed, to build the kernels, between two
   * GST_CL_RESET_ALL. */
  gboolean (*process)(GstCLFilter *filter, GstCLJob *job, GError **error);

  /* For GST_CL_OUTPUT_INPUT: runs after process(), with the writable buffer that is passed on. */
  void (*annotate)(GstCLFilter *filter, GstBuffer *buffer);

  /* Optional. */
  void (*reset)(GstCLFilter *filter, GstCLReset reason);

  /* Private. */
  GstCLOutput output;
  GstCLSchema schema;
};

typedef struct {
  const char *name, *description;
  gsize settings_size;
  GstCLOutput output;
} GstCLFilterInfo;

/* Call this first in class_init, then add the properties. */
void gst_cl_filter_class_describe(GstCLFilterClass *klass, const GstCLFilterInfo *info);

/* A number, boolean or enum at `offset` in the settings struct. */
void gst_cl_filter_class_add(GstCLFilterClass *klass, gsize offset, GParamSpec *pspec);

/* A parsed text, or a read-only property. */
void gst_cl_filter_class_add_field(GstCLFilterClass *klass, const GstCLField *field);

/* The enum of this name for a property, registered on first use. */
GType gst_cl_register_enum(const char *name, const GEnumValue *values);

/* For work outside the streaming thread, such as building a kernel for a new property value: a
 * reference to the context, or NULL unless started. `*negotiated` says whether `in` and `out` were
 * filled in; their planes have no memory. */
ClpContext *gst_cl_filter_ref_context(GstCLFilter *filter, ClpFrame *in, ClpFrame *out,
                                      gboolean *negotiated);
