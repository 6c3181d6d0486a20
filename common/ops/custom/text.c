/* SPDX-License-Identifier: MIT */
#include "common/ops/custom/text.h"

#include <clprim/error.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_SIZE (1 << 20)
#define MAX_EXPANDED_SIZE (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const char *clp_file_problem(const char *path) {
  GStatBuf file;
  if (g_stat(path, &file) != 0)
    return g_strerror(errno);
  return S_ISREG(file.st_mode) ? NULL : "it is not a regular file";
}

char *clp_text_load(const char *path, GError **error) {
  g_autofree char *text = NULL;
  g_autoptr(GError) cause = NULL;
  const char *problem = clp_file_problem(path);
  gsize length = 0;
  GStatBuf file;
  if (!problem && g_stat(path, &file) == 0 && file.st_size > MAX_FILE_SIZE)
    problem = "it is larger than 1 MiB";
  if (!problem && !g_file_get_contents(path, &text, &length, &cause))
    problem = cause->message;
  if (!problem && strlen(text) != length)
    problem = "it is not UTF-8 text";
  if (!problem)
    return g_steal_pointer(&text);
  g_autofree char *shown = g_filename_display_name(path);
  g_set_error(error, CLP_ERROR, CLP_ERROR_FILE, "Cannot read %s: %s", shown, problem);
  return NULL;
}

static char *blank(char *from, char *to) {
  memset(from, ' ', to - from);
  return to;
}

/* A quote that is not closed ends with its line. */
static char *end_of_quoted(char *at, char quote) {
  while (*at && *at != quote && *at != '\n')
    at += at[0] == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
  return at;
}

char *clp_text_only_code(const char *text) {
  char *code = g_strdup(text);
  for (char *at = code; (at = strchr(at, '\\')); at++) {
    char *after = at + 1 + strspn(at + 1, " \t\r");
    if (*after == '\n')
      blank(at, after + 1);
  }
  for (char *at = code; *at;) {
    if (at[0] == '/' && at[1] == '/') {
      at = blank(at, at + strcspn(at, "\n"));
    } else if (at[0] == '/' && at[1] == '*') {
      char *end = strstr(at + 2, "*/");
      at = blank(at, end ? end + 2 : at + strlen(at));
    } else if (*at == '"' || *at == '\'') {
      at = blank(at + 1, end_of_quoted(at + 1, *at));
      at += *at != '\0';
    } else {
      at++;
    }
  }
  return code;
}

gboolean clp_code_borrows(const char *code, const char *name) {
  g_autofree char *pattern =
      g_strdup_printf("(?<own>^[ \\t]*#[ \\t]*define[ \\t]+%s\\b)|^[ \\t]*#[ \\t]*define.*\\b%s\\b|"
                      "^[ \\t]*#.*|[{}]|\\b%s\\b\\s*\\(?",
                      name, name, name);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  gboolean calls = FALSE;
  int depth = 0;
  for (g_regex_match(regex, code, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *found = g_match_info_fetch(match, 0);
    g_autofree char *own = g_match_info_fetch_named(match, "own");
    gboolean is_mention = g_str_has_prefix(found, name);
    if ((own && *own) || (is_mention && depth == 0))
      return FALSE;
    calls |= is_mention ? g_str_has_suffix(found, "(") : g_str_has_suffix(found, name);
    depth += (*found == '{') - (*found == '}');
  }
  return calls;
}

/* A file that is being expanded. */
typedef struct File {
  const char *text, *name;
  const char *path, *real_path; /* NULL for a text that is in no file */
  const struct File *includer;
} File;

static void append_place(GString *out, const File *file, guint line) {
  g_autofree char *quotable = g_strdelimit(g_strdup(file->name), "\"\\\n\r", '_');
  g_string_append_printf(out, "\n#line %u \"%s\"\n", line, quotable);
}

static gboolean is_being_expanded(const File *file, const char *real_path) {
  for (; file; file = file->includer)
    if (g_strcmp0(file->real_path, real_path) == 0)
      return TRUE;
  return FALSE;
}

static gboolean asks_for_once(const char *text) {
  g_autofree char *code = clp_text_only_code(text);
  return g_regex_match_simple("^[ \\t]*#[ \\t]*pragma[ \\t]+once\\b", code,
                              G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static const char *without_mark(const char *text) {
  return g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

static void append_file(GString *out, const File *file);

/* FALSE if there is no such file to read. */
// NOLINTNEXTLINE(misc-no-recursion): no file is entered twice at once
static gboolean append_included(GString *out, const File *includer, const char *given) {
  g_autofree char *folder = g_path_get_dirname(includer->path ? includer->path : "");
  g_autofree char *path = g_path_is_absolute(given) || g_str_equal(folder, ".")
                              ? g_strdup(given)
                              : g_build_filename(folder, given, NULL);
  g_autofree char *real_path = realpath(path, NULL);
  if (!real_path || clp_file_problem(path))
    return FALSE;
  g_autofree char *text = clp_text_load(path, NULL);
  if (text && !is_being_expanded(includer, real_path)) {
    g_autofree char *name = g_filename_display_name(path);
    append_file(out, &(File){without_mark(text), name, path, real_path, includer});
  } else if (!text || !asks_for_once(without_mark(text))) {
    /* Only the compiler can tell where a circle of includes ends, or say what is wrong. */
    g_string_append_printf(out, "#include \"%s\"", real_path);
  }
  return TRUE;
}

static guint count_lines(const char *from, const char *to) {
  guint count = 0;
  for (; from < to; from++)
    count += *from == '\n';
  return count;
}

/* The compiler skips a #line in a false #if, so the place is given again where that may end. */
// NOLINTNEXTLINE(misc-no-recursion)
static void append_lines(GString *out, const File *file) {
  g_autofree char *code = clp_text_only_code(file->text);
  g_autoptr(GRegex) regex =
      g_regex_new("^[ \\t]*#[ \\t]*(?:include[ \\t]*\"( +)\"|(?:else|elif|endif)\\b).*",
                  G_REGEX_RAW | G_REGEX_MULTILINE, G_REGEX_MATCH_NEWLINE_LF, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  const char *text = file->text;
  gboolean has_included = FALSE;
  guint line = 1;
  int done = 0, start, end, name_start, name_end;
  append_place(out, file, line);
  for (g_regex_match(regex, code, 0, &match);
       g_match_info_matches(match) && out->len <= MAX_EXPANDED_SIZE;
       g_match_info_next(match, NULL)) {
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_string_append_len(out, text + done, start - done);
    gboolean replaced = FALSE;
    if (g_match_info_fetch_pos(match, 1, &name_start, &name_end) && name_start >= 0) {
      g_autofree char *given = g_strndup(text + name_start, name_end - name_start);
      replaced = append_included(out, file, given);
    }
    if (!replaced)
      g_string_append_len(out, text + start, end - start);
    line += count_lines(text + done, text + end);
    has_included |= replaced;
    if (has_included)
      append_place(out, file, line);
    done = end;
  }
  g_string_append(out, text + done);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void append_file(GString *out, const File *file) {
  /* In one text, #pragma once does nothing, so a guard stands in for it. */
  gboolean once = file->includer && asks_for_once(file->text);
  if (once) {
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, file->real_path, -1);
    g_string_append_printf(out, "\n#ifndef CLK_ONCE_%s\n#define CLK_ONCE_%s", key, key);
  }
  append_lines(out, file);
  g_string_append(out, once ? "\n\n#endif\n" : "\n");
}

char *clp_text_expand(const char *text, const char *name, const char *path, GError **error) {
  g_autoptr(GString) out = g_string_new(NULL);
  g_autofree char *real_path = path ? realpath(path, NULL) : NULL;
  append_file(out, &(File){without_mark(text), name, path, real_path, NULL});
  if (out->len <= MAX_EXPANDED_SIZE)
    return g_string_free(g_steal_pointer(&out), FALSE);
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
              "%s is larger than 16 MiB with the files that it includes. Include each only once.",
              name);
  return NULL;
}
