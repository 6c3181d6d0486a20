/* SPDX-License-Identifier: MIT */
#include "regions.h"

#include <clprim/error.h>

static gboolean is_analytics(const GstMeta *meta) {
  return g_str_equal(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI");
}

gboolean gst_cl_is_wanted_type(const char *const *types, GQuark type) {
  for (guint i = 0; types && type && types[i]; i++)
    if (g_ascii_strcasecmp(types[i], g_quark_to_string(type)) == 0)
      return TRUE;
  return !types;
}

gboolean gst_cl_is_detections(const GstMeta *meta) {
  return HAVE_ANALYTICS && is_analytics(meta);
}

gboolean gst_cl_misses_detections(void) {
  guint major, minor, micro, nano;
  gst_version(&major, &minor, &micro, &nano);
  return !HAVE_ANALYTICS && minor >= 24;
}

#if HAVE_ANALYTICS

#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>

#define NOT_KEPT G_MAXUINT

/* A box that is turned gives the upright one around it. */
static ClpArea area_of_detection(GstAnalyticsODMtd *detection, gfloat *confidence) {
  gint x = 0, y = 0, width = 0, height = 0;
  gst_analytics_od_mtd_get_location(detection, &x, &y, &width, &height, confidence);
  return (ClpArea){x, y, MAX(width, 0), MAX(height, 0)};
}

static GArray *entries_of(GstMeta *meta) {
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(GstAnalyticsMtd));
  gpointer state = NULL;
  for (GstAnalyticsMtd entry; gst_analytics_relation_meta_iterate(
           (GstAnalyticsRelationMeta *)meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, &entry);)
    g_array_append_val(entries, entry);
  return entries;
}

static gboolean find_detections(GstMeta *meta, const char *const *types, GArray *areas,
                                G_GNUC_UNUSED GError **error) {
  g_autoptr(GArray) entries = entries_of(meta);
  for (guint i = 0; i < entries->len; i++) {
    GstAnalyticsMtd *entry = &g_array_index(entries, GstAnalyticsMtd, i);
    if (gst_analytics_mtd_get_mtd_type(entry) != gst_analytics_od_mtd_get_mtd_type() ||
        !gst_cl_is_wanted_type(types, gst_analytics_od_mtd_get_obj_type(entry)))
      continue;
    gfloat confidence;
    ClpArea area = area_of_detection(entry, &confidence);
    g_array_append_val(areas, area);
  }
  return TRUE;
}

gboolean gst_cl_detections_have_more(GstMeta *meta) {
  g_autoptr(GArray) entries = entries_of(meta);
  for (guint i = 0; i < entries->len; i++) {
    GstAnalyticsMtdType type =
        gst_analytics_mtd_get_mtd_type(&g_array_index(entries, GstAnalyticsMtd, i));
    if (type != gst_analytics_od_mtd_get_mtd_type() &&
        type != gst_analytics_cls_mtd_get_mtd_type() &&
        type != gst_analytics_tracking_mtd_get_mtd_type())
      return TRUE;
  }
  return FALSE;
}

static gboolean copy_classes(GstAnalyticsClsMtd *from, GstAnalyticsRelationMeta *to,
                             GstAnalyticsClsMtd *copy) {
  gsize count = gst_analytics_cls_mtd_get_length(from);
  g_autofree gfloat *levels = g_new(gfloat, count + 1);
  g_autofree GQuark *names = g_new(GQuark, count + 1);
  for (gsize i = 0; i < count; i++) {
    levels[i] = gst_analytics_cls_mtd_get_level(from, i);
    names[i] = gst_analytics_cls_mtd_get_quark(from, i);
  }
  return gst_analytics_relation_meta_add_cls_mtd(to, count, levels, names, copy);
}

static gboolean copy_track(GstAnalyticsTrackingMtd *from, GstAnalyticsRelationMeta *to,
                           GstAnalyticsTrackingMtd *copy) {
  guint64 id;
  GstClockTime first_seen, last_seen;
  gboolean is_lost;
  return gst_analytics_tracking_mtd_get_info(from, &id, &first_seen, &last_seen, &is_lost) &&
         gst_analytics_relation_meta_add_tracking_mtd(to, id, first_seen, copy) &&
         gst_analytics_tracking_mtd_update_last_seen(copy, last_seen) &&
         (!is_lost || gst_analytics_tracking_mtd_set_lost(copy));
}

/* Gives the copy's id. */
static guint move_entry(GstAnalyticsMtd *entry, GstAnalyticsRelationMeta *to,
                        GstCLMoveAreaFunc move, gconstpointer data) {
  GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(entry);
  GstAnalyticsMtd copy;
  gboolean kept = FALSE;
  if (type == gst_analytics_od_mtd_get_mtd_type()) {
    gfloat confidence = 0;
    ClpArea area = area_of_detection(entry, &confidence);
    kept = move(data, &area) && gst_analytics_relation_meta_add_od_mtd(
                                    to, gst_analytics_od_mtd_get_obj_type(entry), area.x, area.y,
                                    (gint)area.width, (gint)area.height, confidence, &copy);
  } else if (type == gst_analytics_cls_mtd_get_mtd_type()) {
    kept = copy_classes(entry, to, &copy);
  } else if (type == gst_analytics_tracking_mtd_get_mtd_type()) {
    kept = copy_track(entry, to, &copy);
  }
  return kept ? copy.id : NOT_KEPT;
}

void gst_cl_move_detections(GstMeta *meta, GstBuffer *output, GstCLMoveAreaFunc move,
                            gconstpointer data) {
  g_autoptr(GArray) entries = entries_of(meta);
  GstAnalyticsMtd *all = (GstAnalyticsMtd *)entries->data;
  /* It would otherwise copy its matrix of relations for every few entries. */
  GstAnalyticsRelationMetaInitParams room = {entries->len + 1, (entries->len + 1) * (gsize)64};
  GstAnalyticsRelationMeta *to = gst_buffer_add_analytics_relation_meta_full(output, &room);
  g_autofree guint *ids = g_new(guint, entries->len);
  for (guint i = 0; i < entries->len; i++)
    ids[i] = move_entry(&all[i], to, move, data);
  for (guint i = 0; i < entries->len; i++) {
    for (guint j = 0; ids[i] != NOT_KEPT && j < entries->len; j++) {
      GstAnalyticsRelTypes relation = gst_analytics_relation_meta_get_relation(
          (GstAnalyticsRelationMeta *)meta, all[i].id, all[j].id);
      if (relation != GST_ANALYTICS_REL_TYPE_NONE && ids[j] != NOT_KEPT)
        gst_analytics_relation_meta_set_relation(to, relation, ids[i], ids[j]);
    }
  }
}

#else

static gboolean find_detections(G_GNUC_UNUSED GstMeta *meta, G_GNUC_UNUSED const char *const *types,
                                G_GNUC_UNUSED GArray *areas, GError **error) {
  g_set_error_literal(error, CLP_ERROR, CLP_ERROR_ARGUMENT,
                      "The frame has an analytics meta, which this build of clfilters cannot read. "
                      "Install gstreamer-analytics-1.0's headers, and build it again.");
  return FALSE;
}

gboolean gst_cl_detections_have_more(G_GNUC_UNUSED GstMeta *meta) {
  g_return_val_if_reached(FALSE);
}

void gst_cl_move_detections(G_GNUC_UNUSED GstMeta *meta, G_GNUC_UNUSED GstBuffer *output,
                            G_GNUC_UNUSED GstCLMoveAreaFunc move,
                            G_GNUC_UNUSED gconstpointer data) {
  g_return_if_reached();
}

#endif

gboolean gst_cl_find_regions(GstBuffer *buffer, const char *const *types, GArray *areas,
                             GError **error) {
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(buffer, &state));) {
    if (is_analytics(meta) && !find_detections(meta, types, areas, error))
      return FALSE;
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
        gst_cl_is_wanted_type(types, region->roi_type)) {
      ClpArea area = gst_cl_area_of_region(region);
      g_array_append_val(areas, area);
    }
  }
  return TRUE;
}
