/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/calibration.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  const ClpPictureShape picture = {640, 480, 1};
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpCalibration) file =
      clp_calibration_parse("input", (const char *)bytes, size, &error);
  ClpLens lens;
  if (!file || !clp_calibration_scale(file, picture, &lens, &error)) {
    g_assert_true(g_str_has_prefix(error->message, "input"));
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    return 0;
  }
  /* Whatever is accepted must be safe to look through, and keep a region within the output. */
  ClpProjection projection =
      clp_projection_of_view(&lens, &(ClpView){.alpha = 0.5}, picture, picture);
  ClpPoint low = {10, 10}, high = {100, 50};
  if (clp_projection_cover(&projection, picture.width, picture.height, &low, &high))
    g_assert_true(low.x < high.x && low.y < high.y);
  return 0;
}
