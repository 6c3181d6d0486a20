/* SPDX-License-Identifier: MIT */
/* cldenoise: removes noise over time where the picture is still, and in space where it moves.
 *
 *   gst-launch-1.0 v4l2src ! cldenoise ! videoconvert ! autovideosink */
#include "common/ops/temporal/denoise.h"
#include "gst/filters/base/readout.h"

typedef struct {
  gdouble noise, strength;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLDenoise, gst_cl_denoise, GST_CL, DENOISE, GstCLFilter)

struct _GstCLDenoise {
  GstCLFilter parent;
  ClpDenoiser denoiser;
  GstCLReadout current;
};

G_DEFINE_TYPE(GstCLDenoise, gst_cl_denoise, GST_TYPE_CL_FILTER)

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLDenoise *self = GST_CL_DENOISE(filter);
  const Settings *settings = job->settings;
  ClpDenoise params = {settings->noise, settings->strength, .restart = !job->follows_on};
  const ClpFrame *in, *out;
  if (!gst_cl_job_get_frames(job, &in, &out, error) ||
      !clp_denoise_frame(job->pass, &self->denoiser, in, job->visible, out, &params, error))
    return FALSE;
  gst_cl_readout_publish(&self->current, job,
                         (GstCLReadout){.found = self->denoiser.history, .count = 1});
  return TRUE;
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  GstCLDenoise *self = GST_CL_DENOISE(filter);
  if (reason != GST_CL_RESET_ALL)
    return;
  gst_cl_readout_detach(&self->current, GST_ELEMENT(self));
  clp_denoiser_clear(&self->denoiser);
}

static void read_noise(GstElement *element, GValue *value) {
  gint steps = gst_cl_readout_get(&GST_CL_DENOISE(element)->current, element, 0);
  g_value_set_double(value, steps < 0 ? -1 : MIN(steps / CLP_NOISE_STEPS, 255));
}

static void gst_cl_denoise_init(GstCLDenoise *self) {
  self->current = GST_CL_READOUT_NONE;
}

static void gst_cl_denoise_class_init(GstCLDenoiseClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass,
                               &(GstCLFilterInfo){
                                   .name = "OpenCL denoiser",
                                   .description = "Removes noise, without trails behind what moves",
                                   .settings_size = sizeof(Settings),
                               });
  klass->process = process;
  klass->reset = reset;

  gst_cl_filter_class_add(
      klass, offsetof(Settings, noise),
      g_param_spec_double("noise", "Noise",
                          "The noise's standard deviation, on a scale of 0 to 255 (-1 = estimate "
                          "it from the stream)",
                          -1, 255, -1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, strength),
      g_param_spec_double("strength", "Strength",
                          "Takes the noise to be this many times as strong. More is smoother, and "
                          "loses faint detail (0 = no change)",
                          0, CLP_DENOISE_MAX_STRENGTH, 1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){.read = read_noise,
                           .pspec = g_param_spec_double(
                               "current-noise", "Current noise",
                               "The deviation that the last frame's luma, gray or red was taken to "
                               "have, before strength (-1 = no frame yet)",
                               -1, 255, -1, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)});
}
