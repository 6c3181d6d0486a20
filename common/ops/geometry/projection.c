/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/projection.h"

#include <clprim/error.h>
#include <math.h>

#define FARTHEST_CORNER 1e6

/* A side of a rectangle becomes a curve, which is followed in steps. */
#define PIXELS_PER_STEP 16
#define MOST_STEPS 32

/* A step is halved while its middle lies this many pixels from that of a straight one. That is
 * where a strong lens turns back, and the curve gets a corner. */
#define MOST_SAG 0.1
#define MOST_HALVINGS 12

static gboolean parse_coordinate(const char *text, double *value) {
  char *end;
  *value = g_ascii_strtod(text, &end);
  return end != text && *g_strchug(end) == '\0' && fabs(*value) <= FARTHEST_CORNER;
}

static gboolean is_convex(const ClpPoint corners[4]) {
  int turning = 0;
  for (guint i = 0; i < 4; i++) {
    ClpPoint a = corners[i], b = corners[(i + 1) % 4], c = corners[(i + 2) % 4];
    double cross = (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
    turning += (cross > 1e-6) - (cross < -1e-6);
  }
  return ABS(turning) == 4;
}

gboolean clp_corners_parse(const char *text, ClpPoint corners[4], GError **error) {
  g_auto(GStrv) pairs = g_strsplit(text, ";", 5);
  guint count = g_strv_length(pairs);
  gboolean ok = count == 4 || (count == 5 && *g_strstrip(pairs[4]) == '\0');
  for (guint i = 0; ok && i < 4; i++) {
    g_auto(GStrv) numbers = g_strsplit(pairs[i], ",", 3);
    ok = g_strv_length(numbers) == 2 && parse_coordinate(numbers[0], &corners[i].x) &&
         parse_coordinate(numbers[1], &corners[i].y);
  }
  if (ok && is_convex(corners))
    return TRUE;
  g_set_error_literal(error, CLP_ERROR, CLP_ERROR_PARSE,
                      ok ? "the four points make no convex shape. List them clockwise from the top "
                           "left, with no three in a line."
                         : "expected four points, as in 10,20;630,5;600,470;0,480, with no number "
                           "beyond a million.");
  return FALSE;
}

ClpProjection clp_projection_through(const ClpLens *lens, ClpHomography to_ray) {
  return (ClpProjection){to_ray, clp_lens_distortion(lens), clp_lens_sensor(lens), -INFINITY, 1};
}

gboolean clp_angle_is_sideways(double degrees) {
  return fabs(remainder(degrees, 180)) > 45;
}

static double distance(ClpPoint a, ClpPoint b) {
  return hypot(b.x - a.x, b.y - a.y);
}

/* The picture's displayed width and height before it is turned. They are the output's, or those
 * swapped where a wide picture on its side goes into a tall output, or a tall into a wide one. The
 * change comes gradually from 45 degrees on, so that an animation does not jump. */
static ClpPoint size_unturned(const ClpPoint corners[4], ClpPictureShape in, ClpPictureShape out,
                              double angle) {
  ClpPoint size = {out.width * out.pixel_aspect, out.height};
  double across = distance(corners[0], corners[1]) + distance(corners[3], corners[2]);
  double down = distance(corners[0], corners[3]) + distance(corners[1], corners[2]);
  gboolean are_opposite = (across * in.pixel_aspect - down) * (size.x - size.y) < 0;
  double swapped = are_opposite ? MAX(-cos(2 * angle), 0) * (size.y - size.x) : 0;
  return (ClpPoint){size.x + swapped, size.y - swapped};
}

/* From the output's pixels to the unit square, which is turned as it is displayed. */
static ClpHomography unturn(ClpPictureShape out, double angle, ClpPoint size) {
  double c = cos(angle), s = sin(angle);
  double width = out.width * out.pixel_aspect, height = out.height;
  ClpHomography centred =
      clp_homography_scaling(out.pixel_aspect, 1, (out.pixel_aspect - width) / 2, (1 - height) / 2);
  return clp_homography_then(
      clp_homography_then(centred, (ClpHomography){{c, s, 0, -s, c, 0, 0, 0, 1}}),
      clp_homography_scaling(1 / size.x, 1 / size.y, 0.5, 0.5));
}

ClpProjection clp_projection_of_view(const ClpLens *lens, const ClpView *view, ClpPictureShape in,
                                     ClpPictureShape out) {
  const ClpPoint whole[4] = {{0, 0}, {in.width, 0}, {in.width, in.height}, {0, in.height}};
  const ClpPoint *corners = view->corners ? view->corners : whole;
  ClpHomography camera = view->alpha < 0
                             ? clp_homography_of(lens->matrix)
                             : clp_lens_fitted_matrix(lens, in.width, in.height, view->alpha);
  double angle = fmod(view->degrees, 360) * G_PI / 180;
  ClpPoint size = size_unturned(corners, in, out, angle);
  ClpHomography to_picture = clp_homography_then(
      clp_homography_then(unturn(out, angle, size), clp_homography_from_square(corners)),
      clp_homography_scaling(1, 1, -0.5, -0.5));
  ClpProjection projection =
      clp_projection_through(lens, clp_homography_then(to_picture, clp_homography_inverse(camera)));
  projection.least_depth = 0;
  for (guint i = 0; i < 4; i++) {
    double side = i % 2 ? size.y : size.x / out.pixel_aspect;
    double stretch = side / distance(corners[i], corners[(i + 1) % 4]);
    projection.magnification = MAX(projection.magnification, stretch);
  }
  return projection;
}

ClpPoint clp_projection_source(const ClpProjection *projection, ClpPoint output) {
  ClpPoint ray = clp_homography_apply(&projection->to_ray, output);
  return clp_homography_apply(&projection->to_pixel,
                              clp_distortion_apply(&projection->distortion, ray));
}

typedef struct {
  const ClpProjection *projection;
  ClpHomography from_pixel, from_ray;
  GArray *outline; /* in the output, as ClpRays */
} Tracing;

static ClpRay place_of(const Tracing *tracing, ClpPoint pixel) {
  ClpPoint bent = clp_homography_apply(&tracing->from_pixel, pixel);
  return clp_homography_ray(&tracing->from_ray,
                            clp_distortion_undo(&tracing->projection->distortion, bent));
}

static gboolean sags(ClpRay a, ClpRay middle, ClpRay b) {
  return hypot((a.x / a.w + b.x / b.w) / 2 - middle.x / middle.w,
               (a.y / a.w + b.y / b.w) / 2 - middle.y / middle.w) > MOST_SAG;
}

/* Adds the curve from `a` up to `b`, which the output shows at `from` and `to`. */
static void trace_step(Tracing *tracing, ClpPoint a, ClpPoint b, ClpRay from, ClpRay to,
                       guint halvings) {
  ClpPoint middle = {(a.x + b.x) / 2, (a.y + b.y) / 2};
  ClpRay between = place_of(tracing, middle);
  if (halvings > 0 && sags(from, between, to)) {
    trace_step(tracing, a, middle, from, between, halvings - 1);
    trace_step(tracing, middle, b, between, to, halvings - 1);
  } else {
    const ClpRay both[] = {from, between};
    g_array_append_vals(tracing->outline, both, 2);
  }
}

static GArray *trace(const ClpProjection *projection, ClpPoint low, ClpPoint high) {
  const ClpPoint corners[] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
  const gboolean bends = projection->distortion.bends;
  Tracing tracing = {projection, clp_homography_inverse(projection->to_pixel),
                     clp_homography_inverse(projection->to_ray),
                     g_array_new(FALSE, FALSE, sizeof(ClpRay))};
  ClpPoint last = low;
  ClpRay from = place_of(&tracing, last);
  for (guint side = 0; side < 4; side++) {
    ClpPoint a = corners[side], way = {corners[side + 1].x - a.x, corners[side + 1].y - a.y};
    guint steps = bends ? 1 + (guint)MIN(fabs(way.x + way.y) / PIXELS_PER_STEP, MOST_STEPS) : 1;
    for (guint i = 1; i <= steps; i++) {
      ClpPoint next = {a.x + way.x * i / steps, a.y + way.y * i / steps};
      ClpRay to = place_of(&tracing, next);
      trace_step(&tracing, last, next, from, to, bends ? MOST_HALVINGS : 0);
      last = next;
      from = to;
    }
  }
  return tracing.outline;
}

/* Takes `outline`, and gives its part on the positive side of `line`. Cutting before the division
 * by w also removes what lies beyond the horizon. */
static GArray *cut(GArray *outline, ClpRay line) {
  GArray *kept = g_array_new(FALSE, FALSE, sizeof(ClpRay));
  for (guint i = 0; i < outline->len; i++) {
    ClpRay a = g_array_index(outline, ClpRay, i);
    ClpRay b = g_array_index(outline, ClpRay, (i + 1) % outline->len);
    double from = a.x * line.x + a.y * line.y + a.w * line.w;
    double to = b.x * line.x + b.y * line.y + b.w * line.w;
    if (from >= 0)
      g_array_append_val(kept, a);
    if ((from >= 0) != (to >= 0)) {
      double t = from / (from - to);
      ClpRay crossing = {a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.w + (b.w - a.w) * t};
      g_array_append_val(kept, crossing);
    }
  }
  g_array_unref(outline);
  return kept;
}

gboolean clp_projection_cover(const ClpProjection *projection, guint width, guint height,
                              ClpPoint *low, ClpPoint *high) {
  const ClpRay edges[] = {{1, 0, 0.5}, {0, 1, 0.5}, {-1, 0, width - 0.5}, {0, -1, height - 0.5}};
  g_autoptr(GArray) outline = trace(projection, *low, *high);
  for (guint i = 0; i < G_N_ELEMENTS(edges); i++)
    outline = cut(outline, edges[i]);
  *low = (ClpPoint){INFINITY, INFINITY};
  *high = (ClpPoint){-INFINITY, -INFINITY};
  for (guint i = 0; i < outline->len; i++) {
    ClpRay ray = g_array_index(outline, ClpRay, i);
    *low = (ClpPoint){fmin(low->x, ray.x / ray.w), fmin(low->y, ray.y / ray.w)};
    *high = (ClpPoint){fmax(high->x, ray.x / ray.w), fmax(high->y, ray.y / ray.w)};
  }
  return low->x < high->x && low->y < high->y;
}
