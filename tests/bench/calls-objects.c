/* SPDX-License-Identifier: MIT */
/* libclprim's search for objects and for motion. */
#include <string.h>

#include "calls.h"

#define MAX_BLOBS 256

typedef struct {
  cl_mem results;
  ClpBackground *background;
} Search;

static void free_search(void *state) {
  Search *search = state;
  bench_release(&search->results, 1);
  clp_background_free(search->background);
  g_free(search);
}

static void *new_search(G_GNUC_UNUSED const Job *job) {
  Search *search = g_new0(Search, 1);
  if (!(search->results = bench_buffer(CLP_BLOBS_SIZE(MAX_BLOBS), NULL)) ||
      !(search->background = clp_background_new(bench_context(), bench_failure())))
    g_clear_pointer(&search, free_search);
  return search;
}

static ClpImage gray_image(const Operands *on, cl_mem mem) {
  return (ClpImage){.mem = mem, .width = on->job->in.width, .height = on->job->in.height};
}

static bool blobs(const Operands *on) {
  const Search *search = on->state;
  ClpImage src = gray_image(on, on->src);
  return clp_find_blobs(on->context, &src, &(ClpBlobSearch){.max_blobs = MAX_BLOBS},
                        search->results, 0, NULL, NULL, bench_failure());
}

static bool read_areas(const Operands *on, uint8_t *out) {
  const Search *search = on->state;
  ClpBlob found[MAX_BLOBS];
  guint list[1 + MAX_BLOBS] = {0};
  if (!clp_read_blobs(on->context, search->results, 0, MAX_BLOBS, found, &list[0], bench_failure()))
    return false;
  for (guint i = 0; i < MIN(list[0], MAX_BLOBS); i++)
    list[1 + i] = found[i].area;
  memcpy(out, list, sizeof list);
  return true;
}

static bool motion(const Operands *on) {
  const Search *search = on->state;
  ClpImage mask = gray_image(on, on->dst);
  ClpVideoFrame src = {CLP_FORMAT_GRAY8, mask.width, mask.height, .plane[0].mem = on->src};
  ClpMotion params = {0.01, 4, 3, .min_area = 100, .max_blobs = MAX_BLOBS};
  return clp_find_motion(on->context, &src, search->background, &params, search->results, 0, &mask,
                         NULL, bench_failure());
}

const Recipe bench_recipes[] = {
    {"blobs", blobs, new_search, free_search, .read = read_areas},
    {"motion", motion, new_search, .free = free_search},
    {0},
};
