/* SPDX-License-Identifier: MIT */
/* The base class of the neighbourhood filters. A subclass is its settings, which start with a
 * GstCLFilteringSettings, and a function that makes its step. */
#pragma once

#include "common/ops/local/filters.h"
#include "filter.h"

#define GST_TYPE_CL_FILTERING (gst_cl_filtering_get_type())
G_DECLARE_DERIVABLE_TYPE(GstCLFiltering, gst_cl_filtering, GST_CL, FILTERING, GstCLFilter)

typedef struct {
  ClpChannels channels;
  gint bits;
} GstCLFilteringSettings;

struct _GstCLFilteringClass {
  GstCLFilterClass parent_class;

  ClpStep *(*make_step)(const GstCLJob *job, const ClpSubject *subject);
};

/* Adds `channels`, with that default, and `bits`. */
void gst_cl_filtering_class_add_properties(GstCLFilterClass *klass, ClpChannels channels);

/* For a filter that gives differences: warns if it does so on U and V. */
void gst_cl_job_check_differences(const GstCLJob *job, const ClpSubject *subject);

/* The property `size`, up to CLP_MAX_RECT_SIZE. */
GParamSpec *gst_cl_size_param(const char *blurb, guint fallback);

/* The odd size that `size` stands for. One above `largest` is that, with a warning that names the
 * `setting` that limits it. */
guint gst_cl_job_odd_size(const GstCLJob *job, guint size, guint largest, const char *setting);
