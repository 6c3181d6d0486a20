/* SPDX-License-Identifier: MIT */
/* Levels that an element chose for its last frame, for read-only properties. Measured ones stay on
 * the device until somebody asks. Thread safety: any thread, by the element's object lock. */
#pragma once

#include "levels.h"

#define GST_CL_READOUT_SIZE 2

/* Start from GST_CL_READOUT_NONE. */
typedef struct {
  gint level[GST_CL_READOUT_SIZE];
  ClpBuffer *found; /* if not NULL, it has the levels: see clp_read_found_levels() */
  guint count;      /* of the levels in `found` */
  GstCLDepth depth; /* how they are reported; {0} is as they are */
} GstCLReadout;

#define GST_CL_READOUT_NONE ((GstCLReadout){.level = {-1, -1}})

/* Takes a reference to `found`. A rehearsal's levels are passed over. */
void gst_cl_readout_publish(GstCLReadout *readout, const GstCLJob *job, GstCLReadout levels);

gint gst_cl_readout_get(GstCLReadout *readout, GstElement *element, guint index);

/* Keeps the levels, but lets go of the device. */
void gst_cl_readout_detach(GstCLReadout *readout, GstElement *element);

/* Adds a read-only level, which is -1 when there is none. */
void gst_cl_add_readout_property(GstCLFilterClass *klass, const char *name, const char *nick,
                                 const char *blurb, void (*read)(GstElement *, GValue *));
