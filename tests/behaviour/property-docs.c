/* SPDX-License-Identifier: MIT */
/* Keeps the property tables in docs/ true to the elements, in both directions. */
#include "test-support.h"

#define REGION "roi-x roi-y roi-width roi-height"

typedef struct {
  const char *element;
  const char *page, *heading; /* no heading is the whole page */
  gboolean has_channels;
  const char *measuring; /* which properties of the "Measuring" table it has */
} Manual;

static const Manual manuals[] = {
    {"clthreshold", "elements.md", "## clthreshold", TRUE, REGION " smoothing freeze"},
    {"clhisteq", "elements.md", "## clhisteq", TRUE, REGION " smoothing freeze"},
    {"cllevels", "elements.md", "## cllevels", TRUE, REGION " smoothing freeze"},
    {"clclahe", "elements.md", "## clclahe", TRUE, ""},
    {"clcolormap", "elements.md", "## clcolormap", FALSE, ""},
    {"clstats", "elements.md", "## clstats", FALSE, REGION},
    {"cllut", "cllut.md", NULL, FALSE, ""},
    {"clkernel", "clkernel.md", NULL, FALSE, ""},
};

static char *page_path(const char *page) {
  const char *source = g_getenv("CLFILTERS_SOURCE_DIR");
  return g_build_filename(source ? source : ".", "docs", page, NULL);
}

/* From a heading to the next one of any level. */
static char *read_section(const char *page, const char *heading) {
  g_autofree char *path = page_path(page);
  g_autofree char *text = NULL;
  fail_unless(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
  if (!heading)
    return g_steal_pointer(&text);

  g_autofree char *line = g_strdup_printf("\n%s\n", heading);
  const char *start = strstr(text, line);
  fail_unless(start != NULL, "%s has no \"%s\"", page, heading);
  const char *end = strstr(start + 1, "\n#");
  return end ? g_strndup(start, end - start) : g_strdup(start);
}

/* The words that stand between backticks. */
static GStrv quoted_words(const char *text) {
  g_auto(GStrv) pieces = g_strsplit(text, "`", -1);
  GPtrArray *words = g_ptr_array_new();
  for (guint i = 1; i < g_strv_length(pieces); i += 2)
    g_ptr_array_add(words, g_strdup(pieces[i]));
  g_ptr_array_add(words, NULL);
  return (GStrv)g_ptr_array_free(words, FALSE);
}

/* The rows, as cells from index 1 on, of the tables whose header starts with `first_cell`. */
static GPtrArray *table_rows(const char *section, const char *first_cell) {
  g_auto(GStrv) lines = g_strsplit(section, "\n", -1);
  g_autofree char *header = g_strdup_printf("| %s |", first_cell);
  GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  gboolean inside = FALSE;

  for (char **line = lines; *line; line++) {
    if (line == lines || *line[-1] != '|')
      inside = g_str_has_prefix(*line, header);
    else if (inside && g_str_has_prefix(*line, "| `"))
      g_ptr_array_add(rows, g_strsplit(*line, "|", -1));
  }
  return rows;
}

static void check_default(GObject *element, GParamSpec *spec, const char *cell) {
  g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(cell), "`", ' '));
  g_auto(GValue) documented = G_VALUE_INIT;
  g_auto(GValue) actual = G_VALUE_INIT;

  /* Read-only, or set by the environment. */
  if (!*bare || *bare == '$')
    return;
  g_value_init(&documented, spec->value_type);
  if (!g_str_equal(bare, "none") && !g_str_equal(bare, "identity"))
    fail_unless(gst_value_deserialize(&documented, bare), "%s cannot be %s", spec->name, bare);

  g_object_get_property(element, spec->name, &actual);
  fail_unless(g_param_values_cmp(spec, &actual, &documented) == 0, "%s of %s does not start as %s",
              spec->name, G_OBJECT_TYPE_NAME(element), bare);
  fail_unless(g_param_value_defaults(spec, &documented),
              "%s of %s declares a default other than %s", spec->name, G_OBJECT_TYPE_NAME(element),
              bare);
}

/* The values are listed in the property's row, or else in a table of their own. */
static void check_nicks(GParamSpec *spec, const char *meaning, const char *section) {
  const GEnumClass *values = G_PARAM_SPEC_ENUM(spec)->enum_class;
  g_autoptr(GString) list = g_string_new(meaning);

  if (!strchr(meaning, '`')) {
    g_autofree char *first_cell = g_strdup_printf("`%s`", spec->name);
    g_autoptr(GPtrArray) rows = table_rows(section, first_cell);
    for (guint i = 0; i < rows->len; i++)
      g_string_append(list, ((GStrv)rows->pdata[i])[1]);
  }

  g_auto(GStrv) nicks = quoted_words(list->str);
  for (guint i = 0; i < values->n_values; i++)
    fail_unless(g_strv_contains((const char *const *)nicks, values->values[i].value_nick),
                "the docs lack %s=%s", spec->name, values->values[i].value_nick);
  fail_unless(g_strv_length(nicks) == values->n_values, "the docs give %s a value that it lacks",
              spec->name);
}

static void check_flags(const Manual *manual, GParamSpec *spec, const char *meaning) {
  const gboolean writable = (spec->flags & G_PARAM_WRITABLE) != 0;
  const gboolean numeric = g_value_type_transformable(spec->value_type, G_TYPE_DOUBLE);

  fail_unless(writable == !strstr(meaning, "read-only"), "%s: is it read-only?", spec->name);
  if (!writable || g_str_equal(spec->name, "device"))
    return;
  fail_unless(spec->flags & GST_PARAM_MUTABLE_PLAYING, "%s of %s cannot change while playing",
              spec->name, manual->element);
  if (numeric && !g_str_equal(manual->element, "clstats"))
    fail_unless(spec->flags & GST_PARAM_CONTROLLABLE, "%s of %s takes no controller", spec->name,
                manual->element);
}

typedef struct {
  const Manual *manual;
  GObject *element;
  GHashTable *documented; /* a set of GParamSpec */
} Audit;

static void check_section(const Audit *audit, const char *page, const char *heading,
                          const char *only) {
  g_autofree char *section = read_section(page, heading);
  g_autoptr(GPtrArray) rows = table_rows(section, "property");

  for (guint i = 0; i < rows->len; i++) {
    GStrv cells = rows->pdata[i];
    fail_unless_equals_int(g_strv_length(cells), 5);
    g_auto(GStrv) names = quoted_words(cells[1]);
    for (char **name = names; *name; name++) {
      if (only && !strstr(only, *name))
        continue;
      GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(audit->element), *name);
      fail_unless(spec != NULL, "%s has no property %s", audit->manual->element, *name);
      g_hash_table_add(audit->documented, spec);
      check_default(audit->element, spec, cells[3]);
      check_flags(audit->manual, spec, cells[2]);
      if (G_IS_PARAM_SPEC_ENUM(spec))
        check_nicks(spec, cells[2], section);
    }
  }
}

GST_START_TEST(tables_match_the_properties) {
  const Manual *manual = &manuals[__i__];
  g_autoptr(GstElement) element = gst_element_factory_make(manual->element, NULL);
  g_autoptr(GHashTable) documented = g_hash_table_new(NULL, NULL);
  const Audit audit = {manual, G_OBJECT(element), documented};

  fail_unless(element != NULL, "there is no %s", manual->element);
  check_section(&audit, "elements.md", "## Rules for every element", NULL);
  check_section(&audit, "elements.md", "### Channels", manual->has_channels ? NULL : "");
  check_section(&audit, "elements.md", "### Measuring", manual->measuring);
  check_section(&audit, manual->page, manual->heading, NULL);

  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &n_specs);
  const GType base_transform = g_type_from_name("GstBaseTransform");
  for (guint i = 0; i < n_specs; i++)
    fail_unless(g_type_is_a(base_transform, specs[i]->owner_type) ||
                    g_hash_table_contains(documented, specs[i]),
                "the docs lack %s of %s", specs[i]->name, manual->element);
}
GST_END_TEST

GST_START_TEST(every_element_has_a_manual) {
  GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "clfilters");
  fail_unless_equals_int(g_list_length(features), G_N_ELEMENTS(manuals));
  gst_plugin_feature_list_free(features);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("property-docs");
  TCase *tcase = test_add_case(suite, "property-docs");
  g_autofree char *path = page_path("elements.md");

  tcase_add_test(tcase, every_element_has_a_manual);
  if (g_getenv("CLFILTERS_SOURCE_DIR") || g_file_test(path, G_FILE_TEST_EXISTS))
    tcase_add_loop_test(tcase, tables_match_the_properties, 0, G_N_ELEMENTS(manuals));
  else
    g_print("SKIP: CLFILTERS_SOURCE_DIR does not say where the docs are\n");
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
