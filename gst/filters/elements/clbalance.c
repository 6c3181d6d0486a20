/* SPDX-License-Identifier: MIT */
/* clbalance: white balance, and then videobalance's brightness, contrast, hue and saturation.
 *
 *   gst-launch-1.0 videotestsrc ! clbalance saturation=1.3 ! clconvertscale ! autovideosink */
#include <gst/video/colorbalance.h>
#include <math.h>

#include "common/ops/raw/balance.h"
#include "gst/filters/base/white-balance.h"

/* A GstColorBalance channel runs this far to either side of the property's default. */
#define CHANNEL_STEPS 1000

typedef struct {
  ClpBalance balance;
  GstCLWhiteBalance white_balance;
  gint bits;
} Settings;

/* Each reaches 1 to either side of `neutral`. playbin knows the channels by their labels. */
static const struct {
  const char *name, *nick, *label, *blurb;
  gsize offset;
  double neutral;
} controls[] = {
    {"hue", "Hue", "HUE", "Turns the colours; 1 is half a turn", offsetof(Settings, balance.hue),
     0},
    {"saturation", "Saturation", "SATURATION", "Multiplies the colour; 0 is gray",
     offsetof(Settings, balance.saturation), 1},
    {"brightness", "Brightness", "BRIGHTNESS", "Is added to the luma; 1 is the whole range",
     offsetof(Settings, balance.brightness), 0},
    {"contrast", "Contrast", "CONTRAST", "Multiplies the luma above black",
     offsetof(Settings, balance.contrast), 1},
};

G_DECLARE_FINAL_TYPE(GstCLBalance, gst_cl_balance, GST_CL, BALANCE, GstCLFilter)

struct _GstCLBalance {
  GstCLFilter parent;
  GList *channels; /* in the order of `controls` */
  GstCLGains gains;
  ClpTable *tables[CLP_MAX_COLOURS]; /* if they can do the work; else there is a step */
  ClpStep *step;
};

static void color_balance_init(GstColorBalanceInterface *interface);

G_DEFINE_TYPE_WITH_CODE(GstCLBalance, gst_cl_balance, GST_TYPE_CL_FILTER,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_COLOR_BALANCE, color_balance_init))

static gboolean has_gains(const GstCLJob *job) {
  const GstCLWhiteBalance *white = &((const Settings *)job->settings)->white_balance;
  return job->in.layout.model != CLP_MODEL_GRAY && (white->mode == GST_CL_WHITE_BALANCE_AUTO ||
                                                    white->red_gain != 1 || white->blue_gain != 1);
}

static gboolean keeps_input(G_GNUC_UNUSED GstCLFilter *filter, const GstCLJob *job) {
  gboolean keeps = job->input_suits_output && !has_gains(job);
  for (guint i = 0; i < G_N_ELEMENTS(controls); i++)
    keeps &= G_STRUCT_MEMBER(double, job->settings, controls[i].offset) == controls[i].neutral;
  return keeps;
}

static void forget_work(GstCLBalance *self) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    g_clear_pointer(&self->tables[c], clp_table_unref);
  g_clear_pointer(&self->step, clp_step_unref);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  static const GstCLWhiteBalance none = {.red_gain = 1, .blue_gain = 1};
  GstCLBalance *self = GST_CL_BALANCE(filter);
  const Settings *settings = job->settings;
  ClpGains gains;
  if (!gst_cl_gains_update(&self->gains, job, has_gains(job) ? &settings->white_balance : &none,
                           NULL, &gains, error))
    return FALSE;
  if (job->changed || gains.measured)
    forget_work(self);
  if (job->keeps_input)
    return TRUE;
  if (!self->step && !self->tables[0]) {
    ClpAffine matrix = clp_balance_matrix(&job->in.layout, &job->out.layout, &settings->balance);
    if (has_gains(job) || !clp_matrix_as_tables(job->context, &job->in.layout, &job->out.layout,
                                                &matrix, self->tables))
      self->step = clp_balance_step_new(&job->in.layout, &gains, &matrix);
  }
  return self->step ? gst_cl_job_add_step(job, self->step, error)
                    : gst_cl_job_map(job, self->tables, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL) {
    forget_work(GST_CL_BALANCE(filter));
    gst_cl_gains_clear(&GST_CL_BALANCE(filter)->gains, GST_ELEMENT(filter));
  }
}

static const GList *list_channels(GstColorBalance *balance) {
  return GST_CL_BALANCE(balance)->channels;
}

/* Its index in `controls`, or -1. */
static int control_of(const GstColorBalanceChannel *channel) {
  for (guint i = 0; i < G_N_ELEMENTS(controls); i++)
    if (g_ascii_strcasecmp(channel->label, controls[i].label) == 0)
      return (int)i;
  return -1;
}

static gint get_value(GstColorBalance *balance, GstColorBalanceChannel *channel) {
  int index = control_of(channel);
  double value;
  g_return_val_if_fail(index >= 0, 0);
  g_object_get(balance, controls[index].name, &value, NULL);
  return (gint)rint((value - controls[index].neutral) * CHANNEL_STEPS);
}

static void set_value(GstColorBalance *balance, GstColorBalanceChannel *channel, gint value) {
  int index = control_of(channel);
  g_return_if_fail(index >= 0);
  if (value != get_value(balance, channel))
    g_object_set(balance, controls[index].name,
                 controls[index].neutral + CLAMP((double)value / CHANNEL_STEPS, -1, 1), NULL);
}

static GstColorBalanceType get_balance_type(G_GNUC_UNUSED GstColorBalance *balance) {
  return GST_COLOR_BALANCE_SOFTWARE;
}

static void color_balance_init(GstColorBalanceInterface *interface) {
  interface->list_channels = list_channels;
  interface->get_value = get_value;
  interface->set_value = set_value;
  interface->get_balance_type = get_balance_type;
}

static void notify(GObject *object, GParamSpec *pspec) {
  GstColorBalance *balance = GST_COLOR_BALANCE(object);
  for (const GList *link = list_channels(balance); link; link = link->next)
    if (g_str_equal(pspec->name, controls[control_of(link->data)].name))
      gst_color_balance_value_changed(balance, link->data, get_value(balance, link->data));
}

static void finalize(GObject *object) {
  g_list_free_full(GST_CL_BALANCE(object)->channels, g_object_unref);
  G_OBJECT_CLASS(gst_cl_balance_parent_class)->finalize(object);
}

static void gst_cl_balance_init(GstCLBalance *self) {
  self->gains = GST_CL_GAINS_NONE;
  for (guint i = 0; i < G_N_ELEMENTS(controls); i++) {
    GstColorBalanceChannel *channel = g_object_new(GST_TYPE_COLOR_BALANCE_CHANNEL, NULL);
    channel->label = g_strdup(controls[i].label);
    channel->min_value = -CHANNEL_STEPS;
    channel->max_value = CHANNEL_STEPS;
    self->channels = g_list_append(self->channels, channel);
  }
}

static void read_red_gain(GstElement *element, GValue *value) {
  gst_cl_gains_read(&GST_CL_BALANCE(element)->gains, element, 0, value);
}

static void read_blue_gain(GstElement *element, GValue *value) {
  gst_cl_gains_read(&GST_CL_BALANCE(element)->gains, element, 1, value);
}

static void gst_cl_balance_class_init(GstCLBalanceClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(
      klass, &(GstCLFilterInfo){
                 .name = "OpenCL balance",
                 .description = "Adjusts white balance, brightness, contrast, hue and saturation",
                 .settings_size = sizeof(Settings),
             });
  klass->keeps_input = keeps_input;
  klass->process = process;
  klass->reset = reset;
  G_OBJECT_CLASS(klass)->notify = notify;
  G_OBJECT_CLASS(klass)->finalize = finalize;

  for (guint i = 0; i < G_N_ELEMENTS(controls); i++)
    gst_cl_filter_class_add(klass, controls[i].offset,
                            g_param_spec_double(controls[i].name, controls[i].nick,
                                                controls[i].blurb, controls[i].neutral - 1,
                                                controls[i].neutral + 1, controls[i].neutral,
                                                GST_CL_CONTROLLABLE));
  gst_cl_add_white_balance_properties(klass, offsetof(Settings, white_balance), read_red_gain,
                                      read_blue_gain);
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
