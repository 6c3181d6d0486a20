/* SPDX-License-Identifier: MIT */
#include "common/runtime/self-check.h"

#include <math.h>
#include <string.h>

#include "common/runtime/cache.h"
#include "common/runtime/kernel.h"
#include "common/runtime/program.h"
#include "common/runtime/reading.h"
#include "common/runtime/storage.h"

#define KERNEL_FILE "check/self_check.cl"
#define GROUPS 5
#define N_SAMPLES 1500
#define GAIN 1.7F
#define BIAS 0.3F

/* As in the kernel. */
#define LANES 2
#define BINS 16

typedef struct {
  cl_ulong sums[LANES], lowest[LANES], highest[LANES];
  cl_ulong bins[BINS];
  cl_ulong running, quotient, high_product, rounded;
} Answers;

/* After one spare byte, so that none is aligned. */
static GBytes *make_samples(guint32 *samples) {
  guint8 *bytes = g_malloc0(1 + N_SAMPLES * sizeof *samples);
  for (guint32 i = 0; i < N_SAMPLES; i++)
    samples[i] = (i + 1) * 2654435761U;
  memcpy(bytes + 1, samples, N_SAMPLES * sizeof *samples);
  return g_bytes_new_take(bytes, 1 + N_SAMPLES * sizeof *samples);
}

static Answers right_answers(const guint32 *samples) {
  Answers right = {.lowest = {G_MAXUINT32, G_MAXUINT32}};
  guint64 before = 0;
  for (guint i = 0; i < N_SAMPLES; i++) {
    for (guint lane = 0; lane < LANES; lane++) {
      guint32 value = samples[i] >> 3 * lane;
      right.sums[lane] += value;
      right.lowest[lane] = MIN(right.lowest[lane], value);
      right.highest[lane] = MAX(right.highest[lane], value);
    }
    right.bins[samples[i] >> 28]++;
    right.running += before;
    before += samples[i];
    /* Rounded here, so that the host's compiler cannot fuse it with the addition. */
    volatile float product = (float)(samples[i] >> 10) * GAIN;
    right.rounded += (guint64)lrintf(product + BIAS);
  }
  right.quotient = (right.sums[0] + right.highest[1] / 2) / right.highest[1];
  right.high_product = right.sums[0] >> 4;
  return right;
}

#define SAME(field) (memcmp(&a->field, &b->field, sizeof a->field) == 0)

static const char *first_difference(const Answers *a, const Answers *b) {
  if (!SAME(sums) || !SAME(lowest) || !SAME(highest))
    return "a reduction";
  if (!SAME(bins))
    return "a histogram";
  if (!SAME(running))
    return "a running sum";
  if (!SAME(quotient) || !SAME(high_product))
    return "64-bit arithmetic";
  return SAME(rounded) ? NULL : "rounding floats";
}

static gboolean run(const ClpPass *pass, GBytes *input, Answers *answers, GError **error) {
  ClpContext *context = pass->context;
  ClpKernel *kernel = clp_kernel_get(pass, KERNEL_FILE, "self_check", NULL, error);
  g_autoptr(ClpBuffer) in = kernel ? clp_buffer_new_filled(context, input, error) : NULL;
  g_autoptr(ClpBuffer) out = in ? clp_buffer_new_work(context, sizeof *answers, error) : NULL;
  if (!out)
    return FALSE;
  const ClpArg args[] = {CLP_ARG(cl_mem, in->mem),        CLP_ARG(cl_uint, N_SAMPLES),
                         CLP_ARG(cl_float, GAIN),         CLP_ARG(cl_float, BIAS),
                         CLP_ARG(cl_mem, context->tally), CLP_ARG(cl_mem, out->mem)};
  return clp_zero(pass, clp_buffer_address(out), sizeof *answers, error) &&
         clp_kernel_launch_tallying(pass, kernel, GROUPS, args, G_N_ELEMENTS(args), error) &&
         clp_read_at(pass, clp_buffer_address(out), sizeof *answers, answers, error);
}

/* All that the compiled kernel depends on. */
static char *cache_key(const ClpContext *context) {
  const ClpDeviceInfo *device = context->device;
  return g_strdup_printf("passed\n%s\n%s\n%d %d %zu\n%s", device->public.name, device->driver,
                         context->tuning, device->has_device_fence, device->max_group_size,
                         clp_kernel_source(KERNEL_FILE));
}

gboolean clp_self_check_is_due(ClpContext *context) {
  if (g_strcmp0(g_getenv("CLPRIM_SELF_CHECK"), "0") == 0)
    return FALSE;
  g_autofree char *key = cache_key(context);
  g_autoptr(GBytes) passed = clp_cache_load(key);
  return !passed;
}

gboolean clp_self_check(ClpContext *context, GError **error) {
  guint32 samples[N_SAMPLES];
  g_autoptr(GBytes) input = make_samples(samples);
  Answers answers, right = right_answers(samples);
  if (!run(CLP_PASS(context), input, &answers, error))
    return FALSE;
  const char *mistake = first_difference(&answers, &right);
  if (mistake) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_NO_DEVICE,
                "The driver failed a self-check: it got %s wrong. Update the driver, or choose "
                "another device.",
                mistake);
    return FALSE;
  }
  g_autofree char *key = cache_key(context);
  clp_cache_store(key, "", 0);
  return TRUE;
}
