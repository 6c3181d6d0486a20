/* SPDX-License-Identifier: MIT */
/* Keeps the property tables in docs/ true to the elements, in both directions. */
#include "subjects.h"
#include "test-support.h"

/* NULL if there is no such page. */
static char *read_page(const char *name) {
  g_autofree char *path = g_strdup_printf("%s/docs/%s.md", test_source_folder(), name);
  char *text;
  return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* From a second-level heading to the next, on whichever page has it. */
static char *read_section(const char *title) {
  g_autofree char *folder = g_build_filename(test_source_folder(), "docs", NULL);
  g_autofree char *heading = g_strdup_printf("\n## %s\n", title);
  g_autoptr(GDir) pages = g_dir_open(folder, 0, NULL);
  GString *sections = g_string_new(NULL);
  for (const char *file; (file = g_dir_read_name(pages));) {
    g_autofree char *name = g_strndup(file, strcspn(file, "."));
    g_autofree char *page = g_str_has_suffix(file, ".md") ? read_page(name) : NULL;
    const char *start = page ? strstr(page, heading) : NULL;
    const char *end = start ? strstr(start + 1, "\n## ") : NULL;
    if (start)
      g_string_append_len(sections, start, end ? end - start : -1);
  }
  fail_unless(sections->len > 0, "the docs have no section \"%s\"", title);
  return g_string_free(sections, FALSE);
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

static void check_flags(const char *element, GParamSpec *spec, const char *meaning) {
  const gboolean writable = (spec->flags & G_PARAM_WRITABLE) != 0;
  const gboolean numeric = g_value_type_transformable(spec->value_type, G_TYPE_DOUBLE);

  fail_unless(writable == !strstr(meaning, "read-only"), "%s: is it read-only?", spec->name);
  if (!writable || g_str_equal(spec->name, "device"))
    return;
  fail_unless(spec->flags & GST_PARAM_MUTABLE_PLAYING, "%s of %s cannot change while playing",
              spec->name, element);
  if (numeric && !g_str_equal(element, "clstats"))
    fail_unless(spec->flags & GST_PARAM_CONTROLLABLE, "%s of %s takes no controller", spec->name,
                element);
}

/* Adds the properties that the section's tables describe to `documented`. An element has all of its
 * own section's. Of the shared tables it takes the rows that it needs, and adds their names to
 * `shared_names`. */
static void check_section(GstElement *element, const char *section, GHashTable *documented,
                          GHashTable *shared_names) {
  const char *element_name = GST_OBJECT_NAME(gst_element_get_factory(element));
  g_autoptr(GPtrArray) rows = table_rows(section, "property");

  for (guint i = 0; i < rows->len; i++) {
    GStrv cells = rows->pdata[i];
    fail_unless_equals_int(g_strv_length(cells), 5);
    g_auto(GStrv) names = quoted_words(cells[1]);
    for (char **name = names; *name; name++) {
      GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), *name);
      if (shared_names && (!spec || g_hash_table_contains(documented, spec)))
        continue;
      fail_unless(spec != NULL, "%s has no property %s", element_name, *name);
      if (shared_names)
        g_hash_table_add(shared_names, g_strdup(*name));
      g_hash_table_add(documented, spec);
      check_default(G_OBJECT(element), spec, cells[3]);
      check_flags(element_name, spec, cells[2]);
      if (G_IS_PARAM_SPEC_ENUM(spec))
        check_nicks(spec, cells[2], section);
    }
  }
}

/* An element has a page of its name, or else a section. */
static void check_element(const char *name, const char *rules, GHashTable *shared_names) {
  g_autoptr(GstElement) element = gst_element_factory_make(name, NULL);
  g_autoptr(GHashTable) documented = g_hash_table_new(NULL, NULL);
  g_autofree char *own = read_page(name);
  if (!own)
    own = read_section(name);

  fail_unless(element != NULL, "there is no %s", name);
  check_section(element, own, documented, NULL);
  check_section(element, rules, documented, shared_names);

  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &n_specs);
  const GType base_transform = g_type_from_name("GstBaseTransform");
  for (guint i = 0; i < n_specs; i++)
    fail_unless(g_type_is_a(base_transform, specs[i]->owner_type) ||
                    g_hash_table_contains(documented, specs[i]),
                "the docs lack %s of %s", specs[i]->name, name);
}

GST_START_TEST(tables_match_the_properties) {
  g_autofree char *rules = read_page("rules");
  g_autoptr(GHashTable) shared_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (const char *const *name = element_names; *name; name++)
    check_element(*name, rules, shared_names);

  g_autoptr(GPtrArray) rows = table_rows(rules, "property");
  for (guint i = 0; i < rows->len; i++) {
    g_auto(GStrv) names = quoted_words(((GStrv)rows->pdata[i])[1]);
    for (char **name = names; *name; name++)
      fail_unless(g_hash_table_contains(shared_names, *name), "no element has %s", *name);
  }
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("property-docs");
  TCase *tcase = test_add_case(suite, "property-docs");
  g_autofree char *page = read_page("rules");

  if (g_getenv("CLFILTERS_SOURCE_DIR") || page)
    tcase_add_test(tcase, tables_match_the_properties);
  else
    g_print("SKIP: CLFILTERS_SOURCE_DIR does not say where the docs are\n");
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
