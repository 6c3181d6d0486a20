/* SPDX-License-Identifier: MIT */
/* libclprim's primitives, and the plain copies and transfers that they are measured against. */
#include <string.h>

#include "device.h"

typedef struct {
  ClpImage src, dst;
  const uint8_t *ordinary; /* the source frame on the host */
} Operands;

typedef bool (*Call)(Contender *self, const Operands *on);

enum {
  UP,
  DOWN
};

struct Contender {
  Job job;
  Call call;
  ClpContext *context;
  cl_command_queue queue, second_queue;
  cl_mem src[MAX_FRAMES], dst[MAX_FRAMES], pinned[2];
  void *mapped[2];
  ClpTable *table, *table_then_threshold;
  ClpCube *cube;
};

static ClpArray array_in(Contender *self, cl_mem mem) {
  return (ClpArray){.mem = mem, .length = self->job.out_size / sizeof(cl_uint)};
}

static bool truncate_levels(Contender *self, const Operands *on) {
  ClpThreshold params = {.mode = CLP_THRESHOLD_TRUNC, .threshold = {THRESHOLD}};
  return clp_threshold(self->context, &on->src, &on->dst, &params, bench_failure());
}

static bool table(Contender *self, const Operands *on) {
  return clp_apply_tables(self->context, &on->src, &on->dst, &self->table, bench_failure());
}

static bool histogram(Contender *self, const Operands *on) {
  ClpArray counts = array_in(self, on->dst.mem);
  return clp_histogram(self->context, &on->src, &counts, NULL, bench_failure());
}

static bool equalize(Contender *self, const Operands *on) {
  return clp_equalize(self->context, &on->src, &on->dst, NULL, NULL, bench_failure());
}

static bool chain(Contender *self, const Operands *on) {
  return clp_equalize(self->context, &on->src, &on->dst, self->table_then_threshold, NULL,
                      bench_failure());
}

static bool clahe(Contender *self, const Operands *on) {
  ClpClahe params = {.clip_limit = 2, .tiles_x = 8, .tiles_y = 8};
  return clp_clahe(self->context, &on->src, &on->dst, &params, NULL, bench_failure());
}

static bool statistics(Contender *self, const Operands *on) {
  return clp_image_statistics(self->context, &on->src, on->dst.mem, 0, NULL, bench_failure());
}

static bool integral(Contender *self, const Operands *on) {
  ClpArray sums = array_in(self, on->dst.mem);
  return clp_integral(self->context, &on->src, &sums, 0, NULL, bench_failure());
}

static bool scan(Contender *self, const Operands *on) {
  ClpArray src = array_in(self, on->src.mem), dst = array_in(self, on->dst.mem);
  return clp_scan(self->context, &src, &dst, CLP_SCAN_INCLUSIVE, NULL, bench_failure());
}

static bool cube(Contender *self, const Operands *on) {
  return clp_apply_cube(self->context, &on->src, &on->dst, self->cube, CLP_INTERPOLATION_TRILINEAR,
                        bench_failure());
}

static bool copy(Contender *self, const Operands *on) {
  return bench_check(clEnqueueCopyBuffer(self->queue, on->src.mem, on->dst.mem, 0, 0,
                                         self->job.in_size, 0, NULL, NULL),
                     "clEnqueueCopyBuffer");
}

static bool upload(Contender *self, cl_mem mem, const void *host) {
  return bench_check(
      clEnqueueWriteBuffer(self->queue, mem, CL_FALSE, 0, self->job.in_size, host, 0, NULL, NULL),
      "clEnqueueWriteBuffer");
}

static bool ordinary_up(Contender *self, const Operands *on) {
  return upload(self, on->dst.mem, on->ordinary);
}

static bool pinned_up(Contender *self, const Operands *on) {
  return upload(self, on->dst.mem, self->mapped[UP]);
}

static bool pinned_down(Contender *self, const Operands *on) {
  return bench_check(clEnqueueReadBuffer(self->second_queue, on->src.mem, CL_FALSE, 0,
                                         self->job.in_size, self->mapped[DOWN], 0, NULL, NULL),
                     "clEnqueueReadBuffer");
}

static bool pinned_both_ways(Contender *self, const Operands *on) {
  return pinned_up(self, on) && bench_check(clFlush(self->queue), "clFlush") &&
         pinned_down(self, on) && bench_check(clFlush(self->second_queue), "clFlush");
}

static bool prepare_pinned(Contender *self) {
  cl_context context = clp_context_get_cl_context(self->context);
  size_t size = self->job.in_size;
  cl_int status;
  for (int way = UP; way <= DOWN; way++) {
    self->pinned[way] = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
    if (!bench_check(status, "clCreateBuffer"))
      return false;
    self->mapped[way] =
        clEnqueueMapBuffer(self->queue, self->pinned[way], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           size, 0, NULL, NULL, &status);
    if (!bench_check(status, "clEnqueueMapBuffer"))
      return false;
    memcpy(self->mapped[way], self->job.frames, size);
  }
  self->second_queue =
      clCreateCommandQueue(context, clp_context_get_device(self->context)->id, 0, &status);
  return bench_check(status, "clCreateCommandQueue");
}

static bool prepare_tables(Contender *self) {
  const guint16 *levels = self->job.table;
  guint16 mask[256];
  for (int i = 0; i < 256; i++)
    mask[i] = levels[i] > THRESHOLD ? 255 : 0;
  self->table = clp_table_new(self->context, 8, levels, bench_failure());
  if (self->table)
    self->table_then_threshold = clp_table_new(self->context, 8, mask, bench_failure());
  return self->table_then_threshold != NULL;
}

static bool prepare_cube(Contender *self) {
  self->cube = clp_cube_new(self->context, self->job.cube_size, self->job.table, bench_failure());
  return self->cube != NULL;
}

static const struct {
  const char *name;
  Call call;
  bool (*prepare)(Contender *self);
} works[] = {
    {"truncate", truncate_levels, NULL},
    {"table", table, prepare_tables},
    {"histogram", histogram, NULL},
    {"equalize", equalize, NULL},
    {"chain", chain, prepare_tables},
    {"clahe", clahe, NULL},
    {"statistics", statistics, NULL},
    {"integral", integral, NULL},
    {"scan", scan, NULL},
    {"cube", cube, prepare_cube},
    {"copy", copy, NULL},
    {"ordinary up", ordinary_up, NULL},
    {"pinned up", pinned_up, prepare_pinned},
    {"pinned down", pinned_down, prepare_pinned},
    {"both ways at once", pinned_both_ways, prepare_pinned},
};

static bool prepare(Contender *self) {
  const Job *job = &self->job;
  for (int i = 0; i < job->n_frames; i++)
    if (!(self->src[i] = bench_buffer(job->in_size, job->frames + i * job->in_size)) ||
        !(self->dst[i] = bench_buffer(job->out_size, NULL)))
      return false;
  for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
    if (g_str_equal(works[i].name, job->work)) {
      self->call = works[i].call;
      return !works[i].prepare || works[i].prepare(self);
    }
  }
  return bench_fail("no such primitive");
}

Contender *bench_open(const Job *job) {
  if (!bench_context())
    return NULL;
  Contender *self = g_new0(Contender, 1);
  self->job = *job;
  self->context = bench_context();
  self->queue = clp_context_get_queue(self->context);
  if (!prepare(self))
    g_clear_pointer(&self, bench_close);
  return self;
}

static ClpImage image_in(const Job *job, cl_mem mem) {
  ClpFormat format = job->pixel_size == 1   ? CLP_FORMAT_GRAY8
                     : job->pixel_size == 2 ? CLP_FORMAT_GRAY16
                                            : CLP_FORMAT_RGBA8;
  return (ClpImage){.mem = mem, .width = job->width, .height = job->height, .format = format};
}

bool bench_run(Contender *self, int first, int count) {
  const Job *job = &self->job;
  for (int call = first; call < first + count; call++) {
    int i = call % job->n_frames;
    Operands on = {image_in(job, self->src[i]), image_in(job, self->dst[i]),
                   job->frames + i * job->in_size};
    if (!self->call(self, &on))
      return false;
  }
  return bench_check(clFinish(self->queue), "clFinish") &&
         (!self->second_queue || bench_check(clFinish(self->second_queue), "clFinish"));
}

static bool read_statistics(Contender *self, cl_mem results, uint8_t *out) {
  ClpStatistics found;
  if (!clp_read_statistics(self->context, results, 0, 1, &found, bench_failure()))
    return false;
  double values[] = {found.min, found.max, found.mean, found.deviation};
  memcpy(out, values, sizeof values);
  return true;
}

bool bench_output(Contender *self, int index, uint8_t *out) {
  if (self->call == statistics)
    return bench_run(self, index, 1) && read_statistics(self, self->dst[index], out);
  return bench_run(self, index, 1) &&
         clp_read(self->context, self->dst[index], 0, self->job.out_size, out, bench_failure());
}

void bench_close(Contender *self) {
  if (self->second_queue)
    bench_check(clReleaseCommandQueue(self->second_queue), "clReleaseCommandQueue");
  for (int way = UP; way <= DOWN; way++)
    if (self->mapped[way])
      bench_check(
          clEnqueueUnmapMemObject(self->queue, self->pinned[way], self->mapped[way], 0, NULL, NULL),
          "clEnqueueUnmapMemObject");
  bench_check(clFinish(self->queue), "clFinish");
  bench_release(self->pinned, 2);
  bench_release(self->src, MAX_FRAMES);
  bench_release(self->dst, MAX_FRAMES);
  g_clear_pointer(&self->table, clp_table_unref);
  g_clear_pointer(&self->table_then_threshold, clp_table_unref);
  g_clear_pointer(&self->cube, clp_cube_unref);
  g_free(self);
}
