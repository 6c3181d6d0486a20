/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/read.h"

#include <errno.h>
#include <fcntl.h>
#include <png.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Room for the largest cube in UTF-16, with every digit of a double. */
#define MAX_FILE_BYTES (G_GINT64_CONSTANT(4) << 30)

typedef ClpLutData *(*Reader)(const ClpLutFile *file, GError **error);

gboolean clp_lut_append_row(const ClpLines *lines, ClpLutStage *stage, gsize count, gsize limit,
                            GError **error) {
  double row[3];
  if (!clp_lines_get_numbers(lines, 0, 3, row, error))
    return FALSE;
  gboolean is_full = (count & (count - 1)) == 0;
  if (is_full) {
    float *rows = g_try_realloc_n(stage->rows, CLAMP(2 * count, 1, limit), 3 * sizeof(float));
    if (!rows)
      return clp_lut_file_fail_to_read(lines->file, g_strerror(ENOMEM), error);
    stage->rows = rows;
  }
  for (guint c = 0; c < 3; c++)
    stage->rows[3 * count + c] = (float)row[c];
  return TRUE;
}

static gboolean is_png(const ClpLutFile *file) {
  png_byte signature[4];
  rewind(file->stream);
  return fread(signature, sizeof signature, 1, file->stream) == 1 &&
         png_sig_cmp(signature, 0, sizeof signature) == 0;
}

/* The reader that the current line calls for, or NULL if it could be in either kind of file. */
static Reader reader_for_line(const ClpLines *lines) {
  if (clp_lines_starts_with(lines, "LUT_1D_SIZE") || clp_lines_starts_with(lines, "LUT_3D_SIZE"))
    return clp_lut_read_cube;
  if (clp_lines_starts_with(lines, "3DMESH") || clp_lines_starts_with(lines, "Mesh"))
    return clp_lut_read_3dl;
  if (!lines->is_row)
    return NULL;
  /* Bare rows of whole numbers are a .3dl. Others are a .cube that has lost its header. */
  gboolean whole = TRUE;
  for (guint i = 0; i < lines->count; i++)
    whole &= !strpbrk(lines->words[i], ".,");
  return whole || lines->count > 3 ? clp_lut_read_3dl : clp_lut_read_cube;
}

static Reader choose_reader(const ClpLutFile *file, GError **error) {
  if (is_png(file))
    return clp_lut_read_hald;
  g_autoptr(ClpLines) lines = clp_lines_new(file);
  while (clp_lines_next(lines, error)) {
    if (lines->count == 0) {
      clp_lut_file_fail(file, 0, error,
                        "no table found; expected a .cube or .3dl text file, or a HaldCLUT PNG");
      break;
    }
    Reader reader = reader_for_line(lines);
    if (reader)
      return reader;
  }
  return NULL;
}

ClpLutData *clp_lut_read(const ClpLutFile *file, GError **error) {
  Reader reader = choose_reader(file, error);
  return reader ? reader(file, error) : NULL;
}

/* Why the file is not worth reading, or NULL. A pipe or a device might never end. */
static const char *objection(int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return g_strerror(errno);
  if (S_ISDIR(status.st_mode))
    return "it is a directory; name a LUT file";
  if (!S_ISREG(status.st_mode))
    return "it is a pipe or a device; save the LUT as a regular file";
  return status.st_size > MAX_FILE_BYTES ? "it is over 4 GiB, larger than any LUT" : NULL;
}

ClpLutData *clp_lut_load(const char *path, GPtrArray *warnings, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  ClpLutFile file = {.name = name, .warnings = warnings};
  /* Without O_NONBLOCK, opening a pipe waits for a writer. */
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  const char *cause = descriptor < 0 ? g_strerror(errno) : objection(descriptor);
  file.stream = cause ? NULL : fdopen(descriptor, "rb");
  if (!file.stream) {
    clp_lut_file_fail_to_read(&file, cause ? cause : g_strerror(errno), error);
    if (descriptor >= 0)
      close(descriptor);
    return NULL;
  }
  ClpLutData *data = clp_lut_read(&file, error);
  (void)fclose(file.stream);
  return data;
}
