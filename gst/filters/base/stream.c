/* SPDX-License-Identifier: MIT */
/* The base class while it streams: each frame's way through, and events. */
#include "filter-private.h"

#include <string.h>

static GstBaseTransformClass *parent_class(void) {
  return g_type_class_peek(GST_TYPE_BASE_TRANSFORM);
}

static void take_settings(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  if (!gst_cl_settings_snapshot(&self->engine.settings))
    return;
  self->changed = TRUE;
  if (class_of(transform)->adopt_settings &&
      class_of(transform)->adopt_settings(GST_CL_FILTER(transform), self->engine.settings.current))
    gst_cl_negotiation_renew(transform);
}

/* GstBaseTransform negotiates anew after this if it must, so caps and frame get the same settings.
 */
static void before_transform(GstBaseTransform *transform, GstBuffer *buffer) {
  GstClockTime time =
      transform->segment.format == GST_FORMAT_TIME
          ? gst_segment_to_stream_time(&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
          : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID(time))
    gst_object_sync_values(GST_OBJECT(transform), time);
  take_settings(transform);
}

static gboolean suits_output(const GstCLFilterPrivate *self, const GstCLInput *input) {
  const ClpFrame *frame = &input->content.frame, *usual = &self->in.frame;
  gboolean suits = self->same_content && input->visible.x == 0 && input->visible.y == 0 &&
                   input->visible.width == usual->width && input->visible.height == usual->height;
  for (guint p = 0; suits && !self->takes_video_meta && p < frame->layout.n_planes; p++)
    suits = frame->plane[p].offset == usual->plane[p].offset &&
            frame->plane[p].stride == usual->plane[p].stride;
  return suits;
}

#define BITS_IS_IGNORED "bits is ignored, as it applies only to GRAY16."

static void apply_bits(GstCLFilter *filter, GstCLJob *job) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  ClpLayout *layout = &job->in.layout;
  gint wanted = G_STRUCT_MEMBER(gint, job->settings, class_of(filter)->bits_offset);
  guint bits = wanted > 0 && (guint)wanted < layout->sample.depth ? wanted : 0;
  if (bits && (layout->model != CLP_MODEL_GRAY || layout->sample.depth != 16)) {
    gst_cl_job_warn_once(job, g_object_class_find_property(G_OBJECT_GET_CLASS(filter), "level-bits")
                                  ? BITS_IS_IGNORED
                                  " To write levels for another depth, use level-bits."
                                  : BITS_IS_IGNORED " Leave it out.");
    bits = 0;
  }
  if (bits != self->bits) {
    reset(filter, GST_CL_RESET_ALL);
    clp_table_unref(self->clamp);
    self->clamp = bits ? clp_table_new_clamping(job->context, 16, (1U << bits) - 1) : NULL;
    self->bits = bits;
  }
  if (!bits)
    return;
  layout->sample.depth = bits;
  layout->white = clp_layout_max(layout);
  job->clamp = self->clamp;
  job->input_suits_output = FALSE;
}

/* An element that writes into downstream's memory goes on doing so when it has nothing to change,
 * since the frames on their way to it are in ours. Foreign memory is the same on both sides. */
static gboolean owes_special_memory(GstCLFilter *filter) {
  const GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  return self->destination.pool && !only_inspects(filter) &&
         !gst_cl_importer_for_caps(self->out_caps, 0);
}

void gst_cl_stream_begin_job(GstCLFilter *filter, const GstCLInput *input) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  GstCLEngine *engine = &self->engine;
  GstCLJob *job = &self->job;
  *job = (GstCLJob){
      .element = GST_ELEMENT(filter),
      .context = engine->context->clprim,
      .pass = input->buffer ? &engine->pass : &engine->rehearsal,
      .settings = engine->settings.current,
      .changed = self->changed,
      .follows_on = self->follows_on,
      .in = input->content.frame,
      .out = self->out.frame,
      .visible = input->visible,
      .in_pixel_aspect = self->in.pixel_aspect,
      .out_pixel_aspect = self->out.pixel_aspect,
      .buffer = input->buffer,
      .input_suits_output = suits_output(self, input),
      .move.converts = self->converts && class_of(filter)->moves_pixels,
      .owner = engine->context,
      .input = input,
      .warned = self->warned,
  };
  job->out.layout.interlaced &= job->in.layout.interlaced;
  if (class_of(filter)->has_bits)
    apply_bits(filter, job);
  job->keeps_input = class_of(filter)->keeps_input && class_of(filter)->keeps_input(filter, job) &&
                     !owes_special_memory(filter);
  if (g_atomic_int_compare_and_exchange(&self->keeps_input, !job->keeps_input, job->keeps_input) &&
      job->buffer)
    gst_cl_negotiation_switch_memory(GST_BASE_TRANSFORM(filter));
}

gboolean gst_cl_stream_process(GstCLFilter *filter, GError **error) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  GstCLJob *job = &self->job;
  self->changed = FALSE;
  if (job->changed && class_of(filter)->states_range && job->out.layout.limited &&
      job->out.layout.model != CLP_MODEL_YUV)
    gst_cl_job_warn_once(job, "Downstream takes only caps that say limited range, but gray and RGB "
                              "leave this element in full range. Put clconvertscale after it.");
  self->follows_on = TRUE;
  if (!clp_context_is_sound(job->context, error) || !class_of(filter)->process(filter, job, error))
    return FALSE;
  if (class_of(filter)->moves_pixels) {
    GST_OBJECT_LOCK(filter);
    self->move = job->move;
    GST_OBJECT_UNLOCK(filter);
  }
  return TRUE;
}

/* For a buffer that holds no frame. If the very first is such, the caps must be wrong. */
static GstFlowReturn do_without_frame(GstCLFilterPrivate *self, GstBuffer *input,
                                      GstBuffer **output, const GError *problem) {
  if (GST_BUFFER_FLAG_IS_SET(input, GST_BUFFER_FLAG_GAP)) {
    *output = gst_buffer_new();
    gst_buffer_copy_into(*output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    return GST_FLOW_OK;
  }
  if (!self->had_good_frame) {
    gst_cl_engine_conclude(&self->engine, problem);
    return GST_FLOW_ERROR;
  }
  if (!self->is_dropping)
    GST_ELEMENT_WARNING(self->engine.element, STREAM, FORMAT,
                        ("%s\nSuch buffers are dropped.", problem->message), (NULL));
  self->is_dropping = TRUE;
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

/* An element that leaves pixels in their places works on a frame of the caps' size. */
static void narrow_to_caps(GstCLFilterPrivate *self) {
  GstCLJob *job = &self->job;
  ClpRect all = {.width = self->in.frame.width, .height = self->in.frame.height};
  if (job->in.width == all.width && job->in.height == all.height)
    return;
  ClpRect before = job->visible;
  gst_cl_input_narrow(&self->input, all.width, all.height);
  ClpLayout layout = job->in.layout;
  job->in = self->input.content.frame;
  job->in.layout = layout;
  job->visible = self->input.visible;
  job->left = self->input.left;
  job->top = self->input.top;
  job->move = (GstCLMove){
      .from = {before.x - job->visible.x, before.y - job->visible.y, all.width, all.height},
      .to = all};
}

static GstCLContent output_content(const GstCLFilterPrivate *self) {
  GstCLContent content = self->out;
  content.frame = self->job.out;
  return content;
}

static GstFlowReturn prepare_output_buffer(GstBaseTransform *transform, GstBuffer *input,
                                           GstBuffer **output) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  GstCLFilterClass *klass = class_of(transform);
  g_autoptr(GError) problem = NULL;
  self->job.buffer = NULL;
  self->follows_on &= !GST_BUFFER_IS_DISCONT(input);
  if (!gst_cl_input_locate(&self->input, input, &self->in, &problem))
    return do_without_frame(self, input, output, problem);
  self->had_good_frame = TRUE;
  self->is_dropping = FALSE;
  gst_cl_stream_begin_job(GST_CL_FILTER(transform), &self->input);
  if (self->job.keeps_input) {
    *output = !klass->annotate || gst_buffer_is_writable(input) ? input : gst_buffer_copy(input);
    return *output ? GST_FLOW_OK : GST_FLOW_ERROR;
  }
  if (!klass->moves_pixels)
    narrow_to_caps(self);
  if (self->destination.pool)
    return gst_buffer_pool_acquire_buffer(self->destination.pool, output, NULL);
  GstCLContent content = output_content(self);
  self->job.output = gst_cl_memory_new_output(self->engine.allocator, &content, CLP_BUFFER_FRAME);
  *output = gst_buffer_new();
  gst_buffer_append_memory(*output, self->job.output);
  if (self->takes_video_meta && content.format)
    gst_cl_content_add_video_meta(&content, *output);
  return GST_FLOW_OK;
}

static gboolean run_job(GstCLFilter *filter, GstBuffer *output, GError **error) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  GstCLJob *job = &self->job;
  GstCLContent content = output_content(self);
  /* A buffer of downstream's pool is filled from a frame of our own. */
  g_autoptr(GstMemory) own = NULL;
  if (!job->keeps_input && !job->output)
    job->output = own = gst_cl_memory_new_output(self->engine.allocator, &content,
                                                 gst_cl_destination_storage(output, job->owner));
  job->input_is_deferred = gst_cl_input_get_deferred(job->input, job->owner, &job->deferred);
  gboolean ok = gst_cl_stream_process(filter, error);
  gboolean defers =
      job->keeps_input ||
      (job->writes_pixels ? self->reach != GST_CL_REACH_OTHERS
                          : ok && gst_cl_chain_defers(self->reach, job->deferred.source));
  gst_cl_job_finish(job, ok);
  if (!ok) {
    /* What the element cached is not to be trusted. */
    reset(filter, GST_CL_RESET_ALL);
    self->changed = TRUE;
    return FALSE;
  }
  if (own)
    return gst_cl_destination_fill(&self->destination, output, own, &content, job->pass, error) &&
           clp_context_is_sound(job->context, error);
  return (defers || (gst_cl_memory_start(job->output, job->pass, !self->leaves_on_device, error) &&
                     gst_cl_engine_keep_pace(&self->engine, error))) &&
         clp_context_is_sound(job->context, error);
}

static void correct_field_flags(const GstCLFilterPrivate *self, GstBuffer *output) {
  if (!self->job.out.layout.interlaced)
    GST_BUFFER_FLAG_UNSET(output, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
                                      GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  else if (self->out.field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    GST_BUFFER_FLAGS(output) =
        (GST_BUFFER_FLAGS(output) & ~GST_VIDEO_BUFFER_FLAG_TFF) |
        (self->out.field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ? GST_VIDEO_BUFFER_FLAG_TFF
                                                                        : 0);
  else if (gst_cl_move_swaps_fields(&self->job.move))
    GST_BUFFER_FLAGS(output) ^= GST_VIDEO_BUFFER_FLAG_TFF;
}

static GstFlowReturn transform_frame(GstBaseTransform *transform, GstBuffer *input,
                                     GstBuffer *output) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  const GstCLJob *job = &self->job;
  g_autoptr(GError) error = NULL;
  if (!job->buffer) /* a gap */
    return GST_FLOW_OK;
  run_job(GST_CL_FILTER(transform), output, &error);
  if (!gst_cl_engine_conclude(&self->engine, error))
    return GST_FLOW_ERROR;
  if (!job->keeps_input)
    gst_cl_move_metadata(&job->move, input, output);
  if (job->in.layout.interlaced && job->move.to.width > 0)
    correct_field_flags(self, output);
  if (class_of(transform)->annotate)
    class_of(transform)->annotate(GST_CL_FILTER(transform), output);
  return GST_FLOW_OK;
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_CAPS:
    gst_cl_negotiation_follow_neighbours(transform);
    take_settings(transform);
    break;
  case GST_EVENT_FLUSH_START:
    gst_cl_destination_set_flushing(&self->destination, TRUE);
    break;
  case GST_EVENT_FLUSH_STOP:
    gst_cl_destination_set_flushing(&self->destination, FALSE);
    reset(transform, GST_CL_RESET_FLUSH);
    break;
  case GST_EVENT_EOS:
    gst_cl_engine_drain(&self->engine);
    break;
  default:
    break;
  }
  return parent_class()->sink_event(transform, event);
}

static gboolean src_event(GstBaseTransform *transform, GstEvent *event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION) {
    GST_OBJECT_LOCK(transform);
    GstCLMove move = gst_cl_filter_private(transform)->move;
    GST_OBJECT_UNLOCK(transform);
    event = gst_cl_move_navigation_back(&move, event);
  }
  return parent_class()->src_event(transform, event);
}

void gst_cl_stream_install(GstBaseTransformClass *transform_class) {
  transform_class->sink_event = sink_event;
  transform_class->src_event = src_event;
  transform_class->before_transform = before_transform;
  transform_class->prepare_output_buffer = prepare_output_buffer;
  transform_class->transform = transform_frame;
}
