/* SPDX-License-Identifier: MIT */
#include "common/fusion/source.h"

#include <string.h>

#include "common/runtime/storage.h"

ClpSource *clp_source_new(ClpContext *context) {
  ClpSource *source = g_atomic_rc_box_new0(ClpSource);
  source->context = clp_context_ref(context);
  g_mutex_init(&source->lock);
  return source;
}

ClpSource *clp_source_ref(ClpSource *source) {
  return g_atomic_rc_box_acquire(source);
}

static void finalize(gpointer data) {
  ClpSource *source = data;
  for (guint i = 0; i < CLP_MAX_PLANES; i++) {
    if (source->buffers[i])
      clp_buffer_end(source->buffers[i], CLP_ACCESS_READ);
    clp_buffer_unref(source->buffers[i]);
  }
  if (source->release)
    source->release(source->owner);
  for (guint i = 0; i < G_N_ELEMENTS(source->measured); i++)
    clp_buffer_unref(source->measured[i].counts);
  g_mutex_clear(&source->lock);
  clp_context_unref(source->context);
}

void clp_source_unref(ClpSource *source) {
  if (source)
    g_atomic_rc_box_release_full(source, finalize);
}

static gboolean has_measured(const ClpSource *source, ClpChannels channels, const ClpRect *roi) {
  return source->measured[channels].counts &&
         memcmp(&source->measured[channels].roi, roi, sizeof *roi) == 0;
}

static gboolean count_pixels(const ClpPass *pass, ClpSource *source, ClpChannels channels,
                             const ClpRect *roi, GError **error) {
  ClpContext *context = source->context;
  const ClpLayout *layout = &source->frame.layout;
  size_t size = clp_layout_n_channels(layout, channels) * sizeof(cl_uint) << layout->sample.depth;
  g_autoptr(ClpBuffer) counts = clp_buffer_new_work(context, size, error);
  g_autoptr(ClpBuffer) scratch =
      counts ? clp_buffer_new_work(context, clp_count_levels_scratch_size(context), error) : NULL;
  if (!scratch || !clp_count_levels(pass, &source->frame, channels, roi, clp_buffer_address(counts),
                                    clp_buffer_address(scratch), error))
    return FALSE;
  clp_buffer_unref(source->measured[channels].counts);
  source->measured[channels].counts = g_steal_pointer(&counts);
  source->measured[channels].roi = *roi;
  return TRUE;
}

gboolean clp_source_measure(const ClpPass *pass, ClpSource *source, ClpChannels channels,
                            guint channel, const ClpRect *roi, ClpHistogram *histogram,
                            GError **error) {
  const ClpLayout *layout = &source->frame.layout;
  g_mutex_lock(&source->lock);
  ClpChannels other = channels == CLP_CHANNELS_LUMA ? CLP_CHANNELS_EACH : CLP_CHANNELS_LUMA;
  /* Outside RGB, the luma is the first component, so either kind of measurement has it. */
  if (layout->model != CLP_MODEL_RGB && channels != CLP_CHANNELS_RGB && channel == 0 &&
      !has_measured(source, channels, roi) && has_measured(source, other, roi))
    channels = other;
  gboolean ok =
      has_measured(source, channels, roi) || count_pixels(pass, source, channels, roi, error);
  if (ok) {
    ClpBuffer *counts = source->measured[channels].counts;
    ClpRaster raster =
        clp_frame_component(&source->frame, channels == CLP_CHANNELS_RGB ? 0 : channel, roi);
    *histogram = (ClpHistogram){
        .buffer = clp_buffer_ref(counts),
        .counts = {counts->mem, channel * sizeof(cl_uint) << layout->sample.depth},
        .depth = layout->sample.depth,
        .samples = raster.width * raster.height,
    };
  }
  g_mutex_unlock(&source->lock);
  return ok;
}
