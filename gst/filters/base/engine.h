/* SPDX-License-Identifier: MIT */
/* What any OpenCL element needs, whatever its pads: a context, settings, pacing and a way to
 * report. A base class embeds one. Thread safety: as each part says. */
#pragma once

#include "gst/cl/memory-private.h"
#include "gst/cl/sharing.h"
#include "settings.h"

#define GST_CL_FRAMES_IN_FLIGHT 3

/* So many frames count as one if they never leave a GPU, where queued ones share their storage. */
#define GST_CL_FRAMES_TO_A_MARK 8

typedef struct {
  GstElement *element;
  GstCLSettings settings;
  GstCLOffers offers;

  /* Written under the element's object lock, and only while no frame is under way. */
  char *device;
  GstCLContext *context;
  GstAllocator *allocator;
  gboolean fuses;

  /* The streaming thread's. */
  ClpPass pass, rehearsal;
  gboolean compiling; /* a progress message has said so, and none has yet said that it is over */
  char *last_error;   /* posted, with no success since */
  ClpEvent *in_flight[GST_CL_FRAMES_IN_FLIGHT];
  guint next_in_flight, unmarked_frames;
} GstCLEngine;

void gst_cl_engine_init(GstCLEngine *engine, GstElement *element, const GstCLSchema *schema);
void gst_cl_engine_clear(GstCLEngine *engine);

/* `device` and `device-name`. */
void gst_cl_engine_install_properties(GObjectClass *object_class);
void gst_cl_engine_set_device(GstCLEngine *engine, const GValue *value);
void gst_cl_engine_get_property(GstCLEngine *engine, guint id, GValue *value);

/* Checks the settings and finds a context, or posts why it cannot. */
gboolean gst_cl_engine_start(GstCLEngine *engine);
void gst_cl_engine_stop(GstCLEngine *engine);

/* Any thread. TRUE if `query` asked for the context and has been given it. */
gboolean gst_cl_engine_answer(GstCLEngine *engine, GstQuery *query);

/* Any thread. NULL unless started. */
GstCLContext *gst_cl_engine_ref_context(GstCLEngine *engine);
GstAllocator *gst_cl_engine_ref_allocator(GstCLEngine *engine);

/* The rest is for the streaming thread. */

/* Whether its device is only the default, which nobody chose. */
gboolean gst_cl_engine_may_move(GstCLEngine *engine);

/* Goes on with a context on `device`, or if there can be none, warns and stays. Nothing of the old
 * context may be in use. */
void gst_cl_engine_move(GstCLEngine *engine, const char *device);

/* Ends a piece of work with `pass` or `rehearsal`, which failed if `error` is not NULL. Returns
 * whether it went well. */
gboolean gst_cl_engine_conclude(GstCLEngine *engine, const GError *error);

/* Waits until few enough frames are in flight. Nothing else stops a pipeline that never maps its
 * frames from queueing without end. */
gboolean gst_cl_engine_keep_pace(GstCLEngine *engine, GError **error);

/* For the end of the stream: work that fails then has no later frame to be reported at. */
void gst_cl_engine_drain(GstCLEngine *engine);
