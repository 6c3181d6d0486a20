/* SPDX-License-Identifier: MIT */
#include "ledger.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int references;
  size_t bytes;
  cl_int failure;
} Object;

typedef struct {
  const char *function;
  guint calls_left;
  TestFault kind;
  cl_int status;
  gboolean struck;
} Fault;

static GMutex lock;
static GHashTable *calls, *launches, *launched, *objects, *real_functions;
static size_t frame_bytes, live_bytes;
static guint uploads, downloads;
static int live_references;
static Fault fault;
static const char *platform_name;
static gboolean broken_gpu, refuses_binaries, delays_writes, poses_as_gpu;
static const TestMistake *current_mistake;

static GMutexLocker *open_ledger(void) {
  GMutexLocker *locker = g_mutex_locker_new(&lock);
  if (!calls) {
    calls = g_hash_table_new(g_str_hash, g_str_equal);
    launches = g_hash_table_new(g_str_hash, g_str_equal);
    launched = g_hash_table_new(NULL, NULL);
    real_functions = g_hash_table_new(g_str_hash, g_str_equal);
    objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  }
  return locker;
}

static guint count_of(GHashTable *counts, const char *name) {
  if (name)
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
  guint total = 0;
  GHashTableIter iter;
  g_hash_table_iter_init(&iter, counts);
  for (gpointer count; g_hash_table_iter_next(&iter, NULL, &count);)
    total += GPOINTER_TO_UINT(count);
  return total;
}

static void count_one(GHashTable *counts, const char *name) {
  g_hash_table_insert(counts, (gpointer)name, GUINT_TO_POINTER(count_of(counts, name) + 1));
}

void test_shim_reset(size_t frame_size) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  g_hash_table_remove_all(calls);
  g_hash_table_remove_all(launches);
  g_hash_table_remove_all(launched);
  frame_bytes = frame_size;
  uploads = downloads = 0;
  fault = (Fault){0};
  platform_name = NULL;
  current_mistake = NULL;
  broken_gpu = refuses_binaries = delays_writes = poses_as_gpu = FALSE;
}

guint test_shim_calls(const char *function) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return count_of(calls, function);
}

guint test_shim_launches(const char *kernel) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return count_of(launches, kernel);
}

guint test_shim_kernels_used(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return g_hash_table_size(launched);
}

guint test_shim_uploads(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return uploads;
}

guint test_shim_downloads(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return downloads;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

char **test_shim_called_functions(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  guint count;
  g_autofree char **names = (char **)g_hash_table_get_keys_as_array(calls, &count);
  qsort(names, count, sizeof *names, compare_names);
  return g_strdupv(names);
}

int test_shim_live_references(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return live_references;
}

size_t test_shim_live_bytes(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return live_bytes;
}

void test_shim_fail(const char *function, guint nth, TestFault kind, cl_int status) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  fault = (Fault){g_intern_string(function), nth, kind, status, FALSE};
}

gboolean test_shim_has_struck(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return fault.struck;
}

void test_shim_refuse_binaries(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  refuses_binaries = TRUE;
}

gboolean ledger_refuses_binaries(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return refuses_binaries;
}

void test_shim_rename_platforms(const char *name) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  platform_name = g_intern_string(name);
}

const char *ledger_platform_name(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return platform_name;
}

void test_shim_add_broken_gpu(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  broken_gpu = TRUE;
}

gboolean ledger_has_broken_gpu(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return broken_gpu;
}

void test_shim_delay_writes(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  delays_writes = TRUE;
}

gboolean ledger_delays_writes(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return delays_writes;
}

void test_shim_miscompile(const TestMistake *mistake) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  current_mistake = mistake;
}

const TestMistake *ledger_mistake(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return current_mistake;
}

void test_shim_pose_as_integrated_gpu(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  poses_as_gpu = TRUE;
}

gboolean ledger_poses_as_gpu(void) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return poses_as_gpu;
}

void *ledger_real(const char *function) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  void *real = g_hash_table_lookup(real_functions, function);
  if (real)
    return real;
  void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  real = loader ? dlsym(loader, function) : NULL;
  if (!real)
    g_error("%s", dlerror());
  g_hash_table_insert(real_functions, (gpointer)function, real);
  return real;
}

static cl_int count_call(const char *function) {
  count_one(calls, function);
  gboolean aimed_at = g_strcmp0(function, fault.function) == 0;
  gboolean strikes = fault.struck ? fault.kind == TEST_FAULT_DEVICE_LOST ||
                                        (fault.kind == TEST_FAULT_FROM_THEN && aimed_at)
                                  : aimed_at && --fault.calls_left == 0;
  fault.struck |= strikes;
  return strikes ? fault.status : CL_SUCCESS;
}

cl_int ledger_call(const char *function) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  return count_call(function);
}

static Object *find(const void *object) {
  Object *found = g_hash_table_lookup(objects, object);
  if (!found)
    g_error("The OpenCL object %p is used after its last release, or was never made.", object);
  return found;
}

cl_int ledger_command(const char *function, cl_command_queue queue, cl_uint n_waits,
                      const cl_event *waits) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  cl_int status = count_call(function);
  if (status != CL_SUCCESS && fault.kind != TEST_FAULT_EVENT)
    return status;
  for (cl_uint i = 0; i < n_waits && status == CL_SUCCESS; i++)
    status = find(waits[i])->failure;
  if (status != CL_SUCCESS)
    find(queue)->failure = status;
  return CL_SUCCESS;
}

cl_int ledger_failure(const void *object) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  const Object *found = g_hash_table_lookup(objects, object);
  return found ? found->failure : CL_SUCCESS;
}

void ledger_created(const void *object, size_t bytes, cl_int failure) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  if (!object)
    return;
  g_hash_table_insert(objects, (gpointer)object,
                      g_memdup2(&(Object){1, bytes, failure}, sizeof(Object)));
  live_references++;
  live_bytes += bytes;
}

void ledger_retained(const void *object) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  Object *found = g_hash_table_lookup(objects, object);
  /* Another object, such as a queue, can keep a context alive after its own last release. */
  if (found)
    found->references++;
  else
    g_hash_table_insert(objects, (gpointer)object,
                        g_memdup2(&(Object){.references = 1}, sizeof(Object)));
  live_references++;
}

void ledger_released(const void *object) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  Object *found = find(object);
  live_references--;
  if (--found->references > 0)
    return;
  live_bytes -= found->bytes;
  g_hash_table_remove(objects, object);
}

void ledger_launched(cl_kernel kernel, const char *name) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  count_one(launches, g_intern_string(name));
  g_hash_table_add(launched, kernel);
}

void ledger_transferred(gboolean up, size_t bytes) {
  g_autoptr(GMutexLocker) locker = open_ledger();
  if (bytes >= frame_bytes)
    *(up ? &uploads : &downloads) += 1;
}
