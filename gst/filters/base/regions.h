/* SPDX-License-Identifier: MIT */
/* The boxes that metas put on a frame: regions of interest, and the detections in the analytics
 * meta of GStreamer 1.24 and later. Thread safety: any thread. */
#pragma once

#include <clprim/redact.h>
#include <gst/video/video.h>

/* The type of clmotion's regions, and of the one that it puts on a picture in which it cannot tell
 * what moves. */
#define GST_CL_MOTION_REGION "motion"
#define GST_CL_UNKNOWN_MOTION_REGION "motion-unknown"

/* Detectors store a corner that is outside the frame as it is, though the fields are unsigned. */
static inline ClpArea gst_cl_area_of_region(const GstVideoRegionOfInterestMeta *region) {
  return (ClpArea){(gint)region->x, (gint)region->y, region->w, region->h};
}

/* Whether this GStreamer has analytics metas that this build cannot read. */
gboolean gst_cl_misses_detections(void);

/* Appends the ClpAreas whose type is one of `types`, or all if that is NULL. Fails if the buffer
 * has detections that this build cannot read. */
gboolean gst_cl_find_regions(GstBuffer *buffer, const char *const *types, GArray *areas,
                             GError **error);

/* FALSE if nothing of the area is left. */
typedef gboolean (*GstCLMoveAreaFunc)(gconstpointer data, ClpArea *area);

/* Whether it is an analytics meta that this build can read. */
gboolean gst_cl_is_detections(const GstMeta *meta);

/* Whether such a meta has more than gst_cl_move_detections() keeps, such as a mask. */
gboolean gst_cl_detections_have_more(GstMeta *meta);

/* Gives `output` the boxes of such a meta, moved and upright, with its classes, tracks and their
 * relations. GStreamer's own transform cannot crop or turn before 1.28, and rounds boxes down. */
void gst_cl_move_detections(GstMeta *meta, GstBuffer *output, GstCLMoveAreaFunc move,
                            gconstpointer data);

/* Whether `types` has it, in any case. NULL has all. */
gboolean gst_cl_is_wanted_type(const char *const *types, GQuark type);
