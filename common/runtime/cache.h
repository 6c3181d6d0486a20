/* SPDX-License-Identifier: MIT */
/* Keeps what is slow to make on disk, under a key of any length. Trouble with the disk only means
 * that an entry is missing. Thread safety: any thread, any number of processes. */
#pragma once

#include <glib.h>

/* Beyond this, the entries that were used longest ago are removed. */
#define CLP_CACHE_LIMIT (256 << 20)

/* NULL if there is no such entry, or it is damaged. An entry may be empty. */
GBytes *clp_cache_load(const char *key);

void clp_cache_store(const char *key, const void *data, size_t size);
