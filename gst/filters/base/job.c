/* SPDX-License-Identifier: MIT */
#include "job.h"

#include "common/fusion/brightness.h"
#include "common/fusion/rgb.h"

ClpDeferred gst_cl_stand_in(ClpContext *context, const ClpFrame *frame, gboolean borrowed) {
  g_autoptr(ClpSource) source = clp_source_new(context);
  source->frame = *frame;
  source->borrowed = borrowed;
  return clp_deferred_of(source);
}

/* Puts the input's pixels in the place of `job->deferred`. */
static gboolean open_pixels(GstCLJob *job, GError **error) {
  job->input_is_deferred = FALSE;
  if (!job->buffer) {
    const ClpFrame *stored = &job->input->content.frame;
    gboolean ok = clp_deferred_render(job->pass, &job->deferred, stored, error);
    clp_deferred_clear(&job->deferred);
    job->deferred = gst_cl_stand_in(job->context, stored, FALSE);
    return ok;
  }
  if (job->deferred.source &&
      !gst_cl_memory_start(gst_buffer_peek_memory(job->buffer, 0), job->pass, FALSE, error))
    return FALSE;
  clp_deferred_clear(&job->deferred);
  g_autoptr(ClpSource) source = gst_cl_input_open(job->input, job->owner, error);
  if (source)
    job->deferred = clp_deferred_of(source);
  return source != NULL;
}

static gboolean open_for(GstCLJob *job, ClpUse use, GError **error) {
  return (job->deferred.source && clp_deferred_allows(&job->deferred, use)) ||
         open_pixels(job, error);
}

/* For what the element adds to the fusion, which is made for the levels of `job->in`. */
static gboolean open_clamped(GstCLJob *job, ClpUse use, GError **error) {
  return open_for(job, use, error) &&
         (!job->clamp ||
          clp_deferred_map(job->pass, &job->deferred, (ClpTable *[]){job->clamp, NULL, NULL},
                           &job->in.layout, error));
}

gboolean gst_cl_job_input_is_deferred(GstCLJob *job) {
  return job->input_is_deferred && clp_deferred_allows(&job->deferred, CLP_USE_MEASURE_EACH);
}

gboolean gst_cl_job_measure(GstCLJob *job, ClpChannels channels, guint channel, const ClpRect *roi,
                            ClpHistogram *histogram, GError **error) {
  channels = channels == CLP_CHANNELS_BRIGHTNESS ? CLP_CHANNELS_LUMA
                                                 : clp_channels_in(&job->in.layout, channels);
  ClpUse use = channels == CLP_CHANNELS_RGB    ? CLP_USE_PIXELS
               : channels == CLP_CHANNELS_EACH ? CLP_USE_MEASURE_EACH
                                               : CLP_USE_MEASURE_LUMA;
  return open_for(job, use, error) &&
         clp_deferred_measure(job->pass, &job->deferred, channels, channel, roi, histogram,
                              error) &&
         (!job->clamp ||
          clp_histogram_map(job->pass, histogram, job->clamp, job->in.layout.sample.depth, error));
}

gboolean gst_cl_job_find_extremes(GstCLJob *job, const ClpRect *roi,
                                  const ClpStatistics statistics[CLP_MAX_COLOURS],
                                  ClpExtremes extremes[CLP_MAX_COLOURS], GError **error) {
  if (!open_for(job, CLP_USE_MEASURE_EACH, error))
    return FALSE;
  g_auto(ClpDeferred) clamped = clp_deferred_copy(&job->deferred);
  return clp_deferred_map(job->pass, &clamped, (ClpTable *[CLP_MAX_COLOURS]){job->clamp},
                          &job->deferred.layout, error) &&
         clp_deferred_find_extremes(job->pass, &clamped, roi, statistics, extremes, error);
}

gboolean gst_cl_job_map(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS], GError **error) {
  return open_clamped(job, CLP_USE_TABLES, error) &&
         clp_deferred_map(job->pass, &job->deferred, tables, &job->out.layout, error);
}

gboolean gst_cl_job_map_luma(GstCLJob *job, ClpTable *table, ClpTable *neutral, GError **error) {
  if (job->in.layout.model != CLP_MODEL_RGB)
    return gst_cl_job_map(job, (ClpTable *[]){table, neutral, neutral}, error);
  if (!open_for(job, CLP_USE_GRAY_TABLE, error))
    return FALSE;
  clp_deferred_map_gray(&job->deferred, table, neutral != NULL);
  return TRUE;
}

gboolean gst_cl_job_map_channels(GstCLJob *job, ClpChannels channels,
                                 ClpTable *const tables[CLP_MAX_COLOURS], ClpTable *neutral,
                                 GError **error) {
  channels = clp_channels_in(&job->in.layout, channels);
  if (channels == CLP_CHANNELS_EACH)
    return gst_cl_job_map(job, tables, error);
  if (channels == CLP_CHANNELS_LUMA)
    return gst_cl_job_map_luma(job, tables[0], neutral, error);
  g_autoptr(ClpStep) step =
      channels == CLP_CHANNELS_RGB ? clp_rgb_step_new(tables) : clp_brightness_step_new(tables[0]);
  return gst_cl_job_add_step(job, step, error);
}

ClpRange gst_cl_job_range(const GstCLJob *job, ClpChannels channels) {
  ClpLayout in = clp_layout_of_channels(&job->in.layout, channels);
  ClpLayout out = clp_layout_of_channels(&job->out.layout, channels);
  return clp_range(&in, &out);
}

void gst_cl_job_warn_once(const GstCLJob *job, const char *text) {
  if (job->buffer && g_hash_table_add(job->warned, g_strdup(text)))
    GST_ELEMENT_WARNING(job->element, RESOURCE, SETTINGS, ("%s", text), (NULL));
}

gboolean gst_cl_job_add_step(GstCLJob *job, ClpStep *step, GError **error) {
  ClpUse use = step->rereads ? CLP_USE_PIXELS : CLP_USE_STEP;
  return (step->clamps ? open_for : open_clamped)(job, use, error) &&
         clp_deferred_add_step(job->pass, &job->deferred, step, &job->out.layout, error);
}

gboolean gst_cl_job_map_result(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS],
                               GError **error) {
  return clp_deferred_map(job->pass, &job->deferred, tables, &job->out.layout, error);
}

gboolean gst_cl_job_convert(GstCLJob *job, ClpConverter *converter, GError **error) {
  return gst_cl_job_add_step(job, clp_converter_step(converter), error);
}

gboolean gst_cl_job_get_frames(GstCLJob *job, const ClpFrame **in, const ClpFrame **out,
                               GError **error) {
  if (!open_for(job, CLP_USE_PIXELS, error))
    return FALSE;
  job->pixels = job->deferred.source->frame;
  if (job->clamp)
    job->pixels.layout = job->in.layout;
  *in = &job->pixels;
  if (!out)
    return TRUE;
  *out = &job->out;
  job->writes_pixels = !job->output || gst_cl_memory_begin_write(job->output, &job->out, error);
  return job->writes_pixels;
}

void gst_cl_job_finish(GstCLJob *job, gboolean ok) {
  if (job->output && job->writes_pixels)
    gst_cl_memory_end_write(job->output);
  else if (job->output && ok)
    gst_cl_memory_set_deferred(job->output, &job->deferred);
  clp_deferred_clear(&job->deferred);
}
