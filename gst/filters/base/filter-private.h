/* SPDX-License-Identifier: MIT */
/* What the two halves of the base class, filter.c and stream.c, share. */
#pragma once

#include "filter.h"
#include "gst/cl/sharing.h"

#define FRAMES_IN_FLIGHT 3

/* What becomes of the output, by who is downstream. */
typedef enum {
  DELIVER_TO_HOST,
  DELIVER_ON_DEVICE,
  DELIVER_DEFERRED,
} Delivery;

typedef struct {
  GstCLSettings settings;
  GstCLOffers offers;

  /* Written under the object lock, by the state change or the streaming thread. */
  char *device;
  GstCLContext *context;
  GstAllocator *allocator;
  GstVideoInfo in_info, out_info;
  gboolean negotiated;

  /* The streaming thread's. */
  gboolean fuses, caps_are_new, adds_video_meta, build_failed;
  Delivery delivery;
  ClpEvent *in_flight[FRAMES_IN_FLIGHT];
  guint next_in_flight;
} GstCLFilterPrivate;

GstCLFilterPrivate *gst_cl_filter_private(gpointer filter);
void gst_cl_filter_post_error(gpointer filter, const GError *error);

static inline GstCLFilterClass *class_of(gpointer filter) {
  return (GstCLFilterClass *)G_OBJECT_GET_CLASS(filter);
}

static inline void reset(gpointer filter, GstCLReset reason) {
  if (class_of(filter)->reset)
    class_of(filter)->reset(filter, reason);
}

/* Sets the methods for negotiation, buffers and events. */
void gst_cl_stream_install(GstBaseTransformClass *transform_class);

/* The transform_ip() of GST_CL_OUTPUT_INPUT. */
GstFlowReturn gst_cl_stream_inspect(GstBaseTransform *transform, GstBuffer *buffer);
