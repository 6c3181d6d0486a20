/* SPDX-License-Identifier: MIT */
#include "sides.h"

/* Each warp here has no source for the first pixel, and has one for all that are this far inside.
 */
#define MARGIN 32

static const ClpWarp on_white = {.border = {1, 1, 1, 1}};

static void warp_is(NppStatus status, gboolean queued, const char *statement) {
  npp_ok(status);
  clp_ok(queued);
  claim(difference_inside(WIDTH, HEIGHT, MARGIN) <= 1, statement);
  g_autofree guint8 *theirs = npp_result(1), *ours = our_result(1);
  claim(*theirs == 0 && *ours == 255,
        "and leaves alone what has no source, where we draw the border");
}

static void check_remap(void) {
  static float maps[2][BYTES];
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int x = i % WIDTH, y = i / WIDTH;
    maps[0][i] = (float)(x - 9 * cos(y / 11.0));
    maps[1][i] = (float)(y + 7 * sin(x / 13.0));
  }
  cl_mem mem = clCreateBuffer(clp_context_get_cl_context(context), CL_MEM_COPY_HOST_PTR,
                              sizeof maps, maps, NULL);
  use_source(noise, CLP_FORMAT_GRAY8);
  warp_is(nppiRemap_8u_C1R_Ctx(npp_src, GRAY_SIZE, WIDTH, GRAY_RECT,
                               on_device(0, maps[0], sizeof maps[0]), 4 * WIDTH,
                               on_device(1, maps[1], sizeof maps[1]), 4 * WIDTH, npp_dst, WIDTH,
                               GRAY_SIZE, NPPI_INTER_LINEAR, npp),
          clp_remap(context, GRAY_SRC, GRAY_DST, &(ClpPlane){.mem = mem},
                    &(ClpPlane){.mem = mem, .offset = sizeof maps[0]}, &on_white, &error),
          "Remap is clp_remap(), within 1");
  clReleaseMemObject(mem);
}

static void check_matrices(void) {
  static const double affine[3][3] = {{0.98, 0.03, 6.3}, {-0.02, 1.01, 9.6}, {0, 0, 1}};
  static const double perspective[3][3] = {{1.02, 0.03, 6.3}, {-0.02, 1.05, 9.6}, {5e-5, 1e-4, 1}};
  use_source(noise, CLP_FORMAT_GRAY8);
  warp_is(
      nppiWarpAffine_8u_C1R_Ctx(npp_src, GRAY_SIZE, WIDTH, GRAY_RECT, npp_dst, WIDTH, GRAY_RECT,
                                affine, NPPI_INTER_LINEAR, npp),
      clp_warp_perspective(context, GRAY_SRC, GRAY_DST, (const double *)affine, &on_white, &error),
      "WarpAffine is clp_warp_perspective(), within 1");
  use_source(noise, CLP_FORMAT_GRAY8);
  warp_is(nppiWarpPerspective_8u_C1R_Ctx(npp_src, GRAY_SIZE, WIDTH, GRAY_RECT, npp_dst, WIDTH,
                                         GRAY_RECT, perspective, NPPI_INTER_LINEAR, npp),
          clp_warp_perspective(context, GRAY_SRC, GRAY_DST, (const double *)perspective, &on_white,
                               &error),
          "WarpPerspective is clp_warp_perspective(), within 1");
}

void check_warps(void) {
  check_remap();
  check_matrices();
}
