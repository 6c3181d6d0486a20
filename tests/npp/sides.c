/* SPDX-License-Identifier: MIT */
#include "sides.h"

#include <cuda_runtime_api.h>

#define CAPACITY (8 << 20)

guint8 noise[BYTES], picture[BYTES];
Npp8u *npp_src, *npp_dst, *npp_scratch;
NppStreamContext npp;
ClpContext *context;
ClpImage src, dst;
GError *error;
int failures;

static void cuda_ok(cudaError_t status) {
  if (status != cudaSuccess)
    g_error("CUDA: %s", cudaGetErrorString(status));
}

void npp_ok(NppStatus status) {
  if (status != NPP_SUCCESS)
    g_print("WRONG: NPP gave status %d\n", status);
  failures += status != NPP_SUCCESS;
}

void clp_ok(gboolean ok) {
  if (!ok)
    g_error("libclprim: %s", error ? error->message : "an OpenCL call failed");
}

void claim(gboolean holds, const char *statement) {
  g_print("%s: %s\n", holds ? "ok" : "WRONG", statement);
  failures += !holds;
}

void use_source(const void *bytes, ClpFormat format) {
  cuda_ok(cudaMemcpy(npp_src, bytes, BYTES, cudaMemcpyHostToDevice));
  cuda_ok(cudaMemset(npp_dst, 0, CAPACITY));
  clp_ok(clEnqueueWriteBuffer(clp_context_get_queue(context), src.mem, CL_TRUE, 0, BYTES, bytes, 0,
                              NULL, NULL) == CL_SUCCESS);
  src.format = dst.format = format;
  src.width = dst.width = format == CLP_FORMAT_GRAY8 ? WIDTH : WIDTH / 4;
}

ClpVideoFrame frame_in(const ClpImage *image, ClpFormat format, guint width, guint height) {
  return (ClpVideoFrame){
      .format = format, .width = width, .height = height, .plane = {{.mem = image->mem}}};
}

void *on_device(guint slot, const void *host, size_t size) {
  Npp8u *place = npp_scratch + ((size_t)slot << 20);
  cuda_ok(cudaMemcpy(place, host, size, cudaMemcpyHostToDevice));
  return place;
}

void *npp_result(size_t size) {
  void *host = g_malloc(size);
  cuda_ok(cudaMemcpy(host, npp_dst, size, cudaMemcpyDeviceToHost));
  return host;
}

void *our_result(size_t size) {
  void *host = g_malloc(size);
  clp_ok(clp_read(context, dst.mem, 0, size, host, &error));
  return host;
}

int difference_inside(int width, int rows, int margin) {
  g_autofree guint8 *theirs = npp_result((size_t)width * rows),
                    *ours = our_result((size_t)width * rows);
  int lowest = 0, highest = 0, count = 0, differing = 0;
  for (int y = margin; y < rows - margin; y++) {
    for (int x = margin; x < width - margin; x++, count++) {
      int gap = theirs[y * width + x] - ours[y * width + x];
      lowest = MIN(lowest, gap);
      highest = MAX(highest, gap);
      differing += gap != 0;
    }
  }
  if (differing)
    g_print("  (%.2f%% of NPP's bytes%s differ, by %+d to %+d)\n", 100.0 * differing / count,
            margin ? " inside" : "", lowest, highest);
  return MAX(-lowest, highest);
}

int difference(size_t size) {
  return difference_inside((int)size, 1, 0);
}

gboolean differs_only_in_alpha(int tolerance) {
  g_autofree guint8 *theirs = npp_result(BYTES), *ours = our_result(BYTES);
  gboolean holds = TRUE;
  for (size_t i = 0; i < BYTES; i++)
    holds &=
        i % 4 < 3 ? abs(theirs[i] - ours[i]) <= tolerance : theirs[i] == 0 && ours[i] == noise[i];
  return holds;
}

static void start_npp(void) {
  struct cudaDeviceProp device;
  cuda_ok(cudaGetDeviceProperties(&device, 0));
  npp = (NppStreamContext){.nMultiProcessorCount = device.multiProcessorCount,
                           .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
                           .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
                           .nSharedMemPerBlock = device.sharedMemPerBlock,
                           .nCudaDevAttrComputeCapabilityMajor = device.major,
                           .nCudaDevAttrComputeCapabilityMinor = device.minor};
  cuda_ok(cudaMalloc((void **)&npp_src, BYTES));
  cuda_ok(cudaMalloc((void **)&npp_dst, CAPACITY));
  cuda_ok(cudaMalloc((void **)&npp_scratch, CAPACITY));
  const NppLibraryVersion *version = nppGetLibVersion();
  g_print("NPP %d.%d on %s\n", version->major, version->minor, device.name);
}

static void start_clprim(void) {
  context = clp_context_new(NULL, &error);
  clp_ok(context != NULL);
  cl_context cl = clp_context_get_cl_context(context);
  src = (ClpImage){.mem = clCreateBuffer(cl, 0, BYTES, NULL, NULL), .height = HEIGHT};
  dst = (ClpImage){.mem = clCreateBuffer(cl, 0, CAPACITY, NULL, NULL), .height = HEIGHT};
  clp_ok(src.mem && dst.mem);
  g_print("libclprim on %s\n", clp_context_get_device(context)->name);
}

void start_sides(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int x = i % WIDTH, y = i / WIDTH;
    gboolean in_box = x % 90 >= 30 && x % 90 < 70 && y % 70 >= 20 && y % 70 < 50;
    noise[i] = (guint8)g_rand_int_range(random, 3, 254);
    picture[i] = (guint8)(80 + 50 * sin(x / 23.0) * cos(y / 17.0) + 110 * in_box);
  }
  start_npp();
  start_clprim();
}
