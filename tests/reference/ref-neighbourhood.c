/* SPDX-License-Identifier: MIT */
/* docs/neighbourhoods.md, sample by sample and in double precision. */
#include "ref-gray.h"

#include <math.h>

/* A difference this near to clsharpen's threshold may fall on either side of it. */
#define SHARPEN_TIE_LEVELS 0.04

typedef struct {
  const RefJob *job;
  int width, height;
  int halved_x, halved_y; /* 1 where this is subsampled chroma */
  double maximum;
  double *levels;
} Plane;

typedef double *(*Filter)(const Plane *plane);

static double *new_levels(const Plane *plane) {
  return g_new0(double, (gsize)plane->width * plane->height);
}

static double mirrored_at(const Plane *plane, int x, int y) {
  return plane->levels[ref_mirror(y, plane->height) * plane->width + ref_mirror(x, plane->width)];
}

static double repeated_at(const Plane *plane, int x, int y) {
  return plane
      ->levels[CLAMP(y, 0, plane->height - 1) * plane->width + CLAMP(x, 0, plane->width - 1)];
}

static double setting(const Plane *plane, const char *name, double fallback) {
  return ref_number(plane->job->settings, name, fallback);
}

static gboolean is(const Plane *plane, const char *name, const char *value) {
  return ref_is(plane->job->settings, name, value);
}

static int radius_of(const Plane *plane, int fallback, int largest, int halved) {
  return MIN((int)setting(plane, "size", fallback), largest) / 2 >> halved;
}

static void apply(const RefGray *gray, Filter filter, guint16 *output) {
  const TestImage *image = gray->job->input;
  const gboolean is_chroma =
      gray->input == &image->components[1] || gray->input == &image->components[2];
  Plane plane = {gray->job,
                 gray->input->width,
                 gray->input->height,
                 is_chroma ? (int)image->info.finfo->w_sub[1] : 0,
                 is_chroma ? (int)image->info.finfo->h_sub[1] : 0,
                 image->maximum,
                 NULL};
  g_autofree double *levels = plane.levels = new_levels(&plane);
  for (gsize i = 0; i < test_component_size(gray->input); i++)
    levels[i] = gray->input->samples[i];
  g_autofree double *result = filter(&plane);
  for (gsize i = 0; i < test_component_size(gray->input); i++)
    output[i] = lrint(ref_pass_on(gray->job, rint(CLAMP(result[i], 0, plane.maximum))));
}

/* `weights` has 2 * radius + 1 entries. */
static double *weigh(const Plane *plane, const double *weights, int radius, gboolean down) {
  double *result = new_levels(plane);
  const int size = down ? plane->height : plane->width;
  g_autofree int *places = g_new0(int, size + 2 * radius);
  for (int i = 0; i < size + 2 * radius; i++)
    places[i] = ref_mirror(i - radius, size);
  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      for (int i = 0; i <= 2 * radius; i++)
        result[y * plane->width + x] +=
            weights[i] * plane->levels[down ? places[y + i] * plane->width + x
                                            : y * plane->width + places[x + i]];
  return result;
}

/* With a `unit`, weights are multiples of it, such that their running sum is as near as can be. */
static double *gaussian_along(const Plane *plane, double sigma, int radius, double unit,
                              gboolean down) {
  g_autofree double *weights = g_new0(double, 2 * radius + 1);
  double total = 0, exact = 0, rounded = 0;
  for (int i = -radius; i <= radius; i++)
    total += weights[i + radius] = i ? exp(-i * i / (2 * sigma * sigma)) : 1;
  for (int i = 0; i < radius; i++) {
    exact += weights[i] / total;
    weights[i] = weights[2 * radius - i] = (unit ? rint(exact / unit) * unit : exact) - rounded;
    rounded += weights[i];
  }
  weights[radius] = 1 - 2 * rounded;
  return weigh(plane, weights, radius, down);
}

static double *gaussian_one_way(const Plane *plane, double sigma, gboolean as_opencv,
                                gboolean down) {
  const gboolean is_shallow = as_opencv && plane->maximum == 255;
  const double own = sigma / (1 + (down ? plane->halved_y : plane->halved_x));
  const int radius =
      as_opencv ? (int)lrint((is_shallow ? 6 : 8) * own + 1) / 2 : (int)lrint(6 * own);
  return gaussian_along(plane, own, radius, is_shallow && sigma <= 16 ? 1.0 / 256 : 0, down);
}

static double *gaussian(const Plane *plane, double sigma, gboolean as_opencv) {
  Plane partly = *plane;
  g_autofree double *across = gaussian_one_way(plane, sigma, as_opencv, FALSE);
  partly.levels = across;
  return gaussian_one_way(&partly, sigma, as_opencv, TRUE);
}

static double *box_along(const Plane *plane, gboolean down) {
  const int radius = radius_of(plane, 5, 255, down ? plane->halved_y : plane->halved_x);
  g_autofree double *weights = g_new0(double, 2 * radius + 1);
  for (int i = 0; i <= 2 * radius; i++)
    weights[i] = 1.0 / (2 * radius + 1);
  return weigh(plane, weights, radius, down);
}

static double *box(const Plane *plane) {
  Plane partly = *plane;
  g_autofree double *first = partly.levels = box_along(plane, FALSE);
  return box_along(&partly, TRUE);
}

static double *median(const Plane *plane) {
  const int rx = radius_of(plane, 5, 15, plane->halved_x),
            ry = radius_of(plane, 5, 15, plane->halved_y);
  double *result = new_levels(plane);
  for (int i = 0; i < plane->width * plane->height; i++) {
    double sorted[15 * 15] = {0};
    int count = 0;
    for (int y = -ry; y <= ry; y++) {
      for (int x = -rx; x <= rx; x++) {
        const double level = repeated_at(plane, i % plane->width + x, i / plane->width + y);
        int place = count++;
        for (; place > 0 && sorted[place - 1] > level; place--)
          sorted[place] = sorted[place - 1];
        sorted[place] = level;
      }
    }
    result[i] = sorted[count / 2];
  }
  return result;
}

static double *bilateral(const Plane *plane) {
  const int rx = radius_of(plane, 5, 15, plane->halved_x),
            ry = radius_of(plane, 5, 15, plane->halved_y);
  const double sigma = setting(plane, "sigma", 2);
  const double sigma_color = setting(plane, "sigma-color", 25) * plane->maximum / 255;
  double *result = new_levels(plane);
  for (int i = 0; i < plane->width * plane->height; i++) {
    double sum = 0, total = 0;
    for (int y = -ry; y <= ry; y++) {
      for (int x = -rx; x <= rx; x++) {
        const double level = mirrored_at(plane, i % plane->width + x, i / plane->width + y);
        const double apart = hypot(x * (1 + plane->halved_x), y * (1 + plane->halved_y)) / sigma;
        const double unlike = (level - plane->levels[i]) / sigma_color;
        const gboolean in_disc = hypot((double)x / MAX(rx, 1), (double)y / MAX(ry, 1)) < 1.0001;
        const double weight = in_disc * exp(-(apart * apart + unlike * unlike) / 2);
        sum += weight * level;
        total += weight;
      }
    }
    result[i] = sum / total;
  }
  return result;
}

static double *blur(const Plane *plane) {
  return is(plane, "method", "box")         ? box(plane)
         : is(plane, "method", "median")    ? median(plane)
         : is(plane, "method", "bilateral") ? bilateral(plane)
                                            : gaussian(plane, setting(plane, "sigma", 2), TRUE);
}

static double *sharpen(const Plane *plane) {
  const double amount = setting(plane, "amount", 1);
  const double given = setting(plane, "threshold", 0);
  const double slack = given ? plane->job->tie_side * SHARPEN_TIE_LEVELS : 0;
  const double threshold = (given + slack) * plane->maximum / 255;
  double *result = gaussian(plane, setting(plane, "sigma", 1), FALSE);
  for (int i = 0; i < plane->width * plane->height; i++) {
    const double detail = plane->levels[i] - result[i];
    result[i] = plane->levels[i] + (fabs(detail) > threshold ? amount * detail : 0);
  }
  return result;
}

/* The largest of `sign` times the levels, in rows that reach `reaches[|y|]` to each side. What lies
 * outside the picture does not count. */
static double *extremes_in(const Plane *plane, double sign, const int *reaches, int ry) {
  double *result = new_levels(plane);
  for (int i = 0; i < plane->width * plane->height; i++) {
    const int cx = i % plane->width, cy = i / plane->width;
    double best = -INFINITY;
    for (int y = MAX(cy - ry, 0); y <= MIN(cy + ry, plane->height - 1); y++)
      for (int x = MAX(cx - reaches[ABS(y - cy)], 0);
           x <= MIN(cx + reaches[ABS(y - cy)], plane->width - 1); x++)
        best = MAX(best, sign * plane->levels[y * plane->width + x]);
    result[i] = sign * best;
  }
  return result;
}

static double *extremes(const Plane *plane, double sign) {
  const gboolean is_ellipse = is(plane, "shape", "ellipse"),
                 is_rect = !is_ellipse && !is(plane, "shape", "cross");
  const int rx = radius_of(plane, 3, is_rect ? 255 : 31, plane->halved_x);
  const int ry = radius_of(plane, 3, is_rect ? 255 : 31, plane->halved_y);
  int reaches[128] = {rx};
  for (int y = 1; is_ellipse && y <= ry; y++)
    reaches[y] = (int)lrint(rx * sqrt(ry * ry - y * y) / ry);
  if (!is_rect)
    return extremes_in(plane, sign, reaches, ry);
  Plane partly = *plane;
  g_autofree double *across = partly.levels = extremes_in(plane, sign, reaches, 0);
  reaches[0] = 0;
  return extremes_in(&partly, sign, reaches, ry);
}

static double *morphology(const Plane *plane) {
  g_autofree char *operation = ref_text(plane->job->settings, "operation", "erode");
  const double sign = strstr("dilate close black-hat gradient", operation) ? 1 : -1;
  if (strstr("erode dilate", operation))
    return extremes(plane, sign);
  const gboolean is_gradient = g_str_equal(operation, "gradient");
  Plane first = *plane;
  g_autofree double *levels = first.levels = extremes(plane, sign);
  double *result = extremes(is_gradient ? plane : &first, -sign);
  for (int i = 0; !strstr("open close", operation) && i < plane->width * plane->height; i++)
    result[i] = fabs(result[i] - (is_gradient ? levels : plane->levels)[i]);
  return result;
}

typedef double (*Lookup)(const Plane *plane, int x, int y);

/* Along (dx, dy), which is one step right or one step down. */
static double gradient(const Plane *plane, Lookup at, int i, int dx, gboolean is_scharr) {
  const int dy = 1 - dx, x = i % plane->width, y = i / plane->width;
  double sum = 0;
  for (int side = -1; side <= 1; side++)
    sum += (side ? 1 + 2 * is_scharr : 2 + 8 * is_scharr) *
           (at(plane, x + dx + side * dy, y + dy + side * dx) -
            at(plane, x - dx + side * dy, y - dy + side * dx));
  return sum;
}

static double strength_or_0(const Plane *strengths, int x, int y) {
  return x < 0 || y < 0 || x >= strengths->width || y >= strengths->height
             ? 0
             : repeated_at(strengths, x, y);
}

/* Whether no neighbour across the edge is stronger. Of two equal ones along an axis, the first is.
 */
static gboolean is_ridge(const Plane *plane, const Plane *strengths, int i) {
  const double gx = gradient(plane, repeated_at, i, 1, FALSE),
               gy = gradient(plane, repeated_at, i, 0, FALSE);
  const double tangent = 13573.0 / 32768, own = strengths->levels[i];
  const int dy = fabs(gy) >= tangent * fabs(gx);
  const int dx = fabs(gy) > (2 + tangent) * fabs(gx) ? 0 : dy && (gx < 0) != (gy < 0) ? -1 : 1;
  const int x = i % plane->width, y = i / plane->width;
  const double next = strength_or_0(strengths, x + dx, y + dy);
  return own > strength_or_0(strengths, x - dx, y - dy) && (dx && dy ? own > next : own >= next);
}

/* 1 on the lines, and 0 elsewhere. */
static double *canny(const Plane *plane) {
  const double a = setting(plane, "low-threshold", 50) * plane->maximum / 255;
  const double b = setting(plane, "high-threshold", 150) * plane->maximum / 255;
  Plane strengths = *plane;
  g_autofree double *levels = strengths.levels = new_levels(plane);
  for (int i = 0; i < plane->width * plane->height; i++)
    levels[i] = fabs(gradient(plane, repeated_at, i, 0, FALSE)) +
                fabs(gradient(plane, repeated_at, i, 1, FALSE));

  double *lines = new_levels(plane);
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(int));
  for (int i = 0; i < plane->width * plane->height; i++) {
    lines[i] = levels[i] > MAX(a, b) && is_ridge(plane, &strengths, i);
    if (lines[i])
      g_array_append_val(found, i);
  }
  for (guint next = 0; next < 9 * found->len; next++) {
    const int from = g_array_index(found, int, next / 9);
    const int x = from % plane->width + (int)(next % 3) - 1,
              y = from / plane->width + (int)(next / 3 % 3) - 1;
    int i = y * plane->width + x;
    if (strength_or_0(&strengths, x, y) > MIN(a, b) && !lines[i] &&
        is_ridge(plane, &strengths, i)) {
      lines[i] = 1;
      g_array_append_val(found, i);
    }
  }
  return lines;
}

static double laplacian(const Plane *plane, int i) {
  const int x = i % plane->width, y = i / plane->width;
  return mirrored_at(plane, x - 1, y) + mirrored_at(plane, x + 1, y) +
         mirrored_at(plane, x, y - 1) + mirrored_at(plane, x, y + 1) - 4 * plane->levels[i];
}

static double *edges(const Plane *plane) {
  const gboolean is_canny = is(plane, "method", "canny"), is_scharr = is(plane, "method", "scharr");
  const gboolean is_laplacian = is(plane, "method", "laplacian");
  const double gain = setting(plane, "gain", 1), black = plane->job->input->black;
  const double span = plane->job->input->white - black;
  double *result = is_canny ? canny(plane) : new_levels(plane);
  for (int i = 0; i < plane->width * plane->height; i++) {
    const double strength = is_canny ? span * result[i]
                            : is_laplacian
                                ? gain * fabs(laplacian(plane, i))
                                : gain * (fabs(gradient(plane, mirrored_at, i, 0, is_scharr)) +
                                          fabs(gradient(plane, mirrored_at, i, 1, is_scharr)));
    result[i] = black + rint(MIN(strength, span));
  }
  return result;
}

static void run(const RefJob *job, const char *channels, RefGrayFunction function, gboolean mask) {
  RefJob with_default = *job;
  g_autofree char *settings = g_strdup_printf("channels=%s %s", channels, job->settings);
  with_default.settings = settings;
  ref_for_channels(&with_default, function, mask);
}

#define DEFINE_REFERENCE(name, channels, mask)                                                     \
  static void name##_gray(const RefGray *gray, guint16 *output) {                                  \
    apply(gray, name, output);                                                                     \
  }                                                                                                \
  void ref_##name(const RefJob *job) {                                                             \
    run(job, channels, name##_gray, mask);                                                         \
  }

DEFINE_REFERENCE(blur, "each", FALSE)
DEFINE_REFERENCE(sharpen, "luma", FALSE)
DEFINE_REFERENCE(morphology, "each", FALSE)
DEFINE_REFERENCE(edges, "luma", TRUE)
