/* SPDX-License-Identifier: MIT */
#include "settings.h"

#include <clprim/error.h>
#include <string.h>

static void parsed_clear(gpointer data) {
  GstCLParsed *parsed = data;
  if (parsed->value)
    parsed->free_value(parsed->value);
  g_clear_error(&parsed->error);
  g_free(parsed->text);
}

static void parsed_unref(GstCLParsed *parsed) {
  if (parsed)
    g_atomic_rc_box_release_full(parsed, parsed_clear);
}

void gst_cl_parsed_put_back(GstCLParsed **field, GstCLParsed *last_good) {
  GstCLParsed *refused = *field;
  *field = last_good ? g_atomic_rc_box_acquire(last_good) : NULL;
  parsed_unref(refused);
}

static const GstCLField *field_at(const GstCLSettings *settings, guint index) {
  return &g_array_index(settings->schema->fields, GstCLField, index);
}

static GstCLParsed **parsed_in(gpointer values, const GstCLField *field) {
  return G_STRUCT_MEMBER_P(values, field->offset);
}

static gpointer copy_values(const GstCLSettings *settings, gpointer values) {
  for (guint i = 0; i < settings->schema->fields->len; i++)
    if (field_at(settings, i)->parse && *parsed_in(values, field_at(settings, i)))
      (void)g_atomic_rc_box_acquire(*parsed_in(values, field_at(settings, i)));
  return g_memdup2(values, settings->schema->size);
}

static void free_values(const GstCLSettings *settings, gpointer values) {
  for (guint i = 0; values && i < settings->schema->fields->len; i++)
    if (field_at(settings, i)->parse)
      parsed_unref(*parsed_in(values, field_at(settings, i)));
  g_free(values);
}

static void store_number(gpointer place, const GValue *value) {
  if (G_VALUE_HOLDS_DOUBLE(value))
    *(gdouble *)place = g_value_get_double(value);
  else if (G_VALUE_HOLDS_UINT(value))
    *(guint *)place = g_value_get_uint(value);
  else if (G_VALUE_HOLDS_ENUM(value))
    *(gint *)place = g_value_get_enum(value);
  else if (G_VALUE_HOLDS_BOOLEAN(value))
    *(gboolean *)place = g_value_get_boolean(value);
  else
    *(gint *)place = g_value_get_int(value);
}

static void load_number(gconstpointer place, GValue *value) {
  if (G_VALUE_HOLDS_DOUBLE(value))
    g_value_set_double(value, *(const gdouble *)place);
  else if (G_VALUE_HOLDS_UINT(value))
    g_value_set_uint(value, *(const guint *)place);
  else if (G_VALUE_HOLDS_ENUM(value))
    g_value_set_enum(value, *(const gint *)place);
  else if (G_VALUE_HOLDS_BOOLEAN(value))
    g_value_set_boolean(value, *(const gboolean *)place);
  else
    g_value_set_int(value, *(const gint *)place);
}

static void load_text(const char *text, GValue *value) {
  if (G_VALUE_HOLDS_STRING(value))
    g_value_set_string(value, text);
  else if (text)
    g_value_take_boxed(value, gst_structure_from_string(text, NULL));
}

void gst_cl_settings_init(GstCLSettings *settings, const GstCLSchema *schema) {
  *settings = (GstCLSettings){.schema = schema, .staged = g_malloc0(schema->size)};
  g_mutex_init(&settings->lock);
  for (guint i = 0; i < schema->fields->len; i++) {
    const GstCLField *field = field_at(settings, i);
    if (!field->parse && !field->read)
      store_number(G_STRUCT_MEMBER_P(settings->staged, field->offset),
                   g_param_spec_get_default_value(field->pspec));
  }
}

void gst_cl_settings_clear(GstCLSettings *settings) {
  free_values(settings, settings->staged);
  free_values(settings, settings->committed);
  free_values(settings, settings->current);
  g_mutex_clear(&settings->lock);
}

static GstCLParsed *parse(GstElement *element, const GstCLField *field, const char *text) {
  if (!text || !*text)
    return NULL;
  GstCLParsed *parsed = g_atomic_rc_box_new0(GstCLParsed);
  gsize longest = field->longest ? field->longest : GST_CL_LONGEST_TEXT;
  parsed->free_value = field->free_value;
  if (strnlen(text, longest + 1) > longest) {
    g_set_error(&parsed->error, CLP_ERROR, CLP_ERROR_PARSE,
                "the text is longer than the limit of %zu bytes. Shorten it.", longest);
  } else {
    parsed->text = g_strdup(text);
    parsed->value = field->parse(element, text, &parsed->error);
  }
  g_prefix_error(&parsed->error, "%s: ", field->pspec->name);
  return parsed;
}

static void warn_of_refusal(GstElement *element, const GError *error) {
  GST_ELEMENT_WARNING(element, RESOURCE, SETTINGS,
                      ("%s\nThe last good value stays.", error->message), (NULL));
}

static void set_text(GstCLSettings *settings, GstElement *element, const GstCLField *field,
                     const char *text) {
  GstCLParsed *parsed = parse(element, field, text);
  g_mutex_lock(&settings->lock);
  gboolean refused = parsed && parsed->error && settings->running;
  GstCLParsed *unused = refused ? parsed : *parsed_in(settings->staged, field);
  if (!refused)
    *parsed_in(settings->staged, field) = parsed;
  g_mutex_unlock(&settings->lock);
  if (refused)
    warn_of_refusal(element, parsed->error);
  parsed_unref(unused);
}

void gst_cl_settings_set(GstCLSettings *settings, GstElement *element, guint id,
                         const GValue *value) {
  const GstCLField *field = field_at(settings, id - 1);
  if (field->parse && G_VALUE_HOLDS_STRING(value)) {
    set_text(settings, element, field, g_value_get_string(value));
    return;
  }
  if (field->parse) {
    const GstStructure *structure = gst_value_get_structure(value);
    g_autofree char *text = structure ? gst_structure_to_string(structure) : NULL;
    set_text(settings, element, field, text);
    return;
  }
  g_mutex_lock(&settings->lock);
  store_number(G_STRUCT_MEMBER_P(settings->staged, field->offset), value);
  g_mutex_unlock(&settings->lock);
}

void gst_cl_settings_get(GstCLSettings *settings, GstElement *element, guint id, GValue *value) {
  const GstCLField *field = field_at(settings, id - 1);
  if (field->read) {
    field->read(element, value);
    return;
  }
  g_mutex_lock(&settings->lock);
  if (!field->parse)
    load_number(G_STRUCT_MEMBER_P(settings->staged, field->offset), value);
  else if (*parsed_in(settings->staged, field))
    load_text((*parsed_in(settings->staged, field))->text, value);
  else
    g_param_value_set_default(field->pspec, value);
  g_mutex_unlock(&settings->lock);
}

void gst_cl_settings_commit(GstCLSettings *settings, GstElement *element) {
  gpointer old = NULL;
  g_autoptr(GError) refusal = NULL;
  g_mutex_lock(&settings->lock);
  if (settings->schema->vet && settings->running && settings->committed)
    settings->schema->vet(element, settings->staged, settings->committed, &refusal);
  /* A controller sets its property for every frame, which must not rebuild an unchanged table. */
  if (!settings->committed ||
      memcmp(settings->staged, settings->committed, settings->schema->size) != 0) {
    old = settings->committed;
    settings->committed = copy_values(settings, settings->staged);
    settings->committed_is_new = TRUE;
  }
  g_mutex_unlock(&settings->lock);
  free_values(settings, old);
  if (refusal)
    warn_of_refusal(element, refusal);
}

gboolean gst_cl_settings_start(GstCLSettings *settings, GstElement *element, GError **error) {
  g_mutex_lock(&settings->lock);
  const GError *problem = NULL;
  for (guint i = 0; i < settings->schema->fields->len && !problem; i++)
    if (field_at(settings, i)->parse && *parsed_in(settings->staged, field_at(settings, i)))
      problem = (*parsed_in(settings->staged, field_at(settings, i)))->error;
  if (problem)
    g_propagate_error(error, g_error_copy(problem));
  settings->running = !problem;
  settings->committed_is_new = TRUE;
  g_mutex_unlock(&settings->lock);
  gst_cl_settings_commit(settings, element);
  return !problem;
}

void gst_cl_settings_stop(GstCLSettings *settings) {
  g_mutex_lock(&settings->lock);
  settings->running = FALSE;
  g_mutex_unlock(&settings->lock);
}

gboolean gst_cl_settings_snapshot(GstCLSettings *settings) {
  gpointer old = NULL;
  g_mutex_lock(&settings->lock);
  gboolean changed = settings->committed_is_new;
  if (changed) {
    old = settings->current;
    settings->current = copy_values(settings, settings->committed);
    settings->committed_is_new = FALSE;
  }
  g_mutex_unlock(&settings->lock);
  free_values(settings, old);
  return changed;
}
