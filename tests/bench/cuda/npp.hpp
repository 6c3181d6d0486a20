// SPDX-License-Identifier: MIT
// What the NPP peers share. Whatever can be made ahead is, and nothing goes through the host. NPP
// makes every pass over the pixels; where it lacks a step between two, a small kernel does that.
#pragma once

#include <nppi.h>

#include <map>

#include "peer.hpp"

inline void check(NppStatus status) {
  if (status < NPP_SUCCESS)
    throw std::runtime_error("NPP status " + std::to_string(status));
}

inline NppStreamContext stream_context() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  NppStreamContext context = {};
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

// The first plane of the source and of the result. Each call holds a copy.
struct Frame {
  NppiSize size, out_size;
  int step, out_step;
  NppStreamContext context;
  double number; // what follows a comma in the recipe's name
};

inline int step_of(const Shape &shape) {
  static const std::map<std::string, int> pixel_sizes = {
      {"GRAY16_LE", 2}, {"RGB", 3}, {"RGBA", 4}, {"BGRx", 4}};
  auto found = pixel_sizes.find(shape.format);
  return shape.width * (found == pixel_sizes.end() ? 1 : found->second);
}

using Recipes = std::map<std::string, Call (*)(Contender &, Frame)>;

inline void prepare_from(const Recipes &recipes, Contender &self) {
  static const NppStreamContext context = stream_context();
  const Shape &in = self.job.in, &out = self.job.out;
  Frame frame = {
      {in.width, in.height}, {out.width, out.height}, step_of(in), step_of(out), context};
  std::string recipe = self.job.recipe;
  size_t comma = recipe.find(',');
  frame.number = comma == recipe.npos ? 0 : std::stod(recipe.substr(comma + 1));
  self.call = recipes.at(recipe.substr(0, comma))(self, frame);
}
