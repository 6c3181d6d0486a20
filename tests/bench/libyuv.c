/* SPDX-License-Identifier: MIT */
/* libyuv's way to do each work. It has no threads, so each core gets a strip of the rows. Its
 * "ARGB" is BGRx in memory. */
#include <glib.h>
#include <libyuv.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"

/* Strips start at multiples of this fraction of the height: an even row in every frame here. */
#define GRAINS 18
/* Rows of a tensor that go through all steps together, while they are in the cache. */
#define BAND 8

typedef struct {
  const uint8_t *src;
  uint8_t *dst, *scratch; /* each as large as the result */
  const Shape *in, *out;
  int first, end; /* in grains */
} Strip;

struct Contender {
  Job job;
  void (*call)(const Strip *strip);
  uint8_t *dst, *scratch;
};

typedef struct {
  ptrdiff_t top;
  int count;
} Rows;

static Rows rows_of(const Strip *strip, int height) {
  int top = height * strip->first / GRAINS;
  return (Rows){top, height * strip->end / GRAINS - top};
}

static ptrdiff_t area_of(const Shape *shape) {
  return (ptrdiff_t)shape->width * shape->height;
}

static void nv12_to_bgrx(const Strip *s) {
  int width = s->in->width;
  Rows rows = rows_of(s, s->in->height);
  NV12ToARGB(s->src + rows.top * width, width, s->src + area_of(s->in) + rows.top / 2 * width,
             width, s->dst + rows.top * width * 4, width * 4, width, rows.count);
}

static void bgrx_to_i420(const Strip *s) {
  int width = s->in->width;
  Rows rows = rows_of(s, s->in->height);
  uint8_t *u = s->dst + area_of(s->out) + rows.top * width / 4;
  ARGBToI420(s->src + rows.top * width * 4, width * 4, s->dst + rows.top * width, width, u,
             width / 2, u + area_of(s->out) / 4, width / 2, width, rows.count);
}

static void scale_nv12(const Strip *s) {
  int from = s->in->width, to = s->out->width;
  Rows in = rows_of(s, s->in->height), out = rows_of(s, s->out->height);
  NV12Scale(s->src + in.top * from, from, s->src + area_of(s->in) + in.top / 2 * from, from, from,
            in.count, s->dst + out.top * to, to, s->dst + area_of(s->out) + out.top / 2 * to, to,
            to, out.count, kFilterBilinear);
}

static void scale_bgrx(const Strip *s) {
  int from = s->in->width, to = s->out->width;
  Rows in = rows_of(s, s->in->height), out = rows_of(s, s->out->height);
  ARGBScale(s->src + in.top * from * 4, from * 4, from, in.count, s->dst + out.top * to * 4, to * 4,
            to, out.count, kFilterBilinear);
}

/* A strip of the result's rows is one of the source's columns. */
static void turn_nv12(const Strip *s) {
  int from = s->in->width, to = s->out->width;
  ptrdiff_t left = (ptrdiff_t)(from / 16 * s->first / GRAINS) * 16;
  int columns = from / 16 * s->end / GRAINS * 16 - (int)left;
  uint8_t *u = s->scratch;
  uint8_t *v = u + (ptrdiff_t)to * columns / 4;
  RotatePlane90(s->src + left, from, s->dst + left * to, to, columns, to);
  SplitRotateUV90(s->src + area_of(s->in) + left, from, u, to / 2, v, to / 2, columns / 2, to / 2);
  MergeUVPlane(u, to / 2, v, to / 2, s->dst + area_of(s->out) + left / 2 * to, to, to / 2,
               columns / 2);
}

/* Scales first, so that only the pixels that are kept get converted. The bars are drawn once. */
static void tensor(const Strip *s) {
  int from = s->in->width, side = s->out->width, height = side * s->in->height / from;
  Rows in = rows_of(s, s->in->height), out = rows_of(s, height);
  ptrdiff_t area = (ptrdiff_t)side * out.count, band = (ptrdiff_t)side * BAND;
  uint8_t *luma = s->scratch;
  uint8_t *chroma = luma + area, *u = chroma + 2 * area, *v = u + band, *rgb = v + band;
  uint8_t *bgrx = rgb + 3 * band;
  ScalePlane(s->src + in.top * from, from, from, in.count, luma, side, side, out.count,
             kFilterBilinear);
  UVScale(s->src + area_of(s->in) + in.top / 2 * from, from, from / 2, in.count / 2, chroma,
          side * 2, side, out.count, kFilterBilinear);
  float *picture = (float *)s->dst + ((side - height) / 2 + out.top) * side;
  for (ptrdiff_t done = 0; done < area; done += band) {
    int count = (int)MIN(band, area - done);
    SplitUVPlane(chroma + 2 * done, 0, u, 0, v, 0, count, 1);
    I444ToARGBMatrix(luma + done, 0, u, 0, v, 0, bgrx, 0, &kYuvI601Constants, count, 1);
    SplitARGBPlane(bgrx, 0, rgb, 0, rgb + band, 0, rgb + 2 * band, 0, NULL, 0, count, 1);
    for (int plane = 0; plane < 3; plane++)
      ByteToFloat(rgb + plane * band, picture + plane * area_of(s->out) + done, 1.0f / 255, count);
  }
}

static const struct {
  const char *name;
  void (*call)(const Strip *strip);
} recipes[] = {
    {"nv12-to-bgrx", nv12_to_bgrx}, {"bgrx-to-i420", bgrx_to_i420}, {"scale-nv12", scale_nv12},
    {"scale-bgrx", scale_bgrx},     {"turn-nv12", turn_nv12},       {"tensor", tensor},
};

const char *bench_error(void) {
  return "no such call";
}

Contender *bench_open(const Job *job) {
  for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
    if (!g_str_equal(recipes[i].name, job->recipe))
      continue;
    Contender *self = g_new(Contender, 1);
    *self = (Contender){*job, recipes[i].call, aligned_alloc(64, (job->out.size + 63) / 64 * 64),
                        g_malloc(GRAINS * job->out.size)};
    for (size_t at = 0; self->call == tensor && at < job->out.size / sizeof(float); at++)
      ((float *)self->dst)[at] = TENSOR_PAD / 255.0f;
    return self;
  }
  return NULL;
}

bool bench_run(Contender *self, int first, int count) {
  const Job *job = &self->job;
  int strips = MIN((int)g_get_num_processors(), GRAINS);
  for (int call = first; call < first + count; call++) {
    const uint8_t *src = job->frames + call % job->n_frames * job->in.size;
#pragma omp parallel for
    for (int i = 0; i < strips; i++)
      self->call(&(Strip){src, self->dst, self->scratch + i * job->out.size, &job->in, &job->out,
                          GRAINS * i / strips, GRAINS * (i + 1) / strips});
  }
  return true;
}

bool bench_output(Contender *self, int index, uint8_t *out) {
  bench_run(self, index, 1);
  memcpy(out, self->dst, self->job.out.size);
  return true;
}

void bench_close(Contender *self) {
  free(self->dst);
  g_free(self->scratch);
  g_free(self);
}
