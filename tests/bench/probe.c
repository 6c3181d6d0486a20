/* SPDX-License-Identifier: MIT */
/* Measures what needs a process of its own, and prints "name value" lines.
 *
 *   bench-probe driver|steady|live FRAME_FILE CAPS PIPELINE FRAMES */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "device.h"
#include "pipeline.h"

#define WARM_UP_FRAMES 10
#define LIVE_PERIOD (G_TIME_SPAN_SECOND / 30)

static atomic_long allocations, unmapped_bytes;

static void CL_CALLBACK forget_buffer(G_GNUC_UNUSED cl_mem mem, void *size) {
  unmapped_bytes -= (long)GPOINTER_TO_SIZE(size);
}

/* Stands in front of the loader's function, to see the memory that a process's size leaves out.
 * Wrapping host memory allocates none. */
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
  cl_mem (*create)(cl_context, cl_mem_flags, size_t, void *, cl_int *);
  *(void **)&create = dlsym(RTLD_NEXT, "clCreateBuffer");
  cl_mem mem = create(context, flags, size, host_ptr, errcode_ret);
  allocations += mem && !(flags & CL_MEM_USE_HOST_PTR);
  if (mem && !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) &&
      clSetMemObjectDestructorCallback(mem, forget_buffer, GSIZE_TO_POINTER(size)) == CL_SUCCESS)
    unmapped_bytes += (long)size;
  return mem;
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void print_memory(void) {
  g_autofree char *status = NULL;
  const char *fields[] = {"VmRSS:", "VmHWM:"}, *names[] = {"resident", "peak"};
  if (!g_file_get_contents("/proc/self/status", &status, NULL, NULL))
    return;
  for (int i = 0; i < 2; i++) {
    const char *line = strstr(status, fields[i]);
    if (line)
      printf("%s %ld\n", names[i], strtol(line + strlen(fields[i]), NULL, 10) * 1024);
  }
  printf("device %ld\n", unmapped_bytes);
}

/* The least that any OpenCL program does: a context, a queue and one command. No kernel. */
static bool driver(void) {
  double began = seconds(CLOCK_MONOTONIC);
  cl_uint word = 0;
  cl_mem mem = bench_context() ? bench_buffer(sizeof word, &word) : NULL;
  if (!mem || !clp_read(bench_context(), mem, 0, sizeof word, &word, bench_failure()))
    return false;
  printf("start %f\n", seconds(CLOCK_MONOTONIC) - began);
  print_memory();
  bench_release(&mem, 1);
  return true;
}

static bool steady(Contender *pipeline, int frames) {
  long before = allocations;
  if (!bench_run(pipeline, 0, frames))
    return false;
  printf("allocations %ld\n", allocations - before);
  print_memory();
  return true;
}

static bool live(Contender *pipeline, int frames) {
  double busy = seconds(CLOCK_PROCESS_CPUTIME_ID), began = seconds(CLOCK_MONOTONIC);
  gint64 due = g_get_monotonic_time();
  for (int i = 0; i < frames; i++) {
    if (!bench_run(pipeline, i, 1))
      return false;
    due += LIVE_PERIOD;
    gint64 early = due - g_get_monotonic_time();
    g_usleep(MAX(early, 0));
  }
  printf("cores %f\n",
         (seconds(CLOCK_PROCESS_CPUTIME_ID) - busy) / (seconds(CLOCK_MONOTONIC) - began));
  return true;
}

static bool play(const Job *job, bool (*measure)(Contender *, int), int frames) {
  double began = seconds(CLOCK_MONOTONIC);
  Contender *pipeline = bench_open_standalone(job);
  bool ok = pipeline && bench_run(pipeline, 0, 1);
  printf("start %f\n", seconds(CLOCK_MONOTONIC) - began);
  ok = ok && bench_run(pipeline, 0, WARM_UP_FRAMES) && measure(pipeline, frames);
  g_clear_pointer(&pipeline, bench_close);
  return ok;
}

int main(int argc, char **argv) {
  g_autofree char *frame = NULL;
  gsize size;
  if (argc != 6 || !g_file_get_contents(argv[2], &frame, &size, NULL)) {
    g_printerr("usage: bench-probe driver|steady|live FRAME_FILE CAPS PIPELINE FRAMES\n");
    return 2;
  }
  Shape shape = {.caps = argv[3], .size = size};
  Job job = {.recipe = argv[4],
             .feed = "pool",
             .frames = (uint8_t *)frame,
             .in = shape,
             .out = shape,
             .n_frames = 1};
  bool ok = g_str_equal(argv[1], "driver")
                ? driver()
                : play(&job, g_str_equal(argv[1], "live") ? live : steady,
                       (int)strtol(argv[5], NULL, 10));
  if (!ok)
    g_printerr("%s\n", bench_error());
  return !ok;
}
