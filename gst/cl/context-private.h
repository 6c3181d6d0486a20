/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/cl/context.h>

#include "common/runtime/startup.h"

struct _GstCLContext {
  GstObject parent;
  ClpContext *clprim;
  gboolean wrapped;
  gboolean is_by_default;        /* nobody named its device, or offered it to the pipeline */
  gint has_explained_host_route; /* atomic */
  GSList *told_of_failure;       /* pipelines, only to compare with; under the object lock */
};

/* Takes over `clprim`. NULL gives NULL. */
GstCLContext *gst_cl_context_take(ClpContext *clprim);

GstContext *gst_cl_context_pack(GstCLContext *self, gboolean persistent);
