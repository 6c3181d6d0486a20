/* SPDX-License-Identifier: MIT */
/* The CUDA tests run on NVIDIA's driver, or on the stand-in that CLFILTERS_TEST_CUDA names. */
#pragma once

#include "gst/cl/cuda-library.h"
#include "pipeline.h"

#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define IN_HOST "video/x-raw"
#define INVERT "cllut points=0:255,255:0"

/* The whole of main(). With neither the stand-in nor an NVIDIA GPU, it runs `without_cuda`, or
 * skips if that is NULL. */
int run_cuda_suite(int argc, char **argv, Suite *(*with_cuda)(void), Suite *(*without_cuda)(void));

gboolean is_stand_in(void);

/* A GstCudaContext on the suite's device. It belongs to the suite. */
GstObject *suite_cuda_context(void);

/* Pushes the image in that context's memory, as a decoder would. */
void push_in_cuda(Pipeline *pipeline, GstObject *context, const TestImage *image);

gboolean sample_is_in_cuda(GstSample *sample);

/* Free memory on the suite's GPU, in bytes. */
size_t free_cuda_memory(void);
