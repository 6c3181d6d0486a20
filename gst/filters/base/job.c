/* SPDX-License-Identifier: MIT */
#include "job.h"

#include "gst/cl/layout.h"

static gboolean open_for(GstCLJob *job, ClpUse use, GError **error) {
  if (job->deferred.source && clp_deferred_allows(&job->deferred, use))
    return TRUE;
  clp_deferred_clear(&job->deferred);
  if (job->buffer)
    return gst_cl_open_buffer(job->owner, job->buffer, job->in_info, use, &job->deferred, error);
  g_autoptr(ClpSource) stand_in = clp_source_new(job->context);
  stand_in->frame = gst_cl_frame_from_info(job->in_info, NULL, 0);
  job->deferred = clp_deferred_of(stand_in);
  return TRUE;
}

static ClpUse use_for(ClpChannels channels) {
  return channels == CLP_CHANNELS_EACH ? CLP_USE_EACH : CLP_USE_LUMA;
}

gboolean gst_cl_job_input_is_deferred(GstCLJob *job) {
  if (!job->buffer || gst_buffer_n_memory(job->buffer) != 1)
    return FALSE;
  GstMemory *memory = gst_buffer_peek_memory(job->buffer, 0);
  g_auto(ClpDeferred) deferred = {0};
  return gst_is_cl_memory(memory) && gst_cl_memory_get_deferred(memory, job->in_info, &deferred) &&
         clp_deferred_allows(&deferred, CLP_USE_EACH);
}

gboolean gst_cl_job_measure(GstCLJob *job, ClpChannels channels, guint channel, const ClpRect *roi,
                            ClpHistogram *histogram, GError **error) {
  return open_for(job, use_for(channels), error) &&
         clp_deferred_measure(job->pass, &job->deferred, channels, channel, roi, histogram, error);
}

gboolean gst_cl_job_map(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS], GError **error) {
  return open_for(job, CLP_USE_EACH, error) &&
         clp_deferred_map(job->pass, &job->deferred, tables, &job->out, error);
}

gboolean gst_cl_job_map_luma(GstCLJob *job, ClpTable *table, ClpTable *neutral, GError **error) {
  if (job->in.model != CLP_MODEL_RGB)
    return gst_cl_job_map(job, (ClpTable *[]){table, neutral, neutral}, error);
  if (!open_for(job, CLP_USE_LUMA, error))
    return FALSE;
  clp_deferred_map_gray(&job->deferred, table, neutral != NULL);
  return TRUE;
}

gboolean gst_cl_job_map_channels(GstCLJob *job, ClpChannels channels,
                                 ClpTable *const tables[CLP_MAX_COLOURS], ClpTable *neutral,
                                 GError **error) {
  return channels == CLP_CHANNELS_EACH ? gst_cl_job_map(job, tables, error)
                                       : gst_cl_job_map_luma(job, tables[0], neutral, error);
}

gboolean gst_cl_job_colour(GstCLJob *job, ClpTable *index, ClpTable *const palette[CLP_MAX_COLOURS],
                           GError **error) {
  return open_for(job, CLP_USE_PALETTE, error) &&
         clp_deferred_colour(job->pass, &job->deferred, index, palette, &job->out, error);
}

gboolean gst_cl_job_get_frames(GstCLJob *job, const ClpFrame **in, const ClpFrame **out,
                               GError **error) {
  if (!open_for(job, CLP_USE_PIXELS, error))
    return FALSE;
  *in = &job->deferred.source->frame;
  if (!out)
    return TRUE;
  *out = &job->out_frame;
  job->writes_pixels =
      !job->output || gst_cl_memory_begin_write(job->output, &job->out_frame, error);
  return job->writes_pixels;
}

gboolean gst_cl_job_finish(GstCLJob *job, gboolean ok, GError **error) {
  if (job->output && job->writes_pixels)
    ok = gst_cl_memory_end_write(job->output, ok ? error : NULL) && ok;
  else if (job->output && ok)
    gst_cl_memory_set_deferred(job->output, &job->deferred);
  else if (ok && !job->buffer && job->out_info && !job->writes_pixels)
    ok = clp_deferred_render(job->pass, &job->deferred, &job->out_frame, error);
  clp_deferred_clear(&job->deferred);
  return ok;
}
