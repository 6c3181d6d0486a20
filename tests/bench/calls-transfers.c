/* SPDX-License-Identifier: MIT */
/* The plain copies and transfers that our work is measured against. */
#include <string.h>

#include "calls.h"

enum {
  UP,
  DOWN
};

typedef struct {
  cl_command_queue queue[2];
  cl_mem pinned[2];
  void *mapped[2];
} Ways;

static bool copy(const Operands *on) {
  return bench_check(clEnqueueCopyBuffer(clp_context_get_queue(on->context), on->src, on->dst, 0, 0,
                                         on->job->in.size, 0, NULL, NULL),
                     "clEnqueueCopyBuffer");
}

static bool up(const Operands *on) {
  Ways *ways = on->state;
  return bench_check(clEnqueueWriteBuffer(ways->queue[UP], on->src, CL_FALSE, 0, on->job->in.size,
                                          ways->mapped[UP], 0, NULL, NULL),
                     "clEnqueueWriteBuffer");
}

static bool down(const Operands *on) {
  Ways *ways = on->state;
  return bench_check(clEnqueueReadBuffer(ways->queue[DOWN], on->dst, CL_FALSE, 0, on->job->out.size,
                                         ways->mapped[DOWN], 0, NULL, NULL),
                     "clEnqueueReadBuffer");
}

static bool both(const Operands *on) {
  Ways *ways = on->state;
  return up(on) && bench_check(clFlush(ways->queue[UP]), "clFlush") && down(on) &&
         bench_check(clFlush(ways->queue[DOWN]), "clFlush");
}

static bool finish(const Operands *on) {
  Ways *ways = on->state;
  return bench_check(clFinish(ways->queue[UP]), "clFinish") &&
         bench_check(clFinish(ways->queue[DOWN]), "clFinish");
}

static void free_ways(void *state) {
  Ways *ways = state;
  for (int way = UP; way <= DOWN && ways->queue[way]; way++) {
    if (ways->mapped[way])
      bench_check(clEnqueueUnmapMemObject(ways->queue[way], ways->pinned[way], ways->mapped[way], 0,
                                          NULL, NULL),
                  "clEnqueueUnmapMemObject");
    bench_check(clFinish(ways->queue[way]), "clFinish");
    bench_check(clReleaseCommandQueue(ways->queue[way]), "clReleaseCommandQueue");
  }
  bench_release(ways->pinned, 2);
  g_free(ways);
}

static bool open_way(Ways *ways, int way, size_t size) {
  cl_context context = clp_context_get_cl_context(bench_context());
  cl_int status;
  ways->queue[way] =
      clCreateCommandQueue(context, clp_context_get_device(bench_context())->id, 0, &status);
  if (!bench_check(status, "clCreateCommandQueue"))
    return false;
  ways->pinned[way] = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
  if (!bench_check(status, "clCreateBuffer"))
    return false;
  ways->mapped[way] =
      clEnqueueMapBuffer(ways->queue[way], ways->pinned[way], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                         0, size, 0, NULL, NULL, &status);
  if (!bench_check(status, "clEnqueueMapBuffer"))
    return false;
  memset(ways->mapped[way], 0, size);
  return true;
}

static void *new_ways(const Job *job) {
  Ways *ways = g_new0(Ways, 1);
  if (!open_way(ways, UP, job->in.size) || !open_way(ways, DOWN, job->out.size))
    g_clear_pointer(&ways, free_ways);
  return ways;
}

const Recipe bench_recipes[] = {
    {"copy", .call = copy},
    {"up", up, new_ways, free_ways, .wait = finish},
    {"down", down, new_ways, free_ways, .wait = finish},
    {"both", both, new_ways, free_ways, .wait = finish},
    {0},
};
