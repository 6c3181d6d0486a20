/* SPDX-License-Identifier: MIT */
#include "ref-colour.h"

#include <math.h>

#define SDR_WHITE 203.0

static void find_weights(const GstVideoInfo *info, double *kr, double *kb) {
  if (!gst_video_color_matrix_get_Kr_Kb(info->colorimetry.matrix, kr, kb))
    gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT601, kr, kb);
}

static void find_scale(const GstVideoInfo *info, int c, double *zero, double *span) {
  const double step = 1 << (GST_VIDEO_INFO_COMP_DEPTH(info, 0) - 8);
  const gboolean chroma = GST_VIDEO_INFO_IS_YUV(info) && c > 0;
  const gboolean limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  *zero = step * (chroma ? 128 : limited ? 16 : 0);
  *span = limited ? step * (chroma ? 224 : 219) : 256 * step - 1;
}

void ref_to_rgb(const GstVideoInfo *info, double colour[3]) {
  double kr, kb, zero, span;
  for (int c = 0; c < 3; c++) {
    find_scale(info, c, &zero, &span);
    colour[c] = GST_VIDEO_INFO_IS_GRAY(info) && c > 0 ? colour[0] : (colour[c] - zero) / span;
  }
  if (!GST_VIDEO_INFO_IS_YUV(info))
    return;
  find_weights(info, &kr, &kb);
  const double y = colour[0], r = y + 2 * (1 - kr) * colour[2], b = y + 2 * (1 - kb) * colour[1];
  colour[0] = r;
  colour[1] = (y - kr * r - kb * b) / (1 - kr - kb);
  colour[2] = b;
}

void ref_from_rgb(const GstVideoInfo *info, double colour[3]) {
  double kr, kb, zero, span;
  if (!GST_VIDEO_INFO_IS_RGB(info)) {
    find_weights(info, &kr, &kb);
    const double r = colour[0], b = colour[2], y = kr * r + (1 - kr - kb) * colour[1] + kb * b;
    colour[0] = y;
    colour[1] = (b - y) / (2 * (1 - kb));
    colour[2] = (r - y) / (2 * (1 - kr));
  }
  for (int c = 0; c < 3; c++) {
    find_scale(info, c, &zero, &span);
    colour[c] = zero + span * colour[c];
  }
}

static double pq_to_nits(double signal) {
  const double p = pow(signal, 32 / 2523.0);
  return 10000 * pow(fmax(p - 107 / 128.0, 0) / (2413 / 128.0 - 2392 / 128.0 * p), 8192 / 1305.0);
}

static double nits_to_pq(double nits) {
  const double p = pow(nits / 10000, 1305 / 8192.0);
  return pow((107 / 128.0 + 2413 / 128.0 * p) / (1 + 2392 / 128.0 * p), 2523 / 32.0);
}

static void to_nits(GstVideoTransferFunction transfer, double colour[3]) {
  const double a = 0.17883277, b = 1 - 4 * a, c = 0.5 - a * log(4 * a);
  for (int i = 0; i < 3; i++) {
    const double s = CLAMP(colour[i], 0, 1);
    if (transfer == GST_VIDEO_TRANSFER_SMPTE2084)
      colour[i] = pq_to_nits(s);
    else if (transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
      colour[i] = s <= 0.5 ? s * s / 3 : (exp((s - c) / a) + b) / 12;
    else if (transfer == GST_VIDEO_TRANSFER_SRGB)
      colour[i] = SDR_WHITE * (s <= 0.04045 ? s / 12.92 : pow((s + 0.055) / 1.055, 2.4));
    else
      colour[i] = SDR_WHITE * pow(s, 2.4);
  }
  if (transfer != GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return;
  const double gain = 1000 * pow(0.2627 * colour[0] + 0.678 * colour[1] + 0.0593 * colour[2], 0.2);
  for (int i = 0; i < 3; i++)
    colour[i] *= gain;
}

/* The EETF of ITU-R BT.2390, section 5.4.1, for a display that reaches true black. */
static double roll_off(double nits, double peak) {
  const double top = nits_to_pq(peak), most = nits_to_pq(SDR_WHITE) / top, knee = 1.5 * most - 0.5;
  const double e = fmin(nits_to_pq(nits) / top, 1), t = (e - knee) / (1 - knee);
  if (e <= knee)
    return pq_to_nits(e * top);
  return pq_to_nits(top * ((2 * t * t * t - 3 * t * t + 1) * knee +
                           (t * t * t - 2 * t * t + t) * (1 - knee) +
                           (-2 * t * t * t + 3 * t * t) * most));
}

static void fit_into_sdr(double nits[3], double peak) {
  const double gray = 0.212639 * nits[0] + 0.715169 * nits[1] + 0.072192 * nits[2];
  const double lowest = fmin(fmin(nits[0], nits[1]), nits[2]);
  for (int c = 0; lowest < 0 && c < 3; c++)
    nits[c] = gray + (nits[c] - gray) * gray / (gray - lowest);
  const double highest = fmax(fmax(nits[0], nits[1]), nits[2]);
  const double gain = highest > 0 ? roll_off(highest, peak) / highest : 1;
  for (int c = 0; c < 3; c++)
    nits[c] *= gain;
}

static gboolean is_hdr(const GstVideoInfo *info) {
  return info->colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
         info->colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

typedef struct {
  GstVideoColorPrimaries from, to;
  double matrix[3][3];
} GamutChange;

static const GamutChange *find_gamut_change(const GstVideoInfo *in, const GstVideoInfo *out) {
  static const GamutChange changes[] = {
      {GST_VIDEO_COLOR_PRIMARIES_BT2020,
       GST_VIDEO_COLOR_PRIMARIES_BT709,
       {{1.6604910, -0.5876411, -0.0728499},
        {-0.1245505, 1.1328999, -0.0083494},
        {-0.0181508, -0.1005789, 1.1187297}}},
      {GST_VIDEO_COLOR_PRIMARIES_BT709,
       GST_VIDEO_COLOR_PRIMARIES_BT2020,
       {{0.6274039, 0.3292830, 0.0433131},
        {0.0690973, 0.9195404, 0.0113623},
        {0.0163914, 0.0880133, 0.8955953}}},
      {GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432,
       GST_VIDEO_COLOR_PRIMARIES_BT709,
       {{1.2249402, -0.2249402, 0},
        {-0.0420570, 1.0420570, 0},
        {-0.0196376, -0.0786360, 1.0982736}}},
  };
  for (guint i = 0; i < G_N_ELEMENTS(changes); i++)
    if (changes[i].from == in->colorimetry.primaries && changes[i].to == out->colorimetry.primaries)
      return &changes[i];
  return NULL;
}

static void relight(const GstVideoInfo *in, const GstVideoInfo *out, const double matrix[3][3],
                    double peak, double colour[3]) {
  double nits[3];
  to_nits(in->colorimetry.transfer, colour);
  for (int c = 0; c < 3; c++)
    nits[c] = matrix[c][0] * colour[0] + matrix[c][1] * colour[1] + matrix[c][2] * colour[2];
  if (peak > 0)
    fit_into_sdr(nits, is_hdr(in) ? peak : SDR_WHITE);
  for (int c = 0; c < 3; c++) {
    const double light = CLAMP(nits[c] / SDR_WHITE, 0, 1), root = pow(light, 1 / 2.4);
    colour[c] = out->colorimetry.transfer != GST_VIDEO_TRANSFER_SRGB ? root
                : light <= 0.0031308                                 ? 12.92 * light
                                                                     : 1.055 * root - 0.055;
  }
}

void ref_change_colour(const GstVideoInfo *in, const GstVideoInfo *out, double peak,
                       double colour[3]) {
  const GamutChange *change = find_gamut_change(in, out);
  if (GST_VIDEO_INFO_IS_YUV(in) && GST_VIDEO_INFO_IS_GRAY(out) && !change)
    colour[1] = colour[2] = 1 << (GST_VIDEO_INFO_COMP_DEPTH(in, 0) - 1);
  ref_to_rgb(in, colour);
  if (change)
    relight(in, out, change->matrix, peak, colour);
  ref_from_rgb(out, colour);
}
