/* SPDX-License-Identifier: MIT */
#include "common/runtime/kernel.h"

#include "common/runtime/pocl.h"
#include "common/runtime/program.h"
#include "common/runtime/transfer.h"

#define GPU_GROUP_SIZE 256

struct ClpKernel {
  ClpContext *context;
  GMutex lock; /* held while building, and from setting the arguments to queueing */
  cl_kernel cl;
  guint group_size;
  gboolean needs_idle_launch; /* see clp_pocl_add_idle_exit() */
};

void clp_options_add_prefixed(ClpOptions *options, const char *prefix, const char *name,
                              guint value) {
  g_assert(options->count < CLP_MAX_OPTIONS);
  options->prefix[options->count] = prefix;
  options->name[options->count] = name;
  options->value[options->count++] = value;
}

static gboolean same_text(const char *a, const char *b) {
  return a == b || g_str_equal(a, b);
}

gboolean clp_options_equal(const ClpOptions *a, const ClpOptions *b) {
  gboolean equal = a->count == b->count && a->gpu_group_size == b->gpu_group_size;
  for (guint i = 0; equal && i < a->count; i++)
    equal = a->value[i] == b->value[i] && same_text(a->name[i], b->name[i]) &&
            same_text(a->prefix[i], b->prefix[i]);
  return equal;
}

void clp_options_add(ClpOptions *options, const char *name, guint value) {
  clp_options_add_prefixed(options, "", name, value);
}

/* Only a device that works in the host's memory is sure to be the host's own processor. */
static gboolean has_vbmi(G_GNUC_UNUSED const ClpContext *context) {
#ifdef __x86_64__
  return context->shares_memory && __builtin_cpu_supports("avx512vbmi");
#else
  return FALSE;
#endif
}

/* `builtins` is NULL, or declares every built-in function that `source` calls. */
static cl_kernel compile(const ClpPass *pass, const char *source, const char *builtins,
                         const char *name, const ClpOptions *options, guint group_size,
                         GError **error) {
  g_autoptr(GString) flags = g_string_new(NULL);
  g_string_printf(
      flags, "-w -cl-std=CL1.2 -DKERNEL_%s -DTUNE_CPU=%d -DGROUP=%u -DHAVE_DEVICE_FENCE=%d", name,
      pass->context->tuning == CLP_TUNING_CPU, group_size, pass->context->device->has_device_fence);
  if (has_vbmi(pass->context))
    g_string_append(flags, " -DHOST_HAS_VBMI=1");
  for (guint i = 0; options && i < options->count; i++)
    g_string_append_printf(flags, " -D%s%s=%u", options->prefix[i], options->name[i],
                           options->value[i]);
  g_autofree char *declared = NULL;
  if (builtins && clp_pocl_can_skip_header(pass->context->device)) {
    g_string_append(flags, " " CLP_POCL_SKIP_HEADER);
    declared = g_strconcat(builtins, source, NULL);
  }
  cl_program program = clp_program_build(pass, declared ? declared : source, flags->str, error);
  if (!program)
    return NULL;
  cl_int status;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  clReleaseProgram(program);
  return clp_check(status, "clCreateKernel", error) ? kernel : NULL;
}

static guint power_of_two_up_to(size_t limit) {
  return 1U << (g_bit_storage(MAX(limit, 1)) - 1);
}

/* The group size is compiled in, but only a compiled kernel can tell how large it may be. */
static gboolean build(const ClpPass *pass, ClpKernel *kernel, const char *source,
                      const char *builtins, const char *name, const ClpOptions *options,
                      GError **error) {
  ClpContext *context = kernel->context;
  size_t wanted = options && options->gpu_group_size ? options->gpu_group_size : GPU_GROUP_SIZE;
  size_t allowed =
      context->tuning == CLP_TUNING_CPU ? 1 : MIN(wanted, context->device->max_group_size);
  /* In larger groups, which only tests give it, PoCL 3.1 miscompiles an exit before a barrier. */
  g_autofree char *idling =
      context->device->is_pocl && allowed == 1 ? clp_pocl_add_idle_exit(source, name) : NULL;
  kernel->needs_idle_launch = idling != NULL;
  while (!kernel->cl) {
    kernel->group_size = power_of_two_up_to(allowed);
    cl_kernel built =
        compile(pass, idling ? idling : source, builtins, name, options, kernel->group_size, error);
    if (!built)
      return FALSE;
    cl_int status =
        clGetKernelWorkGroupInfo(built, context->device->public.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof allowed, &allowed, NULL);
    /* NVIDIA answers 256 for every kernel, and compiles one to fit the size that it requires. */
    if (status == CL_SUCCESS &&
        (MAX(allowed, 1) >= kernel->group_size || context->device->is_nvidia))
      kernel->cl = built;
    else
      clReleaseKernel(built);
    if (!clp_check(status, "clGetKernelWorkGroupInfo", error))
      return FALSE;
  }
  return TRUE;
}

static ClpKernel *unbuilt_kernel(ClpContext *context) {
  ClpKernel *kernel = g_new0(ClpKernel, 1);
  kernel->context = context;
  g_mutex_init(&kernel->lock);
  return kernel;
}

ClpKernel *clp_kernel_new(const ClpPass *pass, const char *source, const char *name,
                          const ClpOptions *options, GError **error) {
  ClpKernel *kernel = unbuilt_kernel(pass->context);
  if (!build(pass, kernel, source, NULL, name, options, error))
    g_clear_pointer(&kernel, clp_kernel_free);
  return kernel;
}

void clp_kernel_free(ClpKernel *kernel) {
  if (kernel->cl)
    clReleaseKernel(kernel->cl);
  g_mutex_clear(&kernel->lock);
  g_free(kernel);
}

typedef struct {
  const char *file, *name;
  const ClpOptions *options;
} Key;

typedef struct {
  Key key;
  ClpOptions options;
} StoredKey;

static guint hash_key(gconstpointer data) {
  const Key *key = data;
  guint hash = g_str_hash(key->name);
  for (guint i = 0; i < key->options->count; i++)
    hash = hash * 31 + key->options->value[i];
  return hash;
}

static gboolean keys_equal(gconstpointer first, gconstpointer second) {
  const Key *a = first, *b = second;
  return same_text(a->name, b->name) && same_text(a->file, b->file) &&
         clp_options_equal(a->options, b->options);
}

GHashTable *clp_kernel_table_new(void) {
  return g_hash_table_new_full(hash_key, keys_equal, g_free, (GDestroyNotify)clp_kernel_free);
}

ClpKernel *clp_kernel_get(const ClpPass *pass, const char *file, const char *name,
                          const ClpOptions *options, GError **error) {
  static const ClpOptions none;
  ClpContext *context = pass->context;
  Key key = {file, name, options ? options : &none};
  g_mutex_lock(&context->lock);
  ClpKernel *kernel = g_hash_table_lookup(context->kernels, &key);
  if (!kernel) {
    StoredKey *stored = g_new(StoredKey, 1);
    *stored = (StoredKey){{file, name, &stored->options}, *key.options};
    kernel = unbuilt_kernel(context);
    g_hash_table_insert(context->kernels, stored, kernel);
  }
  g_mutex_unlock(&context->lock);

  /* Under its own lock, so that a build holds up no thread that wants another kernel. */
  g_mutex_lock(&kernel->lock);
  gboolean built = kernel->cl || build(pass, kernel, clp_kernel_source(file),
                                       clp_kernel_builtins(file), name, options, error);
  g_mutex_unlock(&kernel->lock);
  return built ? kernel : NULL;
}

guint clp_kernel_group_size(const ClpKernel *kernel) {
  return kernel->group_size;
}

guint clp_kernel_groups(const ClpKernel *kernel, guint64 items, guint per_unit) {
  guint64 needed = (items + kernel->group_size - 1) / kernel->group_size;
  guint64 most = (guint64)per_unit * kernel->context->device->compute_units;
  return (guint)CLAMP(needed, 1, most);
}

guint clp_level_groups(const ClpKernel *kernel, guint levels) {
  return kernel->context->tuning == CLP_TUNING_CPU ? 1 : clp_kernel_groups(kernel, levels, 2);
}

static gboolean set_args(ClpKernel *kernel, const ClpArg *args, guint n_args, gboolean as_zeros,
                         GError **error) {
  for (guint i = 0; i < n_args; i++) {
    g_autofree void *zeros = as_zeros ? g_malloc0(args[i].size) : NULL;
    if (!clp_check(clSetKernelArg(kernel->cl, i, args[i].size, zeros ? zeros : args[i].value),
                   "clSetKernelArg", error))
      return FALSE;
  }
  return TRUE;
}

/* With no buffers and a queue of its own, so that it waits for nothing but the compiler. */
static gboolean launch_idle(ClpKernel *kernel, size_t groups, const ClpArg *args, guint n_args,
                            GError **error) {
  ClpContext *context = kernel->context;
  const size_t local[] = {kernel->group_size, 1}, global[] = {MAX(groups, 1) * local[0], 1};
  cl_int status;
  cl_command_queue queue =
      clCreateCommandQueue(context->cl, context->device->public.id, 0, &status);
  if (!clp_check(status, "clCreateCommandQueue", error))
    return FALSE;
  gboolean ok =
      set_args(kernel, args, n_args, TRUE, error) &&
      clp_check(clEnqueueNDRangeKernel(queue, kernel->cl, 2, NULL, global, local, 0, NULL, NULL),
                "clEnqueueNDRangeKernel", error) &&
      clp_check(clFinish(queue), "clFinish", error);
  clReleaseCommandQueue(queue);
  return ok;
}

static gboolean enqueue(ClpKernel *kernel, size_t groups, GError **error) {
  ClpContext *context = kernel->context;
  size_t local = kernel->group_size, global = groups * local;
  return clp_context_before_command(context, error) &&
         clp_check(clEnqueueNDRangeKernel(context->queue, kernel->cl, 1, NULL, &global, &local, 0,
                                          NULL, NULL),
                   "clEnqueueNDRangeKernel", error) &&
         clp_context_after_command(context, error);
}

static gboolean clear_tally(ClpContext *context, GError **error) {
  return clp_zero(CLP_PASS(context), (ClpAddress){.mem = context->tally},
                  CLP_TALLY_WORDS * sizeof(cl_uint), error);
}

static gboolean enqueue_tallying(ClpKernel *kernel, size_t groups, GError **error) {
  ClpContext *context = kernel->context;
  gboolean twice = !context->device->has_device_fence && groups > 1;
  /* Another thread's use of the tally must get neither between the two launches nor, on an
   * out-of-order queue, between the same two barriers. */
  g_mutex_lock(&context->tally_lock);
  gboolean ok = (!context->tally_is_spoilt || clear_tally(context, error)) &&
                enqueue(kernel, groups, error) && (!twice || enqueue(kernel, 1, error));
  context->tally_is_spoilt = !ok;
  g_mutex_unlock(&context->tally_lock);
  return ok;
}

static gboolean launch(const ClpPass *pass, ClpKernel *kernel, size_t groups, const ClpArg *args,
                       guint n_args, gboolean tallies, GError **error) {
  gboolean ok = TRUE;
  g_mutex_lock(&kernel->lock);
  if (!pass->builds_only)
    ok = set_args(kernel, args, n_args, FALSE, error) &&
         (tallies ? enqueue_tallying : enqueue)(kernel, groups, error);
  else if (kernel->needs_idle_launch)
    ok = launch_idle(kernel, groups, args, n_args, error);
  kernel->needs_idle_launch &= !ok;
  g_mutex_unlock(&kernel->lock);
  return ok;
}

gboolean clp_kernel_launch(const ClpPass *pass, ClpKernel *kernel, size_t groups,
                           const ClpArg *args, guint n_args, GError **error) {
  return launch(pass, kernel, groups, args, n_args, FALSE, error);
}

gboolean clp_kernel_launch_tallying(const ClpPass *pass, ClpKernel *kernel, size_t groups,
                                    const ClpArg *args, guint n_args, GError **error) {
  return launch(pass, kernel, groups, args, n_args, TRUE, error);
}
