/* SPDX-License-Identifier: MIT */
#include "subjects.h"

#include "test-support.h"

/* meson.build defines ELEMENTS as ELEMENT(clclahe) ELEMENT(clcolormap) and so on. */
#define ELEMENT(name) extern const Subject name##_subjects[];
ELEMENTS
#undef ELEMENT

#define ELEMENT(name) #name,
const char *const element_names[] = {ELEMENTS NULL};
#undef ELEMENT

static const GArray *all_subjects(void) {
#define ELEMENT(name) name##_subjects,
  static const Subject *const lists[] = {ELEMENTS};
  static GArray *all;
  if (all)
    return all;
  all = g_array_new(FALSE, FALSE, sizeof(Subject));
  for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
    for (const Subject *subject = lists[i]; subject->name; subject++) {
      if (subject->is_slow && !test_is_thorough())
        continue;
      g_array_append_vals(all, subject, 1);
      g_array_index(all, Subject, all->len - 1).element = element_names[i];
    }
  }
  return all;
}

int count_subjects(void) {
  return (int)all_subjects()->len;
}

const Subject *subject_at(int index) {
  return &g_array_index(all_subjects(), Subject, index);
}

char *subject_settings(const Subject *subject, int index, const TestImage *image, gboolean each) {
  GString *text = g_string_new(NULL);

  for (const char *next = subject->settings[index]; *next; next++) {
    if (next[0] == '{' && g_ascii_isdigit(next[1])) {
      char *end;
      g_string_append_printf(text, "%d", (int)(g_ascii_strtod(next + 1, &end) * image->maximum));
      next = end;
    } else {
      g_string_append_c(text, *next);
    }
  }
  if (subject->has_channels)
    g_string_append(text, each ? " channels=each" : " channels=luma");
  return g_string_free(text, FALSE);
}

int subject_count_settings(const Subject *subject) {
  return (int)g_strv_length((char **)subject->settings);
}

void subject_assert_output(const Subject *subject, const char *settings, const TestImage *input,
                           const TestImage *actual) {
  if (!subject->tolerance) {
    ref_assert_output(subject->reference, settings, input, actual);
    return;
  }
  g_autoptr(TestImage) expected = test_image_new_for_info(&actual->info);
  g_autoptr(TestImage) other = subject->jumps ? test_image_new_for_info(&actual->info) : NULL;
  subject->reference(&(RefJob){settings, input, expected, .tie_side = -subject->jumps});
  if (other)
    subject->reference(&(RefJob){settings, input, other, .tie_side = 1});
  test_assert_image_either(actual, expected, other ? other : expected,
                           subject->tolerance * actual->maximum / 255, settings);
}
