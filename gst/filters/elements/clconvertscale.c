/* SPDX-License-Identifier: MIT */
/* clconvertscale: converts, scales, crops and turns in one pass.
 *
 *   gst-launch-1.0 videotestsrc ! clconvertscale ! video/x-raw,width=640,height=360 ! autovideosink
 */
#include <string.h>

#include "gst/filters/base/converting.h"
#include "gst/filters/base/framing.h"

#define CAPS GST_CL_VIDEO_CAPS(GST_CL_FORMATS ", v210")

typedef struct {
  ClpScaleMethod method;
  GstCLCrop crop;
  GstVideoOrientationMethod direction;
  gboolean add_borders;
  guint border_colour;
  ClpChromaResampler chroma_resampler;
  gint dither, tone_mapping; /* enums of off and on */
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLConvertScale, gst_cl_convert_scale, GST_CL, CONVERT_SCALE, GstCLFilter)

struct _GstCLConvertScale {
  GstCLFilter parent;

  /* Atomic. */
  gint tagged_turn;
  guint visible_width, visible_height; /* of the last frame; 0 before any */

  /* The streaming thread's. */
  GstCLFraming framing;
  gboolean follows_tag, has_stream_tag;
  GstCLConverting converting;
};

G_DEFINE_TYPE_WITH_CODE(GstCLConvertScale, gst_cl_convert_scale, GST_TYPE_CL_FILTER,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, NULL))

static GstVideoOrientationMethod turn_for(GstCLConvertScale *self,
                                          GstVideoOrientationMethod direction) {
  if (direction == GST_VIDEO_ORIENTATION_AUTO)
    return g_atomic_int_get(&self->tagged_turn);
  return direction == GST_VIDEO_ORIENTATION_CUSTOM ? GST_VIDEO_ORIENTATION_IDENTITY : direction;
}

static GstCaps *other_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps) {
  GstCLFraming framing = {0};
  GstCLCrop *crop = &framing.crop;
  g_object_get(filter, "left", &crop->left, "right", &crop->right, "top", &crop->top, "bottom",
               &crop->bottom, "video-direction", &framing.turn, NULL);
  framing.turn = turn_for(GST_CL_CONVERT_SCALE(filter), framing.turn);

  /* A source that can choose is asked first for the size and format that need no work. Not for the
   * colorimetry, which videoconvert would put on whatever format it then picks. */
  GstCaps *other = direction == GST_PAD_SRC ? gst_caps_copy(caps) : gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(other); i++) {
    gst_cl_framing_undo(&framing, gst_caps_get_structure(other, i));
    gst_structure_remove_field(gst_caps_get_structure(other, i), "colorimetry");
  }
  gst_caps_append(other, gst_cl_caps_open_up(caps));

  /* On its side, a picture's rows are no fields. */
  for (guint i = 0; gst_cl_turn_swaps_axes(framing.turn) && i < gst_caps_get_size(other); i++) {
    GstStructure *structure = gst_caps_get_structure(other, i);
    if (direction == GST_PAD_SRC)
      gst_structure_remove_field(structure, "interlace-mode");
    else if (gst_structure_has_field(structure, "interlace-mode"))
      gst_structure_set(structure, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  }
  return other;
}

static GstCaps *choose_output(GstCLFilter *filter, GstCaps *input, GstCaps *choices) {
  return gst_cl_framing_choose_output(&GST_CL_CONVERT_SCALE(filter)->framing, GST_ELEMENT(filter),
                                      input, choices);
}

/* Takes a tag event. A picture that has been turned upright must not be turned again. */
static GstEvent *correct_tag(const GstCLConvertScale *self, GstEvent *event) {
  GstTagList *tags;
  gst_event_parse_tag(event, &tags);
  if (!self->follows_tag || gst_tag_list_get_tag_size(tags, GST_TAG_IMAGE_ORIENTATION) == 0)
    return event;
  tags = gst_tag_list_copy(tags);
  gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  GstEvent *corrected = gst_event_new_tag(tags);
  gst_event_set_seqnum(corrected, gst_event_get_seqnum(event));
  gst_event_unref(event);
  return corrected;
}

static void send_tags_again(GstCLConvertScale *self) {
  GstBaseTransform *transform = GST_BASE_TRANSFORM(self);
  GstEvent *event;
  for (guint i = 0; (event = gst_pad_get_sticky_event(transform->sinkpad, GST_EVENT_TAG, i)); i++)
    gst_pad_push_event(transform->srcpad, correct_tag(self, event));
}

static void set_tagged_turn(GstCLConvertScale *self, GstVideoOrientationMethod turn) {
  g_atomic_int_set(&self->tagged_turn, turn);
  if (!self->follows_tag || self->framing.turn == turn)
    return;
  self->framing.turn = turn;
  gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(self));
}

/* The stream's own tag outranks the file's. */
static void read_tag(GstCLConvertScale *self, GstEvent *event) {
  GstTagList *tags;
  GstVideoOrientationMethod turn;
  gst_event_parse_tag(event, &tags);
  gboolean of_stream = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM;
  if ((of_stream || !self->has_stream_tag) && gst_video_orientation_from_tag(tags, &turn)) {
    self->has_stream_tag = of_stream;
    set_tagged_turn(self, turn);
  }
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE(transform);
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
    self->has_stream_tag = FALSE;
    set_tagged_turn(self, GST_VIDEO_ORIENTATION_IDENTITY);
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
    read_tag(self, event);
    event = correct_tag(self, event);
  }
  return GST_BASE_TRANSFORM_CLASS(gst_cl_convert_scale_parent_class)->sink_event(transform, event);
}

static gboolean vet_settings(GstElement *element, gpointer values, gconstpointer last_good,
                             GError **error) {
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE(element);
  Settings *settings = values;
  const GstCLCrop *old = &((const Settings *)last_good)->crop;
  guint width = g_atomic_int_get(&self->visible_width);
  guint height = g_atomic_int_get(&self->visible_height);
  if (width == 0 || height == 0 || memcmp(&settings->crop, old, sizeof *old) == 0 ||
      gst_cl_crop_check(&settings->crop, width, height, error))
    return TRUE;
  settings->crop = *old;
  return FALSE;
}

static gboolean adopt_settings(GstCLFilter *filter, gconstpointer values) {
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE(filter);
  const Settings *settings = values;
  GstCLFraming old = self->framing;
  gboolean followed_tag = self->follows_tag;
  self->framing =
      (GstCLFraming){settings->crop, turn_for(self, settings->direction), settings->add_borders};
  self->follows_tag = settings->direction == GST_VIDEO_ORIENTATION_AUTO;
  if (self->follows_tag != followed_tag && g_atomic_int_get(&self->tagged_turn))
    send_tags_again(self);
  return memcmp(&old, &self->framing, sizeof old) != 0;
}

static gboolean keeps_input(GstCLFilter *filter, const GstCLJob *job) {
  const GstCLFraming *framing = &GST_CL_CONVERT_SCALE(filter)->framing;
  if (!job->input_suits_output || framing->turn != GST_VIDEO_ORIENTATION_IDENTITY)
    return FALSE;
  GstCLMove move = gst_cl_framing_place(framing, job);
  return memcmp(&move.from, &job->visible, sizeof move.from) == 0 &&
         memcmp(&move.to, &job->visible, sizeof move.to) == 0;
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE(filter);
  const Settings *settings = job->settings;
  g_atomic_int_set(&self->visible_width, job->visible.width);
  g_atomic_int_set(&self->visible_height, job->visible.height);
  if (!gst_cl_crop_check(&settings->crop, job->visible.width, job->visible.height, error))
    return FALSE;
  if (job->keeps_input) {
    gst_cl_converting_clear(&self->converting);
    return TRUE;
  }
  GstCLMove move = gst_cl_framing_place(&self->framing, job);
  ClpConversion conversion = {
      .how = {settings->method, (ClpTurn)move.turn, settings->chroma_resampler, settings->dither},
      .from = move.from,
      .to = move.to,
      .tone_maps = settings->tone_mapping,
  };
  gst_cl_argb_to_shares(settings->border_colour, conversion.border);
  return gst_cl_converting_run(&self->converting, job, &conversion, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    gst_cl_converting_clear(&GST_CL_CONVERT_SCALE(filter)->converting);
}

static gboolean stop(GstBaseTransform *transform) {
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE(transform);
  g_atomic_int_set(&self->visible_width, 0);
  set_tagged_turn(self, GST_VIDEO_ORIENTATION_IDENTITY);
  return GST_BASE_TRANSFORM_CLASS(gst_cl_convert_scale_parent_class)->stop(transform);
}

static void gst_cl_convert_scale_init(GstCLConvertScale *self) {
  /* other_caps() knows better what needs least work, as a crop or a turn changes the size. */
  gst_base_transform_set_prefer_passthrough(GST_BASE_TRANSFORM(self), FALSE);
}

static void add_side(GstCLFilterClass *klass, gsize offset, const char *name, const char *nick) {
  gst_cl_filter_class_add(
      klass, offset,
      g_param_spec_int(name, nick,
                       "Pixels cropped from this side of the input (-1 = to fit the output)", -1,
                       G_MAXINT, 0, GST_CL_CONTROLLABLE));
}

static void add_framing(GstCLFilterClass *klass) {
  add_side(klass, offsetof(Settings, crop.left), "left", "Left");
  add_side(klass, offsetof(Settings, crop.right), "right", "Right");
  add_side(klass, offsetof(Settings, crop.top), "top", "Top");
  add_side(klass, offsetof(Settings, crop.bottom), "bottom", "Bottom");
  gst_cl_filter_class_add(klass, offsetof(Settings, direction),
                          g_param_spec_enum("video-direction", "Video direction",
                                            "How the picture is turned or flipped",
                                            GST_TYPE_VIDEO_ORIENTATION_METHOD,
                                            GST_VIDEO_ORIENTATION_IDENTITY, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, add_borders),
                          g_param_spec_boolean("add-borders", "Add borders",
                                               "Keep the display aspect ratio with borders", TRUE,
                                               GST_CL_CONTROLLABLE));
  gst_cl_add_border_property(klass, offsetof(Settings, border_colour));
}

static void add_colour_choices(GstCLFilterClass *klass) {
  static const GEnumValue resamplers[] = {
      {CLP_RESAMPLE_LINEAR, "Interpolate at the caps' chroma site", "linear"},
      {CLP_RESAMPLE_NEAREST, "Repeat or drop samples", "nearest"},
      {0},
  };
  static const GEnumValue dithers[] = {
      {FALSE, "Round to nearest", "none"}, {TRUE, "An 8x8 Bayer pattern", "bayer"}, {0}};
  static const GEnumValue mappings[] = {
      {FALSE, "Clip", "none"}, {TRUE, "Roll highlights off as in ITU-R BT.2390", "bt2390"}, {0}};
  gst_cl_filter_class_add(
      klass, offsetof(Settings, chroma_resampler),
      g_param_spec_enum("chroma-resampler", "Chroma resampler",
                        "How subsampled chroma is resampled",
                        gst_cl_register_enum("GstCLChromaResampler", resamplers),
                        CLP_RESAMPLE_LINEAR, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, dither),
                          g_param_spec_enum("dither", "Dither", "How results are rounded",
                                            gst_cl_register_enum("GstCLDither", dithers), FALSE,
                                            GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, tone_mapping),
                          g_param_spec_enum("tone-mapping", "Tone mapping",
                                            "How PQ or HLG becomes an SDR output",
                                            gst_cl_register_enum("GstCLToneMapping", mappings),
                                            TRUE, GST_CL_CONTROLLABLE));
}

static void gst_cl_convert_scale_class_init(GstCLConvertScaleClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass,
                               &(GstCLFilterInfo){
                                   .name = "OpenCL converter and scaler",
                                   .description = "Converts, scales, crops and turns in one pass",
                                   .settings_size = sizeof(Settings),
                                   .vet_settings = vet_settings,
                                   .classification = "Filter/Converter/Video/Scaler/Colorspace",
                                   .sink_caps = CAPS,
                                   .src_caps = CAPS,
                                   .moves_pixels = TRUE,
                               });
  klass->other_caps = other_caps;
  klass->choose_output = choose_output;
  klass->adopt_settings = adopt_settings;
  klass->keeps_input = keeps_input;
  klass->process = process;
  klass->reset = reset;
  GST_BASE_TRANSFORM_CLASS(klass)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;

  gst_cl_add_method_property(klass, offsetof(Settings, method));
  add_framing(klass);
  add_colour_choices(klass);
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
