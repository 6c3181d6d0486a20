/* SPDX-License-Identifier: MIT */
/* In the GPU tuning, a large gray image in one aligned piece gets kernels that check no edges.
 * These must still stay inside it. Each buffer is exactly as large as its image, so Oclgrind sees a
 * stray access, and lies against a forbidden page, so that on a CPU device the processor does. */
#include "rig.h"

#include <dlfcn.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  guint width, height;
  size_t offset;
  gboolean guard_before; /* and not after */
} Shape;

static const Shape small = {64, 4, .offset = 0};
static const Shape shapes[] = {
    /* An odd number of 16-byte blocks leaves the last group partly idle. */
    {1040, 1009, .offset = 0},
    {1040, 1009, .guard_before = TRUE},
    {1024, 1024, .offset = 16},
    /* These two just miss, and must keep their checks. */
    {1032, 1017, .offset = 0},
    {1024, 1024, .offset = 1},
};

static int n_kernels;

/* Counts kernels. The test shim would lead past Oclgrind. */
cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
  cl_kernel (*next)(cl_program, const char *, cl_int *) = dlsym(RTLD_NEXT, "clCreateKernel");
  n_kernels++;
  return next(program, kernel_name, errcode_ret);
}

typedef struct {
  ClpImage image;
  guint8 *mapping;
  size_t mapped;
} Guarded;

static Guarded guarded_new(const Shape *shape, const guint8 *pixels) {
  const size_t page = sysconf(_SC_PAGESIZE), count = (size_t)shape->width * shape->height;
  const size_t size = shape->offset + count, usable = (size + page - 1) / page * page;
  Guarded self = {.mapped = usable + 2 * page};
  self.mapping = mmap(NULL, self.mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fail_if(self.mapping == MAP_FAILED ||
          mprotect(self.mapping + page, usable, PROT_READ | PROT_WRITE));
  /* A buffer starts on 16 bytes at the least, so a ragged one ends a few short of the guard. */
  guint8 *start = self.mapping + page + (shape->guard_before ? 0 : (usable - size) / 16 * 16);
  if (pixels)
    memcpy(start + shape->offset, pixels, count);

  cl_int status;
  self.image = (ClpImage){.mem = clCreateBuffer(rig_cl, CL_MEM_USE_HOST_PTR, size, start, &status),
                          .offset = shape->offset,
                          .width = shape->width,
                          .height = shape->height,
                          .format = CLP_FORMAT_GRAY8};
  ASSERT_CL(status);
  return self;
}

/* Nothing around the image may have been written. */
static void guarded_free(Guarded *self) {
  clFinish(clp_context_get_queue(rig_context));
  guint8 *start;
  ASSERT_CL(clGetMemObjectInfo(self->image.mem, CL_MEM_HOST_PTR, sizeof start, &start, NULL));
  clReleaseMemObject(self->image.mem);
  const size_t page = sysconf(_SC_PAGESIZE);
  const guint8 *first = start + self->image.offset;
  const guint8 *end = first + (size_t)self->image.width * self->image.height;
  for (const guint8 *at = self->mapping + page; at < self->mapping + self->mapped - page; at++)
    if (*at && (at < first || at >= end))
      ck_abort_msg("byte %td, outside the image, was written", at - first);
  munmap(self->mapping, self->mapped);
}

static guint8 *make_pixels(size_t count) {
  guint8 *pixels = g_malloc(count);
  for (size_t i = 0; i < count; i++)
    pixels[i] = i * i % 251;
  return pixels;
}

static void assert_mapped(const ClpImage *image, const guint8 *pixels, const guint16 *table) {
  const size_t count = (size_t)image->width * image->height;
  g_autofree guint8 *result = g_malloc(count);
  ASSERT_OK(clp_read(rig_context, image->mem, image->offset, count, result, &rig_error));
  for (size_t i = 0; i < count; i++)
    if (result[i] != table[pixels[i]])
      ck_abort_msg("pixel %zu of %zu is %u, not %u", i, count, result[i], table[pixels[i]]);
}

typedef struct {
  ClpImage src, dst;
  const guint8 *pixels;
  guint32 total, counts[256];
} Job;

static void check_threshold(const Job *job) {
  const ClpThreshold params = {CLP_THRESHOLD_BINARY, {99}, .high = {200}, .low = {7}};
  guint16 table[256];
  for (guint level = 0; level < 256; level++)
    table[level] = level > 99 ? 200 : 7;
  ASSERT_OK(clp_threshold(rig_context, &job->src, &job->dst, &params, &rig_error));
  assert_mapped(&job->dst, job->pixels, table);
}

static void check_histogram(const Job *job) {
  g_autoptr(Mirror) counts = mirror_new(sizeof job->counts);
  ASSERT_OK(clp_histogram(rig_context, &job->src, &(ClpArray){.mem = counts->mem, .length = 256},
                          NULL, &rig_error));
  memcpy(counts->host, job->counts, sizeof job->counts);
  mirror_assert_same(counts);
}

/* cv::equalizeHist's rule. The lowest level is 0 here. */
static void check_equalize(const Job *job) {
  const float scale = 255.0F / (float)(job->total - job->counts[0]);
  guint16 table[256] = {0};
  for (guint level = 1, sum = 0; level < 256; level++)
    table[level] = lrintf((float)(sum += job->counts[level]) * scale);
  ASSERT_OK(clp_equalize(rig_context, &job->src, &job->dst, NULL, NULL, &rig_error));
  assert_mapped(&job->dst, job->pixels, table);
}

static void (*const checks[])(const Job *) = {check_threshold, check_histogram, check_equalize};

static void run(int check, const Shape *shape) {
  Job job = {.total = shape->width * shape->height};
  g_autofree guint8 *pixels = make_pixels(job.total);
  for (guint32 i = 0; i < job.total; i++)
    job.counts[pixels[i]]++;
  Guarded in = guarded_new(shape, pixels), out = guarded_new(shape, NULL);
  job.src = in.image;
  job.dst = out.image;
  job.pixels = pixels;
  checks[check](&job);
  guarded_free(&in);
  guarded_free(&out);
}

GST_START_TEST(kernels_without_edge_checks_stay_inside) {
  run(__i__, &small);
  const int before = n_kernels;
  run(__i__, &shapes[0]);
  fail_unless(n_kernels > before, "the large image got no kernel of its own, so nothing is tested");
  /* A simulator takes seconds over each. */
  for (guint i = 1; !test_is_small() && i < G_N_ELEMENTS(shapes); i++)
    run(__i__, &shapes[i]);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-large");
  tcase_add_loop_test(test_add_case(suite, "large"), kernels_without_edge_checks_stay_inside, 0,
                      G_N_ELEMENTS(checks));
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
