/* SPDX-License-Identifier: MIT */
/* libclprim alone: equalizes an image in the application's own cl_mem, and measures it.
 *
 *   cc primitives.c $(pkg-config --cflags --libs clprim) */
#include <clprim/clprim.h>
#include <stdlib.h>

enum {
  WIDTH = 640,
  HEIGHT = 480,
};

static cl_mem new_buffer(ClpContext *context, size_t size, void *contents) {
  cl_int status;
  cl_mem mem = clCreateBuffer(clp_context_get_cl_context(context),
                              CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0), size,
                              contents, &status);
  if (status != CL_SUCCESS) {
    g_printerr("clCreateBuffer failed with %d\n", status);
    exit(EXIT_FAILURE);
  }
  return mem;
}

int main(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpContext) context = clp_context_new("auto", &error);
  if (!context) {
    g_printerr("%s\n", error->message);
    return EXIT_FAILURE;
  }
  g_print("device: %s\n", clp_context_get_device(context)->name);

  static guint8 dim_ramp[HEIGHT][WIDTH];
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      dim_ramp[y][x] = 40 + x / 20;
  ClpImage image = {
      .mem = new_buffer(context, sizeof dim_ramp, dim_ramp),
      .width = WIDTH,
      .height = HEIGHT,
      .format = CLP_FORMAT_GRAY8,
  };
  cl_mem results = new_buffer(context, 2 * CLP_STATISTICS_SIZE, NULL);

  /* The first three calls only queue work. The last one waits for it. */
  ClpStatistics statistics[2];
  gboolean ok = clp_image_statistics(context, &image, results, 0, NULL, &error) &&
                clp_equalize(context, &image, &image, NULL, NULL, &error) &&
                clp_image_statistics(context, &image, results, CLP_STATISTICS_SIZE, NULL, &error) &&
                clp_read_statistics(context, results, 0, 2, statistics, &error);
  for (int i = 0; ok && i < 2; i++)
    g_print("%s: levels %g to %g, mean %g\n", i ? "after" : "before", statistics[i].min,
            statistics[i].max, statistics[i].mean);
  if (!ok)
    g_printerr("%s\n", error->message);

  clReleaseMemObject(results);
  clReleaseMemObject(image.mem);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
