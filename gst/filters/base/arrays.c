/* SPDX-License-Identifier: MIT */
#include "arrays.h"

void gst_cl_append_uint(GValue *array, guint number) {
  GValue value = G_VALUE_INIT;
  g_value_set_uint(g_value_init(&value, G_TYPE_UINT), number);
  gst_value_array_append_and_take_value(array, &value);
}

void gst_cl_append_uint64(GValue *array, guint64 number) {
  GValue value = G_VALUE_INIT;
  g_value_set_uint64(g_value_init(&value, G_TYPE_UINT64), number);
  gst_value_array_append_and_take_value(array, &value);
}

void gst_cl_append_double(GValue *array, double number) {
  GValue value = G_VALUE_INIT;
  g_value_set_double(g_value_init(&value, G_TYPE_DOUBLE), number);
  gst_value_array_append_and_take_value(array, &value);
}
