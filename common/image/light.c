/* SPDX-License-Identifier: MIT */
#include "common/image/light.h"

#include <math.h>

#define USUAL_PEAK_NITS 1000
#define PQ_PEAK_NITS 10000

/* SMPTE ST 2084's constants. */
static const double m1 = 0.1593017578125, m2 = 78.84375, c1 = 0.8359375, c2 = 18.8515625,
                    c3 = 18.6875;

static double pq_of(double light) {
  double p = pow(light * CLP_WHITE_NITS / PQ_PEAK_NITS, m1);
  return pow((c1 + c2 * p) / (1 + c3 * p), m2);
}

static double light_of(double pq) {
  double p = pow(pq, 1 / m2);
  return pow(MAX(p - c1, 0) / (c2 - c3 * p), 1 / m1) * PQ_PEAK_NITS / CLP_WHITE_NITS;
}

double clp_peak_light(const ClpLayout *layout) {
  if (!clp_layout_is_hdr(layout))
    return 1;
  gboolean is_stated = layout->transfer == CLP_TRANSFER_PQ && layout->peak_nits > 0;
  double nits = is_stated ? layout->peak_nits : USUAL_PEAK_NITS;
  return CLAMP(nits, CLP_WHITE_NITS, PQ_PEAK_NITS) / CLP_WHITE_NITS;
}

void clp_tone_gains(double peak, float gains[CLP_TONE_STEPS + 1]) {
  /* In PQ's signal, over that of the peak: straight up to a knee, then a cubic that ends flat. */
  double top = pq_of(peak), white = pq_of(1) / top, knee = 1.5 * white - 0.5;
  for (guint i = 0; i <= CLP_TONE_STEPS; i++) {
    double light = peak * i * i / CLP_TONE_STEPS / CLP_TONE_STEPS, signal = pq_of(light) / top;
    gains[i] = 1;
    if (signal <= knee || knee >= 1)
      continue;
    double t = (signal - knee) / (1 - knee);
    double bent = knee + t * (1 - t) * (1 - t) * (1 - knee) + t * t * (3 - 2 * t) * (white - knee);
    gains[i] = (float)(light_of(bent * top) / light);
  }
}
