/* SPDX-License-Identifier: MIT */
/* clwarp: undoes a lens's distortion, corrects perspective, turns, scales and converts in one pass.
 *
 *   gst-launch-1.0 v4l2src ! clwarp calibration=camera.yml alpha=0 ! autovideosink
 *   gst-launch-1.0 videotestsrc ! clwarp k1=-0.1 angle=5 ! autovideosink */
#include <math.h>
#include <string.h>

#include "common/ops/geometry/calibration.h"
#include "common/ops/geometry/warp.h"
#include "gst/filters/base/converting.h"
#include "gst/filters/base/framing.h"
#include "gst/filters/base/output-caps.h"

#define LONGEST_CORNERS 1000
#define STRONGEST_COEFFICIENT 10

typedef enum {
  MODEL_AUTO,
  MODEL_PINHOLE,
  MODEL_FISHEYE,
} Model;

typedef struct {
  GstCLParsed *calibration, *corners;
  gdouble k1, k2, alpha, angle;
  Model model;
  ClpScaleMethod method;
  guint border_colour;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLWarp, gst_cl_warp, GST_CL, WARP, GstCLFilter)

struct _GstCLWarp {
  GstCLFilter parent;

  /* The last frame's visible part, or zeros. Only the streaming thread changes it while running. */
  GMutex lock;
  ClpPictureShape picture;

  /* The streaming thread's. */
  ClpStep *step;
  ClpWarping warping;
  gboolean interlaced;
  gboolean reshapes; /* the picture that comes out need not have the input's shape */
};

G_DEFINE_TYPE(GstCLWarp, gst_cl_warp, GST_TYPE_CL_FILTER)

static gpointer parse_calibration(G_GNUC_UNUSED GstElement *element, const char *path,
                                  GError **error) {
  return clp_calibration_load(path, error);
}

static gpointer parse_corners(G_GNUC_UNUSED GstElement *element, const char *text, GError **error) {
  ClpPoint corners[4];
  return clp_corners_parse(text, corners, error) ? g_memdup2(corners, sizeof corners) : NULL;
}

static gboolean find_lens(const Settings *settings, ClpPictureShape picture, ClpLens *lens,
                          GError **error) {
  const ClpCalibration *file = gst_cl_parsed_value(settings->calibration);
  double corner = hypot(picture.width * picture.pixel_aspect, picture.height) / 2;
  *lens = (ClpLens){.matrix = {corner / picture.pixel_aspect, 0, (picture.width - 1) / 2.0, 0,
                               corner, (picture.height - 1) / 2.0, 0, 0, 1}};
  if (file && !clp_calibration_scale(file, picture, lens, error)) {
    g_prefix_error(error, "calibration: ");
    return FALSE;
  }
  if (settings->model != MODEL_AUTO)
    lens->fisheye = settings->model == MODEL_FISHEYE;
  if (file && lens->fisheye && clp_lens_exceeds_fisheye(lens)) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                "model is fisheye, which has 4 coefficients, but %s has more. Set model=auto.",
                file->name);
    return FALSE;
  }
  /* The properties' unit of radius is the corner's distance, and the lens's its focal length. */
  double unit = pow(lens->matrix[4] / corner, 2);
  lens->distortion[0] += settings->k1 * unit;
  lens->distortion[1] += settings->k2 * unit * unit;
  return TRUE;
}

static gboolean vet_settings(GstElement *element, gpointer values, gconstpointer last_good,
                             GError **error) {
  GstCLWarp *self = GST_CL_WARP(element);
  Settings *settings = values;
  const Settings *old = last_good;
  ClpLens lens;
  g_mutex_lock(&self->lock);
  ClpPictureShape picture = self->picture;
  g_mutex_unlock(&self->lock);
  if (picture.width == 0 ||
      (settings->calibration == old->calibration && settings->model == old->model) ||
      find_lens(settings, picture, &lens, error))
    return TRUE;
  gst_cl_parsed_put_back(&settings->calibration, old->calibration);
  settings->model = old->model;
  return FALSE;
}

static void set_picture(GstCLWarp *self, ClpPictureShape picture) {
  g_mutex_lock(&self->lock);
  self->picture = picture;
  g_mutex_unlock(&self->lock);
}

/* A file that names no size cannot be scaled, and only its centre can show that it should be. */
static void check_centre(const GstCLJob *job, const ClpCalibration *file) {
  if (!file || file->width > 0 ||
      (fabs(file->lens.matrix[2] / job->visible.width - 0.5) < 0.15 &&
       fabs(file->lens.matrix[5] / job->visible.height - 0.5) < 0.15))
    return;
  g_autofree char *text = g_strdup_printf(
      "%s names no size, and its centre is far from that of the video's %ux%u. If it was made at "
      "another resolution, add image_width and image_height to it.",
      file->name, job->visible.width, job->visible.height);
  gst_cl_job_warn_once(job, text);
}

static gboolean plan(GstCLWarp *self, const GstCLJob *job, GError **error) {
  /* A rehearsal needs no true positions, and cannot know what a crop meta will leave. */
  const Settings *settings = job->buffer ? job->settings : &(Settings){.alpha = -1};
  const ClpPictureShape in = {job->visible.width, job->visible.height, job->in_pixel_aspect};
  const ClpPictureShape out = {job->out.width, job->out.height, job->out_pixel_aspect};
  const ClpView view = {settings->alpha, gst_cl_parsed_value(settings->corners), settings->angle};
  ClpLens lens;
  if (job->buffer)
    set_picture(self, in);
  if (!find_lens(settings, in, &lens, error))
    return FALSE;
  check_centre(job, gst_cl_parsed_value(settings->calibration));
  self->interlaced = job->in.layout.interlaced;
  self->warping = (ClpWarping){.how.method = ((const Settings *)job->settings)->method,
                               .from = job->visible,
                               .projection = clp_projection_of_view(&lens, &view, in, out)};
  gst_cl_argb_to_shares(settings->border_colour, self->warping.how.border);
  self->step = clp_warp_step_new(job->context, &job->in, &job->out, &self->warping, error);
  return self->step != NULL;
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLWarp *self = GST_CL_WARP(filter);
  if (job->changed || self->interlaced != job->in.layout.interlaced ||
      memcmp(&self->warping.from, &job->visible, sizeof job->visible) != 0)
    g_clear_pointer(&self->step, clp_step_unref);
  if (!self->step && !plan(self, job, error))
    return FALSE;
  const Settings *settings = job->settings;
  job->move.from = job->visible;
  job->move.to = (ClpRect){.width = job->out.width, .height = job->out.height};
  job->move.keeps_fields = TRUE;
  job->move.warps = settings->calibration || settings->corners || settings->angle != 0 ||
                    self->warping.projection.distortion.bends;
  job->move.projection = self->warping.projection;
  return gst_cl_job_add_step(job, self->step, error);
}

static GstCaps *other_caps(G_GNUC_UNUSED GstCLFilter *filter, GstPadDirection direction,
                           GstCaps *caps) {
  /* A source that can choose is asked first for what needs no scaling or conversion. */
  GstCaps *other = direction == GST_PAD_SRC ? gst_caps_copy(caps) : gst_caps_new_empty();
  gst_caps_append(other, gst_cl_caps_open_up(caps));
  return other;
}

static gboolean adopt_settings(GstCLFilter *filter, gconstpointer values) {
  GstCLWarp *self = GST_CL_WARP(filter);
  const Settings *settings = values;
  self->reshapes = settings->corners || clp_angle_is_sideways(settings->angle);
  return FALSE; /* caps that have been agreed stay, so that an animation does not stall */
}

static GstCaps *choose_output(GstCLFilter *filter, GstCaps *input, GstCaps *choices) {
  /* Other pixels would squeeze the size that downstream asks for into the input's shape. */
  g_autoptr(GstCaps) unsqueezed =
      GST_CL_WARP(filter)->reshapes ? gst_cl_caps_prefer_pixels_of(input, choices) : NULL;
  return gst_cl_framing_choose_output(&(GstCLFraming){0}, GST_ELEMENT(filter), input,
                                      unsqueezed ? unsqueezed : choices);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason != GST_CL_RESET_ALL)
    return;
  g_clear_pointer(&GST_CL_WARP(filter)->step, clp_step_unref);
  set_picture(GST_CL_WARP(filter), (ClpPictureShape){0});
}

static void finalize(GObject *object) {
  g_mutex_clear(&GST_CL_WARP(object)->lock);
  G_OBJECT_CLASS(gst_cl_warp_parent_class)->finalize(object);
}

static void gst_cl_warp_init(GstCLWarp *self) {
  g_mutex_init(&self->lock);
}

static void add_coefficient(GstCLFilterClass *klass, gsize offset, const char *name,
                            const char *blurb) {
  gst_cl_filter_class_add(klass, offset,
                          g_param_spec_double(name, name, blurb, -STRONGEST_COEFFICIENT,
                                              STRONGEST_COEFFICIENT, 0, GST_CL_CONTROLLABLE));
}

static void add_lens(GstCLFilterClass *klass) {
  static const GEnumValue models[] = {
      {MODEL_AUTO, "The file's, or else pinhole", "auto"},
      {MODEL_PINHOLE, "As cv::calibrateCamera", "pinhole"},
      {MODEL_FISHEYE, "As cv::fisheye", "fisheye"},
      {0},
  };
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){
                 .offset = offsetof(Settings, calibration),
                 .parse = parse_calibration,
                 .free_value = (GDestroyNotify)clp_calibration_free,
                 .longest = GST_CL_LONGEST_PATH,
                 .pspec = g_param_spec_string("calibration", "Calibration",
                                              "A YAML, JSON or XML file from OpenCV or ROS, with "
                                              "the camera matrix and distortion coefficients",
                                              NULL, GST_CL_LIVE),
             });
  gst_cl_filter_class_add(klass, offsetof(Settings, model),
                          g_param_spec_enum("model", "Model", "What the coefficients mean",
                                            gst_cl_register_enum("GstCLLensModel", models),
                                            MODEL_AUTO, GST_CL_CONTROLLABLE));
  add_coefficient(klass, offsetof(Settings, k1), "k1",
                  "The lens's distortion by the square of the radius, which is 1 at the corners. "
                  "Below 0 straightens a barrel, and above 0 a pincushion");
  add_coefficient(klass, offsetof(Settings, k2), "k2", "Like k1, by the radius's fourth power");
}

static void add_view(GstCLFilterClass *klass) {
  gst_cl_filter_class_add(
      klass, offsetof(Settings, alpha),
      g_param_spec_double("alpha", "Alpha",
                          "From 0, which shows only valid pixels, to 1, which shows all of them "
                          "(below 0 = keep the camera matrix)",
                          -1, 1, -1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){
                 .offset = offsetof(Settings, corners),
                 .parse = parse_corners,
                 .free_value = g_free,
                 .longest = LONGEST_CORNERS,
                 .pspec = g_param_spec_string("corners", "Corners",
                                              "The part of the undistorted picture that fills the "
                                              "output: x,y;x,y;x,y;x,y clockwise from the top left",
                                              NULL, GST_CL_LIVE),
             });
  gst_cl_filter_class_add(klass, offsetof(Settings, angle),
                          g_param_spec_double("angle", "Angle",
                                              "Degrees, clockwise about the centre", -G_MAXDOUBLE,
                                              G_MAXDOUBLE, 0, GST_CL_CONTROLLABLE));
}

static void gst_cl_warp_class_init(GstCLWarpClass *own_class) {
  static const GEnumValue methods[] = {
      {CLP_SCALE_NEAREST, "The nearest pixel", "nearest-neighbour"},
      {CLP_SCALE_BILINEAR, "Linear, from 2x2 pixels", "bilinear"},
      {CLP_SCALE_CATROM, "Catmull-Rom's cubic, from 4x4 pixels", "catrom"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(
      klass, &(GstCLFilterInfo){
                 .name = "OpenCL warp",
                 .description = "Corrects lens distortion and perspective, and turns by any angle",
                 .settings_size = sizeof(Settings),
                 .vet_settings = vet_settings,
                 .moves_pixels = TRUE,
             });
  klass->other_caps = other_caps;
  klass->choose_output = choose_output;
  klass->adopt_settings = adopt_settings;
  klass->process = process;
  klass->reset = reset;
  G_OBJECT_CLASS(klass)->finalize = finalize;

  add_lens(klass);
  add_view(klass);
  gst_cl_filter_class_add(klass, offsetof(Settings, method),
                          g_param_spec_enum("method", "Method", "How pixels are interpolated",
                                            gst_cl_register_enum("GstCLWarpMethod", methods),
                                            CLP_SCALE_BILINEAR, GST_CL_CONTROLLABLE));
  gst_cl_add_border_property(klass, offsetof(Settings, border_colour));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
