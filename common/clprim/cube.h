/* SPDX-License-Identifier: MIT */
/* Three-dimensional lookup tables.
 *
 * Thread safety: a cube never changes, so any number of threads may use it. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

typedef enum {
  CLP_INTERPOLATION_TETRAHEDRAL,
  CLP_INTERPOLATION_TRILINEAR,
  CLP_INTERPOLATION_NEAREST,
} ClpInterpolation;

typedef struct ClpCube ClpCube;

/* A cube of `size` evenly spaced points each way, 2 to 256, for use in `context`. It copies `rgb`:
 * R, G and B for each point, with red varying fastest and blue slowest. 0 is black and 1 is the
 * image's maximum; values beyond are clamped after they are interpolated. */
ClpCube *clp_cube_new(ClpContext *context, guint size, const float *rgb, GError **error);

/* Reads a .cube, .3dl, .vlt, .spi1d, .spi3d or .csp file, or a PNG whose content shows it to be a
 * HaldCLUT, tiles or a strip. Unless `warnings` is NULL, it gets a list of what was ignored or
 * assumed, or NULL on failure; free it with g_strfreev(). */
ClpCube *clp_cube_new_from_file(ClpContext *context, const char *path, char ***warnings,
                                GError **error);

/* A cube may be released as soon as the calls that use it have returned. */
ClpCube *clp_cube_ref(ClpCube *cube);
void clp_cube_unref(ClpCube *cube);

/* Looks each pixel's colour up in `cube`, and copies alpha. `src` and `dst` have the same colour
 * format and size. They are the same pixels, or share none. Devices may differ by 1 level. */
gboolean clp_apply_cube(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                        ClpCube *cube, ClpInterpolation interpolation, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpCube, clp_cube_unref)

G_END_DECLS
