/* SPDX-License-Identifier: MIT */
/* cltensor: any video in, a model's input out, in one pass.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=1 ! cltensor ! filesink location=tensor.raw */
#include <math.h>

#include "common/ops/geometry/tensor.h"
#include "gst/filters/base/converting.h"

#define META_NAME "GstCLTensorMeta"
#define TENSOR_CAPS "other/tensors, format = static, num_tensors = 1"
#define LONGEST_NUMBERS 1024

typedef struct {
  ClpTensor tensor; /* but for its mean and std */
  GstCLParsed *mean, *std;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLTensor, gst_cl_tensor, GST_CL, TENSOR, GstCLFilter)

struct _GstCLTensor {
  GstCLFilter parent;
  ClpTensor tensor; /* of the next frame, or zeros; written under the object lock */
  ClpPlacement placement;
  GstCLConverting converting;
};

G_DEFINE_TYPE(GstCLTensor, gst_cl_tensor, GST_TYPE_CL_FILTER)

/* Three doubles, from one number or three. */
static gpointer parse_numbers(G_GNUC_UNUSED GstElement *element, const char *text, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, ",", -1);
  guint count = g_strv_length(parts);
  double numbers[3];
  gboolean ok = count == 1 || count == 3;
  for (guint c = 0; ok && c < 3; c++) {
    char *end, *part = g_strstrip(parts[c % count]);
    numbers[c] = g_ascii_strtod(part, &end);
    ok = *part && !*end && isfinite((float)numbers[c]);
  }
  if (ok)
    return g_memdup2(numbers, sizeof numbers);
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
              "\"%s\" must be one finite number or three, as in 0.485,0.456,0.406", text);
  return NULL;
}

static gpointer parse_std(GstElement *element, const char *text, GError **error) {
  g_autofree double *numbers = parse_numbers(element, text, error);
  for (guint c = 0; numbers && c < 3; c++) {
    if (!isnormal((float)numbers[c])) {
      g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                  "\"%s\" would divide by 0. Use 1 to leave the values as they are", text);
      return NULL;
    }
  }
  return g_steal_pointer(&numbers);
}

/* NNStreamer's dimensions start with the innermost. */
static GstCaps *caps_of(const ClpTensor *tensor) {
  static const char *const types[] = {[CLP_TENSOR_FLOAT32] = "float32",
                                      [CLP_TENSOR_FLOAT16] = "float16",
                                      [CLP_TENSOR_UINT8] = "uint8"};
  guint channels = tensor->order == CLP_TENSOR_GRAY ? 1 : 3;
  g_autofree char *dimensions =
      tensor->layout == CLP_TENSOR_NCHW
          ? g_strdup_printf("%u:%u:%u:1", tensor->width, tensor->height, channels)
          : g_strdup_printf("%u:%u:%u:1", channels, tensor->width, tensor->height);
  GstCaps *caps = gst_caps_from_string(TENSOR_CAPS);
  gst_caps_set_simple(caps, "types", G_TYPE_STRING, types[tensor->type], "dimensions",
                      G_TYPE_STRING, dimensions, NULL);
  return caps;
}

/* A frame that is being negotiated may still have the properties of a moment ago. */
static GstCaps *possible_tensors(GstCLTensor *self) {
  ClpTensor newest = {0};
  g_object_get(self, "width", &newest.width, "height", &newest.height, "layout", &newest.layout,
               "order", &newest.order, "type", &newest.type, NULL);
  GST_OBJECT_LOCK(self);
  ClpTensor adopted = self->tensor;
  GST_OBJECT_UNLOCK(self);
  return adopted.width ? gst_caps_merge(caps_of(&newest), caps_of(&adopted)) : caps_of(&newest);
}

/* Only the frame rate crosses. */
static GstCaps *other_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps) {
  g_autoptr(GstCaps) kind = direction == GST_PAD_SINK ? possible_tensors(GST_CL_TENSOR(filter))
                                                      : gst_caps_new_empty_simple("video/x-raw");
  GstCaps *other = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    GstCaps *timed = gst_caps_copy(kind);
    gst_caps_set_value(timed, "framerate",
                       gst_structure_get_value(gst_caps_get_structure(caps, i), "framerate"));
    other = gst_caps_merge(other, timed);
  }
  return other;
}

static GstCaps *choose_output(GstCLFilter *filter, G_GNUC_UNUSED GstCaps *input, GstCaps *choices) {
  g_autoptr(GstCaps) plain = caps_of(&GST_CL_TENSOR(filter)->tensor);
  g_autoptr(GstCaps) wanted = gst_cl_caps_in_either_memory(plain);
  GstCaps *chosen = gst_caps_intersect_full(wanted, choices, GST_CAPS_INTERSECT_FIRST);
  return gst_caps_is_empty(chosen) ? chosen : gst_caps_fixate(chosen);
}

static gboolean read_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps,
                          GstCLContent *content) {
  const ClpTensor *tensor = &GST_CL_TENSOR(filter)->tensor;
  if (direction == GST_PAD_SINK)
    return gst_cl_content_from_video_caps(content, caps);
  *content = (GstCLContent){.frame = clp_tensor_frame(tensor, (ClpAddress){0}),
                            .size = clp_tensor_size(tensor)};
  return TRUE;
}

static void set_tensor(GstCLTensor *self, const ClpTensor *tensor) {
  GST_OBJECT_LOCK(self);
  self->tensor = *tensor;
  GST_OBJECT_UNLOCK(self);
}

static gboolean adopt_settings(GstCLFilter *filter, gconstpointer values) {
  GstCLTensor *self = GST_CL_TENSOR(filter);
  const Settings *settings = values;
  ClpTensor old = self->tensor, tensor = settings->tensor;
  for (guint c = 0; c < 3; c++) {
    tensor.mean[c] = settings->mean ? ((double *)settings->mean->value)[c] : 0;
    tensor.std[c] = settings->std ? ((double *)settings->std->value)[c] : 1;
  }
  set_tensor(self, &tensor);
  return tensor.width != old.width || tensor.height != old.height || tensor.layout != old.layout ||
         tensor.order != old.order || tensor.type != old.type;
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLTensor *self = GST_CL_TENSOR(filter);
  ClpConversion conversion =
      clp_tensor_conversion(&self->tensor, job->visible, job->in_pixel_aspect, &self->placement);
  return gst_cl_converting_run(&self->converting, job, &conversion, error);
}

static void annotate(GstCLFilter *filter, GstBuffer *buffer) {
  const ClpPlacement *placement = &GST_CL_TENSOR(filter)->placement;
  gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, META_NAME)),
                    "scale-x", G_TYPE_DOUBLE, placement->scale_x, "scale-y", G_TYPE_DOUBLE,
                    placement->scale_y, "offset-x", G_TYPE_DOUBLE, placement->offset_x, "offset-y",
                    G_TYPE_DOUBLE, placement->offset_y, NULL);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    gst_cl_converting_clear(&GST_CL_TENSOR(filter)->converting);
}

static gboolean stop(GstBaseTransform *transform) {
  set_tensor(GST_CL_TENSOR(transform), &(ClpTensor){0});
  return GST_BASE_TRANSFORM_CLASS(gst_cl_tensor_parent_class)->stop(transform);
}

static void gst_cl_tensor_init(G_GNUC_UNUSED GstCLTensor *self) {}

/* The first value is the default. */
static void add_choice(GstCLFilterClass *klass, gsize offset, const char *name, const char *nick,
                       const char *blurb, const GEnumValue *values) {
  g_autofree char *type = g_strconcat("GstCLTensor", nick, NULL);
  gst_cl_filter_class_add(klass, offset,
                          g_param_spec_enum(name, nick, blurb, gst_cl_register_enum(type, values),
                                            values[0].value, GST_CL_CONTROLLABLE));
}

static void add_choices(GstCLFilterClass *klass) {
  static const GEnumValue fits[] = {
      {CLP_FIT_LETTERBOX, "All of the picture, centred between bars", "letterbox"},
      {CLP_FIT_STRETCH, "All of the picture, out of shape", "stretch"},
      {CLP_FIT_CROP, "The middle of the picture", "crop"},
      {0},
  };
  static const GEnumValue layouts[] = {{CLP_TENSOR_NCHW, "A plane for each channel", "nchw"},
                                       {CLP_TENSOR_NHWC, "A pixel's channels together", "nhwc"},
                                       {0}};
  static const GEnumValue orders[] = {{CLP_TENSOR_RGB, "Red, green, blue", "rgb"},
                                      {CLP_TENSOR_BGR, "Blue, green, red", "bgr"},
                                      {CLP_TENSOR_GRAY, "One channel of gray", "gray"},
                                      {0}};
  static const GEnumValue types[] = {{CLP_TENSOR_FLOAT32, "Single precision", "float32"},
                                     {CLP_TENSOR_FLOAT16, "Half precision", "float16"},
                                     {CLP_TENSOR_UINT8, "Levels from 0 to 255", "uint8"},
                                     {0}};
  add_choice(klass, offsetof(Settings, tensor.fit), "fit", "Fit",
             "How a picture of another shape fills the tensor", fits);
  add_choice(klass, offsetof(Settings, tensor.layout), "layout", "Layout", "The order of the axes",
             layouts);
  add_choice(klass, offsetof(Settings, tensor.order), "order", "Order", "The channels", orders);
  add_choice(klass, offsetof(Settings, tensor.type), "type", "Type", "The type of each value",
             types);
}

static GParamSpec *side_param(const char *name, const char *nick, const char *blurb) {
  return g_param_spec_uint(name, nick, blurb, 1, CLP_MAX_IMAGE_SIDE, 640, GST_CL_CONTROLLABLE);
}

static void add_numbers(GstCLFilterClass *klass) {
  gst_cl_filter_class_add(klass, offsetof(Settings, tensor.width),
                          side_param("width", "Width", "The tensor's width"));
  gst_cl_filter_class_add(klass, offsetof(Settings, tensor.height),
                          side_param("height", "Height", "The tensor's height"));
  gst_cl_filter_class_add(klass, offsetof(Settings, tensor.pad_value),
                          g_param_spec_double("pad-value", "Pad value",
                                              "The level of the bars, before mean and std", 0, 255,
                                              114, GST_CL_CONTROLLABLE));
  const GstCLField fields[] = {
      {offsetof(Settings, mean), parse_numbers, g_free, LONGEST_NUMBERS,
       .pspec = g_param_spec_string(
           "mean", "Mean", "One number or three: a float is (level / maximum - mean) / std", "0",
           GST_CL_LIVE)},
      {offsetof(Settings, std), parse_std, g_free, LONGEST_NUMBERS,
       .pspec = g_param_spec_string("std", "Standard deviation",
                                    "One number or three, none of them 0", "1", GST_CL_LIVE)},
  };
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    gst_cl_filter_class_add_field(klass, &fields[i]);
}

static void gst_cl_tensor_class_init(GstCLTensorClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass,
                               &(GstCLFilterInfo){
                                   .name = "OpenCL tensor",
                                   .description = "Turns video into a model's input in one pass",
                                   .settings_size = sizeof(Settings),
                                   .classification = "Filter/Converter/Video",
                                   .src_caps = TENSOR_CAPS ", framerate = (fraction) [ 0, max ]",
                                   .moves_pixels = TRUE,
                               });
  klass->other_caps = other_caps;
  klass->choose_output = choose_output;
  klass->read_caps = read_caps;
  klass->adopt_settings = adopt_settings;
  klass->process = process;
  klass->annotate = annotate;
  klass->reset = reset;
  GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;

  static const char *tags[] = {NULL};
  gst_meta_register_custom(META_NAME, tags, NULL, NULL, NULL);

  add_numbers(klass);
  add_choices(klass);
  gst_cl_add_method_property(klass, offsetof(Settings, tensor.method));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
