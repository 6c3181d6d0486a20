/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/curve.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autofree char *text = g_strndup((const char *)bytes, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpCurve) curve = clp_curve_parse(text, &error);
  if (!curve) {
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    return 0;
  }
  /* No shape may overshoot its points. */
  for (int in = 0; in <= CLP_CURVE_MAX_LEVEL; in += 1 + in / 4) {
    for (ClpCurveShape shape = 0; shape <= CLP_CURVE_CUBIC; shape++) {
      double out = clp_curve_evaluate(curve, shape, in);
      g_assert_true(out > -1e-6 && out < CLP_CURVE_MAX_LEVEL + 1e-6);
    }
  }
  return 0;
}
