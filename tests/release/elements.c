/* SPDX-License-Identifier: MIT */
/* No released element, property, enum value or format goes or changes. Descriptions may. The fields
 * of messages and metas need frames, so results.c holds those. */
#include "baseline.h"

static char *describe_value(const GValue *value) {
  if (G_VALUE_HOLDS_STRING(value) || G_VALUE_HOLDS_BOXED(value))
    if (!g_value_peek_pointer(value))
      return g_strdup("none");
  return gst_value_serialize(value);
}

static char *describe_range(GParamSpec *spec) {
#define RANGE_OF(TYPE, format)                                                                     \
  if (G_IS_PARAM_SPEC_##TYPE(spec))                                                                \
  return g_strdup_printf(" from %" format " to %" format, G_PARAM_SPEC_##TYPE(spec)->minimum,      \
                         G_PARAM_SPEC_##TYPE(spec)->maximum)
  RANGE_OF(INT, "d");
  RANGE_OF(UINT, "u");
  RANGE_OF(INT64, G_GINT64_FORMAT);
  RANGE_OF(UINT64, G_GUINT64_FORMAT);
  RANGE_OF(FLOAT, ".9g");
  RANGE_OF(DOUBLE, ".17g");
  return g_strdup("");
}

static void note_property(const char *name, GObject *element, GParamSpec *spec) {
  static const struct {
    guint flag;
    const char *name;
  } flags[] = {
      {G_PARAM_READABLE, "readable"},
      {G_PARAM_WRITABLE, "writable"},
      {GST_PARAM_CONTROLLABLE, "controllable"},
      {GST_PARAM_MUTABLE_READY, "mutable-ready"},
      {GST_PARAM_MUTABLE_PAUSED, "mutable-paused"},
      {GST_PARAM_MUTABLE_PLAYING, "mutable-playing"},
  };
  g_auto(GValue) first = G_VALUE_INIT;
  g_object_get_property(element, spec->name, &first);
  g_autofree char *starts = describe_value(&first);
  g_autofree char *declared = describe_value(g_param_spec_get_default_value(spec));
  g_autofree char *range = describe_range(spec);
  baseline_note(name, spec->name, "%s%s, default %s, starts as %s", g_type_name(spec->value_type),
                range, declared, starts);

  g_autofree char *flags_fact = g_strconcat(spec->name, " flags", NULL);
  for (guint i = 0; i < G_N_ELEMENTS(flags); i++)
    if (spec->flags & flags[i].flag)
      baseline_note_among(name, flags_fact, flags[i].name);

  g_autofree char *values_fact = g_strconcat(spec->name, " values", NULL);
  const GEnumClass *type = G_IS_PARAM_SPEC_ENUM(spec) ? G_PARAM_SPEC_ENUM(spec)->enum_class : NULL;
  for (guint i = 0; type && i < type->n_values; i++) {
    g_autofree char *value =
        g_strdup_printf("%s=%d", type->values[i].value_nick, type->values[i].value);
    baseline_note_among(name, values_fact, value);
  }
}

/* All but the format, which is what may grow. */
static char *describe_caps(const char *pad, GstCaps *caps, guint index) {
  static const char *const fields[] = {"width", "height", "framerate", "interlace-mode"};
  const GstStructure *structure = gst_caps_get_structure(caps, index);
  g_autofree char *features = gst_caps_features_to_string(gst_caps_get_features(caps, index));
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s %s(%s)", pad, gst_structure_get_name(structure), features);
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++) {
    const GValue *value = gst_structure_get_value(structure, fields[i]);
    g_autofree char *limits = value ? gst_value_serialize(value) : NULL;
    if (limits) /* a key cannot hold brackets */
      g_string_append_printf(text, " %s %s", fields[i], g_strdelimit(limits, "[]", '|'));
  }
  return g_string_free(text, FALSE);
}

static void note_pad(const char *name, GstPadTemplate *pad) {
  g_autoptr(GstCaps) caps = gst_pad_template_get_caps(pad);
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(caps, i), "format");
    g_autofree char *fact = describe_caps(pad->name_template, caps, i);
    if (!formats || G_VALUE_HOLDS_STRING(formats))
      baseline_note_among(name, fact, formats ? g_value_get_string(formats) : "any");
    else
      for (guint f = 0; f < gst_value_list_get_size(formats); f++)
        baseline_note_among(name, fact, g_value_get_string(gst_value_list_get_value(formats, f)));
  }
}

static void note_element(GstElementFactory *factory) {
  const char *name = GST_OBJECT_NAME(factory);
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_create(factory, NULL));
  baseline_note(name, "type", "%s", G_OBJECT_TYPE_NAME(element));
  baseline_note(name, "rank", "%u", gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(factory)));

  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &n_specs);
  for (guint i = 0; i < n_specs; i++)
    if (specs[i]->owner_type != GST_TYPE_OBJECT)
      note_property(name, G_OBJECT(element), specs[i]);
  for (const GList *pad = gst_element_get_pad_template_list(element); pad; pad = pad->next)
    note_pad(name, pad->data);
}

GST_START_TEST(the_released_elements_are_unchanged) {
  GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "clfilters");
  features = g_list_sort(features, gst_plugin_feature_rank_compare_func);
  for (GList *feature = features; feature; feature = feature->next)
    if (GST_IS_ELEMENT_FACTORY(feature->data))
      note_element(feature->data);
  gst_plugin_feature_list_free(features);
  baseline_check(NULL);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("release-elements");
  g_unsetenv("GST_CL_DEVICE"); /* it is the default of `device` */
  baseline_open("elements");
  tcase_add_test(test_add_case(suite, "elements"), the_released_elements_are_unchanged);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
