/* SPDX-License-Identifier: MIT */
#include "job.h"

#include "gst/cl/layout.h"

static gboolean open_for(GstCLJob *job, ClpStep step, GError **error) {
  if (job->picture.source && clp_picture_allows(&job->picture, step))
    return TRUE;
  clp_picture_clear(&job->picture);
  if (job->buffer)
    return gst_cl_open_buffer(job->owner, job->buffer, job->in_info, step, &job->picture, error);
  g_autoptr(ClpSource) stand_in = clp_source_new(job->context);
  stand_in->frame = gst_cl_frame_from_info(job->in_info, NULL, 0);
  job->picture = clp_picture_of(stand_in);
  return TRUE;
}

static ClpStep step_for(ClpChannels channels) {
  return channels == CLP_CHANNELS_EACH ? CLP_STEP_EACH : CLP_STEP_LUMA;
}

gboolean gst_cl_job_input_is_deferred(GstCLJob *job) {
  if (!job->buffer || gst_buffer_n_memory(job->buffer) != 1)
    return FALSE;
  GstMemory *memory = gst_buffer_peek_memory(job->buffer, 0);
  g_auto(ClpPicture) picture = {0};
  return gst_is_cl_memory(memory) && gst_cl_memory_get_picture(memory, job->in_info, &picture) &&
         clp_picture_allows(&picture, CLP_STEP_EACH);
}

gboolean gst_cl_job_measure(GstCLJob *job, ClpChannels channels, guint channel, const ClpRect *roi,
                            ClpHistogram *histogram, GError **error) {
  return open_for(job, step_for(channels), error) &&
         clp_picture_measure(&job->picture, channels, channel, roi, histogram, error);
}

gboolean gst_cl_job_map(GstCLJob *job, ClpTable *const tables[CLP_MAX_COLOURS], GError **error) {
  return open_for(job, CLP_STEP_EACH, error) &&
         clp_picture_map(&job->picture, tables, &job->out, error);
}

gboolean gst_cl_job_map_luma(GstCLJob *job, ClpTable *table, ClpTable *neutral, GError **error) {
  if (job->in.model != CLP_MODEL_RGB)
    return gst_cl_job_map(job, (ClpTable *[]){table, neutral, neutral}, error);
  if (!open_for(job, CLP_STEP_LUMA, error))
    return FALSE;
  clp_picture_map_gray(&job->picture, table, neutral != NULL);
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
  return open_for(job, CLP_STEP_PALETTE, error) &&
         clp_picture_colour(&job->picture, index, palette, &job->out, error);
}

gboolean gst_cl_job_get_frames(GstCLJob *job, const ClpFrame **in, const ClpFrame **out,
                               GError **error) {
  if (!open_for(job, CLP_STEP_PIXELS, error))
    return FALSE;
  *in = &job->picture.source->frame;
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
    gst_cl_memory_set_picture(job->output, &job->picture);
  else if (ok && !job->buffer && job->out_info && !job->writes_pixels)
    ok = clp_picture_render(&job->picture, &job->out_frame, error);
  clp_picture_clear(&job->picture);
  return ok;
}
