/* SPDX-License-Identifier: MIT */
#include "baseline.h"

#define NEAR " (within 1)"
#define AMONG " (at least)"

static char *path;
static GKeyFile *stored, *noted;

static gboolean is_renewing(void) {
  return g_getenv("CLFILTERS_RENEW_BASELINES") != NULL;
}

void baseline_open(const char *name) {
  g_autoptr(GError) error = NULL;
  path = g_strdup_printf("%s/tests/release/baseline/%s.ini", test_source_folder(), name);
  stored = g_key_file_new();
  noted = g_key_file_new();
  if (!is_renewing() && !g_key_file_load_from_file(stored, path, G_KEY_FILE_NONE, &error))
    g_error("%s: %s", path, error->message);
}

void baseline_note(const char *subject, const char *fact, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *value = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_key_file_set_string(noted, subject, fact, value);
}

void baseline_note_near(const char *subject, const char *fact, const int *levels, gsize count) {
  g_autofree char *key = g_strconcat(fact, NEAR, NULL);
  g_key_file_set_integer_list(noted, subject, key, (int *)levels, count);
}

void baseline_note_among(const char *subject, const char *fact, const char *word) {
  g_autofree char *key = g_strconcat(fact, AMONG, NULL);
  g_autofree char *others = g_key_file_get_string(noted, subject, key, NULL);
  baseline_note(subject, key, "%s%s;", others ? others : "", word);
}

static char *describe_lost_word(const char *subject, const char *fact) {
  g_auto(GStrv) was = g_key_file_get_string_list(stored, subject, fact, NULL, NULL);
  g_auto(GStrv) now = g_key_file_get_string_list(noted, subject, fact, NULL, NULL);
  for (char **word = was; *word; word++)
    if (!g_strv_contains((const char *const *)now, *word))
      return g_strdup_printf("has lost %s", *word);
  return NULL;
}

static char *describe_far_level(const char *subject, const char *fact) {
  gsize n_was, n_now;
  g_autofree int *was = g_key_file_get_integer_list(stored, subject, fact, &n_was, NULL);
  g_autofree int *now = g_key_file_get_integer_list(noted, subject, fact, &n_now, NULL);
  if (n_was != n_now)
    return g_strdup_printf("had %zu samples and has %zu", n_was, n_now);
  for (gsize i = 0; i < n_was; i++)
    if (ABS(was[i] - now[i]) > 1)
      return g_strdup_printf("sample %zu was %d and is %d", i, was[i], now[i]);
  return NULL;
}

/* NULL if the fact holds. */
static char *describe_change(const char *subject, const char *fact) {
  g_autofree char *was = g_key_file_get_string(stored, subject, fact, NULL);
  g_autofree char *now = g_key_file_get_string(noted, subject, fact, NULL);
  if (!now)
    return g_strdup("is gone");
  if (g_str_has_suffix(fact, AMONG))
    return describe_lost_word(subject, fact);
  if (g_str_has_suffix(fact, NEAR))
    return describe_far_level(subject, fact);
  return g_str_equal(was, now) ? NULL : g_strdup_printf("was %s and is %s", was, now);
}

void baseline_check(const char *only) {
  if (is_renewing()) {
    fail_if(only != NULL, "a baseline is renewed as a whole");
    fail_unless(g_key_file_save_to_file(noted, path, NULL), "cannot write %s", path);
    return;
  }

  g_auto(GStrv) subjects = g_key_file_get_groups(stored, NULL);
  int n_facts = 0, n_changed = 0;
  for (char **subject = subjects; *subject; subject++) {
    if (only && !strstr(*subject, only))
      continue;
    g_auto(GStrv) facts = g_key_file_get_keys(stored, *subject, NULL, NULL);
    for (char **fact = facts; *fact; fact++, n_facts++) {
      g_autofree char *change = describe_change(*subject, *fact);
      if (change)
        g_printerr("[%s] %s: %s\n", *subject, *fact, change);
      n_changed += change != NULL;
    }
  }
  fail_unless(n_facts > 0, "%s has nothing to compare with", path);
  fail_unless(n_changed == 0, "%d of %d facts differ from the release's", n_changed, n_facts);
}
