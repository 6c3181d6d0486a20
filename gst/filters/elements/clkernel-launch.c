/* SPDX-License-Identifier: MIT */
/* Lets a launch line say `params=gain=0.5`.
 *
 * Applications set `params` as a GstStructure, so that must stay its type, and GStreamer parses
 * none without a name. But a launch line's values are parsed for the class that the factory holds,
 * before there is an element. So the factory holds this subclass, whose `params` has a type with a
 * parser of its own, and which constructs a plain GstCLKernel. */
#include <gst/gst.h>
#include <string.h>

GType gst_cl_kernel_get_type(void);
GType gst_cl_kernel_launch_get_type(void);

static gboolean parse_params(GValue *value, const char *text) {
  g_auto(GValue) structure = G_VALUE_INIT;
  gboolean has_name = text[strcspn(text, ",=")] != '=';
  g_autofree char *named = g_strconcat(has_name ? "" : "params,", text, NULL);
  if (!gst_value_deserialize(g_value_init(&structure, GST_TYPE_STRUCTURE), named))
    return FALSE;
  g_value_set_boxed(value, g_value_get_boxed(&structure));
  return TRUE;
}

static void copy_structure(const GValue *from, GValue *to) {
  g_value_set_boxed(to, g_value_get_boxed(from));
}

/* A GstStructure by another name. */
static GType register_params(void) {
  static GstValueTable table = {.deserialize = parse_params};
  table.type = g_boxed_type_register_static("GstCLKernelParams", (GBoxedCopyFunc)gst_structure_copy,
                                            (GBoxedFreeFunc)gst_structure_free);
  gst_value_register(&table);
  g_value_register_transform_func(GST_TYPE_STRUCTURE, table.type, copy_structure);
  return table.type;
}

static GObject *construct(G_GNUC_UNUSED GType type, guint count, GObjectConstructParam *params) {
  GObject *element = g_object_new(gst_cl_kernel_get_type(), NULL);
  for (guint i = 0; i < count; i++)
    if (!g_param_value_defaults(params[i].pspec, params[i].value))
      g_object_set_property(element, params[i].pspec->name, params[i].value);
  return element;
}

static void set_params(GObject *element, G_GNUC_UNUSED guint id, const GValue *value,
                       GParamSpec *pspec) {
  g_object_set(element, pspec->name, g_value_get_boxed(value), NULL);
}

static void class_init(gpointer klass, G_GNUC_UNUSED gpointer data) {
  GObjectClass *object_class = klass;
  object_class->constructor = construct;
  object_class->set_property = set_params;
  g_object_class_install_property(object_class, 1,
                                  g_param_spec_boxed("params", NULL, NULL, register_params(),
                                                     G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));
}

/* For the plugin's registration, which happens once. */
GType gst_cl_kernel_launch_get_type(void) {
  GTypeQuery parent;
  g_type_query(gst_cl_kernel_get_type(), &parent);
  return g_type_register_static_simple(parent.type, "GstCLKernelLaunch", parent.class_size,
                                       class_init, parent.instance_size, NULL, 0);
}
