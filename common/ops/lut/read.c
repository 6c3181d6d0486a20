/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/read.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/image/png.h"
#include "common/ops/lut/lines.h"

/* Room for the largest cube in UTF-16, with every digit of a double. */
#define MAX_FILE_BYTES (G_GINT64_CONSTANT(4) << 30)

typedef ClpLutData *(*Reader)(const ClpLutFile *file, GError **error);

/* The reader whose own keyword starts the current line, or NULL. */
static Reader reader_for_keyword(const ClpLines *lines) {
  static const struct {
    const char *keyword;
    Reader reader;
  } keywords[] = {
      {"LUT_1D_SIZE", clp_lut_read_cube}, {"LUT_3D_SIZE", clp_lut_read_cube},
      {"3DMESH", clp_lut_read_3dl},       {"Mesh", clp_lut_read_3dl},
      {"SPILUT", clp_lut_read_spi3d},     {"CSPLUTV100", clp_lut_read_csp},
  };
  for (guint i = 0; i < G_N_ELEMENTS(keywords); i++)
    if (clp_lines_starts_with(lines, keywords[i].keyword))
      return keywords[i].reader;
  return NULL;
}

/* Bare rows of whole numbers may be a .3dl. Others may be a .cube that has lost its header. */
static Reader reader_for_row(const ClpLines *lines) {
  gboolean whole = TRUE;
  for (guint i = 0; i < lines->count; i++)
    whole &= !strpbrk(lines->words[i], ".,");
  return whole || lines->count > 3 ? clp_lut_read_3dl : clp_lut_read_cube;
}

static Reader choose_text_reader(const ClpLutFile *file, GError **error) {
  g_autoptr(ClpLines) lines = clp_lines_new(file);
  g_autoptr(GError) not_text = NULL;
  /* A .spi1d's keyword is too common a word to count before the other kinds are ruled out. */
  gboolean has_components = FALSE;
  while (clp_lines_next(lines, &not_text) && lines->count > 0 && !lines->is_row) {
    Reader reader = reader_for_keyword(lines);
    if (reader)
      return reader;
    has_components |= clp_lines_starts_with(lines, "Components");
  }
  if (clp_lut_refuse_foreign(file, error))
    return NULL;
  if (not_text)
    g_propagate_error(error, g_steal_pointer(&not_text));
  else if (has_components)
    return clp_lut_read_spi1d;
  else if (lines->count > 0)
    return reader_for_row(lines);
  else
    clp_lut_file_fail(file, 0, error, "no table found; expected " CLP_LUT_KINDS);
  return NULL;
}

static Reader choose_reader(const ClpLutFile *file, GError **error) {
  if (clp_is_png(file->stream))
    return clp_lut_read_png;
  return clp_lut_refuse_container(file, error) ? NULL : choose_text_reader(file, error);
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

ClpLutData *clp_lut_load(const char *path, ClpPngLayout png_layout, GPtrArray *warnings,
                         GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  ClpLutFile file = {.name = name, .warnings = warnings, .png_layout = png_layout};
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
