/* SPDX-License-Identifier: MIT */
#include "common/ops/custom/custom.h"

#include <string.h>

#include "common/image/colour.h"
#include "common/image/pixels.h"
#include "common/ops/custom/text.h"
#include "common/runtime/program.h"

/* The functions that a program gets only if it calls them. So they cost the others nothing, and a
 * source may have functions of its own by those names. */
typedef struct {
  gboolean previous, image;
} Reads;

struct ClpCustomSource {
  char *program; /* kernels/custom/custom.cl, the places of the params, and the user's text */
  GPtrArray *params;
  Reads reads;
};

struct ClpCustomKernel {
  ClpContext *context;
  ClpCustomSource *source;
  ClpOptions options;
  Reads reads;
  ClpKernel *kernel;
};

/* As clk_Colour in kernels/custom/custom.cl. */
typedef struct {
  cl_float4 in_zero, in_span, out_zero, out_span;
  cl_float4 differences, weights;
  cl_uint has_alpha;
} Colour;

/* As clk_Scalars there. */
typedef struct {
  cl_float time;
  cl_int image_width, image_height;
  cl_uint has_previous;
} Scalars;

static GPtrArray *find_params(const char *code) {
  g_autoptr(GRegex) regex = g_regex_new("\\bparam\\s*\\([^,;]*,\\s*(\\w+)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_regex_match(regex, code, 0, &match);
  for (; g_match_info_matches(match) && names->len <= CLP_CUSTOM_MAX_PARAMS;
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
  return names;
}

static ClpCustomSource *source_new(const char *own_text, const char *name, const char *path,
                                   GError **error) {
  g_autofree char *text = clp_text_expand(own_text, name, path, error);
  if (!text)
    return NULL;
  /* A compiler would only fail at linking, with no word of what to write. */
  if (!g_regex_match_simple("\\bpixel\\s*\\(|#\\s*include", text, G_REGEX_RAW, 0)) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                "%s must define float4 pixel(Frame frame, int x, int y)", name);
    return NULL;
  }
  g_autofree char *code = clp_text_only_code(text);
  g_autoptr(GPtrArray) params = find_params(code);
  if (params->len > CLP_CUSTOM_MAX_PARAMS) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "%s gives param() more than %d names", name,
                CLP_CUSTOM_MAX_PARAMS);
    return NULL;
  }

  GString *program = g_string_new(clp_kernel_source("custom/custom.cl"));
  for (guint i = 0; i < params->len; i++)
    g_string_append_printf(program, "#define CLK_PARAM_%s [%u].s%x\n", (char *)params->pdata[i],
                           i / 16, i % 16);
  g_string_append_printf(program, "CLK_BEGIN_USER%s\nCLK_END_USER\n", text);
  g_ptr_array_add(params, NULL);

  ClpCustomSource *source = g_atomic_rc_box_new(ClpCustomSource);
  Reads reads = {clp_code_borrows(code, "read_previous"), clp_code_borrows(code, "read_image")};
  *source = (ClpCustomSource){g_string_free(program, FALSE), g_steal_pointer(&params), reads};
  return source;
}

ClpCustomSource *clp_custom_source_new(const char *text, const char *name, GError **error) {
  return source_new(text, name, NULL, error);
}

ClpCustomSource *clp_custom_source_load(const char *path, GError **error) {
  g_autofree char *shown = g_filename_display_name(path);
  g_autofree char *text = clp_text_load(path, error);
  return text ? source_new(text, shown, path, error) : NULL;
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
  ClpOptions options = {0};
  clp_options_add(&options, "CLK_YUV", in->model == CLP_MODEL_YUV);
  clp_options_add_form(&options, "IN_", in);
  clp_options_add_form(&options, "OUT_", out);
  return options;
}

static ClpKernel *build(const ClpPass *pass, const ClpCustomSource *source, ClpOptions options,
                        Reads reads, GError **error) {
  clp_options_add(&options, "CLK_PREVIOUS", reads.previous);
  clp_options_add(&options, "CLK_IMAGE", reads.image);
  return clp_kernel_new(pass, source->program, "clk_run", &options, error);
}

ClpCustomKernel *clp_custom_kernel_new(const ClpPass *pass, ClpCustomSource *source,
                                       const ClpLayout *in, const ClpLayout *out, GError **error) {
  ClpOptions options = options_for(in, out);
  Reads reads = source->reads;
  g_autoptr(GError) failure = NULL;
  ClpKernel *built = build(pass, source, options, reads, &failure);
  /* Only the compiler sees a function of the source's own whose name comes from a macro. */
  if (g_error_matches(failure, CLP_ERROR, CLP_ERROR_BUILD) && (reads.previous || reads.image)) {
    reads = (Reads){0};
    built = build(pass, source, options, reads, NULL);
  }
  if (!built) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  ClpCustomKernel *kernel = g_new(ClpCustomKernel, 1);
  *kernel = (ClpCustomKernel){clp_context_ref(pass->context), clp_custom_source_ref(source),
                              options, reads, built};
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

gboolean clp_custom_kernel_reads_image(const ClpCustomKernel *kernel) {
  return kernel->reads.image;
}

/* As in the tone filters, gray and RGB span all their levels whatever the caps say. */
static void set_scale(const ClpLayout *layout, cl_float4 *zero, cl_float4 *span) {
  ClpLayout ranged = *layout;
  ranged.limited = layout->black > 0;
  ClpLevelScale scale = clp_level_scale(&ranged);
  for (guint c = 0; c < 4; c++) {
    zero->s[c] = (float)scale.zero[c];
    span->s[c] = (float)scale.span[c];
  }
}

static Colour colour_of(const ClpFrame *in, const ClpFrame *out) {
  gboolean yuv = in->layout.model == CLP_MODEL_YUV;
  double kr = yuv ? in->layout.kr : 0.299, kb = yuv ? in->layout.kb : 0.114;
  Colour colour = {.differences = clp_colour_differences(kr, kb),
                   .weights = {{kr, 1 - kr - kb, kb}},
                   .has_alpha = in->layout.has_alpha};
  set_scale(&in->layout, &colour.in_zero, &colour.in_span);
  set_scale(&out->layout, &colour.out_zero, &colour.out_span);
  return colour;
}

gboolean clp_custom_kernel_run(const ClpPass *pass, const ClpCustomKernel *kernel,
                               const ClpFrame *in, const ClpFrame *out, float time,
                               const float params[CLP_CUSTOM_MAX_PARAMS], ClpCustomInputs *inputs,
                               GError **error) {
  if (kernel->reads.image && !clp_custom_inputs_upload_image(pass, inputs, error))
    return FALSE;
  if (!kernel->reads.previous)
    clp_earlier_clear(&inputs->previous);
  Colour colour = colour_of(in, out);
  Scalars scalars = {time, (cl_int)inputs->image.width, (cl_int)inputs->image.height,
                     inputs->previous.storage != NULL};
  cl_float16 halves[2];
  memcpy(halves, params, sizeof halves);
  ClpCall call;
  clp_call_start(&call);
  clp_call_add_frame(&call, NULL, in);
  clp_call_add_frame(&call, NULL, out);
  if (kernel->reads.previous)
    clp_call_add_frame(&call, NULL, scalars.has_previous ? &inputs->previous.frame : out);
  if (kernel->reads.image)
    clp_call_add_mem(&call, clp_buffer_address(inputs->image_buffer).mem);
  CLP_CALL_ADD(&call, colour);
  CLP_CALL_ADD(&call, scalars);
  CLP_CALL_ADD(&call, halves[0]);
  CLP_CALL_ADD(&call, halves[1]);
  return clp_kernel_launch(pass, kernel->kernel,
                           clp_block_groups(pass->context, kernel->kernel, in), call.args,
                           call.n_args, error) &&
         (!kernel->reads.previous || clp_earlier_copy_from(pass, &inputs->previous, out, error));
}
