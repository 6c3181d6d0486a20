/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/document.h"

#include <clprim/error.h>
#include <string.h>
#include <yaml.h>

#define DEEPEST 32
#define SPACES " \t\r\n"

static GNode *new_entry(const char *name, guint line) {
  ClpEntry entry = {g_strdup(name), line, g_ptr_array_new_with_free_func(g_free)};
  return g_node_new(g_memdup2(&entry, sizeof entry));
}

static gboolean free_entry(GNode *node, G_GNUC_UNUSED gpointer data) {
  ClpEntry *entry = node->data;
  g_free(entry->name);
  g_ptr_array_unref(entry->words);
  g_free(entry);
  return FALSE;
}

void clp_document_free(GNode *root) {
  g_node_traverse(root, G_PRE_ORDER, G_TRAVERSE_ALL, -1, free_entry, NULL);
  g_node_destroy(root);
}

static void add_words(GNode *node, const char *text) {
  GPtrArray *words = ((ClpEntry *)node->data)->words;
  for (gsize length; *(text += strspn(text, SPACES)) && words->len < CLP_MOST_WORDS; text += length)
    g_ptr_array_add(words, g_strndup(text, length = strcspn(text, SPACES)));
}

static gboolean fail_as_too_deep(guint line, GError **error) {
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "line %u is nested more than %d deep", line,
              DEEPEST);
  return FALSE;
}

/* Children are prepended, since appending takes ever longer. */
static gboolean put_in_order(GNode *node, G_GNUC_UNUSED gpointer data) {
  g_node_reverse_children(node);
  return FALSE;
}

static void open_tag(GMarkupParseContext *context, const char *name,
                     G_GNUC_UNUSED const char **attributes, G_GNUC_UNUSED const char **values,
                     gpointer data, GError **error) {
  GNode **current = data;
  int line;
  g_markup_parse_context_get_position(context, &line, NULL);
  *current = g_node_prepend(*current, new_entry(name, line));
  if (g_node_depth(*current) > DEEPEST)
    fail_as_too_deep(line, error);
}

static void close_tag(G_GNUC_UNUSED GMarkupParseContext *context, G_GNUC_UNUSED const char *name,
                      gpointer data, G_GNUC_UNUSED GError **error) {
  GNode **current = data;
  *current = (*current)->parent;
}

static void take_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                      gpointer data, G_GNUC_UNUSED GError **error) {
  g_autofree char *terminated = g_strndup(text, length);
  add_words(*(GNode **)data, terminated);
}

static gboolean read_xml(const char *text, GNode *root, GError **error) {
  static const GMarkupParser parser = {open_tag, close_tag, take_text, NULL, NULL};
  GNode *current = root;
  g_autoptr(GError) problem = NULL;
  g_autoptr(GMarkupParseContext) context =
      g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &current, NULL);
  if (g_markup_parse_context_parse(context, text, -1, &problem) &&
      g_markup_parse_context_end_parse(context, &problem))
    return TRUE;
  /* GMarkup may quote a part of a character. */
  g_autofree char *cause = g_utf8_make_valid(problem->message, -1);
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "it is not valid XML: %s", cause);
  return FALSE;
}

/* A list or a mapping that has begun. */
typedef struct {
  GNode *owner;
  gboolean is_mapping;
  GNode *key; /* of a mapping, while its value is to come */
} Level;

/* The entry that a value which starts now belongs to. A key makes that entry. */
static GNode *place_value(Level *level, const char *text, guint line, gboolean *is_key) {
  *is_key = level->is_mapping && !level->key;
  if (*is_key)
    return level->key = g_node_prepend(level->owner, new_entry(text, line));
  return level->is_mapping ? g_steal_pointer(&level->key) : level->owner;
}

static gboolean take_event(const yaml_event_t *event, Level *levels, guint *depth, GError **error) {
  guint line = event->start_mark.line + 1;
  gboolean is_key;
  if (event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT) {
    const char *text = event->type == YAML_SCALAR_EVENT ? (char *)event->data.scalar.value : "*";
    GNode *entry = place_value(&levels[*depth], text, line, &is_key);
    if (!is_key)
      add_words(entry, text);
  } else if (event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT) {
    if (*depth == DEEPEST)
      return fail_as_too_deep(line, error);
    GNode *owner = place_value(&levels[*depth], "", line, &is_key);
    levels[++*depth] = (Level){owner, event->type == YAML_MAPPING_START_EVENT, NULL};
  } else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT) {
    --*depth;
  }
  return TRUE;
}

/* cv::FileStorage starts with a "%YAML:1.0" that is no YAML, and puts comments into JSON. */
static void make_comments_of_opencv_lines(char *text) {
  for (char *line = text; *(line += strspn(line, SPACES)); line += strcspn(line, "\r\n"))
    if (strncmp(line, "%YAML", 5) == 0 || strncmp(line, "//", 2) == 0)
      *line = '#';
}

/* libyaml refuses cv::FileStorage's \' and JSON's pairs of \u, which only remarks have. */
static void blank_foreign_escapes(char *text) {
  for (char *mark = text; (mark = strchr(mark, '\\')) && mark[1]; mark += 2)
    if (mark[1] == '\'' || g_ascii_strncasecmp(mark, "\\ud", 3) == 0)
      *mark = ' ';
}

static gboolean read_yaml(char *text, GNode *root, GError **error) {
  Level levels[DEEPEST + 1] = {{.owner = root}};
  guint depth = 0;
  gboolean ok = TRUE, ended = FALSE;
  yaml_parser_t parser;
  yaml_event_t event;
  make_comments_of_opencv_lines(text);
  blank_foreign_escapes(text);
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
  while (ok && !ended && yaml_parser_parse(&parser, &event)) {
    ok = take_event(&event, levels, &depth, error);
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  if (ok && !ended)
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                "it is not valid YAML or JSON: line %zu: %s. Look there for a tab, a no-break "
                "space, a stray mark or an open bracket.",
                parser.problem_mark.line + 1, parser.problem ? parser.problem : "out of memory");
  yaml_parser_delete(&parser);
  return ok && ended;
}

/* Only a comment or a date can be beyond ASCII, so its encoding does not matter. */
static char *to_text(const char *bytes, gsize size) {
  if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
    return g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  return memchr(bytes, 0, size) ? NULL : g_utf8_make_valid(bytes, (gssize)size);
}

GNode *clp_document_parse(const char *bytes, gsize size, GError **error) {
  g_autofree char *whole = to_text(bytes, size);
  if (!whole) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "it is not text. Save it as YAML, JSON or XML.");
    return NULL;
  }
  char *text = g_str_has_prefix(whole, "\xef\xbb\xbf") ? whole + 3 : whole;
  GNode *root = new_entry("", 1);
  if (text[strspn(text, SPACES)] == '<' ? read_xml(text, root, error)
                                        : read_yaml(text, root, error))
    g_node_traverse(root, G_PRE_ORDER, G_TRAVERSE_ALL, -1, put_in_order, NULL);
  else
    g_clear_pointer(&root, clp_document_free);
  return root;
}
