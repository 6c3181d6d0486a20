/* SPDX-License-Identifier: MIT */
/* clkernel: runs the user's OpenCL C on every pixel.
 *
 *   gst-launch-1.0 videotestsrc ! clkernel location=sobel.cl ! clconvertscale ! autovideosink */
#include <math.h>

#include "common/ops/custom/custom.h"
#include "gst/filters/base/colours.h"
#include "gst/filters/base/filter.h"

/* A GstStructure's time to parse grows with the square of its fields. */
#define LONGEST_PARAMS (64 << 10)
#define NO_IMAGE "The source calls read_image(), but there is no image. Set image to a PNG file."

typedef struct {
  GstCLParsed *location, *source, *params, *image;
  gint bits;
} Settings;

/* The value of `location` or `source`. */
typedef struct {
  ClpCustomSource *source;
  guint serial; /* the one that was set last runs */
} Code;

G_DECLARE_FINAL_TYPE(GstCLKernel, gst_cl_kernel, GST_CL, KERNEL, GstCLFilter)

struct _GstCLKernel {
  GstCLFilter parent;
  ClpCustomSource *identity; /* runs while there is no other */
  ClpCustomImage *no_image;
  guint serial;              /* atomic */
  ClpCustomKernel *prepared; /* by a setter, for the next frame; under the object lock */

  /* The streaming thread's. */
  ClpCustomKernel *kernel;
  float params[CLP_CUSTOM_MAX_PARAMS];
  ClpCustomInputs inputs;
  char *last_warning;
};

G_DEFINE_TYPE(GstCLKernel, gst_cl_kernel, GST_TYPE_CL_FILTER)

static void set_prepared(GstCLKernel *self, ClpCustomKernel *kernel) {
  GST_OBJECT_LOCK(self);
  ClpCustomKernel *old = self->prepared;
  self->prepared = kernel;
  GST_OBJECT_UNLOCK(self);
  g_clear_pointer(&old, clp_custom_kernel_free);
}

/* Builds in the thread that sets the property, while the frames go on. */
static gboolean prepare(GstCLKernel *self, ClpCustomSource *source, GError **error) {
  /* Before there are caps, any format shows whether the source builds. */
  ClpFrame in = {.layout = *clp_format_layout(CLP_FORMAT_GRAY8)}, out = in;
  gboolean negotiated;
  g_autoptr(ClpContext) context =
      gst_cl_filter_ref_context(GST_CL_FILTER(self), &in, &out, &negotiated);
  if (!context)
    return TRUE;
  ClpCustomKernel *kernel =
      clp_custom_kernel_new(CLP_PASS(context), source, &in.layout, &out.layout, error);
  if (kernel)
    set_prepared(self, kernel);
  return kernel != NULL;
}

static Code *code_new(GstElement *element, ClpCustomSource *source, GError **error) {
  GstCLKernel *self = GST_CL_KERNEL(element);
  if (!source || !prepare(self, source, error))
    return NULL;
  Code *code = g_new(Code, 1);
  *code = (Code){clp_custom_source_ref(source), g_atomic_int_add(&self->serial, 1)};
  return code;
}

static void code_free(gpointer value) {
  Code *code = value;
  clp_custom_source_unref(code->source);
  g_free(code);
}

static gpointer parse_location(GstElement *element, const char *path, GError **error) {
  g_autoptr(ClpCustomSource) source = clp_custom_source_load(path, error);
  return code_new(element, source, error);
}

static gpointer parse_source(GstElement *element, const char *text, GError **error) {
  g_autoptr(ClpCustomSource) source = clp_custom_source_new(text, "source", error);
  return code_new(element, source, error);
}

static gpointer parse_image(G_GNUC_UNUSED GstElement *element, const char *path, GError **error) {
  return clp_custom_image_load(path, error);
}

/* NaN if there is no such field, or it is no number. */
static float number_in(const GstStructure *params, const char *name) {
  const GValue *value = params ? gst_structure_get_value(params, name) : NULL;
  g_auto(GValue) number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_FLOAT);
  return value && g_value_transform(value, &number) ? g_value_get_float(&number) : NAN;
}

static gpointer parse_params(G_GNUC_UNUSED GstElement *element, const char *text, GError **error) {
  g_autoptr(GstStructure) params = gst_structure_from_string(text, NULL);
  if (!params) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "\"%s\" must hold only numbers", text);
    return NULL;
  }
  for (int i = 0; i < gst_structure_n_fields(params); i++) {
    const char *name = gst_structure_nth_field_name(params, i);
    if (!isfinite(number_in(params, name))) {
      g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "%s is not a finite number in \"%s\"", name,
                  text);
      return NULL;
    }
  }
  return g_steal_pointer(&params);
}

static ClpCustomSource *newest_source(GstCLKernel *self, const Settings *settings) {
  const Code *file = settings->location ? settings->location->value : NULL;
  const Code *text = settings->source ? settings->source->value : NULL;
  const Code *newest = !text || (file && file->serial > text->serial) ? file : text;
  return newest ? newest->source : self->identity;
}

static gboolean update_kernel(GstCLKernel *self, GstCLJob *job, ClpCustomSource *source,
                              GError **error) {
  if (clp_custom_kernel_fits(self->kernel, job->context, source, &job->in.layout, &job->out.layout))
    return TRUE;
  g_clear_pointer(&self->kernel, clp_custom_kernel_free);
  GST_OBJECT_LOCK(self);
  if (clp_custom_kernel_fits(self->prepared, job->context, source, &job->in.layout,
                             &job->out.layout))
    self->kernel = g_steal_pointer(&self->prepared);
  GST_OBJECT_UNLOCK(self);
  if (!self->kernel)
    self->kernel =
        clp_custom_kernel_new(job->pass, source, &job->in.layout, &job->out.layout, error);
  return self->kernel != NULL;
}

/* A misspelt name would silently do nothing. */
static char *find_unread(const GstStructure *params, const char *const *names) {
  for (int i = 0; params && i < gst_structure_n_fields(params); i++) {
    const char *name = gst_structure_nth_field_name(params, i);
    if (g_strv_contains(names, name))
      continue;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return g_strdup_printf("params: the source never reads %s. It reads: %s", name,
                           *list ? list : "no param()");
  }
  return NULL;
}

/* Takes `warning`, which may be NULL. While a property is animated, it is posted only once. */
static void warn_once(GstCLKernel *self, char *warning) {
  if (warning && g_strcmp0(warning, self->last_warning) != 0)
    GST_ELEMENT_WARNING(self, RESOURCE, SETTINGS, ("%s", warning), (NULL));
  g_free(self->last_warning);
  self->last_warning = warning;
}

static void update_inputs(GstCLKernel *self, const Settings *settings,
                          const ClpCustomSource *source) {
  const GstStructure *params = settings->params ? settings->params->value : NULL;
  const char *const *names = clp_custom_source_params(source);
  for (guint i = 0; names[i]; i++)
    self->params[i] = number_in(params, names[i]);
  clp_custom_inputs_set_image(&self->inputs,
                              settings->image ? settings->image->value : self->no_image);
  gboolean lacks_image = !settings->image && clp_custom_kernel_reads_image(self->kernel);
  warn_once(self, lacks_image ? g_strdup(NO_IMAGE) : find_unread(params, names));
}

static float seconds_of(const GstCLJob *job) {
  const GstSegment *segment = &GST_BASE_TRANSFORM(job->element)->segment;
  if (!job->buffer || segment->format != GST_FORMAT_TIME)
    return 0;
  GstClockTime time =
      gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(job->buffer));
  return GST_CLOCK_TIME_IS_VALID(time) ? (float)((double)time / GST_SECOND) : 0;
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLKernel *self = GST_CL_KERNEL(filter);
  if (job->changed) {
    ClpCustomSource *source = newest_source(self, job->settings);
    if (!update_kernel(self, job, source, error))
      return FALSE;
    update_inputs(self, job->settings, source);
  }
  if (!job->follows_on)
    clp_earlier_clear(&self->inputs.previous);
  const ClpFrame *in, *out;
  return gst_cl_job_get_frames(job, &in, &out, error) &&
         clp_custom_kernel_run(job->pass, self->kernel, in, out, seconds_of(job), self->params,
                               &self->inputs, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    clp_custom_inputs_clear(&GST_CL_KERNEL(filter)->inputs);
}

/* A kernel outlasts new caps of its kind of format, so it is released here and not in reset(). */
static gboolean stop(GstBaseTransform *transform) {
  GstCLKernel *self = GST_CL_KERNEL(transform);
  gboolean ok = GST_BASE_TRANSFORM_CLASS(gst_cl_kernel_parent_class)->stop(transform);
  g_clear_pointer(&self->kernel, clp_custom_kernel_free);
  g_clear_pointer(&self->last_warning, g_free);
  set_prepared(self, NULL);
  return ok;
}

static void finalize(GObject *object) {
  clp_custom_source_unref(GST_CL_KERNEL(object)->identity);
  clp_custom_image_free(GST_CL_KERNEL(object)->no_image);
  /* A setter may finish its build after the element has stopped. */
  set_prepared(GST_CL_KERNEL(object), NULL);
  G_OBJECT_CLASS(gst_cl_kernel_parent_class)->finalize(object);
}

static void gst_cl_kernel_init(GstCLKernel *self) {
  self->identity = clp_custom_source_new(
      "float4 pixel(Frame frame, int x, int y) { return read_pixel(frame, x, y); }", "source",
      NULL);
  self->no_image = clp_custom_image_new_empty();
}

static void gst_cl_kernel_class_init(GstCLKernelClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL kernel",
                                          .description = "Runs your OpenCL C on every pixel",
                                          .settings_size = sizeof(Settings),
                                      });
  gst_cl_filter_class_state_range(klass);
  klass->process = process;
  klass->reset = reset;
  GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;
  G_OBJECT_CLASS(klass)->finalize = finalize;

  const GstCLField fields[] = {
      {offsetof(Settings, location), parse_location, code_free, GST_CL_LONGEST_PATH,
       .pspec = g_param_spec_string(
           "location", "Location",
           "A file of OpenCL C that defines float4 pixel(Frame frame, int x, int y), which returns "
           "each pixel's red, green, blue and alpha from 0 to 1",
           NULL, GST_CL_LIVE)},
      {offsetof(Settings, source), parse_source, code_free,
       .pspec = g_param_spec_string(
           "source", "Source",
           "The OpenCL C itself, in place of a file. Of location and source, the one set last runs",
           NULL, GST_CL_LIVE)},
      {offsetof(Settings, params), parse_params, (GDestroyNotify)gst_structure_free, LONGEST_PARAMS,
       .pspec = g_param_spec_boxed("params", "Parameters",
                                   "The numbers that the code reads with param(frame, name, "
                                   "fallback), such as gain=2,radius=0.5",
                                   GST_TYPE_STRUCTURE, GST_CL_LIVE)},
      {offsetof(Settings, image), parse_image, (GDestroyNotify)clp_custom_image_free,
       GST_CL_LONGEST_PATH,
       .pspec = g_param_spec_string(
           "image", "Image",
           "A PNG file, such as a logo or a mask, that the code reads with read_image(frame, x, y)",
           NULL, GST_CL_LIVE)},
  };
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    gst_cl_filter_class_add_field(klass, &fields[i]);
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
