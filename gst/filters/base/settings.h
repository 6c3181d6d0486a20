/* SPDX-License-Identifier: MIT */
/* An element's properties, kept as one plain struct of which each frame gets a snapshot. */
#pragma once

#include <gst/gst.h>

/* Flags for a property that shapes the picture, and for one that cannot be interpolated. */
#define GST_CL_LIVE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CL_CONTROLLABLE (GST_CL_LIVE | GST_PARAM_CONTROLLABLE)

/* Room for a curve with a point at each of 65536 levels, spaces and all. */
#define GST_CL_LONGEST_TEXT (2 << 20)
#define GST_CL_LONGEST_PATH 4096

/* Runs in the thread that sets the property, with no lock held, so it may take its time. */
typedef gpointer (*GstCLParseFunc)(GstElement *element, const char *text, GError **error);

/* The field of a parsed property, a string or a GstStructure as text, is a pointer to one of these;
 * NULL if the text is empty. */
typedef struct {
  char *text;     /* NULL if it was too long */
  gpointer value; /* never NULL in a frame's snapshot */
  GDestroyNotify free_value;
  GError *error;
} GstCLParsed;

static inline gpointer gst_cl_parsed_value(const GstCLParsed *parsed) {
  return parsed ? parsed->value : NULL;
}

/* For a GstCLVetFunc that refuses a parsed property. */
void gst_cl_parsed_put_back(GstCLParsed **field, GstCLParsed *last_good);

typedef struct {
  gsize offset; /* of a gint, guint, gdouble, gboolean, enum or GstCLParsed pointer */
  GstCLParseFunc parse;
  GDestroyNotify free_value;
  gsize longest;                                    /* bytes of text; 0 for GST_CL_LONGEST_TEXT */
  void (*read)(GstElement *element, GValue *value); /* instead of a field */
  GParamSpec *pspec;
} GstCLField;

/* Checks values that depend on each other or on the stream, as a g_object_set() ends while the
 * element runs. It puts back from `last_good` those that it refuses, and says why. It must not use
 * the element's properties. */
typedef gboolean (*GstCLVetFunc)(GstElement *element, gpointer settings, gconstpointer last_good,
                                 GError **error);

typedef struct {
  gsize size;
  GArray *fields; /* of GstCLField; a property's id is its index plus 1 */
  GstCLVetFunc vet;
} GstCLSchema;

/* Thread safety: any thread, but only the streaming thread uses `current`. */
typedef struct {
  const GstCLSchema *schema;
  GMutex lock;
  gpointer staged;    /* what the properties say */
  gpointer committed; /* the same, as of the end of the last g_object_set() */
  gpointer current;   /* this frame's */
  gboolean committed_is_new;
  gboolean running;
} GstCLSettings;

void gst_cl_settings_init(GstCLSettings *settings, const GstCLSchema *schema);
void gst_cl_settings_clear(GstCLSettings *settings);

/* While running, a text that does not parse is a warning on `element`, and the last value stays. */
void gst_cl_settings_set(GstCLSettings *settings, GstElement *element, guint id,
                         const GValue *value);
void gst_cl_settings_get(GstCLSettings *settings, GstElement *element, guint id, GValue *value);
void gst_cl_settings_commit(GstCLSettings *settings, GstElement *element);

/* Fails with the error of a text that did not parse. */
gboolean gst_cl_settings_start(GstCLSettings *settings, GstElement *element, GError **error);
void gst_cl_settings_stop(GstCLSettings *settings);

/* Brings `current` up to date, and says whether that changed it. */
gboolean gst_cl_settings_snapshot(GstCLSettings *settings);
