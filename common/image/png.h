/* SPDX-License-Identifier: MIT */
/* Decodes PNG files. The samples are taken as stored, so gamma and colour profiles are not applied.
 * Thread safety: any thread. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
  guint width, height;
  guint16 *samples; /* R, G, B and perhaps alpha, scaled to 16 bits; for g_free() */
} ClpPng;

typedef struct {
  FILE *stream;     /* seekable */
  const char *name; /* UTF-8, for messages */
  gboolean with_alpha;
  /* Sees the size before any memory is taken for the samples, and may refuse it. */
  gboolean (*check_size)(const ClpPng *image, gconstpointer data, GError **error);
  gconstpointer data;
} ClpPngFile;

/* Whether the stream starts as a PNG does. It moves the stream. */
gboolean clp_is_png(FILE *stream);

gboolean clp_png_read(const ClpPngFile *file, ClpPng *image, GError **error);
