/* SPDX-License-Identifier: MIT */
/* YAML, JSON or XML as one kind of tree. Thread safety: a tree belongs to one thread. */
#pragma once

#include <glib.h>

#define CLP_MOST_WORDS 32

/* The data of each GNode: a key or a tag. Lists leave no trace, so the words of nested ones follow
 * one another, and so do the keys of the mappings in one. */
typedef struct {
  char *name;
  guint line;
  GPtrArray *words; /* its value, split at spaces; no more than the first CLP_MOST_WORDS */
} ClpEntry;

/* The root has an empty name. */
GNode *clp_document_parse(const char *bytes, gsize size, GError **error);
void clp_document_free(GNode *root);
