/* SPDX-License-Identifier: MIT */
/* A message can have thousands of numbers, and g_value_init() would take a third of its time. */
#include "arrays.h"

void gst_cl_append_uint(GValue *array, guint number) {
  gst_value_array_append_and_take_value(array, &(GValue){G_TYPE_UINT, {{.v_uint = number}}});
}

void gst_cl_append_uint64(GValue *array, guint64 number) {
  gst_value_array_append_and_take_value(array, &(GValue){G_TYPE_UINT64, {{.v_uint64 = number}}});
}

void gst_cl_append_double(GValue *array, double number) {
  gst_value_array_append_and_take_value(array, &(GValue){G_TYPE_DOUBLE, {{.v_double = number}}});
}
