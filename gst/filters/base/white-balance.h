/* SPDX-License-Identifier: MIT */
/* What the elements with a white balance share. */
#pragma once

#include "common/ops/raw/gains.h"
#include "measuring.h"
#include "readout.h"

typedef enum {
  GST_CL_WHITE_BALANCE_MANUAL,
  GST_CL_WHITE_BALANCE_AUTO,
} GstCLWhiteBalanceMode;

typedef struct {
  GstCLWhiteBalanceMode mode;
  gdouble red_gain, blue_gain;
  GstCLMeasuring measuring;
} GstCLWhiteBalance;

/* The gains from frame to frame. Start from GST_CL_GAINS_NONE. */
typedef struct {
  ClpBuffer *measured;
  GstCLReadout current;
  gboolean warned;
} GstCLGains;

#define GST_CL_GAINS_NONE ((GstCLGains){.current = GST_CL_READOUT_NONE})

GParamSpec *gst_cl_gain_param(const char *name, const char *nick, const char *blurb);

/* Adds the properties for the GstCLWhiteBalance at `offset` in the settings. The two functions
 * call gst_cl_gains_read(). */
void gst_cl_add_white_balance_properties(GstCLFilterClass *klass, gsize offset,
                                         void (*read_red)(GstElement *, GValue *),
                                         void (*read_blue)(GstElement *, GValue *));

/* This frame's gains, which hold until the next call. `mosaic` is NULL for colour video. */
gboolean gst_cl_gains_update(GstCLGains *gains, GstCLJob *job, const GstCLWhiteBalance *settings,
                             const ClpMosaic *mosaic, ClpGains *result, GError **error);

/* Red's (0) or blue's (1) for the last frame. Any thread. */
void gst_cl_gains_read(GstCLGains *gains, GstElement *element, guint index, GValue *value);

/* For GST_CL_RESET_ALL. */
void gst_cl_gains_clear(GstCLGains *gains, GstElement *element);
