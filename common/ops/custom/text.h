/* SPDX-License-Identifier: MIT */
/* What the host has to know of a user's OpenCL C before the compiler sees it.
 * Thread safety: any thread. */
#pragma once

#include <glib.h>

/* Why `path` is no regular file that can be opened, or NULL. A pipe might never end. */
const char *clp_file_problem(const char *path);

char *clp_text_load(const char *path, GError **error);

/* `text` with the files that it includes in place, and #line directives that keep the compiler's
 * log true. `path` is the text's own file, or NULL. The program's cache key then covers the
 * includes. One that is not found is left to the compiler, as it may lie in a false #if. */
char *clp_text_expand(const char *text, const char *name, const char *path, GError **error);

/* `text` with spaces in place of comments, the insides of quotes, and escaped line ends. So every
 * offset stays, and each line is one as the preprocessor counts them. */
char *clp_text_only_code(const char *text);

/* Whether such code calls the function `name`, and gives that name to nothing of its own. */
gboolean clp_code_borrows(const char *code, const char *name);
