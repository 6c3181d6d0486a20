/* SPDX-License-Identifier: MIT */
/* The launch lines in cases.txt give the pixels, messages and metas that the release gave.
 * An argument runs only the cases that contain it. */
#include "baseline.h"

#include <glib/gstdio.h>

static const char *only;

typedef struct {
  const char *name, *launch;
  int width, height;
  GstVideoFormat output_format;
  gboolean near, full_range, bt709, interlaced;
} Case;

static Case parse_case(const char *name) {
  const char *colon = strstr(name, ": ");
  fail_unless(colon != NULL, "no launch line in \"%s\"", name);
  Case parsed = {.name = name, .launch = colon + 2};
  g_autofree char *before = g_strndup(name, colon - name);
  g_auto(GStrv) words = g_strsplit(before, " ", -1);
  char *rest;
  parsed.width = (int)g_ascii_strtoll(words[0], &rest, 10);
  parsed.height = (int)g_ascii_strtoll(rest + 1, NULL, 10);

  for (char **word = words + 1; *word; word++) {
    if (g_str_equal(*word, "near"))
      parsed.near = TRUE;
    else if (g_str_equal(*word, "full-range"))
      parsed.full_range = TRUE;
    else if (g_str_equal(*word, "bt709"))
      parsed.bt709 = TRUE;
    else if (g_str_equal(*word, "interlaced"))
      parsed.interlaced = TRUE;
    else if (g_str_has_prefix(*word, "to-"))
      parsed.output_format = gst_video_format_from_string(*word + strlen("to-"));
    else
      ck_abort_msg("\"%s\" means nothing in \"%s\"", *word, name);
  }
  return parsed;
}

static TestImage *make_input(const Case *test, GstVideoFormat format, int frame) {
  static const TestContent contents[] = {TEST_CONTENT_NOISE, TEST_CONTENT_PHOTO,
                                         TEST_CONTENT_NARROW};
  TestImage *image = test->full_range ? test_image_new_full_range(format, test->width, test->height)
                                      : test_image_new(format, test->width, test->height);
  if (test->bt709)
    gst_video_colorimetry_from_string(&image->info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  if (test->interlaced)
    image->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  test_image_fill(image, contents[frame], frame + 1);
  return image;
}

/* Samples, and not the buffer's bytes, since padding holds nothing. */
static GArray *list_levels(const TestImage *image) {
  GArray *levels = g_array_new(FALSE, FALSE, sizeof(int));
  for (int c = 0; c < image->n_components; c++)
    for (gsize i = 0; i < test_component_size(&image->components[c]); i++)
      g_array_append_vals(levels, &(int){image->components[c].samples[i]}, 1);
  return levels;
}

/* With its type. The last digits of a double are not promised. */
static void append_value(GString *text, const GValue *value) {
  if (GST_VALUE_HOLDS_ARRAY(value)) {
    g_string_append_c(text, '<');
    for (guint i = 0; i < gst_value_array_get_size(value); i++) {
      g_string_append(text, i ? "," : "");
      append_value(text, gst_value_array_get_value(value, i));
    }
    g_string_append_c(text, '>');
  } else if (G_VALUE_HOLDS_DOUBLE(value)) {
    g_string_append_printf(text, "(gdouble)%.9g", g_value_get_double(value));
  } else {
    g_autofree char *plain = gst_value_serialize(value);
    g_string_append_printf(text, "(%s)%s", G_VALUE_TYPE_NAME(value), plain);
  }
}

static void note_value(const Case *test, const char *format, const char *owner, const char *field,
                       const GValue *value) {
  g_autofree char *fact = g_strjoin(" ", format, owner, field, NULL);
  g_autoptr(GString) text = g_string_new(NULL);
  append_value(text, value);
  baseline_note(test->name, fact, "%s", text->str);
}

static void note_fields(const Case *test, const char *format, const GstStructure *structure) {
  for (int i = 0; i < gst_structure_n_fields(structure); i++) {
    const char *field = gst_structure_nth_field_name(structure, i);
    note_value(test, format, gst_structure_get_name(structure), field,
               gst_structure_get_value(structure, field));
  }
}

/* What an application learns beside the pixels. */
static void note_reports(const Case *test, const char *format, TestRunner *runner,
                         GstBuffer *output) {
  GstMessage *message;
  while ((message = test_runner_take_message(runner, GST_MESSAGE_ELEMENT))) {
    note_fields(test, format, gst_message_get_structure(message));
    gst_message_unref(message);
  }
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(output, &state));)
    if (gst_meta_info_is_custom(meta->info))
      note_fields(test, format, gst_custom_meta_get_structure((GstCustomMeta *)meta));

  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(runner->element), &n_specs);
  for (guint i = 0; i < n_specs; i++) {
    if (!g_str_has_prefix(specs[i]->name, "current-"))
      continue;
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(runner->element), specs[i]->name, &value);
    note_value(test, format, "property", specs[i]->name, &value);
  }
}

/* Three frames in a row show smoothing too. Stored levels are bulky, so `near` has one. */
static void run_case(const Case *test, const char *format) {
  g_autoptr(TestRunner) runner = test_runner_new("%s", test->launch);
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  g_autoptr(GstBuffer) output = NULL;
  g_autofree char *fact = g_strconcat(format, " pixels", NULL);
  runner->output_format = test->output_format;

  for (int frame = 0; frame < (test->near ? 1 : 3); frame++) {
    g_autoptr(TestImage) image = make_input(test, gst_video_format_from_string(format), frame);
    GstBuffer *input = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
    GST_BUFFER_PTS(input) = (frame + 1) * GST_SECOND;
    test_runner_set_info(runner, &image->info);
    gst_clear_buffer(&output);
    output = test_runner_process_buffer(runner, input);

    g_autoptr(TestImage) result = test_runner_read(runner, output);
    g_autoptr(GArray) levels = list_levels(result);
    g_checksum_update(checksum, (guchar *)levels->data, (gssize)(levels->len * sizeof(int)));
    if (test->near)
      baseline_note_near(test->name, fact, &g_array_index(levels, int, 0), levels->len);
  }
  if (!test->near)
    baseline_note(test->name, fact, "%s", g_checksum_get_string(checksum));
  note_reports(test, format, runner, output);
}

GST_START_TEST(launch_lines_give_the_released_results) {
  g_autofree char *text = NULL;
  fail_unless(g_file_get_contents("tests/release/cases.txt", &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_auto(GStrv) formats = NULL;

  for (char **line = lines; *line; line++) {
    if (g_ascii_isupper(**line)) {
      g_strfreev(formats);
      formats = g_strsplit(*line, " ", -1);
    } else if (g_ascii_isdigit(*g_strchug(*line)) && (!only || strstr(*line, only))) {
      const Case test = parse_case(*line);
      for (char **format = formats; format && *format; format++)
        run_case(&test, *format);
    }
  }
  baseline_check(only);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("release-results");
  baseline_open("results");
  test_runners_share_context();
  tcase_add_test(test_add_case(suite, "results"), launch_lines_give_the_released_results);
  return suite;
}

int main(int argc, char **argv) {
  only = argv[1];
  /* The cases name files from there. */
  if (g_chdir(test_source_folder()) != 0)
    g_error("there is no folder %s", test_source_folder());
  return test_run_suite(argc, argv, make_suite);
}
