// SPDX-License-Identifier: MIT
// The part of job.h's interface that the CUDA peers share. Each defines prepare() for its work.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../job.h"

inline void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

using Call = std::function<void(const uint8_t *src, uint8_t *dst)>;

struct Contender {
  Job job;
  std::vector<uint8_t *> src;
  uint8_t *dst; // one for all frames, which may stay in the cache as an element's recycled one does
  Call call;
  std::function<void(uint8_t *out)> tidy; // untimed: brings a result into the form that is checked
  std::vector<std::shared_ptr<void>> owned;

  template <typename T = uint8_t> T *on_device(size_t count, const T *values = nullptr) {
    T *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    owned.emplace_back(memory, cudaFree);
    if (values)
      check(cudaMemcpy(memory, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
  }

  template <typename T> T *pinned(size_t count) {
    T *memory;
    check(cudaMallocHost(&memory, count * sizeof(T)));
    owned.emplace_back(memory, cudaFreeHost);
    return memory;
  }
};

static void prepare(Contender &self);

static std::string failure;

template <typename Steps> static bool attempt(Steps steps) {
  try {
    steps();
    return true;
  } catch (const std::exception &error) {
    failure = error.what();
    return false;
  }
}

const char *bench_error(void) {
  return failure.c_str();
}

Contender *bench_open(const Job *job) {
  auto self = std::make_unique<Contender>();
  self->job = *job;
  bool ok = attempt([&] {
    for (int i = 0; i < job->n_frames; i++)
      self->src.push_back(self->on_device(job->in.size, job->frames + i * job->in.size));
    self->dst = self->on_device(job->out.size);
    prepare(*self);
  });
  return ok ? self.release() : nullptr;
}

bool bench_run(Contender *self, int first, int count) {
  return attempt([&] {
    for (int i = first; i < first + count; i++)
      self->call(self->src[i % self->job.n_frames], self->dst);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  });
}

bool bench_output(Contender *self, int index, uint8_t *out) {
  return bench_run(self, index, 1) && attempt([&] {
           check(cudaMemcpy(out, self->dst, self->job.out.size, cudaMemcpyDeviceToHost));
           if (self->tidy)
             self->tidy(out);
         });
}

void bench_close(Contender *self) {
  delete self;
}
