/* SPDX-License-Identifier: MIT */
/* cldebayer: from a sensor's Bayer mosaic to any video format, in one pass.
 *
 *   gst-launch-1.0 v4l2src ! video/x-bayer ! cldebayer white-balance=auto ! autovideosink */
#include <math.h>

#include "common/ops/raw/debayer.h"
#include "gst/filters/base/bayer-caps.h"
#include "gst/filters/base/white-balance.h"

#define PATTERN_OF_CAPS (-1)
#define LONGEST_MATRIX 1024

typedef struct {
  gint pattern; /* a ClpBayerPattern, or PATTERN_OF_CAPS */
  gint bits;
  guint stride;
  gint black_level, white_level;
  GstCLWhiteBalance white_balance;
  gdouble gain;
  ClpDemosaic method;
  GstCLParsed *matrix;
  ClpCameraCurve transfer;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLDebayer, gst_cl_debayer, GST_CL, DEBAYER, GstCLFilter)

struct _GstCLDebayer {
  GstCLFilter parent;
  guint stride; /* these two settings shape the caps */
  ClpCameraCurve transfer;
  gint caps_pattern;
  guint caps_depth;
  GstCLGains gains;

  guint vetted_depth, vetted_row_bytes; /* atomic: the last frame's, before `bits`; or zeros */

  ClpStep *step; /* which is for these two */
  ClpBayerPattern pattern;
  gboolean interlaced;
};

G_DEFINE_TYPE(GstCLDebayer, gst_cl_debayer, GST_TYPE_CL_FILTER)

static gpointer parse_matrix(G_GNUC_UNUSED GstElement *element, const char *text, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, ",", -1);
  double numbers[9];
  gboolean ok = g_strv_length(parts) == G_N_ELEMENTS(numbers);
  for (guint i = 0; ok && i < G_N_ELEMENTS(numbers); i++) {
    char *end, *part = g_strstrip(parts[i]);
    numbers[i] = g_ascii_strtod(part, &end);
    ok = *part && !*end && fabs(numbers[i]) <= CLP_MAX_MATRIX_ENTRY;
  }
  if (ok)
    return g_memdup2(numbers, sizeof numbers);
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
              "\"%s\" must be nine numbers from -%d to %d, by rows, as in 1,0,0,0,1,0,0,0,1", text,
              CLP_MAX_MATRIX_ENTRY, CLP_MAX_MATRIX_ENTRY);
  return NULL;
}

static GstCaps *choose_output(GstCLFilter *filter, GstCaps *input, GstCaps *choices) {
  return gst_cl_bayer_choose_output(filter, input, GST_CL_DEBAYER(filter)->transfer, choices);
}

static gsize row_bytes(const ClpFrame *frame) {
  return (gsize)frame->width * frame->layout.sample.bytes;
}

static gboolean read_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps,
                          GstCLContent *content) {
  GstCLDebayer *self = GST_CL_DEBAYER(filter);
  if (direction == GST_PAD_SRC)
    return gst_cl_content_from_video_caps(content, caps);
  if (!gst_cl_bayer_read_caps(caps, content, &self->caps_pattern))
    return FALSE;
  ClpFrame *frame = &content->frame;
  self->caps_depth = frame->layout.sample.depth;
  /* process() refuses a stride that is too short. */
  if (self->stride >= row_bytes(frame)) {
    frame->plane[0].stride = self->stride;
    content->size = (gsize)self->stride * (frame->height - 1) + row_bytes(frame);
  }
  return TRUE;
}

static gboolean adopt_settings(GstCLFilter *filter, gconstpointer values) {
  GstCLDebayer *self = GST_CL_DEBAYER(filter);
  const Settings *settings = values;
  gboolean differ = self->stride != settings->stride || self->transfer != settings->transfer;
  self->stride = settings->stride;
  self->transfer = settings->transfer;
  return differ;
}

static guint white_of(const Settings *settings, guint maximum) {
  return settings->white_level > 0 ? MIN((guint)settings->white_level, maximum) : maximum;
}

static gboolean check_levels(const Settings *settings, guint maximum, GError **error) {
  return (guint)settings->black_level < white_of(settings, maximum) ||
         clp_reject(error,
                    "black-level=%d is not below the white level, %u. Give both in the sensor's "
                    "code values, which end at %u.",
                    settings->black_level, white_of(settings, maximum), maximum);
}

static gboolean check_stride(const Settings *settings, gsize row, GError **error) {
  return !settings->stride || settings->stride >= row ||
         clp_reject(error,
                    "stride=%u is shorter than a row, which has %zu bytes. Give it in bytes.",
                    settings->stride, row);
}

static gboolean vet_settings(GstElement *element, gpointer values, gconstpointer last_good,
                             GError **error) {
  GstCLDebayer *self = GST_CL_DEBAYER(element);
  Settings *settings = values;
  const Settings *old = last_good;
  guint depth = g_atomic_int_get(&self->vetted_depth);
  if (depth == 0)
    return TRUE;
  depth = depth == 16 && settings->bits > 0 ? (guint)settings->bits : depth;
  gboolean levels_suit = check_levels(settings, (1U << depth) - 1, error);
  if (!levels_suit) {
    settings->black_level = old->black_level;
    settings->white_level = old->white_level;
    settings->bits = old->bits;
  }
  if (check_stride(settings, g_atomic_int_get(&self->vetted_row_bytes), levels_suit ? error : NULL))
    return levels_suit;
  settings->stride = old->stride;
  return FALSE;
}

static gboolean describe_mosaic(const GstCLDebayer *self, const GstCLJob *job, ClpMosaic *mosaic,
                                GError **error) {
  const Settings *settings = job->settings;
  gint pattern = settings->pattern == PATTERN_OF_CAPS ? self->caps_pattern : settings->pattern;
  if (pattern == PATTERN_OF_CAPS) {
    gst_cl_job_warn_once(job, "Gray caps name no Bayer pattern, so rggb is assumed. If the colours "
                              "are wrong, set pattern to bggr, gbrg or grbg.");
    pattern = CLP_BAYER_RGGB;
  }
  guint maximum = clp_layout_max(&job->in.layout);
  /* A crop may have moved the frame's corner. */
  *mosaic = (ClpMosaic){clp_pattern_at(pattern, job->move.from.x, job->move.from.y),
                        settings->black_level, white_of(settings, maximum)};
  return check_levels(settings, maximum, error) &&
         check_stride(settings, row_bytes(&job->in), error);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLDebayer *self = GST_CL_DEBAYER(filter);
  const Settings *settings = job->settings;
  ClpDevelopment how = {.gain = settings->gain,
                        .method = settings->method,
                        .matrix = settings->matrix ? settings->matrix->value : NULL,
                        .curve = settings->transfer};
  if (!describe_mosaic(self, job, &how.mosaic, error) ||
      !gst_cl_gains_update(&self->gains, job, &settings->white_balance, &how.mosaic, &how.gains,
                           error))
    return FALSE;
  g_atomic_int_set(&self->vetted_row_bytes, row_bytes(&job->in));
  g_atomic_int_set(&self->vetted_depth, self->caps_depth);
  if (job->changed || how.gains.measured || self->pattern != how.mosaic.pattern ||
      self->interlaced != job->out.layout.interlaced) {
    clp_step_unref(self->step);
    self->step = clp_debayer_step_new(job->context, &how, &job->out, error);
    self->pattern = how.mosaic.pattern;
    self->interlaced = job->out.layout.interlaced;
  }
  return self->step && gst_cl_job_add_step(job, self->step, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  GstCLDebayer *self = GST_CL_DEBAYER(filter);
  if (reason == GST_CL_RESET_ALL) {
    g_clear_pointer(&self->step, clp_step_unref);
    g_atomic_int_set(&self->vetted_depth, 0);
    gst_cl_gains_clear(&self->gains, GST_ELEMENT(self));
  }
}

static void gst_cl_debayer_init(GstCLDebayer *self) {
  self->gains = GST_CL_GAINS_NONE;
}

static void read_red_gain(GstElement *element, GValue *value) {
  gst_cl_gains_read(&GST_CL_DEBAYER(element)->gains, element, 0, value);
}

static void read_blue_gain(GstElement *element, GValue *value) {
  gst_cl_gains_read(&GST_CL_DEBAYER(element)->gains, element, 1, value);
}

static void add_sensor_properties(GstCLFilterClass *klass) {
  static const GEnumValue patterns[] = {
      {PATTERN_OF_CAPS, "As the caps say", "auto"},
      {CLP_BAYER_BGGR, "Blue and green, above green and red", "bggr"},
      {CLP_BAYER_GBRG, "Green and blue, above red and green", "gbrg"},
      {CLP_BAYER_GRBG, "Green and red, above blue and green", "grbg"},
      {CLP_BAYER_RGGB, "Red and green, above green and blue", "rggb"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(Settings, pattern),
                          g_param_spec_enum("pattern", "Pattern",
                                            "The colours in the top left corner. Gray caps need it",
                                            gst_cl_register_enum("GstCLBayerPattern", patterns),
                                            PATTERN_OF_CAPS, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, stride),
      g_param_spec_uint("stride", "Stride",
                        "Bytes from one row to the next, for buffers with no GstVideoMeta (0 = as "
                        "the caps imply)",
                        0, G_MAXINT, 0, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, black_level),
                          g_param_spec_int("black-level", "Black level",
                                           "The code value that the sensor gives for no light", 0,
                                           G_MAXUINT16, 0, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, white_level),
      g_param_spec_int("white-level", "White level",
                       "The code value at which the sensor clips (-1 or 0 = the highest)", -1,
                       G_MAXUINT16, -1, GST_CL_CONTROLLABLE));
}

static void add_picture_properties(GstCLFilterClass *klass) {
  static const GEnumValue methods[] = {
      {CLP_DEMOSAIC_BILINEAR, "The mean of the nearest samples: soft, with fringes", "bilinear"},
      {CLP_DEMOSAIC_MALVAR, "The 5x5 filters of Malvar, He and Cutler", "malvar"},
      {CLP_DEMOSAIC_DIRECTIONAL, "Along edges: the sharpest, and the slowest", "directional"},
      {0},
  };
  static const GEnumValue transfers[] = {
      {CLP_CAMERA_LINEAR, "The samples stay linear, or keep the camera's own curve", "none"},
      {CLP_CAMERA_SRGB, "sRGB, for screens and stills", "srgb"},
      {CLP_CAMERA_BT709, "BT.709, for video", "bt709"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(Settings, gain),
                          gst_cl_gain_param("gain", "Gain", "Multiplies all three colours"));
  gst_cl_filter_class_add(klass, offsetof(Settings, method),
                          g_param_spec_enum("method", "Method", "How missing colours are found",
                                            gst_cl_register_enum("GstCLDemosaic", methods),
                                            CLP_DEMOSAIC_MALVAR, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){offsetof(Settings, matrix), parse_matrix, g_free, LONGEST_MATRIX,
                           .pspec = g_param_spec_string(
                               "matrix", "Matrix",
                               "From the sensor's R, G and B to the output's: nine numbers by "
                               "rows, with commas. Rows that sum to 1 keep white",
                               NULL, GST_CL_LIVE)});
  gst_cl_filter_class_add(klass, offsetof(Settings, transfer),
                          g_param_spec_enum("transfer", "Transfer",
                                            "The curve from linear light to the output's levels",
                                            gst_cl_register_enum("GstCLCameraCurve", transfers),
                                            CLP_CAMERA_LINEAR, GST_CL_CONTROLLABLE));
}

static void gst_cl_debayer_class_init(GstCLDebayerClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(
      klass, &(GstCLFilterInfo){
                 .name = "OpenCL debayer",
                 .description = "Turns a Bayer mosaic into balanced colour video in one pass",
                 .settings_size = sizeof(Settings),
                 .vet_settings = vet_settings,
                 .classification = "Filter/Converter/Video",
                 .sink_caps = GST_CL_BAYER_CAPS,
             });
  klass->other_caps = gst_cl_bayer_other_caps;
  klass->choose_output = choose_output;
  klass->read_caps = read_caps;
  klass->adopt_settings = adopt_settings;
  klass->process = process;
  klass->reset = reset;

  add_sensor_properties(klass);
  gst_cl_add_white_balance_properties(klass, offsetof(Settings, white_balance), read_red_gain,
                                      read_blue_gain);
  add_picture_properties(klass);
}
