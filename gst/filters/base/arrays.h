/* SPDX-License-Identifier: MIT */
/* Fills the GstValueArrays that messages carry. */
#pragma once

#include <gst/gst.h>

void gst_cl_append_uint(GValue *array, guint number);
void gst_cl_append_uint64(GValue *array, guint64 number);
void gst_cl_append_double(GValue *array, double number);
