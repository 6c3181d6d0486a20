/* SPDX-License-Identifier: MIT */
/* NPP between two of libclprim's primitives, on the same buffers and with no copy.
 *
 *   nvcc npp.c $(pkg-config --cflags --libs clprim) -lnppitc */
#include <clprim/clprim.h>
#include <npp.h>
#include <stdlib.h>

enum {
  WIDTH = 256,
  HEIGHT = 480,
  STRIDE = 4 * WIDTH,
  SIZE = STRIDE * HEIGHT,
};

static ClpImage image_in(const ClpCudaBuffer *buffer) {
  return (ClpImage){
      .mem = buffer->mem, .width = WIDTH, .height = HEIGHT, .format = CLP_FORMAT_RGBA8};
}

static void draw_ramp(ClpContext *context, const ClpCudaBuffer *buffer) {
  static guint8 ramp[SIZE];
  for (int i = 0; i < SIZE; i++)
    ramp[i] = i / 4 % WIDTH;
  clEnqueueWriteBuffer(clp_context_get_queue(context), buffer->mem, CL_TRUE, 0, SIZE, ramp, 0, NULL,
                       NULL);
}

/* Only queues the work, on CUDA's default stream. */
static void cap_with_npp(const ClpCudaBuffer *from, const ClpCudaBuffer *to) {
  struct cudaDeviceProp gpu;
  cudaSetDevice(from->cuda_device);
  cudaGetDeviceProperties(&gpu, from->cuda_device);
  NppStreamContext stream = {.nCudaDeviceId = from->cuda_device,
                             .nMultiProcessorCount = gpu.multiProcessorCount,
                             .nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor,
                             .nMaxThreadsPerBlock = gpu.maxThreadsPerBlock,
                             .nSharedMemPerBlock = gpu.sharedMemPerBlock,
                             .nCudaDevAttrComputeCapabilityMajor = gpu.major,
                             .nCudaDevAttrComputeCapabilityMinor = gpu.minor};
  NppStatus status = nppiThreshold_8u_AC4R_Ctx(from->pointer, STRIDE, to->pointer, STRIDE,
                                               (NppiSize){WIDTH, HEIGHT}, (Npp8u[]){200, 150, 100},
                                               NPP_CMP_GREATER, stream);
  if (status != NPP_SUCCESS) {
    g_printerr("NPP failed with %d\n", status);
    exit(EXIT_FAILURE);
  }
}

static gboolean run(ClpContext *context, GError **error) {
  g_autoptr(ClpCudaBuffer) first = clp_cuda_buffer_new(context, SIZE, error);
  g_autoptr(ClpCudaBuffer) second = first ? clp_cuda_buffer_new(context, SIZE, error) : NULL;
  if (!second)
    return FALSE;
  ClpImage ramp = image_in(first), capped = image_in(second);
  draw_ramp(context, first);

  ClpThreshold floor = {.mode = CLP_THRESHOLD_RAISE, .threshold = {10, 20, 30}};
  if (!clp_threshold(context, &ramp, &ramp, &floor, error) || !clp_cuda_hand_over(context, error))
    return FALSE;
  cap_with_npp(first, second);

  /* The ramp has served, so its buffer takes the results. */
  ClpStatistics channels[3];
  if (!clp_cuda_take_back(context, NULL, error) ||
      !clp_image_statistics(context, &capped, first->mem, 0, NULL, error) ||
      !clp_read_statistics(context, first->mem, 0, 3, channels, error))
    return FALSE;
  for (int c = 0; c < 3; c++)
    g_print("%c: levels %g to %g\n", "RGB"[c], channels[c].min, channels[c].max);
  return TRUE;
}

int main(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpContext) context = clp_context_new("gpu", &error);
  if (context && run(context, &error))
    return EXIT_SUCCESS;
  g_printerr("%s\n", error->message);
  return EXIT_FAILURE;
}
