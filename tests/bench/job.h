/* SPDX-License-Identifier: MIT */
/* What native.py hands to a contender written in C or CUDA. Each such library exports the same
 * functions, so that all of them are timed by the same code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_FRAMES 8
#define THRESHOLD 127
#define TENSOR_PAD 114
/* As in reference.py: a focal length as a share of the width, and k1, k2, p1, p2 and k3. */
#define LENS_FOCAL 0.8
#define LENS_DISTORTION -0.27, -0.04, 0.0018, -0.0003, 0.24
/* As in frames.py and reference.py. */
#define RED_GAIN 1.8
#define BLUE_GAIN 1.5
// clang-format off
#define SENSOR_MATRIX {1.6, -0.4, -0.2}, {-0.3, 1.5, -0.2}, {0, -0.6, 1.6}
// clang-format on

typedef struct {
  const char *caps, *format; /* as GStreamer writes them */
  size_t size;               /* bytes, with no padding between rows or planes */
  int width, height;
} Shape;

typedef struct {
  const char *recipe;    /* a pipeline, or the module's name for one of its calls */
  const char *feed;      /* for a pipeline, where its input lies: "pool", "own" or "device" */
  const uint8_t *frames; /* n_frames of in.size bytes each, valid until bench_close() */
  const void *table;     /* 256 uint16_t levels, or cube_size ^ 3 RGB floats */
  Shape in, out;
  int n_frames, cube_size;
} Job;

typedef struct Contender Contender;

/* A failure gives NULL or false, and bench_error() then says why. */
Contender *bench_open(const Job *job);
const char *bench_error(void);
void bench_close(Contender *self);

/* Queues `count` calls on the frames in rotation from `first` on, then waits for all of them. */
bool bench_run(Contender *self, int first, int count);

/* Runs once on frame `index` and copies the result's out.size bytes. */
bool bench_output(Contender *self, int index, uint8_t *out);

#ifdef __cplusplus
}
#endif
