/* SPDX-License-Identifier: MIT */
/* What the elements that measure their frames share: channels, region, smoothing and freeze. */
#pragma once

#include "filter.h"

typedef struct {
  ClpChannels channels;
  ClpRect roi;
  gdouble smoothing;
  gboolean freeze;
} GstCLMeasuring;

/* Add the properties for the GstCLMeasuring at `offset` in the settings. */
void gst_cl_add_channels_property(GstCLFilterClass *klass, gsize offset);
void gst_cl_add_roi_properties(GstCLFilterClass *klass, gsize offset);
void gst_cl_add_smoothing_properties(GstCLFilterClass *klass, gsize offset);
void gst_cl_add_measuring_properties(GstCLFilterClass *klass, gsize offset);

/* Warns of a choice that seldom suits the format. */
void gst_cl_check_channels(const GstCLJob *job, ClpChannels channels);

/* The part of the frame to measure: `roi` within the visible part. One outside that warns, unless
 * `*warned` says it already has. */
ClpRect gst_cl_clip_roi(const GstCLJob *job, const ClpRect *roi, gboolean *warned);

/* Makes a channel's mapping: a table, or whatever the element makes tables from. */
typedef gpointer (*GstCLMappingFunc)(const GstCLJob *job, const ClpMeasurement *measurement,
                                     GError **error);

/* The same from the luma's pixels. `measurement` has no histogram. */
typedef gpointer (*GstCLShortcutFunc)(const GstCLJob *job, const ClpRaster *luma,
                                      const ClpMeasurement *measurement, GError **error);

/* Each channel's mapping, from frame to frame. Start from {.make, .release}. */
typedef struct {
  GstCLMappingFunc make;
  GDestroyNotify release;
  GstCLShortcutFunc shortcut; /* while it is set, it stands in for `make` where it can */
  gpointer mapping[CLP_MAX_COLOURS];
  ClpHistory history[CLP_MAX_COLOURS];
  ClpChannels channels;
  gboolean warned;
} GstCLTracker;

/* Brings `mapping` up to date. While it is frozen, nothing is measured. */
gboolean gst_cl_tracker_update(GstCLTracker *tracker, GstCLJob *job,
                               const GstCLMeasuring *measuring, GError **error);

/* For mappings that are tables: updates them and makes the job's output. */
gboolean gst_cl_tracker_apply(GstCLTracker *tracker, GstCLJob *job, const GstCLMeasuring *measuring,
                              GError **error);

void gst_cl_tracker_reset(GstCLTracker *tracker, GstCLReset reason);
