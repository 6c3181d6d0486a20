/* SPDX-License-Identifier: MIT */
/* A file is named after the SHA-256 of its key. It holds the SHA-256 of the data, in hex, and then
 * the data: drivers crash on a damaged binary. Its modification time is that of its last use. */
#include "common/runtime/cache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#include "common/runtime/folders.h"

#define DIGEST_LENGTH 64
#define LARGEST_FILE (64 << 20)
#define DISK_BLOCK 4096

static GBytes *load_from(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *contents = NULL;
  gsize length;
  GStatBuf file;
  if (g_stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > LARGEST_FILE ||
      !g_file_get_contents(path, &contents, &length, NULL) || length < DIGEST_LENGTH)
    return NULL;
  g_autoptr(GBytes) data = g_bytes_new(contents + DIGEST_LENGTH, length - DIGEST_LENGTH);
  g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, data);
  if (memcmp(digest, contents, DIGEST_LENGTH) != 0)
    return NULL;
  g_utime(path, NULL);
  return g_steal_pointer(&data);
}

GBytes *clp_cache_load(const char *key) {
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  g_autofree char *home = clp_home_cache_folder();
  GBytes *data = load_from(home, name);
  g_autofree char *spare = data ? NULL : clp_spare_cache_folder();
  return spare ? load_from(spare, name) : data;
}

typedef struct {
  char *path;
  gint64 size, used;
} Entry;

static void entry_clear(gpointer entry) {
  g_free(((Entry *)entry)->path);
}

static int newest_first(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return (a->used < b->used) - (a->used > b->used);
}

/* A file that a dying process left half written has a suffix, and counts too. */
static gboolean is_entry_name(const char *name) {
  return strspn(name, "0123456789abcdef") == DIGEST_LENGTH;
}

static void trim(const char *folder) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_array_set_clear_func(entries, entry_clear);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf file;
    if (is_entry_name(name) && g_lstat(path, &file) == 0) {
      Entry entry = {g_steal_pointer(&path), MAX(file.st_size, DISK_BLOCK), file.st_mtime};
      g_array_append_val(entries, entry);
    }
  }
  g_array_sort(entries, newest_first);
  gint64 total = 0;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    total += entry->size;
    if (total > CLP_CACHE_LIMIT)
      g_unlink(entry->path);
  }
}

void clp_cache_store(const char *key, const void *data, size_t size) {
  g_autofree char *folder = clp_writable_cache_folder();
  if (!folder || size > LARGEST_FILE - DIGEST_LENGTH)
    return;
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
  g_autoptr(GString) contents = g_string_new(digest);
  g_string_append_len(contents, data, (gssize)size);
  if (g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                               G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
    trim(folder);
}
