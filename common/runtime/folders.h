/* SPDX-License-Identifier: MIT */
/* Finds folders to keep compiled kernels in, ours and PoCL's. A service often has no home that it
 * can write to, and then gets a private folder among the temporary files.
 *
 * Thread safety: any thread. */
#pragma once

#include <glib.h>

/* Where our cache belongs. It may not exist. */
char *clp_home_cache_folder(void);

/* Where our cache goes if that has no room. NULL unless it exists and is this user's alone. */
char *clp_spare_cache_folder(void);

/* The first of those two that has room, which is made if it is missing. NULL if neither has. */
char *clp_writable_cache_folder(void);

/* PoCL lists no device if it cannot make its cache, so this gives it the spare folder if it must.
 * Call it before the first OpenCL call. */
void clp_provide_pocl_folder(void);

/* NULL if PoCL's cache has room. Otherwise a sentence that names the folder and the cure. */
char *clp_pocl_folder_problem(void);
