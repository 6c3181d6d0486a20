/* SPDX-License-Identifier: MIT */
/* What the files of the base class share. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "chain.h"
#include "engine.h"
#include "foreign.h"
#include "gst/cl/destination.h"

/* What a rehearsal gave, for the next element to rehearse with. */
typedef struct {
  ClpDeferred frame;
  gboolean is_deferred; /* it is still to be rendered, unless the chain goes on */
} GstCLRehearsed;

typedef struct {
  GstCLEngine engine;
  gint keeps_input; /* atomic: what it did with the last frame */

  /* Written under the object lock, by the state change or the streaming thread. */
  GstCaps *in_caps, *out_caps; /* NULL until negotiated */
  GstCLContent in, out;
  GstCLRehearsed rehearsed[2]; /* progressive and interlaced, as far as the caps allow each */
  GstCLMove move;

  /* The streaming thread's. */
  gboolean changed, follows_on; /* for the next job */
  gboolean same_content, converts;
  gboolean had_good_frame, is_dropping; /* since the caps */
  GHashTable *warned;                   /* the texts of gst_cl_job_warn_once() */
  guint bits;                           /* of the last job's input, if `bits` lowered them, or 0 */
  ClpTable *clamp;                      /* to those bits */
  GstCLReach reach;
  GstCLDestination destination;
  gboolean leaves_on_device, takes_video_meta; /* by downstream's wish */
  GstCLInput input;                            /* these two are the frame under way */
  GstCLJob job;
} GstCLFilterPrivate;

GstCLFilterPrivate *gst_cl_filter_private(gpointer filter);

static inline GstCLFilterClass *class_of(gpointer filter) {
  return (GstCLFilterClass *)G_OBJECT_GET_CLASS(filter);
}

static inline gboolean only_inspects(gpointer filter) {
  return class_of(filter)->only_inspects && class_of(filter)->only_inspects(filter);
}

static inline void reset(gpointer filter, GstCLReset reason) {
  gst_cl_filter_private(filter)->follows_on = FALSE;
  if (class_of(filter)->reset)
    class_of(filter)->reset(filter, reason);
}

/* negotiation.c: caps, allocation and the rehearsal. */
void gst_cl_negotiation_install(GstCLFilterClass *klass);
void gst_cl_negotiation_forget(GstBaseTransform *transform);

/* Before the first caps: moves to the neighbours' GPU, unless somebody chose the device. */
void gst_cl_negotiation_follow_neighbours(GstBaseTransform *transform);

/* Amends the answer to a caps query. */
void gst_cl_negotiation_amend_caps(GstBaseTransform *transform, GstQuery *answered);

/* Has the output negotiated again before the next frame. */
void gst_cl_negotiation_renew(GstBaseTransform *transform);

/* For a frame with which the element starts or stops passing buffers through. */
void gst_cl_negotiation_switch_memory(GstBaseTransform *transform);

/* stream.c: buffers and events. */
void gst_cl_stream_install(GstBaseTransformClass *transform_class);

/* Sets up `job` for `input`, which is a rehearsal's if it has no buffer. */
void gst_cl_stream_begin_job(GstCLFilter *filter, const GstCLInput *input);
gboolean gst_cl_stream_process(GstCLFilter *filter, GError **error);
