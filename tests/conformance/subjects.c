/* SPDX-License-Identifier: MIT */
#include "subjects.h"

#include <math.h>

static const char *const fixed_settings[] = {
    "mode=binary",
    "mode=outside threshold={0.3} upper-threshold={0.6}",
    "mode=binary-inv threshold={0.4} high-value={0.7} low-value=3",
    "mode=trunc threshold={0.6}",
    "mode=to-zero threshold={0.35}",
    "mode=to-zero-inv threshold={0.55} low-value=200",
    "mode=raise threshold={0.45}",
    "mode=range threshold={0.25} upper-threshold={0.5} high-value=65535",
    "mode=range threshold=0 upper-threshold=-1",
    "mode=trunc threshold=65535",
    NULL,
};

static const char *const auto_settings[] = {
    "method=otsu mode=to-zero",
    "method=triangle mode=binary",
    "method=otsu mode=binary-inv roi-y=0 roi-width=3 roi-height=5",
    "method=triangle mode=trunc",
    NULL,
};

static const char *const local_settings[] = {
    "method=mean",
    "method=sauvola block-size=5 mode=to-zero",
    "method=mean block-size=3 offset=-2 mode=trunc",
    "method=mean block-size=255 offset=40 mode=raise",
    "method=sauvola block-size=101 k=0.05 mode=binary-inv",
    "method=mean block-size=9 offset=0 mode=outside upper-threshold={0.7}",
    NULL,
};

static const char *const lut_settings[] = {
    "points=0:0,{0.25}:{0.4},{1}:{1}",
    "points={0.1}:{0.9},{0.3}:7,{0.8}:200 curve=step",
    "points={0.9}:{0.8},{0.1}:9,{0.3}:{0.6},{0.5}:{0.5},{0.6}:{0.5} curve=cubic",
    "points=0:{1},{1}:0 strength=0.3",
    "points=0:0,{0.5}:65535 curve=linear strength=0.5",
    "points={0.5}:77 strength=1",
    "strength=1",
    NULL,
};

static const char *const histeq_settings[] = {
    "plateau=0",
    "plateau=1 linear=0.25 max-gain=3",
    "plateau=0.125 linear=0 max-gain=0",
    "linear=1",
    "max-gain=0.5",
    "roi-width=3 roi-height=5",
    NULL,
};

static const char *const levels_settings[] = {
    "auto=true",
    "auto=false black={0.2} white={0.7} gamma=2.2",
    "black=-1 white=-1",
    "black={0.1} white={0.5} gamma=1",
    "black={0.8} white={0.3} max-gain=1.5",
    "auto=true tail=12.5 gamma=0.6 max-gain=4",
    "auto=true tail=0 roi-width=3 roi-height=5",
    NULL,
};

static const char *const clahe_settings[] = {
    "tiles-x=3 tiles-y=2",
    "tiles-x=2 tiles-y=1 clip-limit=0 bits=7",
    "tiles-x=8 tiles-y=8 clip-limit=40 bits=12",
    "tiles-x=1 tiles-y=4 clip-limit=0.5 bits=-1",
    NULL,
};

static const char *const colormap_settings[] = {
    "palette=iron",
    "palette=black-hot",
    "palette=white-hot",
    NULL,
};

static const GstVideoFormat colormap_formats[] = {
    GST_VIDEO_FORMAT_RGBA,    GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGB,  GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_BGRA,    GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ABGR, GST_VIDEO_FORMAT_RGBx,
    GST_VIDEO_FORMAT_BGRx,    GST_VIDEO_FORMAT_xRGB, GST_VIDEO_FORMAT_xBGR, GST_VIDEO_FORMAT_BGR,
    GST_VIDEO_FORMAT_UNKNOWN,
};

static const char *const stats_settings[] = {
    "bins=0", "bins=256", "bins=7 roi-width=3 roi-height=5", "bins=1000", NULL,
};

/* One function that either inverts or returns its input, so that each format builds once. */
#define KERNEL_SOURCE                                                                              \
  "source=\"float4 pixel(Frame frame, int x, int y) { float4 c = read_pixel(frame, x, y);"         \
  " return param(frame, invert, 0.0f) > 0.0f ? (float4)(1.0f - c.xyz, c.w) : c; }\""

static const char *const kernel_settings[] = {
    KERNEL_SOURCE " params=p,invert=1",
    KERNEL_SOURCE " params=p,invert=0",
    NULL,
};

/* Inverting R, G and B mirrors Y between black and white, and chroma around neutral. */
static void invert_or_keep(const RefJob *job) {
  const TestImage *input = job->input;

  ref_identity(job);
  if (!ref_is(job->settings, "params", "p,invert=1"))
    return;
  for (int c = 0; c < input->n_colours; c++) {
    const gboolean chroma = c > 0 && GST_VIDEO_INFO_IS_YUV(&input->info);
    const int sum = chroma ? input->maximum + 1 : input->black + input->white;
    for (gsize i = 0; i < test_component_size(&input->components[c]); i++) {
      const int level = sum - input->components[c].samples[i];
      job->output->components[c].samples[i] =
          lrint(ref_pass_on(job, CLAMP(level, 0, input->maximum)));
    }
  }
}

const Subject subjects[] = {
    {"clthreshold",
     "clthreshold",
     ref_threshold,
     fixed_settings,
     {"threshold", {60, 140}},
     .has_channels = TRUE},
    {"clthreshold-auto",
     "clthreshold",
     ref_threshold,
     auto_settings,
     {"low-value", {9, 50}},
     .has_channels = TRUE},
    {"clthreshold-local",
     "clthreshold",
     ref_threshold,
     local_settings,
     {"block-size", {3, 15}},
     .has_channels = TRUE},
    {"cllut", "cllut", ref_lut, lut_settings, .animation = {"strength", {0.25, 0.75}}},
    {"clhisteq",
     "clhisteq",
     ref_histeq,
     histeq_settings,
     {"linear", {0.25, 0.75}},
     .has_channels = TRUE},
    {"cllevels",
     "cllevels",
     ref_levels,
     levels_settings,
     {"gamma", {0.5, 2}},
     .has_channels = TRUE},
    {"clclahe",
     "clclahe",
     ref_clahe,
     clahe_settings,
     {"clip-limit", {1, 30}},
     .has_channels = TRUE},
    {"clcolormap", "clcolormap", ref_colormap, colormap_settings,
     .output_formats = colormap_formats},
    {"clstats", "clstats", ref_identity, stats_settings, .passes_through = TRUE},
    {"clkernel", "clkernel", invert_or_keep, .settings = kernel_settings},
};
const int n_subjects = G_N_ELEMENTS(subjects);

char *subject_settings(const Subject *subject, int index, const TestImage *image, gboolean each) {
  GString *text = g_string_new(NULL);

  for (const char *next = subject->settings[index]; *next; next++) {
    if (next[0] == '{' && g_ascii_isdigit(next[1])) {
      char *end;
      g_string_append_printf(text, "%d", (int)(g_ascii_strtod(next + 1, &end) * image->maximum));
      next = end;
    } else {
      g_string_append_c(text, *next);
    }
  }
  if (subject->has_channels)
    g_string_append(text, each ? " channels=each" : " channels=luma");
  return g_string_free(text, FALSE);
}

int subject_count_settings(const Subject *subject) {
  return (int)g_strv_length((char **)subject->settings);
}
