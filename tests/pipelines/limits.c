/* SPDX-License-Identifier: MIT */
/* Every text property has a limit, and every sensible value is within it. */
#include "pipeline.h"

#define TOO_LONG (3 << 20)

static void set_too_long(GstElement *element, const GParamSpec *spec) {
  g_autofree char *text = g_strnfill(TOO_LONG, '1');
  g_autoptr(GstStructure) structure = gst_structure_new("params", "a", G_TYPE_STRING, text, NULL);
  g_object_set(element, spec->name, G_IS_PARAM_SPEC_STRING(spec) ? (gpointer)text : structure,
               NULL);
}

static void check_limit(const char *factory, const GParamSpec *spec) {
  g_autofree char *words = g_strdup_printf("%s: the text is longer than the limit", spec->name);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s name=filter", factory);
  set_too_long(pipeline_element(pipeline, "filter"), spec);
  g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
  fail_unless(g_strv_length(warnings) == 1 && strstr(warnings[0], words), "%s", words);

  pipeline_set_state(pipeline, GST_STATE_NULL);
  set_too_long(pipeline_element(pipeline, "filter"), spec);
  fail_unless(gst_element_set_state(pipeline->bin, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  pipeline_expect_error(pipeline, words);
}

GST_START_TEST(a_huge_text_is_refused_unread) {
  GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "clfilters");
  guint checked = 0;
  for (GList *link = features; link; link = link->next) {
    g_autoptr(GstElement) element = gst_element_factory_create(link->data, NULL);
    guint count;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
    for (guint i = 0; i < count; i++) {
      GType type = specs[i]->value_type;
      if (specs[i]->owner_type == G_OBJECT_TYPE(element) && (specs[i]->flags & G_PARAM_WRITABLE) &&
          (type == G_TYPE_STRING || type == GST_TYPE_STRUCTURE)) {
        check_limit(GST_OBJECT_NAME(link->data), specs[i]);
        checked++;
      }
    }
  }
  gst_plugin_feature_list_free(features);
  fail_unless(checked >= 8);
}
GST_END_TEST

GST_START_TEST(a_point_for_every_level_loads) {
  g_autoptr(GString) points = g_string_new(NULL);
  for (guint level = 0; level <= G_MAXUINT16; level++)
    g_string_append_printf(points, "%s %05u : %05u\r\n", level ? "," : "", level, level ^ 0x5555);
  g_autoptr(Pipeline) pipeline = pipeline_around("cllut name=filter");
  g_object_set(pipeline_element(pipeline, "filter"), "points", points->str, NULL);
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 64, 8, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) output = pipeline_process(pipeline, input);
  for (gsize i = 0; i < test_component_size(input->components); i++)
    fail_unless_equals_int(output->components->samples[i], input->components->samples[i] ^ 0x5555);
}
GST_END_TEST

static Suite *limits_suite(void) {
  Suite *suite = suite_create("limits");
  TCase *tcase = add_pipeline_case(suite, "limits");
  tcase_add_test(tcase, a_huge_text_is_refused_unread);
  tcase_add_test(tcase, a_point_for_every_level_loads);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, limits_suite);
}
