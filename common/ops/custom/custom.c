/* SPDX-License-Identifier: MIT */
#include "common/ops/custom/custom.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "common/runtime/program.h"

#define MAX_FILE_SIZE (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct ClpCustomSource {
  char *program; /* kernels/custom/custom.cl, the places of the params, and the user's text */
  GPtrArray *params;
};

struct ClpCustomKernel {
  ClpContext *context;
  ClpCustomSource *source;
  ClpOptions options;
  ClpKernel *kernel;
};

/* As clk_Format in kernels/custom/custom.cl. */
typedef struct {
  cl_ulong4 offset, stride;
  cl_uint4 lane;
  cl_float4 zero, scale;
  cl_uint maximum, shift, swap, has_alpha;
} Format;

static GPtrArray *find_params(const char *text) {
  /* Comments are matched too, so that what is in them is passed over. */
  g_autoptr(GRegex) regex = g_regex_new("//[^\\n]*|/\\*.*?\\*/|\\bparam\\s*\\([^,;]*,\\s*(\\w+)",
                                        G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_regex_match(regex, text, 0, &match);
  for (; g_match_info_matches(match) && names->len <= CLP_CUSTOM_MAX_PARAMS;
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (name && *name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
  return names;
}

ClpCustomSource *clp_custom_source_new(const char *text, const char *name, GError **error) {
  if (g_str_has_prefix(text, BYTE_ORDER_MARK))
    text += strlen(BYTE_ORDER_MARK);
  /* A compiler would only fail at linking, with no word of what to write. */
  if (!g_regex_match_simple("\\bpixel\\s*\\(", text, G_REGEX_RAW, 0)) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                "%s must define float4 pixel(Frame frame, int x, int y)", name);
    return NULL;
  }
  g_autoptr(GPtrArray) params = find_params(text);
  if (params->len > CLP_CUSTOM_MAX_PARAMS) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "%s gives param() more than %d names", name,
                CLP_CUSTOM_MAX_PARAMS);
    return NULL;
  }

  GString *program = g_string_new(clp_kernel_source("custom/custom.cl"));
  for (guint i = 0; i < params->len; i++)
    g_string_append_printf(program, "#define CLK_PARAM_%s [%u].s%x\n", (char *)params->pdata[i],
                           i / 16, i % 16);
  g_autofree char *quotable = g_strdelimit(g_strdup(name), "\"\\\n\r", '_');
  g_string_append_printf(program, "CLK_BEGIN_USER\n#line 1 \"%s\"\n%s\n\nCLK_END_USER\n", quotable,
                         text);
  g_ptr_array_add(params, NULL);

  ClpCustomSource *source = g_atomic_rc_box_new(ClpCustomSource);
  *source = (ClpCustomSource){g_string_free(program, FALSE), g_steal_pointer(&params)};
  return source;
}

ClpCustomSource *clp_custom_source_load(const char *path, GError **error) {
  g_autofree char *shown = g_filename_display_name(path);
  g_autofree char *text = NULL;
  g_autoptr(GError) cause = NULL;
  const char *problem = NULL;
  gsize length = 0;
  GStatBuf file;
  if (g_stat(path, &file) != 0)
    problem = g_strerror(errno);
  else if (!S_ISREG(file.st_mode))
    problem = "it is not a regular file";
  else if (file.st_size > MAX_FILE_SIZE)
    problem = "it is larger than 1 MiB";
  else if (!g_file_get_contents(path, &text, &length, &cause))
    problem = cause->message;
  else if (strlen(text) != length)
    problem = "it is not UTF-8 text";
  if (problem) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_FILE, "Cannot read %s: %s", shown, problem);
    return NULL;
  }
  return clp_custom_source_new(text, shown, error);
}

ClpCustomSource *clp_custom_source_ref(ClpCustomSource *source) {
  return g_atomic_rc_box_acquire(source);
}

static void source_clear(gpointer data) {
  ClpCustomSource *source = data;
  g_free(source->program);
  g_ptr_array_unref(source->params);
}

void clp_custom_source_unref(ClpCustomSource *source) {
  g_atomic_rc_box_release_full(source, source_clear);
}

const char *const *clp_custom_source_params(const ClpCustomSource *source) {
  return (const char *const *)source->params->pdata;
}

static ClpOptions options_for(const ClpLayout *in, const ClpLayout *out) {
  const ClpComponent *last = &in->component[in->n_colours - 1];
  ClpOptions options = {0};
  clp_options_add(&options, "CLK_GRAY", in->model == CLP_MODEL_GRAY);
  clp_options_add(&options, "CLK_YUV", in->model == CLP_MODEL_YUV);
  clp_options_add(&options, "CLK_STEP", in->component[0].step);
  clp_options_add(&options, "CLK_CHROMA_STEP", last->step);
  clp_options_add(&options, "CLK_IN_BYTES", in->sample.bytes);
  clp_options_add(&options, "CLK_OUT_BYTES", out->sample.bytes);
  clp_options_add(&options, "CLK_X_SHIFT", last->x_shift);
  clp_options_add(&options, "CLK_Y_SHIFT", last->y_shift);
  return options;
}

ClpCustomKernel *clp_custom_kernel_new(const ClpPass *pass, ClpCustomSource *source,
                                       const ClpLayout *in, const ClpLayout *out, GError **error) {
  ClpOptions options = options_for(in, out);
  ClpKernel *built = clp_kernel_new(pass, source->program, "clk_run", &options, error);
  if (!built)
    return NULL;
  ClpCustomKernel *kernel = g_new(ClpCustomKernel, 1);
  *kernel = (ClpCustomKernel){clp_context_ref(pass->context), clp_custom_source_ref(source),
                              options, built};
  return kernel;
}

void clp_custom_kernel_free(ClpCustomKernel *kernel) {
  clp_kernel_free(kernel->kernel);
  clp_custom_source_unref(kernel->source);
  clp_context_unref(kernel->context);
  g_free(kernel);
}

gboolean clp_custom_kernel_fits(const ClpCustomKernel *kernel, ClpContext *context,
                                const ClpCustomSource *source, const ClpLayout *in,
                                const ClpLayout *out) {
  ClpOptions options = options_for(in, out);
  return kernel && kernel->context == context && kernel->source == source &&
         clp_options_equal(&kernel->options, &options);
}

static const ClpPlane *plane_of(const ClpFrame *frame, guint component) {
  const ClpLayout *layout = &frame->layout;
  return &frame->plane[layout->component[MIN(component, layout->n_colours - 1)].plane];
}

static Format describe(const ClpFrame *frame) {
  const ClpLayout *layout = &frame->layout;
  guint depth = layout->sample.depth, bytes = layout->sample.bytes;
  float chroma_scale = layout->black > 0 ? 224U << (depth - 8) : clp_layout_max(layout);
  float neutral = 1U << (depth - 1);
  Format format = {
      .zero = {{layout->black, neutral, neutral}},
      .scale = {{layout->white - layout->black, chroma_scale, chroma_scale, 1}},
      .maximum = clp_layout_max(layout),
      .shift = layout->sample.shift,
      .swap = layout->sample.big_endian,
      .has_alpha = layout->has_alpha,
  };
  /* Alpha or padding is in whichever lane the colours leave. */
  format.lane.s[CLP_ALPHA] = 0 + 1 + 2 + 3;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpComponent *place = &layout->component[c];
    format.offset.s[c] =
        plane_of(frame, c)->offset + (layout->model == CLP_MODEL_YUV ? place->lane * bytes : 0);
    format.stride.s[c] = plane_of(frame, c)->stride;
    format.lane.s[c] = place->lane;
    format.lane.s[CLP_ALPHA] -= place->lane;
  }
  return format;
}

gboolean clp_custom_kernel_run(const ClpPass *pass, const ClpCustomKernel *kernel,
                               const ClpFrame *in, const ClpFrame *out, float time,
                               const float params[CLP_CUSTOM_MAX_PARAMS], GError **error) {
  gboolean yuv = in->layout.model == CLP_MODEL_YUV;
  double kr = yuv ? in->layout.kr : 0.299, kb = yuv ? in->layout.kb : 0.114, kg = 1 - kr - kb;
  cl_float4 weights = {{kr, kg, kb}};
  cl_float4 matrix = {
      {2 * (1 - kr), -2 * kb * (1 - kb) / kg, -2 * kr * (1 - kr) / kg, 2 * (1 - kb)}};
  Format from = describe(in), to = describe(out);
  const ClpArg args[] = {
      CLP_ARG(cl_mem, plane_of(in, 0)->mem),
      CLP_ARG(cl_mem, plane_of(in, 1)->mem),
      CLP_ARG(cl_mem, plane_of(in, 2)->mem),
      CLP_ARG_STRUCT(from),
      CLP_ARG(cl_mem, plane_of(out, 0)->mem),
      CLP_ARG(cl_mem, plane_of(out, 1)->mem),
      CLP_ARG(cl_mem, plane_of(out, 2)->mem),
      CLP_ARG_STRUCT(to),
      CLP_ARG(cl_int, in->width),
      CLP_ARG(cl_int, in->height),
      CLP_ARG(cl_float, time),
      CLP_ARG_STRUCT(matrix),
      CLP_ARG_STRUCT(weights),
      {sizeof(cl_float16), params},
      {sizeof(cl_float16), params + 16},
  };
  /* A user's function costs more than a table, so shorter spans are worth a CPU thread. */
  ClpRaster blocks = clp_frame_component(in, in->layout.n_colours - 1, NULL);
  guint64 items = (guint64)blocks.width * blocks.height;
  if (kernel->context->tuning == CLP_TUNING_CPU)
    items = MIN(items / 4096, blocks.height);
  return clp_kernel_launch(pass, kernel->kernel, clp_kernel_groups(kernel->kernel, items, 8), args,
                           G_N_ELEMENTS(args), error);
}
